//! What a start or a result must hold, for a binding that shows forms.

use std::sync::Arc;

use mediator_app::Agent;
use mediator_engine::graph::{Process, Who};
use mediator_engine::{Definition, ParameterDescription};
use mediator_xml::Schemas;

use super::ActivityKey;
use crate::Runtime;
use crate::error::{Code, Error};

pub struct ActivityDescription {
    pub name: String,
    pub subject: Option<String>,
    pub priority: i64,
    pub due: Option<i64>,
    /// It is offered to a role, and so can be claimed.
    pub is_shared: bool,
    /// The caller has claimed it.
    pub is_claimed: bool,
    /// Under `xsl/`.
    pub form: Option<String>,
    /// Under `pages/`.
    pub page: Option<String>,
    pub arguments: Vec<ParameterDescription>,
    /// Those that the instance started with.
    pub schemas: Schemas,
}

pub struct StartDescription {
    pub name: String,
    pub wftype: String,
    /// Those that come with the start.
    pub parameters: Vec<ParameterDescription>,
    pub schemas: Schemas,
}

pub fn may_start(agent: &Agent, process: &Process) -> bool {
    match &process.started_by {
        _ if agent.is_admin() => true,
        Some(Who::Anyone) => true,
        Some(Who::Role(role)) => agent.has_role(role),
        Some(Who::Agent(name)) => *name == agent.name,
        Some(Who::Starter | Who::Guest) | None => false,
    }
}

/// The index of a process that the agent may start.
pub(super) fn startable(definition: &Definition, agent: &Agent, wftype: &str) -> Result<usize, Error> {
    let process = definition
        .find(wftype)
        .ok_or_else(|| Error::new(Code::NotFound, format!("there is no workflow `{wftype}`")))?;
    if may_start(agent, &definition.graph().processes[process]) {
        return Ok(process);
    }
    Err(Error::new(Code::Forbidden, format!("`{}` may not start the workflow `{wftype}`", agent.name)))
}

impl Runtime {
    pub async fn describe_activity(
        self: &Arc<Self>,
        agent: &Agent,
        key: &ActivityKey,
    ) -> Result<ActivityDescription, Error> {
        let turn = self.turn(&key.instance).await?;
        let open = turn.require_open(agent, key.pid).await?;
        Ok(ActivityDescription {
            name: open.name().to_owned(),
            subject: open.subject().map(Into::into),
            priority: open.priority(),
            due: open.due(),
            is_shared: open.is_shared(),
            is_claimed: open.holder().is_some(),
            form: open.form().map(Into::into),
            page: open.page().map(Into::into),
            arguments: open.arguments(),
            schemas: turn.instance().definition().schemas().clone(),
        })
    }

    pub fn describe_start(&self, agent: &Agent, wftype: &str) -> Result<StartDescription, Error> {
        let definition = &self.app().definition;
        let process = startable(definition, agent, wftype)?;
        let mut parameters = definition.parameters(process);
        parameters.retain(|parameter| parameter.mode.reads());
        let name = definition.graph().processes[process].name.clone();
        Ok(StartDescription { name, wftype: wftype.to_owned(), parameters, schemas: definition.schemas().clone() })
    }
}
