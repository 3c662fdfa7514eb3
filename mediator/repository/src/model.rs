//! What goes into the repository and what comes out. Times are milliseconds since the Unix epoch.

use std::fmt;
use std::path::PathBuf;

use diesel::Queryable;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Sqlite(PathBuf),
    /// A connection URL.
    Postgres(String),
}

impl fmt::Debug for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => formatter.debug_tuple("Sqlite").field(path).finish(),
            // The URL may hold a password.
            Self::Postgres(_) => formatter.debug_tuple("Postgres").finish_non_exhaustive(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Running,
    Suspended,
    Completed,
    Cancelled,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Running, Self::Suspended, Self::Completed, Self::Cancelled];

    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Suspended => "suspended",
            Self::Completed => "completed",
            Self::Cancelled => "cancelled",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|status| status.name() == name)
    }
}

/// One atomic write to an instance, which raises its revision by one. Each list is applied in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub at: i64,
    pub status: Status,
    pub wake_at: Option<i64>,
    #[serde(with = "serde_bytes")]
    pub state: Vec<u8>,
    pub parts: Vec<Part>,
    /// The digests of the files that the instance takes. They no longer expire.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    pub activities: Vec<ActivityChange>,
    pub incidents: Vec<IncidentChange>,
    /// A change to activities needs one, since worklists in memory follow the history.
    #[serde(with = "serde_bytes")]
    pub history: Option<Vec<u8>>,
}

/// A piece of an instance that is written only when it changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub key: String,
    /// `None` deletes the part.
    #[serde(with = "serde_bytes")]
    pub body: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Assignee {
    Role(String),
    Agent(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ActivityChange {
    Opened {
        pid: i64,
        name: String,
        assignee: Assignee,
        excluded: Vec<String>,
        due_at: Option<i64>,
        #[serde(default)]
        subject: Option<String>,
        #[serde(default)]
        priority: i64,
    },
    /// Without a holder, it is released.
    Claimed {
        pid: i64,
        holder: Option<String>,
    },
    /// It has left the worklists or come back to them, because its instance was suspended or resumed.
    Relisted {
        pid: i64,
    },
    /// Replaces the list of agents who may not perform the activity.
    Excluded {
        pid: i64,
        excluded: Vec<String>,
    },
    Completed {
        pid: i64,
        performer: String,
        digest: String,
        #[serde(with = "serde_bytes")]
        answer: Option<Vec<u8>>,
    },
    Withdrawn {
        pid: i64,
    },
}

impl ActivityChange {
    pub(crate) fn pid(&self) -> i64 {
        match self {
            Self::Opened { pid, .. }
            | Self::Claimed { pid, .. }
            | Self::Relisted { pid }
            | Self::Excluded { pid, .. }
            | Self::Completed { pid, .. }
            | Self::Withdrawn { pid } => *pid,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IncidentChange {
    /// Replaces the branch's open incident, if it has one, and keeps that id.
    Raised { branch: i64, exception: String, message: String, place: String },
    /// Deletes the branch's incident. Its id is never used again.
    Cleared { branch: i64 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewInstance {
    pub wftype: String,
    pub wfid: String,
    pub definition: String,
    pub starter: String,
}

/// An intent: a finished step that waits for a source's commit, and keeps other writers off the instance.
#[derive(Clone, Debug, PartialEq, Eq, Queryable)]
pub struct Hold {
    pub token: String,
    /// Recovery has taken it over.
    pub marked: bool,
    pub since: i64,
    pub body: Vec<u8>,
}

/// An instance with a [`Hold`].
#[derive(Clone, Debug, PartialEq, Eq, Queryable)]
pub struct Held {
    pub wftype: String,
    pub wfid: String,
    pub since: i64,
    pub marked: bool,
}

/// One consistent snapshot of an instance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    pub id: i64,
    pub definition: String,
    pub revision: i64,
    pub state: Vec<u8>,
    /// Sorted by key.
    pub parts: Vec<(String, Vec<u8>)>,
    pub hold: Option<Hold>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loaded {
    Missing,
    Unchanged,
    Found(Stored),
}

/// What must be true of an instance for a commit to happen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    /// It is at this revision and has no hold.
    Free { revision: i64 },
    /// It has exactly this hold, which the commit releases.
    Held { token: String, marked: bool },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActivityRecord {
    pub name: String,
    pub assignee: Assignee,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Open,
    Completed { performer: String, digest: String, answer: Option<Vec<u8>> },
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkItem {
    /// Asks for the items after this one. Safe in a URL as it is.
    pub cursor: String,
    pub name: String,
    pub wftype: String,
    pub wfid: String,
    pub pid: i64,
    pub subject: Option<String>,
    pub priority: i64,
    pub opened_at: i64,
    pub due_at: Option<i64>,
    /// It is offered to a role, and so can be claimed.
    pub is_shared: bool,
    pub holder: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Queryable)]
pub struct Incident {
    pub id: i64,
    pub wftype: String,
    pub wfid: String,
    pub branch: i64,
    pub exception: String,
    pub message: String,
    pub place: String,
    pub raised_at: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Queryable)]
pub struct HistoryStep {
    pub revision: i64,
    pub at: i64,
    pub body: Vec<u8>,
}
