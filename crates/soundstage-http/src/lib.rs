//! The HTTP client for hosts outside a case, with the caller's proxy and trusted roots.

use std::env;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use soundstage_core::problem::Problem;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

const PATIENCE: Duration = Duration::from_secs(60);
const LONGEST: Duration = Duration::from_secs(15 * 60);
/// Read besides the system's roots, which `SSL_CERT_FILE` and `SSL_CERT_DIR` replace.
const EXTRA_ROOTS: [&str; 3] = ["CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"];

/// A client that takes any status for an answer. It follows no redirect, so that a token cannot travel with one.
pub fn agent(proxy: Option<Proxy>, tls: &TlsConfig) -> Agent {
    Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(proxy)
        .tls_config(tls.clone())
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .timeout_global(Some(LONGEST))
        .user_agent(concat!("soundstage/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

/// The caller's proxy for an address.
///
/// The client would take the first proxy variable that is set, whatever its scheme.
pub fn proxy(uri: &Uri) -> Result<Option<Proxy>, Problem> {
    if Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(uri)) {
        return Ok(None);
    }
    let names = match uri.scheme_str() {
        Some("https") => ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        _ => ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
    };
    let unusable =
        |_| Problem::new(format!("{} or {} is not a proxy's address", names[1], names[3]));
    variable(&names).map(|address| Proxy::new(&address).map_err(unusable)).transpose()
}

/// The roots that the caller trusts.
#[expect(
    deprecated,
    reason = "ring builds with a C compiler alone, and the workspace has it already"
)]
pub fn tls() -> TlsConfig {
    let mut roots = rustls_native_certs::load_native_certs().certs;
    for file in EXTRA_ROOTS.iter().filter_map(env::var_os) {
        roots
            .extend(rustls_native_certs::load_certs_from_paths(Some(Path::new(&file)), None).certs);
    }
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build()
}

/// The first of the caller's variables that is set and not empty.
pub fn variable(names: &[&str]) -> Option<String> {
    names.iter().filter_map(|name| env::var(name).ok()).find(|value| !value.is_empty())
}
