//! The session's parameters, as a browser keeps them. Every node of the repository can open them.

use mediator_pages::Session;

use crate::Runtime;
use crate::seal::{seal, unseal};

/// How long a session lasts after its last change. The seal alone would keep a stolen one good for ever.
const LIFETIME_MILLISECONDS: i64 = 24 * 60 * 60 * 1000;

impl Runtime {
    /// Text for a browser to keep, which only this agent can use.
    pub fn seal_session(&self, agent: Option<&str>, session: &Session) -> String {
        seal_at(crate::now(), &self.seal_secret, agent, session)
    }

    /// `None` if the session is forged, too old, or somebody else's.
    pub fn open_session(&self, agent: Option<&str>, sealed: &str) -> Option<Session> {
        open_at(crate::now(), &self.seal_secret, agent, sealed)
    }
}

fn seal_at(now: i64, secret: &[u8], agent: Option<&str>, session: &Session) -> String {
    let expiry = now + LIFETIME_MILLISECONDS;
    seal(secret, &purpose(agent), &[&expiry.to_be_bytes(), &*session.encode()].concat())
}

fn open_at(now: i64, secret: &[u8], agent: Option<&str>, sealed: &str) -> Option<Session> {
    let bytes = unseal(secret, &purpose(agent), sealed)?;
    let (expiry, session) = bytes.split_first_chunk()?;
    Session::decode(session).filter(|_| now < i64::from_be_bytes(*expiry))
}

fn purpose(agent: Option<&str>) -> String {
    agent.map_or_else(|| "session".to_owned(), |name| format!("session of {name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_ends_a_day_after_it_was_sealed() {
        let (start, day) = (1_750_000_000_000, 86_400_000);
        for agent in [None, Some("ada")] {
            let sealed = seal_at(start, b"secret", agent, &Session::default());
            let is_open = |after| open_at(start + after, b"secret", agent, &sealed).is_some();
            // Another node's clock may be behind.
            assert_eq!([-1000, 0, day - 1, day, 400 * day].map(is_open), [true, true, true, false, false]);
        }
    }
}
