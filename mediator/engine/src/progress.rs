//! Where an instance has been, and where it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::graph::NodeId;
use crate::instance::Instance;
use crate::state::{Branch, BranchId, Wait};

/// What has happened at a node, once or more. The numbers are part of the repository's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It was carried out. A condition held, a loop took an item, a fork started branches.
    WentOn = 0,
    /// It led elsewhere. A condition failed, a loop was done, a fork's branches met again.
    Jumped = 1,
    /// It raised an exception that was caught.
    Raised = 2,
    /// A handler that starts here took an exception.
    Caught = 3,
}

/// Four bits for each node, by process. So it does not grow with the rounds of a loop or the number of branches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trail(BTreeMap<usize, Vec<u64>>);

impl Trail {
    fn word_and_bit(node: NodeId, mark: Mark) -> (usize, u64) {
        (node / 16, 1 << (node % 16 * 4 + mark as usize))
    }

    pub fn add(&mut self, process: usize, node: NodeId, mark: Mark) {
        let (word, bit) = Self::word_and_bit(node, mark);
        let words = self.0.entry(process).or_default();
        words.resize(words.len().max(word + 1), 0);
        words[word] |= bit;
    }
}

/// How many branches stand at a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Presence {
    pub waiting: usize,
    /// Held up by an incident.
    pub failed: usize,
}

#[derive(Clone, Debug)]
pub struct Progress {
    trail: Trail,
    positions: BTreeMap<(usize, NodeId), Presence>,
}

impl Progress {
    pub fn entered(&self, process: usize) -> bool {
        self.trail.0.contains_key(&process) || self.positions(process).next().is_some()
    }

    pub fn has(&self, process: usize, node: NodeId, mark: Mark) -> bool {
        let (word, bit) = Trail::word_and_bit(node, mark);
        self.trail.0.get(&process).and_then(|words| words.get(word)).is_some_and(|word| word & bit != 0)
    }

    pub fn positions(&self, process: usize) -> impl Iterator<Item = (NodeId, Presence)> {
        self.positions.range((process, 0)..(process + 1, 0)).map(|((_, node), presence)| (*node, *presence))
    }
}

impl Branch {
    /// The `wait` statement that the branch is sleeping at. Its `node` is already the one after that.
    pub(crate) fn sleeps_at(&self) -> Option<NodeId> {
        self.node.checked_sub(1).filter(|_| matches!(self.wait, Wait::Timer(_)) && self.retries == 0)
    }
}

impl Instance {
    pub fn progress(&self) -> Progress {
        let mut positions = BTreeMap::<_, Presence>::new();
        for (id, branch) in &self.branches {
            // A fork's position is that of its branches.
            let has_forked = self.first_child(*id).is_some_and(|child| self.branch(child).depth > 0);
            if has_forked || matches!(branch.wait, Wait::Ended) {
                continue;
            }
            let presence = positions.entry((branch.process, branch.sleeps_at().unwrap_or(branch.node))).or_default();
            *if branch.incident.is_some() { &mut presence.failed } else { &mut presence.waiting } += 1;
        }
        Progress { trail: self.head.trail.clone(), positions }
    }

    /// Marks the node where the branch stands.
    pub(crate) fn leave_mark(&mut self, id: BranchId, mark: Mark) {
        let Branch { process, node, .. } = *self.branch(id);
        self.head.trail.add(process, node, mark);
    }
}
