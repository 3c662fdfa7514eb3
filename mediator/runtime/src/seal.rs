//! Data that a client carries for us, and can neither read nor change.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce};
use ring::hkdf::{HKDF_SHA256, Salt};
use ring::hmac::{self, HMAC_SHA256, Key};

/// The name of the secret in the repository.
pub(crate) const KEY_NAME: &str = "seal";

const SALT_BYTES: usize = 24;

/// For data that a client may read and must not change. Each `purpose` has a key of its own.
pub(crate) fn signing_key(secret: &[u8], purpose: &str) -> Key {
    Key::new(HMAC_SHA256, hmac::sign(&Key::new(HMAC_SHA256, secret), purpose.as_bytes()).as_ref())
}

/// Encrypts and signs `data` as text that is safe in a cookie or a URL. It can be unsealed for the same `purpose` only.
pub(crate) fn seal(secret: &[u8], purpose: &str, data: &[u8]) -> String {
    let mut salt = [0; SALT_BYTES];
    getrandom::fill(&mut salt).expect("the system has a source of randomness");
    let (key, nonce) = one_time_key(secret, purpose, &salt);
    let mut body = data.to_vec();
    key.seal_in_place_append_tag(nonce, Aad::empty(), &mut body).expect("the cipher takes 256 GB");
    URL_SAFE_NO_PAD.encode([&salt, body.as_slice()].concat())
}

pub(crate) fn unseal(secret: &[u8], purpose: &str, sealed: &str) -> Option<Vec<u8>> {
    let mut bytes = URL_SAFE_NO_PAD.decode(sealed).ok()?;
    let (salt, body) = bytes.split_at_mut_checked(SALT_BYTES)?;
    let (key, nonce) = one_time_key(secret, purpose, salt);
    Some(key.open_in_place(nonce, Aad::empty(), body).ok()?.to_vec())
}

/// Each message has a key of its own, because a random nonce is too short for a secret that is kept for years.
fn one_time_key(secret: &[u8], purpose: &str, salt: &[u8]) -> (LessSafeKey, Nonce) {
    let (material, context) = (Salt::new(HKDF_SHA256, salt).extract(secret), [purpose.as_bytes()]);
    let key = material.expand(&context, &CHACHA20_POLY1305).expect("a key is no longer than a hash");
    (LessSafeKey::new(key.into()), Nonce::assume_unique_for_key([0; NONCE_LEN]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_secret_and_purpose_unseal() {
        for data in [&b""[..], b"cart=7"] {
            let sealed = seal(b"secret", "session", data);
            assert_ne!(sealed, seal(b"secret", "session", data));
            assert_eq!(unseal(b"secret", "session", &sealed).as_deref(), Some(data));
            assert_eq!(unseal(b"secret", "sign-in", &sealed), None);
            assert_eq!(unseal(b"other", "session", &sealed), None);
        }
    }

    #[test]
    fn what_was_changed_or_cut_is_refused() {
        let sealed = seal(b"secret", "session", b"cart=7");
        for at in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed.replace_range(at..=at, if sealed[at..].starts_with('A') { "B" } else { "A" });
            assert_eq!(unseal(b"secret", "session", &changed), None);
            assert_eq!(unseal(b"secret", "session", &sealed[..at]), None);
        }
    }
}
