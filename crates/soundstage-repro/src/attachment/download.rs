//! Fetches a link. Redirects are followed here, so that the token cannot travel with one.

use std::fs::File;
use std::io::{self, Read};

use soundstage_core::problem::Problem;
use soundstage_http::{agent, proxy, tls, variable};
use ureq::Body;
use ureq::http::{Response, Uri};
use ureq::tls::TlsConfig;
use url::Url;

use super::archive::too_large;

const MOST_REDIRECTS: usize = 10;
const GITHUB_HOSTS: [&str; 4] =
    ["github.com", "api.github.com", "codeload.github.com", "raw.githubusercontent.com"];
/// The query parameters by which S3, Azure and GitHub itself limit a link's life.
const SIGNATURES: [&str; 6] = ["x-amz-signature", "signature", "expires", "sig", "jwt", "token"];

/// Returns a file that has no name, so nothing is left of it whatever ends the process.
pub(super) fn download(link: &str, most_bytes: u64) -> Result<File, Problem> {
    let source = Url::parse(link)
        .map_err(|error| Problem::new(format!("the link is not an address: {error}")))?;
    let tls = tls();
    let mut token = variable(&["GH_TOKEN", "GITHUB_TOKEN"]).filter(|_| is_github(&source));
    let mut url = source.clone();
    for _ in 0..=MOST_REDIRECTS {
        let token = token.take();
        let mut response = get(&url, token.as_deref(), &tls)?;
        // A stale token must not bar the way to a public file.
        if token.is_some() && response.status() == 401 {
            response = get(&url, None, &tls)?;
        }
        match response.status().as_u16() {
            200 => return save(response.into_body(), &url, most_bytes),
            301..=303 | 307 | 308 => url = next(&url, &response)?,
            status => return Err(refused(&source, &url, status)),
        }
    }
    Err(Problem::new(format!("{} redirects more than {MOST_REDIRECTS} times", shown(&source))))
}

fn is_github(url: &Url) -> bool {
    url.scheme() == "https"
        && url.port().is_none()
        && url.host_str().is_some_and(|host| GITHUB_HOSTS.contains(&host))
}

fn get(url: &Url, token: Option<&str>, tls: &TlsConfig) -> Result<Response<Body>, Problem> {
    let unreachable = |error: &dyn std::error::Error| {
        Problem::new(format!("cannot fetch {}: {error}", shown(url))).hint(format!(
            "behind a firewall, allow {}; behind a proxy, set HTTPS_PROXY and SSL_CERT_FILE",
            url.host_str().unwrap_or_default()
        ))
    };
    let uri: Uri = url.as_str().parse().map_err(|error| unreachable(&error))?;
    let agent = agent(proxy(&uri)?, tls);
    let mut request = agent.get(uri);
    if let Some(token) = token {
        request = request.header("Authorization", format!("Bearer {}", token.trim()));
    }
    request.call().map_err(|error| unreachable(&error))
}

fn next(url: &Url, response: &Response<Body>) -> Result<Url, Problem> {
    let location = response.headers().get("location").and_then(|value| value.to_str().ok());
    match location.and_then(|location| url.join(location).ok()) {
        Some(next) if next.scheme() == "https" || next.scheme() == url.scheme() => Ok(next),
        Some(next) => Err(Problem::new(format!(
            "{} redirects to {}, which is not https",
            shown(url),
            shown(&next)
        ))),
        None => Err(Problem::new(format!("{} redirects to nowhere", shown(url)))),
    }
}

fn save(body: Body, url: &Url, most_bytes: u64) -> Result<File, Problem> {
    if body.content_length().is_some_and(|length| length > most_bytes) {
        return Err(too_large(most_bytes));
    }
    let failed = |error| Problem::new(format!("the download of {} broke off: {error}", shown(url)));
    let mut file = tempfile::tempfile()
        .map_err(|error| Problem::new(format!("cannot make a temporary file: {error}")))?;
    let mut reader = body.into_reader().take(most_bytes.saturating_add(1));
    if io::copy(&mut reader, &mut file).map_err(failed)? > most_bytes {
        return Err(too_large(most_bytes));
    }
    Ok(file)
}

fn refused(source: &Url, url: &Url, status: u16) -> Problem {
    let answer = format!("{} answered {status}", shown(url));
    let signed = source.query_pairs().any(|(name, _)| SIGNATURES.contains(&&*name.to_lowercase()));
    match status {
        400 | 401 | 403 | 404 | 410 if signed => {
            Problem::new(format!("{answer}: this signed link has most likely expired")).hint(
                "a signed link lasts minutes. Use the one in the issue's Markdown, \
                 https://github.com/user-attachments/files/..., which makes a fresh one each time",
            )
        }
        401 | 403 | 404 | 410 => {
            Problem::new(format!("{answer}: the link has expired, or the file is private or gone"))
                .hint(if is_github(source) {
                    "if the repository is private, set GH_TOKEN to a token that can read it; \
                     otherwise ask the reporter to attach the file again"
                } else {
                    "ask the reporter to attach the file to the issue"
                })
        }
        429 | 500.. => Problem::new(answer).hint("try again later"),
        _ => Problem::new(answer),
    }
}

/// Without the password and the query, which may be secrets.
fn shown(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}{}", url.scheme(), url.host_str().unwrap_or_default(), url.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_githubs_own_hosts_may_see_the_token() {
        let trusted = |link| is_github(&Url::parse(link).unwrap());
        assert!(trusted("https://GitHub.com:443/user-attachments/files/1/a.zip"));
        for link in [
            "http://github.com/a.zip",
            "https://github.com:8443/a.zip",
            "https://github.com.example.test/a.zip",
            "https://github.com@example.test/a.zip",
            "https://notgithub.com/a.zip",
        ] {
            assert!(!trusted(link), "{link}");
        }
    }

    #[test]
    fn a_redirect_may_not_leave_https() {
        let from = Url::parse("https://example.test/a/b").unwrap();
        let to = |location: &str| {
            let response = Response::builder().header("location", location);
            next(&from, &response.body(Body::builder().data("")).unwrap()).map(String::from).ok()
        };
        assert_eq!(to("c.zip").as_deref(), Some("https://example.test/a/c.zip"));
        assert_eq!((to("http://example.test/c.zip"), to("file:///c.zip")), (None, None));
    }
}
