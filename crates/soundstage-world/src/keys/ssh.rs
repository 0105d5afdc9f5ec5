//! SSH public keys in OpenSSH's one-line form (RFC 4253, 5656 and 8709).

use std::fmt;

use base64::prelude::*;
use ring::digest::{SHA256, digest};

use super::reader::Reader;
use crate::{Error, Result};

const LEAST_RSA_BITS: usize = 2048;

/// A well-formed key of a kind that GitHub accepts. It displays as GitHub shows it, without its comment.
#[derive(Debug, Clone)]
pub struct SshPublicKey {
    algorithm: String,
    blob: Vec<u8>,
    /// The text after the key, which GitHub takes as the title when none is given.
    pub comment: String,
}

impl SshPublicKey {
    /// Reads `ALGORITHM BASE64 [COMMENT]`. Anything else is GitHub's validation error.
    pub fn parse(text: &str) -> Result<Self> {
        let refusal = |message| Error::custom("PublicKey", Some("key"), message);
        let invalid =
            || refusal("key is invalid. You must supply a key in OpenSSH public key format");
        let mut words = text.split_whitespace();
        let algorithm = words.next().filter(|_| !text.trim().contains('\n')).ok_or_else(invalid)?;
        let blob = words.next().and_then(|it| BASE64_STANDARD.decode(it).ok());
        let blob = blob.ok_or_else(invalid)?;
        let bits = bits(algorithm, &blob).ok_or_else(invalid)?;
        if algorithm == "ssh-rsa" && bits < LEAST_RSA_BITS {
            return Err(refusal(
                "key is weak. GitHub recommends using ssh-keygen to generate a RSA key of at least 2048 bits.",
            ));
        }
        let comment = words.collect::<Vec<_>>().join(" ");
        Ok(Self { algorithm: algorithm.into(), blob, comment })
    }

    /// `SHA256:` and the digest, as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        format!("SHA256:{}", BASE64_STANDARD_NO_PAD.encode(digest(&SHA256, &self.blob)))
    }
}

/// Keys are equal whatever their comments.
impl PartialEq for SshPublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.blob == other.blob
    }
}

impl Eq for SshPublicKey {}

impl fmt::Display for SshPublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.algorithm, BASE64_STANDARD.encode(&self.blob))
    }
}

/// The size of the key in `blob`, if it holds exactly one of this algorithm.
fn bits(algorithm: &str, blob: &[u8]) -> Option<usize> {
    let mut reader = Reader(blob);
    let mut fields = Vec::new();
    while !reader.0.is_empty() {
        fields.push(reader.counted(4)?);
    }
    let (name, fields) = fields.split_first()?;
    let on_curve = |curve: &[u8], point: &[u8], bits: usize| {
        let fits = point.len() == 1 + 2 * bits.div_ceil(8);
        (fits && curve == format!("nistp{bits}").as_bytes()).then_some(bits)
    };
    match (algorithm, fields) {
        _ if *name != algorithm.as_bytes() => None,
        ("ssh-ed25519", [point]) | ("sk-ssh-ed25519@openssh.com", [point, _]) => {
            (point.len() == 32).then_some(256)
        }
        ("ecdsa-sha2-nistp256", [curve, point])
        | ("sk-ecdsa-sha2-nistp256@openssh.com", [curve, point, _]) => on_curve(curve, point, 256),
        ("ecdsa-sha2-nistp384", [curve, point]) => on_curve(curve, point, 384),
        ("ecdsa-sha2-nistp521", [curve, point]) => on_curve(curve, point, 521),
        ("ssh-rsa", [[_, ..], modulus]) => {
            let first = modulus.iter().position(|byte| *byte != 0)?;
            Some((modulus.len() - first) * 8 - modulus[first].leading_zeros() as usize)
        }
        _ => None,
    }
}
