//! What lowering learns about a process that the checks need and the graph does not hold.

use mediator_engine::graph::{Mode, NodeId};

use crate::report::At;
use crate::syntax::Name;

#[derive(Default)]
pub struct Facts<'s> {
    /// As the graph's `documents`.
    pub documents: Vec<DocumentFacts>,
    /// As the graph's `nodes`.
    pub nodes: Vec<NodeFacts>,
    /// For each of the graph's `scopes`, the `try` around it, even one outside its branch.
    pub outer_scopes: Vec<Option<usize>>,
    /// Loop items that are given to a call.
    pub passed_items: Vec<(Name<'s>, Pass)>,
    /// Where each `out` variable that nothing sets is declared.
    pub unset_variables: Vec<Name<'s>>,
    /// The activities that `except` clauses name.
    pub excepted: Vec<Name<'s>>,
}

pub struct DocumentFacts {
    pub declared_at: At,
    /// Its mode, if it is a parameter.
    pub mode: Option<Mode>,
    /// In the order of their nodes; within a node, reads come first.
    pub accesses: Vec<Access>,
}

#[derive(Clone, Copy)]
pub struct NodeFacts {
    pub at: At,
    /// The `try` around the node, even one outside its branch.
    pub scope: Option<usize>,
    pub branch: Option<Branch>,
}

#[derive(Clone, Copy)]
pub struct Branch {
    pub start: NodeId,
    pub fork: NodeId,
    /// How many forks enclose its nodes.
    pub depth: usize,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub node: NodeId,
    pub at: At,
    pub kind: AccessKind,
    /// It stands in a `parallel for`, and the document is declared outside.
    pub is_shared: bool,
}

#[derive(Clone, Copy)]
pub enum AccessKind {
    Direct(Action),
    Pass(Pass),
}

/// An argument of a call.
#[derive(Clone, Copy)]
pub struct Pass {
    pub process: usize,
    pub position: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    Write,
    Read,
    Open,
    ForceRefresh,
    ForcePush,
    Delete,
}

impl Action {
    /// How a message names it.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Write => "a write",
            Self::Read => "a read",
            Self::Open => "`openDocument`",
            Self::ForceRefresh => "`forceRefresh`",
            Self::ForcePush => "`forcePush`",
            Self::Delete => "`deleteDocument`",
        }
    }
}
