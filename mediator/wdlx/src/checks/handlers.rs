//! Where control goes when a node raises.

use std::collections::HashMap;
use std::iter::successors;

use mediator_engine::graph::{EXCEPTION, Graph, NodeId, Op};

use crate::facts::Facts;

/// A place in the flow of a process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Point {
    Node(NodeId),
    /// An exception of unknown name has reached this scope.
    Scope(usize),
    /// The process has ended.
    Returned,
    /// An exception has left the process.
    Escaped,
}

impl Point {
    pub fn unknown_exception_in(scope: Option<usize>) -> Self {
        scope.map_or(Self::Escaped, Self::Scope)
    }
}

/// For each node, where its exceptions lead. Those that a fault could raise almost anywhere are left out, since
/// they would bring every write to every `catch Exception`.
pub fn handlers(graph: &Graph, process: usize, facts: &Facts) -> Vec<Vec<Point>> {
    let process = &graph.processes[process];
    let catches: Vec<HashMap<&str, NodeId>> = (process.scopes.iter())
        .map(|scope| scope.catches.iter().map(|(name, handler)| (name.as_str(), *handler)).collect())
        .collect();
    let handler_of = |scope: Option<usize>, exception: &str| {
        let lineage = || successors(Some(exception), |name| graph.exceptions.get(*name).map(String::as_str));
        successors(scope, |&scope| facts.outer_scopes[scope])
            .find_map(|scope| lineage().chain([EXCEPTION]).find_map(|name| catches[scope].get(name)))
            .map_or(Point::Escaped, |&handler| Point::Node(handler))
    };
    let nodes = process.nodes.iter().zip(&facts.nodes);
    nodes
        .map(|(node, facts)| match node.op {
            Op::Call { .. } => vec![Point::unknown_exception_in(facts.scope)],
            ref op => expected(op).into_iter().map(|exception| handler_of(facts.scope, exception)).collect(),
        })
        .collect()
}

fn expected(op: &Op) -> Vec<&str> {
    match op {
        Op::Raise { exception } => vec![exception],
        Op::Activity(activity) if activity.within_milliseconds.is_some() => vec!["Timeout"],
        Op::Open { .. } | Op::ForceRefresh { .. } => vec!["MissingOriginal", "SourceFailure"],
        Op::ForcePush { .. } | Op::Delete { .. } => vec!["PushConflict", "MissingOriginal", "SourceFailure"],
        _ => Vec::new(),
    }
}
