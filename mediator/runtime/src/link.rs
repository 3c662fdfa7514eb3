//! A guest's link: who holds it and what it opens, signed so that nobody else can make one. No link is stored.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mediator_engine::Holder;
use ring::digest::SHA256_OUTPUT_LEN;
use ring::hmac;

use crate::cache::InstanceKey;
use crate::seal::signing_key;

/// Enough that two starts never meet, and short enough to read out as a reference.
const WFID_BYTES: usize = 8;

#[derive(Debug, PartialEq)]
pub(crate) struct Link {
    pub instance: InstanceKey,
    pub holder: Holder,
    /// `None` leads the starter to the instance itself.
    pub pid: Option<i64>,
    /// How often the holder's link had been replaced when this one was made.
    pub renewals: u32,
}

impl Link {
    pub fn to_token(&self, secret: &[u8]) -> String {
        let Self { instance: InstanceKey { wftype, wfid }, holder, pid, renewals } = self;
        let holder = if *holder == Holder::Starter { "s" } else { "p" };
        let claim = format!("{holder}/{}/{renewals}/{wftype}/{wfid}", pid.unwrap_or(0));
        let signature = hmac::sign(&signing_key(secret, "guest link"), claim.as_bytes());
        URL_SAFE_NO_PAD.encode([signature.as_ref(), claim.as_bytes()].concat())
    }

    pub fn from_token(secret: &[u8], token: &str) -> Option<Self> {
        let bytes = URL_SAFE_NO_PAD.decode(token).ok()?;
        let (signature, claim) = bytes.split_at_checked(SHA256_OUTPUT_LEN)?;
        hmac::verify(&signing_key(secret, "guest link"), claim, signature).ok()?;
        let parts: Vec<_> = str::from_utf8(claim).ok()?.splitn(5, '/').collect();
        let [holder, pid, renewals, wftype, wfid] = parts[..] else { return None };
        let pid = pid.parse().ok()?;
        Some(Self {
            instance: InstanceKey::new(wftype, wfid),
            holder: if holder == "s" { Holder::Starter } else { Holder::Performer(pid) },
            pid: (pid != 0).then_some(pid),
            renewals: renewals.parse().ok()?,
        })
    }
}

/// The wfid of a guest's start. The same start gives the same one, and no start can aim at a particular one.
pub(crate) fn guest_wfid(secret: &[u8], sent_wfid: &str, input_digest: &str) -> String {
    let signature = hmac::sign(&signing_key(secret, "guest wfid"), format!("{input_digest}/{sent_wfid}").as_bytes());
    signature.as_ref()[..WFID_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(holder: Holder, pid: Option<i64>) -> Link {
        Link { instance: InstanceKey::new("Return", "a/b ü"), holder, pid, renewals: 2 }
    }

    #[test]
    fn a_token_gives_its_link_back_under_the_same_secret() {
        for link in [link(Holder::Starter, None), link(Holder::Starter, Some(3)), link(Holder::Performer(3), Some(3))] {
            let token = link.to_token(b"secret");
            assert_eq!(Link::from_token(b"other", &token), None);
            assert_eq!(Link::from_token(b"secret", &token), Some(link));
        }
    }

    #[test]
    fn a_token_that_was_changed_or_cut_is_refused() {
        let token = link(Holder::Performer(3), Some(3)).to_token(b"secret");
        for at in 0..token.len() {
            let mut changed = token.clone();
            changed.replace_range(at..=at, if token[at..].starts_with('A') { "B" } else { "A" });
            assert_eq!(Link::from_token(b"secret", &changed), None);
            assert_eq!(Link::from_token(b"secret", &token[..at]), None);
        }
    }
}
