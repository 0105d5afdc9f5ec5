//! Which GitHub, which repository on it, and with whose token.

use std::fmt;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use soundstage_core::problem::Problem;
use soundstage_http::variable;
use url::{Host, Url};

/// The caller's variables that say how this machine reaches the network, and whom it trusts there.
pub(crate) const NETWORK: &[&str] = &[
    "ALL_PROXY",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "all_proxy",
    "https_proxy",
    "http_proxy",
    "no_proxy",
    "NODE_USE_ENV_PROXY",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
    "GODEBUG",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

pub(super) const PUBLIC_API: &str = "https://api.github.com";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Token(pub(super) String);

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Access {
    /// With no slash at its end.
    pub(super) api: String,
    /// Where pages and git are.
    pub(super) web: String,
    /// `OWNER/NAME`.
    pub(super) repo: String,
    pub(super) token: Token,
}

impl Access {
    pub(super) fn find(repo: &str, api_url: Option<&str>) -> Result<Self, Problem> {
        if !is_full_name(repo) {
            return Err(Problem::new(format!("`{repo}` is not a repository's name"))
                .hint("write --repo OWNER/NAME"));
        }
        // Actions always sets GITHUB_API_URL, so GH_HOST beside it is the deliberate one.
        let api = api_url
            .map(str::to_owned)
            .or_else(|| variable(&["GH_HOST"]).map(|host| api_of(&host)))
            .or_else(|| variable(&["GITHUB_API_URL"]));
        let api = parse_api(api.as_deref().unwrap_or(PUBLIC_API))?;
        // `soundstage serve` has its API on loopback, and plays github.com for whoever uses its proxy.
        let is_served = is_loopback(&api) && variable(&["https_proxy", "HTTPS_PROXY"]).is_some();
        let web = if is_served { "https://github.com".to_owned() } else { web_of(&api) };
        let api = api.as_str().trim_end_matches('/').to_owned();
        Ok(Self { token: find_token(host_of(&web))?, api, web, repo: repo.to_owned() })
    }

    /// As gh names it.
    pub(super) fn host(&self) -> &str {
        host_of(&self.web)
    }

    pub(super) fn graphql(&self) -> String {
        format!("{}/graphql", self.api.strip_suffix("/v3").unwrap_or(&self.api))
    }

    /// What must not be shown: the token, and the passwords of proxies.
    pub(super) fn secrets(&self) -> Vec<String> {
        let password = |name: &&str| Some(Url::parse(&variable(&[name])?).ok()?.password()?.into());
        NETWORK.iter().filter_map(password).chain([self.token.0.clone()]).collect()
    }
}

fn is_full_name(text: &str) -> bool {
    let is_name = |name: &str| {
        !matches!(name, "" | "." | "..")
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}

fn host_of(origin: &str) -> &str {
    origin.split_once("://").map_or(origin, |(_, host)| host)
}

/// Whether GitHub itself runs this host, as against an Enterprise Server.
pub(super) fn is_cloud(host: &str) -> bool {
    host == "github.com" || host.ends_with(".ghe.com")
}

fn api_of(host: &str) -> String {
    let host = host.to_ascii_lowercase();
    if is_cloud(&host) { format!("https://api.{host}") } else { format!("https://{host}/api/v3") }
}

fn web_of(api: &Url) -> String {
    match api.host_str().and_then(|host| host.strip_prefix("api.")) {
        Some(host) if api.path() == "/" => format!("https://{host}"),
        _ => api.origin().ascii_serialization(),
    }
}

/// The text is not quoted, as a bad one may hold a password.
fn parse_api(text: &str) -> Result<Url, Problem> {
    let is_plain = |url: &Url| {
        url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none()
    };
    let is_private =
        |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
    Url::parse(text).ok().filter(is_plain).filter(is_private).ok_or_else(|| {
        Problem::new("the API's address must be https, with no login and no query").hint(
            "write it as https://HOST/api/v3; it comes from --api-url, GH_HOST or GITHUB_API_URL",
        )
    })
}

pub(super) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn find_token(host: &str) -> Result<Token, Problem> {
    let names = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];
    let names = if is_cloud(host) { &names[2..] } else { &names[..] };
    let from_gh = || {
        let mut gh = Command::new("gh");
        gh.args(["auth", "token", "--hostname", host]).env("GH_TELEMETRY", "false");
        let output = gh.stdin(Stdio::null()).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let token = variable(names).or_else(from_gh).unwrap_or_default().trim().to_owned();
    if token.is_empty() || !token.chars().all(|c| c.is_ascii_graphic()) {
        return Err(Problem::new(format!("there is no usable token for {host}"))
            .hint(format!("set {}, or run `gh auth login --hostname {host}`", names[0])));
    }
    Ok(Token(token))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_host_has_its_api_and_its_pages() {
        for (host, api) in [
            ("github.com", "https://api.github.com"),
            ("acme.ghe.com", "https://api.acme.ghe.com"),
            ("git.example.test:8443", "https://git.example.test:8443/api/v3"),
            ("api.example.test", "https://api.example.test/api/v3"),
        ] {
            assert_eq!(api_of(host), api);
            assert_eq!(web_of(&parse_api(api).unwrap()), format!("https://{host}"));
        }
        assert!(parse_api("http://127.0.0.1:8080").is_ok());
        for bad in ["http://example.test", "https://a:b@example.test", "example.test", ""] {
            assert!(parse_api(bad).is_err(), "{bad}");
        }
    }
}
