//! What kind of content a file has.

/// Whether git takes these bytes for text: no NUL among the first 8,000.
pub(crate) fn is_text(bytes: &[u8]) -> bool {
    !bytes.iter().take(8000).any(|byte| *byte == 0)
}

/// The media type that a file's name suggests, or else its bytes.
pub(crate) fn of(name: &str, bytes: &[u8]) -> &'static str {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    match extension.as_deref().unwrap_or_default() {
        "css" => "text/css",
        "csv" => "text/csv",
        "gif" => "image/gif",
        "htm" | "html" => "text/html",
        "jpeg" | "jpg" => "image/jpeg",
        "js" => "application/javascript",
        "json" => "application/json",
        "markdown" | "md" => "text/markdown",
        "png" => "image/png",
        "py" => "application/x-python",
        "rb" => "application/x-ruby",
        "sh" => "application/x-sh",
        "yaml" | "yml" => "text/x-yaml",
        "zip" => "application/zip",
        _ if is_text(bytes) => "text/plain",
        _ => "application/octet-stream",
    }
}
