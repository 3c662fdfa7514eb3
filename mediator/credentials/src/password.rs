//! Passwords, hashed with Argon2id at the cost that OWASP recommends: 19 MiB, two passes, one lane.

use std::ops::RangeInclusive;
use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use icu_normalizer::ComposingNormalizerBorrowed;
use tokio::sync::Semaphore;

use crate::secret::random_bytes;

const CHARACTERS: RangeInclusive<usize> = 8..=256;

/// Each check takes a core and 19 MiB.
const CHECKS_AT_ONCE: usize = 2;
const CHECKS_IN_LINE: usize = 64;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("a password has from {} to {} characters", CHARACTERS.start(), CHARACTERS.end())]
    Length,
    #[error("a password cannot hold a line break or another control character, which no form could send")]
    ControlCharacter,
}

/// A salted hash that names its algorithm and cost. Blocks while it works.
pub fn hash(password: &str) -> Result<String, Unfit> {
    check_fitness(password)?;
    Ok(salted_hash(password))
}

/// 80 random bits, in letters and digits that are hard to mistake for each other.
pub fn generate() -> String {
    const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let character = |byte: u8| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]);
    [(); 4].map(|()| String::from_iter(random_bytes::<4>().map(character))).join("-")
}

fn check_fitness(password: &str) -> Result<(), Unfit> {
    if !CHARACTERS.contains(&password.chars().count()) {
        return Err(Unfit::Length);
    }
    if password.contains(char::is_control) { Err(Unfit::ControlCharacter) } else { Ok(()) }
}

fn salted_hash(password: &str) -> String {
    Argon2::default().hash_password(&normalized(password)).expect("there is memory and randomness").to_string()
}

/// Keyboards differ in whether `é` is one character or two.
fn normalized(password: &str) -> Vec<u8> {
    ComposingNormalizerBorrowed::new_nfc().normalize(password).into_owned().into_bytes()
}

/// Blocks while it works; a server asks a [`Checker`].
pub fn is_right(password: &str, hash: Option<&str>) -> bool {
    match hash {
        Some(hash) => Argon2::default().verify_password(&normalized(password), hash).is_ok(),
        None => {
            std::hint::black_box(salted_hash(password));
            false
        }
    }
}

/// Too many checks are waiting.
#[derive(Debug, PartialEq, Eq)]
pub struct Busy;

/// Checks passwords off the threads that serve requests, a few at a time.
pub struct Checker {
    line: Semaphore,
    working: Arc<Semaphore>,
}

impl Default for Checker {
    fn default() -> Self {
        Self { line: Semaphore::new(CHECKS_IN_LINE), working: Arc::new(Semaphore::new(CHECKS_AT_ONCE)) }
    }
}

impl Checker {
    /// Without a hash the answer is no, after the same work, so that time does not tell who has a password.
    pub async fn is_right(&self, password: &str, hash: Option<String>) -> Result<bool, Busy> {
        // A password that is typed in decomposed characters is a few times as long as the one that was set.
        if password.len() > 16 * CHARACTERS.end() {
            return Ok(false);
        }
        let _place = self.line.try_acquire().map_err(|_| Busy)?;
        let (turn, password) = (self.working.clone().acquire_owned().await.map_err(|_| Busy)?, password.to_owned());
        let check = tokio::task::spawn_blocking(move || {
            // The work goes on if the caller hangs up, so the turn must last as long.
            let _turn = turn;
            is_right(&password, hash.as_deref())
        });
        check.await.map_err(|_| Busy)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_hash_is_salted_and_fits_one_password_however_it_is_composed() {
        let stored = hash("caf\u{e9} au lait").unwrap();
        assert!(stored.starts_with("$argon2id$v=19$m=19456,t=2,p=1$"), "{stored}");
        assert_ne!(stored, hash("caf\u{e9} au lait").unwrap());
        let typed = ["caf\u{e9} au lait", "cafe\u{301} au lait", "cafe au lait", "caf\u{e9} au lait ", ""];
        assert_eq!(typed.map(|typed| is_right(typed, Some(&stored))), [true, true, false, false, false]);
        assert!(!is_right("", None) && !is_right("damaged", Some("damaged")));
    }

    #[test]
    fn unfit_passwords_are_refused() {
        assert_eq!(hash("ééééééé"), Err(Unfit::Length));
        assert_eq!(hash(&"x".repeat(257)), Err(Unfit::Length));
        assert_eq!(hash("two\nlines"), Err(Unfit::ControlCharacter));
        assert_eq!(check_fitness(&generate()), Ok(()));
    }

    #[tokio::test]
    async fn a_full_line_refuses_at_once_and_empties_when_callers_leave() {
        let checker = Checker::default();
        let turns = checker.working.acquire_many(CHECKS_AT_ONCE as u32).await.unwrap();
        let mut waiting: Vec<_> = (0..CHECKS_IN_LINE).map(|_| checker.is_right("x", None).boxed()).collect();
        assert!(waiting.iter_mut().all(|check| check.now_or_never().is_none()));
        assert_eq!(checker.is_right("x", None).await, Err(Busy));
        drop((waiting, turns));
        assert_eq!(checker.is_right("x", None).await, Ok(false));
    }
}
