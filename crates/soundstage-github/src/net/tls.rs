//! A throwaway certificate authority, and the certificate that it signs for GitHub's hosts.
//!
//! Neither key leaves memory. Each is made when first needed, so a server that speaks only plain HTTP pays for none.

use std::io;
use std::sync::{Arc, OnceLock};

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyPair, KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::TlsAcceptor;

use super::hosts::HOSTS;

type Authority = CertifiedIssuer<'static, KeyPair>;

#[derive(Default)]
pub(crate) struct Tls {
    authority: OnceLock<Authority>,
    acceptor: OnceLock<TlsAcceptor>,
}

impl Tls {
    /// The certificate that clients must trust.
    pub(crate) fn authority_pem(&self) -> io::Result<String> {
        Ok(self.authority()?.pem())
    }

    pub(crate) fn acceptor(&self) -> io::Result<&TlsAcceptor> {
        get_or_make(&self.acceptor, || new_acceptor(self.authority()?))
    }

    fn authority(&self) -> io::Result<&Authority> {
        get_or_make(&self.authority, || new_authority().map_err(io::Error::other))
    }
}

fn get_or_make<T>(cell: &OnceLock<T>, make: impl FnOnce() -> io::Result<T>) -> io::Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

fn new_authority() -> Result<Authority, rcgen::Error> {
    let mut params = params("Soundstage throwaway authority", &[])?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    CertifiedIssuer::self_signed(params, KeyPair::generate()?)
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, which traffic on loopback does not need"
)]
fn new_acceptor(authority: &Authority) -> io::Result<TlsAcceptor> {
    let mut params = params("github.com", HOSTS).map_err(io::Error::other)?;
    // OpenSSL's strict mode, the default from Python 3.13, wants both key identifiers; these two settings write them.
    params.is_ca = IsCa::ExplicitNoCa;
    params.use_authority_key_identifier_extension = true;
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    let key = KeyPair::generate().map_err(io::Error::other)?;
    let certificate = params.signed_by(&key, authority).map_err(io::Error::other)?;

    let chain = vec![certificate.der().clone()];
    let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
    let mut config =
        ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(io::Error::other)?;
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(TlsAcceptor::from(Arc::new(config)))
}

/// Valid from yesterday for a year: macOS refuses server certificates that last much longer.
fn params(name: &str, hosts: &[&str]) -> Result<CertificateParams, rcgen::Error> {
    let day = |offset: i64| {
        let date =
            Offset::UTC.to_datetime(Timestamp::now() + SignedDuration::from_hours(24 * offset));
        rcgen::date_time_ymd(
            date.year().into(),
            date.month().unsigned_abs(),
            date.day().unsigned_abs(),
        )
    };
    let mut params =
        CertificateParams::new(hosts.iter().map(ToString::to_string).collect::<Vec<_>>())?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params.not_before = day(-1);
    params.not_after = day(365);
    Ok(params)
}
