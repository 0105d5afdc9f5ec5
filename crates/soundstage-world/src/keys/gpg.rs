//! OpenPGP public keys, version 4 (RFC 4880). Their self-signatures are read, not verified.

use base64::prelude::*;
use jiff::{SignedDuration, Timestamp};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};

use super::reader::Reader;

const BEGIN: &str = "-----BEGIN PGP PUBLIC KEY BLOCK-----";
const END: &str = "-----END PGP PUBLIC KEY BLOCK-----";

// Packet tags.
const SIGNATURE: usize = 2;
const PUBLIC_KEY: usize = 6;
const USER_ID: usize = 13;
const PUBLIC_SUBKEY: usize = 14;

// Kinds of signature.
const FIRST_CERTIFICATION: usize = 0x10;
const LAST_CERTIFICATION: usize = 0x13;
const SUBKEY_BINDING: usize = 0x18;
const DIRECT_KEY: usize = 0x1F;
const KEY_REVOCATION: usize = 0x20;
const SUBKEY_REVOCATION: usize = 0x28;
const USER_ID_REVOCATION: usize = 0x30;

/// A primary key with its addresses and subkeys.
#[derive(Debug, Clone)]
pub struct GpgCertificate {
    /// The primary key.
    pub primary: GpgKeyPacket,
    /// The addresses of its user ids, revoked ones aside.
    pub emails: Vec<String>,
    /// Its subkeys.
    pub subkeys: Vec<GpgKeyPacket>,
}

/// A primary key or a subkey, with what its latest self-signature says.
#[derive(Debug, Clone)]
pub struct GpgKeyPacket {
    /// The last 16 hexadecimal digits of its fingerprint.
    pub key_id: String,
    /// The packet, in Base64.
    pub encoded: String,
    /// When it was generated.
    pub created_at: Timestamp,
    /// When it expires.
    pub expires_at: Option<Timestamp>,
    /// Whether its owner revoked it.
    pub revoked: bool,
    flags: u8,
    signed_at: Option<usize>,
}

/// What a key may be used for, as a bit of its flags.
#[derive(Debug, Clone, Copy)]
pub enum GpgUse {
    /// Signing other keys.
    Certify = 1,
    /// Signing data.
    Sign = 2,
    /// Encrypting messages.
    EncryptComms = 4,
    /// Encrypting files.
    EncryptStorage = 8,
}

impl GpgKeyPacket {
    /// Whether its flags allow this.
    pub fn can(&self, usage: GpgUse) -> bool {
        self.flags & usage as u8 != 0
    }

    fn parse(packet: &[u8], body: &[u8]) -> Option<Self> {
        let mut reader = Reader(body);
        reader.number(1).filter(|version| *version == 4)?;
        let created_at = Timestamp::from_second(reader.number(4)?.try_into().ok()?).ok()?;
        let length = u16::try_from(body.len()).ok()?.to_be_bytes();
        let fingerprint = digest(&SHA1_FOR_LEGACY_USE_ONLY, &[&[0x99], &length[..], body].concat());
        Some(Self {
            key_id: hex(&fingerprint.as_ref()[12..]),
            encoded: BASE64_STANDARD.encode(packet),
            created_at,
            expires_at: None,
            revoked: false,
            flags: 0,
            signed_at: None,
        })
    }

    fn bind(&mut self, signature: &Signature) {
        if self.signed_at <= Some(signature.created) {
            let lifetime = i64::try_from(signature.key_lifetime).ok().filter(|it| *it > 0);
            self.expires_at = lifetime
                .and_then(|it| self.created_at.checked_add(SignedDuration::from_secs(it)).ok());
            (self.flags, self.signed_at) = (signature.flags, Some(signature.created));
        }
    }
}

impl GpgCertificate {
    /// Reads the first key in what `gpg --armor --export` prints. None if that is malformed or not self-signed.
    pub fn parse(armored: &str) -> Option<Self> {
        let bytes = dearmor(armored)?;
        let mut reader = Reader(&bytes);
        let (_, packet, body) = next_packet(&mut reader).filter(|(tag, ..)| *tag == PUBLIC_KEY)?;
        let primary = GpgKeyPacket::parse(packet, body)?;
        let mut it = Self { primary, emails: Vec::new(), subkeys: Vec::new() };
        // The address of the user id that the next signatures are about.
        let mut address = None;
        let mut withdrawn = Vec::new();
        while !reader.0.is_empty() {
            match next_packet(&mut reader)? {
                (PUBLIC_KEY, ..) => break,
                (PUBLIC_SUBKEY, packet, body) => {
                    it.subkeys.push(GpgKeyPacket::parse(packet, body)?)
                }
                (USER_ID, _, body) => address = email(&String::from_utf8_lossy(body)),
                (SIGNATURE, _, body) => {
                    match Signature::parse(body).filter(|own| own.issuer == it.primary.key_id) {
                        Some(Signature { kind: USER_ID_REVOCATION, .. }) => {
                            withdrawn.extend(address.clone())
                        }
                        Some(signature) => it.apply(&signature, address.as_ref()),
                        None => {}
                    }
                }
                _ => address = None,
            }
        }
        it.emails.retain(|address| !withdrawn.contains(address));
        it.primary.signed_at.map(|_| it)
    }

    fn apply(&mut self, signature: &Signature, address: Option<&String>) {
        match (signature.kind, self.subkeys.last_mut()) {
            (FIRST_CERTIFICATION..=LAST_CERTIFICATION | DIRECT_KEY, _) => {
                self.primary.bind(signature);
                let new = address.filter(|address| !self.emails.contains(address));
                self.emails.extend(new.cloned());
            }
            (SUBKEY_BINDING, Some(subkey)) => subkey.bind(signature),
            (KEY_REVOCATION, _) => self.primary.revoked = true,
            (SUBKEY_REVOCATION, Some(subkey)) => subkey.revoked = true,
            _ => {}
        }
    }
}

#[derive(Default)]
struct Signature {
    kind: usize,
    issuer: String,
    created: usize,
    key_lifetime: usize,
    flags: u8,
}

impl Signature {
    fn parse(body: &[u8]) -> Option<Self> {
        let mut reader = Reader(body);
        reader.number(1).filter(|version| *version == 4)?;
        let mut signature = Self { kind: reader.number(1)?, ..Self::default() };
        reader.take(2)?;
        for is_hashed in [true, false] {
            let mut area = Reader(reader.counted(2)?);
            while !area.0.is_empty() {
                let length = length(&mut area, 254)?;
                let (kind, data) = area.take(length)?.split_first()?;
                match (kind & 0x7F, is_hashed) {
                    (2, true) => signature.created = Reader(data).number(4)?,
                    (9, true) => signature.key_lifetime = Reader(data).number(4)?,
                    (27, true) => signature.flags = *data.first()?,
                    (16 | 33, _) => signature.issuer = hex(data.last_chunk::<8>()?),
                    _ => {}
                }
            }
        }
        Some(signature)
    }
}

fn dearmor(text: &str) -> Option<Vec<u8>> {
    let (inside, _) = text.split_once(BEGIN)?.1.split_once(END)?;
    // Headers hold a colon, and the checksum's line starts with `=`.
    let is_framing = |line: &str| line.contains(':') || (line.starts_with('=') && line.len() == 5);
    let data = inside.lines().map(str::trim).filter(|line| !is_framing(line));
    BASE64_STANDARD.decode(data.collect::<String>()).ok()
}

/// A packet's tag, its bytes with the header, and its body.
fn next_packet<'a>(reader: &mut Reader<'a>) -> Option<(usize, &'a [u8], &'a [u8])> {
    let start = reader.0;
    let (tag, length) = match reader.number(1)? {
        header @ 0xC0.. => (header & 0x3F, length(reader, 223)?),
        header @ 0x80.. if header & 3 < 3 => (header >> 2 & 0xF, reader.number(1 << (header & 3))?),
        _ => return None,
    };
    let body = reader.take(length)?;
    Some((tag, &start[..start.len() - reader.0.len()], body))
}

/// A length of one, two or five bytes. Those of two start with a byte from 192 to `last_short`.
fn length(reader: &mut Reader, last_short: usize) -> Option<usize> {
    match reader.number(1)? {
        first @ ..192 => Some(first),
        first if first <= last_short => Some(((first - 192) << 8) + reader.number(1)? + 192),
        255 => reader.number(4),
        _ => None,
    }
}

/// The address in `Name <address>`, or a bare one.
fn email(user_id: &str) -> Option<String> {
    let bracketed = user_id.rsplit_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
    Some(bracketed.unwrap_or(user_id)).filter(|it| it.contains('@')).map(str::to_owned)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}
