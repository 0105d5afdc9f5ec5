//! The Apps' throwaway RSA keys. Making one is slow, so each is made when it is first asked for, and kept in a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use num_bigint_dig::RandPrime;
use rsa::RsaPrivateKey;
use rsa::pkcs1::{DecodeRsaPrivateKey, EncodeRsaPrivateKey, EncodeRsaPublicKey, LineEnding};
use rsa::rand_core::OsRng;
use tempfile::NamedTempFile;

const BITS: usize = 2048;
const EXPONENT: u32 = 65_537;

/// A folder of keys, one for each App's name. Several processes may share it.
pub(crate) struct AppKeys(pub(crate) PathBuf);

impl AppKeys {
    /// The absolute path of an App's private key, as PKCS#1 PEM that only its owner can read.
    pub(crate) fn private_key(&self, app: &str) -> io::Result<PathBuf> {
        let path = std::path::absolute(self.file(app, "pem"))?;
        fs::create_dir_all(&self.0)?;
        let lock = File::create(self.file(app, "lock"))?;
        lock.lock()?;
        if !path.exists() {
            let key = new_key()?;
            // A temporary file has mode 0600, and no reader ever sees half a key.
            let mut file = NamedTempFile::new_in(&self.0)?;
            file.write_all(key.to_pkcs1_pem(LineEnding::LF).map_err(io::Error::other)?.as_bytes())?;
            file.persist(&path)?;
        }
        Ok(path)
    }

    /// An App's public key, as PKCS#1 DER. While there is none, nobody can have signed with it.
    pub(crate) fn public_key(&self, app: &str) -> Option<Vec<u8>> {
        let pem = fs::read_to_string(self.file(app, "pem")).ok()?;
        let key = RsaPrivateKey::from_pkcs1_pem(&pem).ok()?;
        Some(key.to_public_key().to_pkcs1_der().ok()?.into_vec())
    }

    fn file(&self, app: &str, extension: &str) -> PathBuf {
        self.0.join(format!("{}.{extension}", app.to_ascii_lowercase()))
    }
}

/// Looks for the two primes at once, which takes a third off the wait.
fn new_key() -> io::Result<RsaPrivateKey> {
    let prime = || loop {
        let prime = OsRng.gen_prime(BITS / 2);
        // The exponent must have an inverse.
        if &prime % EXPONENT != 1_u32.into() {
            break prime;
        }
    };
    let other = std::thread::Builder::new().spawn(prime)?;
    let (p, q) =
        (prime(), other.join().map_err(|_| io::Error::other("the search for a prime failed"))?);
    RsaPrivateKey::from_p_q(p, q, EXPONENT.into()).map_err(io::Error::other)
}
