//! The files of a start or a result: from what its sender uploaded to what its instance holds.

use mediator_engine::graph::Process;
use mediator_engine::{OpenActivity, file_shape};
use mediator_xml::{Element, Node};

use super::reference::Scope;
use super::{LEASE, after};
use crate::error::{Code, Error};
use crate::{ActivityKey, InstanceKey, Message, Runtime};

#[derive(Default)]
pub(crate) struct Intake {
    documents: Vec<Element>,
    /// Of the contents that the step must keep.
    pub digests: Vec<String>,
}

impl Intake {
    /// What the engine gets for a posted document.
    pub fn in_place_of<'a>(&'a self, posted: &'a Element) -> &'a Element {
        self.documents.iter().find(|file| file.name.local == posted.name.local).unwrap_or(posted)
    }

    /// Checks a posted file against its upload, and makes it the instance's.
    async fn take(
        &mut self,
        runtime: &Runtime,
        posted: &Element,
        from: Scope<'_>,
        into: &InstanceKey,
    ) -> Result<(), Error> {
        let (name, signer) = (&posted.name.local, runtime.signer());
        let invalid = |fault| Error::new(Code::Invalid, format!("{name}: {fault}; upload the file again"));
        let id = posted.child("id").map(Element::text).unwrap_or_default();
        let reference =
            signer.verify(from, id.trim()).ok_or_else(|| invalid("`id` is not that of your upload here"))?;
        check_agreement(posted, &signer.sign(from, reference.clone()).to_element(name))?;
        if !runtime.repository.prolong_file(&reference.digest, after(LEASE)).await? {
            return Err(invalid("the upload has expired"));
        }
        self.digests.push(reference.digest.clone());
        self.documents.push(signer.sign(into.scope(), reference).to_element(name));
        Ok(())
    }

    fn has(&self, name: &str) -> bool {
        self.documents.iter().any(|file| file.name.local == name)
    }
}

/// A posted file may leave out any field but `id`.
fn check_agreement(posted: &Element, actual: &Element) -> Result<(), Error> {
    let agrees = |field: &&Element| {
        actual.child(&field.name.local).is_some_and(|known| known.text().trim() == field.text().trim())
    };
    let fault = match posted.elements().find(|field| !agrees(field)) {
        Some(field) => format!("/{}: this is not what was uploaded", field.name.local),
        None if !posted.attributes.is_empty() => ": a file has no attributes".to_owned(),
        None => return Ok(()),
    };
    Err(Error::new(Code::Invalid, format!("{}{fault}", posted.name.local)))
}

/// What clears every field of the file.
fn removal(posted: &Element, open: OpenActivity) -> Result<Element, Error> {
    let name = &posted.name.local;
    let fault = if !open.may_remove_file(name) {
        "this file is not optional, so it can be replaced but not removed"
    } else if posted.elements().next().is_some() {
        "a file that is nil has no fields"
    } else {
        let children = file_shape().fields().map(|field| Node::Element(Element::nil(field.name.clone()))).collect();
        return Ok(Element { children, ..Element::new(posted.name.clone()) });
    };
    Err(Error::new(Code::Invalid, format!("{name}: {fault}")))
}

impl InstanceKey {
    pub(super) fn scope(&self) -> Scope<'_> {
        Scope::Instance { wftype: &self.wftype, wfid: &self.wfid }
    }
}

impl ActivityKey {
    pub(super) fn scope<'a>(&'a self, agent: &'a str) -> Scope<'a> {
        Scope::Result { agent, wftype: &self.instance.wftype, wfid: &self.instance.wfid, pid: self.pid }
    }
}

impl Runtime {
    pub(crate) async fn files_of_start(
        &self,
        agent: &str,
        key: &InstanceKey,
        process: &Process,
        message: &Message,
    ) -> Result<Intake, Error> {
        let (mut intake, scope) = (Intake::default(), Scope::Start { agent, wftype: &key.wftype });
        for posted in message.documents() {
            // The engine refuses one that is sent twice.
            if process.has_file(&posted.name.local) && !intake.has(&posted.name.local) {
                Box::pin(intake.take(self, posted, scope, key)).await?;
            }
        }
        Ok(intake)
    }

    pub(crate) async fn files_of_result(
        &self,
        agent: &str,
        key: &ActivityKey,
        open: OpenActivity<'_>,
        message: &Message,
    ) -> Result<Intake, Error> {
        let mut intake = Intake::default();
        for posted in message.documents() {
            let name = &posted.name.local;
            if !open.takes_file(name) || intake.has(name) {
                continue;
            }
            if posted.is_nil() {
                intake.documents.push(removal(posted, open)?);
                continue;
            }
            let known = match posted.child("id") {
                Some(id) => open.file_known(name, id.text().trim()),
                None => open.file_shown(name).filter(|shown| shown.child("id").is_none()),
            };
            match known {
                Some(shown) => {
                    check_agreement(posted, shown)?;
                    intake.documents.push(Element { name: posted.name.clone(), ..shown.clone() });
                }
                None => Box::pin(intake.take(self, posted, key.scope(agent), &key.instance)).await?,
            }
        }
        Ok(intake)
    }
}
