//! The variables and files that send gh, git and the SDKs to the local GitHub.

use std::fmt::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Where Debian, Fedora, openSUSE, Alpine and macOS keep their trusted roots.
const SYSTEM_ROOTS: &[&str] = &[
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

const CA_VARIABLES: &[&str] = &[
    "SSL_CERT_FILE",
    "GIT_SSL_CAINFO",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
];

const SETTINGS: &[(&str, &str)] = &[
    // gh would find the desktop's keyring, and in it the real token, which `gh auth login` would replace.
    ("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GH_NO_EXTENSION_UPDATE_NOTIFIER", "1"),
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_TELEMETRY", "false"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GITHUB_SERVER_URL", "https://github.com"),
    // Go reads SSL_CERT_FILE on macOS only when asked.
    #[cfg(target_os = "macos")]
    ("GODEBUG", "x509sslcertoverrideplatform=1"),
];

/// There is no SSH server. gh reads remotes after this rewriting, and still recognises them.
const GIT_CONFIG: &str = r#"[init]
	defaultBranch = main
[url "https://github.com/"]
	insteadOf = git@github.com:
	insteadOf = ssh://git@github.com/
[url "https://gist.github.com/"]
	insteadOf = git@gist.github.com:
"#;

/// Reads the token when git asks, so that no file holds it and a command may change it.
const CREDENTIAL_HELPER: &str = r#"!f() { test "$1" = get && test -n "$GH_TOKEN" && printf 'username=x-access-token\npassword=%s\n' "$GH_TOKEN"; }; f"#;

pub(crate) type Variables = Vec<(String, String)>;

/// Makes clients trust `authority`, and the system's roots too when `outside` hosts may be reached.
pub(super) fn trust(folder: &Path, authority: String, outside: bool) -> io::Result<Variables> {
    let roots = if outside { system_roots() } else { String::new() };
    let file = write(folder, "ca.pem", &(authority + &roots))?;
    // With an empty folder here, Go and git do not load the system's certificates at every start.
    let no_certificates = folder.join("certs");
    fs::create_dir_all(&no_certificates)?;
    let mut variables: Variables = CA_VARIABLES.iter().map(|name| variable(name, &file)).collect();
    let no_certificates = absolute(&no_certificates)?;
    variables.extend(["SSL_CERT_DIR", "GIT_SSL_CAPATH"].map(|it| variable(it, &no_certificates)));
    Ok(variables)
}

pub(super) fn routing(folder: &Path, address: SocketAddr, proxy: bool) -> io::Result<Variables> {
    let url = format!("http://{address}");
    let mut variables: Variables =
        SETTINGS.iter().map(|(name, value)| variable(name, value)).collect();
    variables.extend([
        variable("GITHUB_API_URL", &url),
        variable("GITHUB_GRAPHQL_URL", &format!("{url}/graphql")),
        variable("GIT_CONFIG_SYSTEM", &write(folder, "gitconfig", GIT_CONFIG)?),
    ]);
    if proxy {
        for (name, value) in
            [("HTTP_PROXY", &*url), ("HTTPS_PROXY", &url), ("NO_PROXY", "localhost,127.0.0.1,::1")]
        {
            variables.extend([variable(name, value), variable(&name.to_lowercase(), value)]);
        }
        variables.push(variable("NODE_USE_ENV_PROXY", "1"));
    }
    Ok(variables)
}

pub(crate) fn identity(
    folder: &Path,
    login: &str,
    email: &str,
    token: &str,
) -> io::Result<Variables> {
    let mut config =
        format!("{GIT_CONFIG}[user]\n\tname = {}\n\temail = {}\n", quoted(login), quoted(email));
    for host in ["github.com", "gist.github.com"] {
        let _ = writeln!(
            config,
            "[credential \"https://{host}\"]\n\thelper = {}",
            quoted(CREDENTIAL_HELPER)
        );
    }
    let file = write(folder, &format!("gitconfig-{login}"), &config)?;
    Ok(vec![
        variable("GH_TOKEN", token),
        variable("GITHUB_TOKEN", token),
        variable("GIT_CONFIG_SYSTEM", &file),
    ])
}

fn system_roots() -> String {
    let chosen = std::env::var_os("SSL_CERT_FILE").map(PathBuf::from);
    let mut candidates = chosen.into_iter().chain(SYSTEM_ROOTS.iter().map(PathBuf::from));
    candidates.find_map(|path| fs::read_to_string(path).ok()).unwrap_or_default()
}

/// A value in git's configuration syntax.
fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn variable(name: &str, value: &str) -> (String, String) {
    (name.to_owned(), value.to_owned())
}

/// Returns the file's absolute path. A file that is right is left alone, because a running program may be reading it.
pub(super) fn write(folder: &Path, name: &str, content: &str) -> io::Result<String> {
    let path = folder.join(name);
    if fs::read_to_string(&path).ok().as_deref() != Some(content) {
        fs::create_dir_all(folder)?;
        fs::write(&path, content)?;
    }
    absolute(&path)
}

pub(super) fn absolute(path: &Path) -> io::Result<String> {
    let path = std::path::absolute(path)?.into_os_string();
    path.into_string()
        .map_err(|path| io::Error::other(format!("the path {} is not UTF-8", path.display())))
}
