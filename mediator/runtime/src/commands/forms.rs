//! What a binding needs between showing a form and taking it back. Only a look-up reads a source.

use std::pin::Pin;
use std::sync::Arc;

use mediator_app::Agent;
use mediator_document::Version;
use mediator_engine::Data;
use mediator_pages::{Closed, Output, PageError, Request};
use mediator_repository::Outcome;
use mediator_xml::Element;

use super::pages::request_of;
use super::{ActivityKey, Workflow};
use crate::Runtime;
use crate::cache::InstanceKey;
use crate::error::{Code, Error};

const MAX_LOOK_UP_BYTES: usize = 2 << 20;

impl Runtime {
    /// What a result that echoes `version` is measured against. The agent must not be shown its `out` documents.
    pub async fn data_at(self: &Arc<Self>, agent: &Agent, key: &ActivityKey, version: &str) -> Result<Data, Error> {
        let turn = self.turn(&key.instance).await?;
        Ok(turn.require_open(agent, key.pid).await?.data_at(version)?)
    }

    /// The activity's name and its instance, if it has taken the agent's result with this
    /// [identity](crate::Message::with_identity).
    pub async fn taken_result(
        self: &Arc<Self>,
        agent: &Arc<Agent>,
        key: &ActivityKey,
        identity: &Version,
    ) -> Result<Option<(String, Workflow)>, Error> {
        let turn = self.turn(&key.instance).await?;
        let Err(record) = turn.find_activity(agent, key.pid).await? else { return Ok(None) };
        match &record.outcome {
            Outcome::Completed { performer, digest, .. } if *performer == agent.name && digest == identity.as_str() => {
                Ok(Some((record.name, turn.answer(agent).await?)))
            }
            _ => Ok(None),
        }
    }

    /// The pid of the instance's oldest activity that the agent may perform now.
    pub async fn next_activity(self: &Arc<Self>, agent: &Agent, key: &InstanceKey) -> Result<Option<i64>, Error> {
        let turn = self.turn(key).await?;
        let mut open = turn.instance().activities();
        let is_free = |holder: Option<&str>| holder.is_none_or(|holder| holder == agent.name);
        Ok(open.find(|open| open.is_for(&agent.name, &agent.roles) && is_free(open.holder())).map(|open| open.pid()))
    }

    /// The XML of a page that the agent may run, read-only and without its stylesheet.
    pub async fn look_up(
        &self,
        agent: &Agent,
        path: &str,
        parameters: &[(String, String)],
        flow: &[(String, String)],
    ) -> Result<Element, Error> {
        let app = self.app();
        let page = Self::page_for(&app, Some(agent), path)?;
        let (request, mut output) = (Request { parameters, flow, ..request_of(Some(agent)) }, Bounded::default());
        let failed = |cause: String| Error::new(Code::PageFailed, cause);
        match page.read_data(&request, &self.sources, &mut output).await {
            Ok(()) => Element::parse(&String::from_utf8_lossy(&output.0)).map_err(|error| failed(error.to_string())),
            Err(PageError::Closed) => Err(failed(format!("its output is over {MAX_LOOK_UP_BYTES} bytes"))),
            Err(error) => Err(error.into()),
        }
    }
}

#[derive(Default)]
struct Bounded(Vec<u8>);

impl Output for Bounded {
    fn send(&mut self, chunk: Vec<u8>) -> Pin<Box<dyn Future<Output = Result<(), Closed>> + Send + '_>> {
        self.0.extend(chunk);
        Box::pin(std::future::ready(if self.0.len() > MAX_LOOK_UP_BYTES { Err(Closed) } else { Ok(()) }))
    }
}
