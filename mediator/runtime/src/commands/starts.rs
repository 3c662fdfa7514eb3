//! Starting an instance, once.

use std::sync::Arc;

use mediator_app::Agent;
use mediator_engine::{Holder, Instance};

use super::Workflow;
use super::descriptions::startable;
use crate::cache::InstanceKey;
use crate::error::{Code, Error};
use crate::message::Message;
use crate::{Runtime, now, random_id};

const MAX_WFID_CHARACTERS: usize = 200;

/// They sort by time, which keeps the repository's index compact.
pub fn new_wfid() -> String {
    format!("{:011x}{}", now(), random_id())
}

fn check_wfid(wfid: &str) -> Result<(), Error> {
    let fault = match wfid {
        "" | "." | ".." => "cannot be empty, `.` or `..`".to_owned(),
        _ if wfid.chars().count() > MAX_WFID_CHARACTERS => format!("has at most {MAX_WFID_CHARACTERS} characters"),
        _ if wfid.chars().any(char::is_control) => "cannot hold control characters".to_owned(),
        _ => return Ok(()),
    };
    Err(Error::new(Code::Invalid, format!("a wfid {fault}")))
}

impl Runtime {
    /// Returns the instance, and whether it is new.
    pub async fn start_instance(
        self: &Arc<Self>,
        agent: &Arc<Agent>,
        wftype: &str,
        message: &Message,
    ) -> Result<(Workflow, bool), Error> {
        let digest = message.digest();
        let key = self.key_to_start(agent, wftype, message, &digest)?;
        let refusal = match self.new_instance(agent, &key, message, &digest).await {
            Ok((instance, files)) => match self.create(&key, instance, files).await? {
                Some(turn) => return Ok((turn.answer(agent).await?, true)),
                None => {
                    Error::new(Code::AlreadyStarted, format!("{key} was started by somebody else, or with other input"))
                }
            },
            Err(refusal) => refusal,
        };
        // A repeated start is answered even if the app has changed since and would now refuse it.
        match self.turn_even_if_held(&key).await {
            Ok(turn) if self.is_repeated(turn.instance(), agent, &digest) => Ok((turn.answer(agent).await?, false)),
            Err(error) if error.code != Code::NotFound => Err(error),
            _ => Err(refusal),
        }
    }

    /// Whether this start would be the repetition of one that has succeeded.
    pub async fn has_started(self: &Arc<Self>, agent: &Agent, wftype: &str, message: &Message) -> bool {
        let digest = message.digest();
        let Ok(key) = self.key_to_start(agent, wftype, message, &digest) else { return false };
        self.turn_even_if_held(&key).await.is_ok_and(|turn| self.is_repeated(turn.instance(), agent, &digest))
    }

    /// Once a guest's link has been replaced or has expired, repeating the start must not do in its stead.
    fn is_repeated(&self, instance: &Instance, agent: &Agent, digest: &str) -> bool {
        instance.was_started_with(&agent.name, digest)
            && instance.link_renewals(Holder::Starter) == 0
            && self.starters_link_expiry(instance).is_none_or(|at| now() < at)
    }

    fn key_to_start(&self, agent: &Agent, wftype: &str, message: &Message, digest: &str) -> Result<InstanceKey, Error> {
        let wfid = match message.attribute("wfid") {
            Some(sent) if agent.is_guest() => self.wfid_for_guest(sent, digest)?,
            Some(sent) => sent.to_owned(),
            None => new_wfid(),
        };
        check_wfid(&wfid)?;
        Ok(InstanceKey::new(wftype, wfid))
    }

    /// Also returns the digests of its files.
    async fn new_instance(
        &self,
        agent: &Agent,
        key: &InstanceKey,
        message: &Message,
        digest: &str,
    ) -> Result<(Instance, Vec<String>), Error> {
        let definition = self.app().definition.clone();
        let process = startable(&definition, agent, &key.wftype)?;
        let files = self.files_of_start(&agent.name, key, &definition.graph().processes[process], message).await?;
        let documents = message.documents().map(|posted| files.in_place_of(posted)).collect();
        let input = message.input(documents);
        Ok((
            Instance::start(definition.clone(), process, &agent.name, &input, digest.to_owned(), now())?,
            files.digests,
        ))
    }
}
