//! Which sources an app's workflow steps may write. Only those need a receipts table, so the others can be read-only.

use std::collections::BTreeSet;

use mediator_engine::graph::{Graph, Op, Process, Push, Slot};

use crate::App;

impl App {
    /// The sources of collections that are pushed to or deleted from, and of pages that write for a result.
    pub fn written_sources(&self) -> BTreeSet<String> {
        let of_collections = written_collections(self.definition.graph())
            .filter_map(|name| self.config.collections.get(name))
            .map(|collection| collection.source.as_str());
        let of_pages = self
            .pages
            .iter()
            .filter(|(name, page)| page.writes() && (page.puts_flow() || self.activity_pages.contains(*name)))
            .flat_map(|(_, page)| page.connections().iter().map(String::as_str));
        of_collections.chain(of_pages).map(str::to_owned).collect()
    }
}

fn written_collections(graph: &Graph) -> impl Iterator<Item = &String> {
    graph.processes.iter().enumerate().flat_map(move |(index, process)| {
        process.documents.iter().enumerate().filter_map(move |(document, variable)| {
            let binding = variable.binding.as_ref()?;
            let pushes_every_write = binding.push() == Push::Immediate;
            let is_written = (pushes_every_write && is_input(process, document))
                || uses(graph, index, document).iter().any(|&(user, document)| {
                    user.nodes.iter().any(|node| {
                        pushes_or_deletes(&node.op, document) || (pushes_every_write && changes(&node.op, document))
                    })
                });
            is_written.then_some(&binding.collection)
        })
    })
}

/// The process, and each that it hands the document to however indirectly, with the document's index there.
fn uses(graph: &Graph, process: usize, document: usize) -> Vec<(&Process, usize)> {
    let mut found = BTreeSet::from([(process, document)]);
    let mut pending = vec![(process, document)];
    while let Some((caller, document)) = pending.pop() {
        for node in &graph.processes[caller].nodes {
            let Op::Call { process: callee, arguments } = &node.op else { continue };
            for (argument, parameter) in arguments.iter().zip(&graph.processes[*callee].parameters) {
                if *argument == Slot::Document(document)
                    && !parameter.private_copy
                    && let Slot::Document(inner) = parameter.slot
                    && found.insert((*callee, inner))
                {
                    pending.push((*callee, inner));
                }
            }
        }
    }
    found.into_iter().map(|(process, document)| (&graph.processes[process], document)).collect()
}

fn is_input(process: &Process, document: usize) -> bool {
    process.parameters.iter().any(|parameter| parameter.slot == Slot::Document(document) && parameter.mode.reads())
}

fn pushes_or_deletes(op: &Op, target: usize) -> bool {
    matches!(op, Op::ForcePush { document } | Op::Delete { document } if *document == target)
}

fn changes(op: &Op, document: usize) -> bool {
    match op {
        Op::Edit(edit) => edit.document == document,
        Op::Activity(activity) => activity
            .arguments
            .iter()
            .any(|argument| argument.slot == Slot::Document(document) && argument.mode.writes()),
        _ => false,
    }
}
