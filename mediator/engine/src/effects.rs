//! What a step tells the world besides the new state.

use mediator_document::{Differences, Version};
use serde::{Deserialize, Serialize};

use crate::state::BranchId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assignee {
    Role(String),
    Agent(String),
}

/// A change to the worklists or to the list of incidents.
#[derive(Debug)]
pub enum Effect {
    Offer {
        pid: i64,
        name: String,
        assignee: Assignee,
        excluded: Vec<String>,
        due: Option<i64>,
        subject: Option<String>,
        priority: i64,
    },
    Exclude {
        pid: i64,
        excluded: Vec<String>,
    },
    /// Without a holder, it is released.
    Claim {
        pid: i64,
        holder: Option<String>,
    },
    Withdraw {
        pid: i64,
    },
    /// Replaces the branch's open incident, if it has one.
    RaiseIncident {
        branch: BranchId,
        exception: String,
        message: String,
        place: String,
    },
    ClearIncident {
        branch: BranchId,
    },
}

/// An entry in the history.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Event {
    pub kind: EventKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<(String, i64)>,
    /// File, line and column in the script.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<bool>,
    /// Its name and message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception: Option<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub documents: Vec<(String, Version)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<(String, String)>,
    /// What it did to the instance's variables and copies.
    #[serde(skip_serializing_if = "Differences::is_empty")]
    pub changes: Differences,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    #[default]
    Started,
    ActivityOpened,
    ActivityCompleted,
    ActivityWithdrawn,
    Claimed,
    Released,
    Decided,
    Changed,
    Pulled,
    Pushed,
    Deleted,
    Caught,
    Incident,
    Retried,
    Confirmed,
    Suspended,
    Resumed,
    Cancelled,
    Completed,
    LinkRenewed,
}

impl Event {
    pub fn new(kind: EventKind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn by(kind: EventKind, agent: &str) -> Self {
        Self { agent: Some(agent.to_owned()), ..Self::new(kind) }
    }
}
