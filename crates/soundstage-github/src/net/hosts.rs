//! The hosts that the local GitHub stands in for.

/// Every host name that the local GitHub answers for.
pub const HOSTS: &[&str] = &[
    "github.com",
    "www.github.com",
    "api.github.com",
    "uploads.github.com",
    "codeload.github.com",
    "gist.github.com",
    "raw.githubusercontent.com",
    "objects.githubusercontent.com",
    "gist.githubusercontent.com",
];

/// What a host name serves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Site {
    /// Pages and git.
    Web,
    Api,
    Uploads,
    Codeload,
    Gist,
    Raw,
    Objects,
    GistRaw,
    /// The server's own address, which serves both the API and git.
    Local,
}

impl Site {
    pub(crate) fn of(host: &str) -> Site {
        match host.trim_end_matches('.').to_ascii_lowercase().as_str() {
            "github.com" | "www.github.com" => Site::Web,
            "api.github.com" => Site::Api,
            "uploads.github.com" => Site::Uploads,
            "codeload.github.com" => Site::Codeload,
            "gist.github.com" => Site::Gist,
            "raw.githubusercontent.com" => Site::Raw,
            "objects.githubusercontent.com" => Site::Objects,
            "gist.githubusercontent.com" => Site::GistRaw,
            _ => Site::Local,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_host_serves_something() {
        assert!(HOSTS.iter().all(|host| Site::of(host) != Site::Local));
        assert_eq!(Site::of("API.GitHub.com."), Site::Api);
        assert_eq!(Site::of("github.com.example"), Site::Local);
    }
}
