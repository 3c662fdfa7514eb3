//! Secrets that are too long to guess, and so need no slow hash.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

/// 256 random bits, as text that is safe in a cookie or a header.
pub fn random() -> String {
    URL_SAFE_NO_PAD.encode(random_bytes::<32>())
}

/// What is stored in a secret's place, so that a copy of the database lets nobody in.
pub fn digest(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}
