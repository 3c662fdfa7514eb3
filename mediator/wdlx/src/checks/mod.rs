//! Checks that follow documents through calls and along the flow of control.

mod flow;
mod handlers;
mod performers;
mod policies;
mod sources;
mod usage;

use mediator_engine::graph::{Graph, Slot};

use crate::Surroundings;
use crate::facts::Facts;
use crate::report::Report;
use usage::{DocumentId, Usage};

/// Also marks the parameters that need a private copy, since that takes the same knowledge.
pub fn check(graph: &mut Graph, facts: &[Facts], surroundings: &Surroundings, report: &mut Report) {
    // A statement with an error may be missing from the graph, so only what is there can be judged.
    let is_complete = !report.has_errors();
    let usage = Usage::new(graph, facts);
    policies::check_permissions(&usage, is_complete, report);
    performers::check(graph, facts, report);
    if is_complete {
        policies::check_intent(&usage, report);
        sources::check(&usage, surroundings, report);
        flow::check(&usage, report);
    }
    let private: Vec<_> = usage.documents().filter(|&document| usage.is_private(document)).collect();
    for DocumentId { process, document } in private {
        let parameters = graph.processes[process].parameters.iter_mut();
        parameters.filter(|parameter| parameter.slot == Slot::Document(document)).for_each(|it| it.private_copy = true);
    }
}
