//! The `id` of a file: its digest, name, type and size, signed for one use.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mediator_engine::encode;
use mediator_xml::{Element, Node};
use ring::hmac::{self, Key};
use serde::Serialize;

use crate::Runtime;
use crate::seal::signing_key;

/// Where an id is good.
#[derive(Clone, Copy, Serialize)]
pub(crate) enum Scope<'a> {
    Start {
        agent: &'a str,
        wftype: &'a str,
    },
    Result {
        agent: &'a str,
        wftype: &'a str,
        wfid: &'a str,
        pid: i64,
    },
    /// Stored, and so part of the repository's format.
    Instance {
        wftype: &'a str,
        wfid: &'a str,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Reference {
    pub digest: String,
    pub name: String,
    pub media_type: String,
    pub size: u64,
}

/// A document of the type `file`.
pub struct FileDocument {
    id: String,
    reference: Reference,
}

impl FileDocument {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn to_element(&self, name: &str) -> Element {
        let Reference { name: file_name, media_type, size, .. } = &self.reference;
        let fields = [("id", &self.id), ("name", file_name), ("type", media_type), ("size", &size.to_string())];
        let children = fields.map(|(field, text)| Node::Element(Element::with_text(field, text))).into();
        Element { children, ..Element::new(name) }
    }
}

/// The same file always gets the same id, so that a repeated upload makes a repeated result.
pub(super) struct Signer(Key);

impl Signer {
    fn new(secret: &[u8]) -> Self {
        Self(signing_key(secret, "file ids"))
    }

    pub fn sign(&self, scope: Scope, reference: Reference) -> FileDocument {
        let Reference { digest, name, media_type, size } = &reference;
        let facts = URL_SAFE_NO_PAD.encode(format!("{digest}\n{size}\n{media_type}\n{name}"));
        let signature = URL_SAFE_NO_PAD.encode(hmac::sign(&self.0, &encode(&(scope, &facts))));
        FileDocument { id: format!("{facts}.{signature}"), reference }
    }

    pub fn verify(&self, scope: Scope, id: &str) -> Option<Reference> {
        let (facts, signature) = id.split_once('.')?;
        hmac::verify(&self.0, &encode(&(scope, facts)), &URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
        let facts = String::from_utf8(URL_SAFE_NO_PAD.decode(facts).ok()?).ok()?;
        let [digest, size, media_type, name] = facts.splitn(4, '\n').collect::<Vec<_>>().try_into().ok()?;
        Some(Reference {
            digest: digest.into(),
            name: name.into(),
            media_type: media_type.into(),
            size: size.parse().ok()?,
        })
    }
}

impl Runtime {
    pub(super) fn signer(&self) -> Signer {
        Signer::new(&self.seal_secret)
    }

    /// It is keyed, so that an id which ends up elsewhere confirms no guess at the content.
    pub(super) fn content_hasher(&self) -> hmac::Context {
        hmac::Context::with_key(&signing_key(&self.seal_secret, "file contents"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCOPE: Scope = Scope::Instance { wftype: "Claim", wfid: "c-1" };

    fn reference() -> Reference {
        Reference { digest: "d".into(), name: "Bodø. 1.pdf".into(), media_type: "application/pdf".into(), size: 7 }
    }

    #[test]
    fn an_id_is_good_only_unchanged_and_in_its_scope() {
        let signer = Signer::new(b"secret");
        let id = signer.sign(SCOPE, reference()).id;
        assert_eq!(signer.verify(SCOPE, &id), Some(reference()));
        assert_eq!(Signer::new(b"other").verify(SCOPE, &id), None);
        assert_eq!(signer.verify(Scope::Instance { wftype: "Claimc", wfid: "-1" }, &id), None);
        assert_eq!(signer.verify(Scope::Start { agent: "Claim", wftype: "c-1" }, &id), None);
        for at in 0..id.len() {
            let mut changed = id.clone();
            changed.replace_range(at..=at, if id[at..].starts_with('A') { "B" } else { "A" });
            assert_eq!((signer.verify(SCOPE, &changed), signer.verify(SCOPE, &id[..at])), (None, None));
        }
    }

    #[test]
    fn ids_that_are_stored_stay_good() {
        assert_eq!(
            Signer::new(b"secret").sign(SCOPE, reference()).id,
            "ZAo3CmFwcGxpY2F0aW9uL3BkZgpCb2TDuC4gMS5wZGY.BprpZSmXfrWrz3Nl0eyEoF3Wpryozohc2ZyM3eujBiA"
        );
    }
}
