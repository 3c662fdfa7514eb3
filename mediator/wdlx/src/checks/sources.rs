//! Activities whose result writes to more than one source, and so is not strictly atomic.

use std::collections::{BTreeSet, HashMap};

use mediator_engine::graph::{Activity, Op, Push, Slot};

use super::usage::{DocumentId, Usage};
use crate::Surroundings;
use crate::facts::AccessKind;
use crate::report::{Report, Warning};

/// The sources that a write to a document goes to at once. A parameter has those of its callers' documents.
type Destinations<'a> = HashMap<DocumentId, BTreeSet<&'a str>>;

pub fn check(usage: &Usage, surroundings: &Surroundings, report: &mut Report) {
    let destinations = destinations(usage, surroundings);
    for (process, facts) in usage.facts.iter().enumerate() {
        for (node, facts) in usage.graph.processes[process].nodes.iter().zip(&facts.nodes) {
            let Op::Activity(activity) = &node.op else { continue };
            let writers = writers(activity, process, &destinations, surroundings);
            let sources: BTreeSet<_> = writers.iter().flatten().map(|source| format!("`{source}`")).collect();
            if writers.len() > 1 && sources.len() > 1 {
                let sources = Vec::from_iter(sources).join(", ");
                let message = format!("a result of `{}` writes to more than one source: {sources}", activity.name);
                let advice = "only one commits atomically with the step; push the others later, with `forcePush`";
                report.warn(Warning::SEVERAL_SOURCES, facts.at, message, advice);
            }
        }
    }
}

/// The possible sources of the activity's page and of each of its results.
fn writers<'a>(
    activity: &Activity,
    process: usize,
    destinations: &Destinations<'a>,
    surroundings: &Surroundings<'a>,
) -> Vec<BTreeSet<&'a str>> {
    let page = activity.page.as_ref().and_then(|page| surroundings.pages.get(page)?.writes_to.as_deref());
    let results = activity.arguments.iter().filter_map(|argument| match argument.slot {
        Slot::Document(document) if argument.mode.writes() => destinations.get(&DocumentId { process, document }),
        _ => None,
    });
    results.cloned().chain(page.map(|source| BTreeSet::from([source]))).collect()
}

fn destinations<'a>(usage: &Usage, surroundings: &Surroundings<'a>) -> Destinations<'a> {
    let pushed_at_once = |id| {
        let binding = usage.declaration(id).binding.as_ref().filter(|binding| binding.push() == Push::Immediate)?;
        Some((id, surroundings.collections.get(&binding.collection)?.source.as_str()))
    };
    let mut pending: Vec<_> = usage.documents().filter_map(pushed_at_once).collect();
    let mut destinations = Destinations::new();
    while let Some((id, source)) = pending.pop() {
        let sources = destinations.entry(id).or_default();
        // Two are enough to differ from any other.
        if sources.len() < 2 && sources.insert(source) {
            pending.extend(usage.facts_of(id).accesses.iter().filter_map(|access| match access.kind {
                AccessKind::Pass(pass) => Some((usage.alias(pass)?, source)),
                AccessKind::Direct(_) => None,
            }));
        }
    }
    destinations
}
