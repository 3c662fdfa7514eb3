//! The activities that `except performer(…)` names.

use std::collections::HashSet;

use mediator_engine::graph::{Graph, Op};

use crate::facts::Facts;
use crate::report::Report;

pub fn check(graph: &Graph, facts: &[Facts], report: &mut Report) {
    for group in linked_by_calls(graph) {
        let nodes = group.iter().flat_map(|&process| &graph.processes[process].nodes);
        let activities: HashSet<&str> = nodes
            .filter_map(|node| if let Op::Activity(activity) = &node.op { Some(&*activity.name) } else { None })
            .collect();
        for name in group.iter().flat_map(|&process| &facts[process].excepted) {
            if !activities.contains(name.text) {
                let advice = "name an activity of this process, or of one that calls link it to";
                report.unknown(*name, format!("unknown activity `{}`", name.text), activities.iter().copied(), advice);
            }
        }
    }
}

/// Groups the processes that may run in one instance.
fn linked_by_calls(graph: &Graph) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); graph.processes.len()];
    for (caller, process) in graph.processes.iter().enumerate() {
        for node in &process.nodes {
            if let Op::Call { process: callee, .. } = node.op {
                neighbours[caller].push(callee);
                neighbours[callee].push(caller);
            }
        }
    }
    let mut seen = HashSet::new();
    let group_of = |first| {
        let (mut group, mut pending) = (Vec::new(), vec![first]);
        while let Some(process) = pending.pop() {
            if seen.insert(process) {
                group.push(process);
                pending.extend(&neighbours[process]);
            }
        }
        group
    };
    (0..graph.processes.len()).map(group_of).collect()
}
