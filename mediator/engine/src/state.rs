//! What is stored of an instance. Its serialized form is part of the repository's format: add fields with defaults,
//! and rename nothing.

use std::collections::{BTreeMap, BTreeSet};

use mediator_document::Document;
use serde::{Deserialize, Serialize};

use crate::copy::Copy;
use crate::graph::NodeId;
use crate::progress::Trail;
use crate::work::Work;

pub type BranchId = i64;

pub(crate) const ROOT: BranchId = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    #[default]
    Running,
    Suspended,
    Completed,
    Cancelled,
}

/// What all branches share.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Head {
    pub status: Status,
    pub starter: String,
    /// Tells a repeated start from a different one.
    pub input_digest: String,
    pub last_branch: BranchId,
    pub last_pid: i64,
    /// Who has performed each activity, by its name.
    pub performers: BTreeMap<String, BTreeSet<String>>,
    pub work: Work,
    /// Data has changed since the `await`s were last tested.
    pub stirred: bool,
    /// How many steps that write to a source have been decided, either way. Numbers the receipts.
    pub source_steps: i64,
    #[serde(default)]
    pub trail: Trail,
    /// How often a guest's link has been replaced, by the pid of its activity, or by 0 for the starter's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub link_renewals: BTreeMap<i64, u32>,
    /// When it ended, if a guest started it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<i64>,
}

/// A thread of control: the instance's root, a parallel branch or a call.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Branch {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<BranchId>,
    pub process: usize,
    pub node: NodeId,
    /// Forks between this and the start of its process. The branch at a declaration's depth holds its value.
    pub depth: usize,
    pub wait: Wait,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<usize, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub copies: BTreeMap<usize, Copy>,
    /// Beside the copies and not in them, since a time must not change an activity's `version`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub transfers: BTreeMap<usize, Transfers>,
    /// Parameters that stand for a caller's copy.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub aliases: BTreeMap<usize, Address>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cursors: BTreeMap<usize, Cursor>,
    /// How often the activity at `node` has been offered again after a time-out.
    pub retries: u32,
    /// The message of the open incident. It stays open while the statement is tried again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incident: Option<String>,
}

/// Where a document's copy is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Address {
    pub branch: BranchId,
    pub document: usize,
}

/// When a copy last met its original. Neither time is known for what was stored before format 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transfers {
    /// A pull that finds no change stores nothing, so this is the last one that changed the copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pulled_at: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pushed_at: Option<i64>,
}

/// A loop's snapshot, and how many of its items have been taken.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Cursor {
    pub list: Document,
    pub taken: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) enum Wait {
    #[default]
    Ready,
    Source,
    Activity(Box<Offer>),
    /// Runs the statement at `node` when the time comes.
    Timer(i64),
    Condition {
        poll_at: Option<i64>,
    },
    Children,
    Incident {
        retry_at: Option<i64>,
    },
    Ended,
}

impl Wait {
    pub fn due(&self) -> Option<i64> {
        match self {
            Wait::Activity(offer) => offer.due,
            Wait::Timer(due) => Some(*due),
            Wait::Condition { poll_at: due } | Wait::Incident { retry_at: due } => *due,
            Wait::Ready | Wait::Source | Wait::Children | Wait::Ended => None,
        }
    }
}

/// An open activity.
#[derive(Serialize, Deserialize)]
pub(crate) struct Offer {
    pub pid: i64,
    pub due: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority: Option<i64>,
    pub variables: Vec<(String, String)>,
    /// The first is what the activity opened with.
    pub views: Vec<View>,
    /// The version that each caller last fetched, where that is not the first.
    pub handed: BTreeMap<String, String>,
    /// Who has claimed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
}

/// One `version` of an activity: what a result that echoes it is measured against.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct View {
    pub version: String,
    pub documents: Vec<Seen>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Seen {
    /// An index into the activity's arguments.
    pub argument: usize,
    pub shown: Option<Document>,
    /// The copy as this view knows it. Where the live one differs, a sibling has been at work.
    pub copy: Copy,
    /// The original as this view knows it, if it has read or met it.
    pub original: Option<Document>,
    /// Fields whose value in `original` the performer was told of in a conflict.
    pub acknowledged: BTreeSet<String>,
}

impl Branch {
    pub fn documents_mut(&mut self) -> impl Iterator<Item = &mut Document> {
        let views = match &mut self.wait {
            Wait::Activity(offer) => offer.views.as_mut_slice(),
            _ => &mut [],
        };
        let seen = views.iter_mut().flat_map(|view| &mut view.documents);
        seen.flat_map(|seen| seen.shown.iter_mut().chain(&mut seen.original).chain(seen.copy.documents_mut()))
            .chain(self.copies.values_mut().flat_map(Copy::documents_mut))
            .chain(self.cursors.values_mut().map(|cursor| &mut cursor.list))
    }
}
