//! What is done to each document, by its own process and by those that it is passed to.

use std::collections::HashMap;

use mediator_engine::graph::{DocumentVariable, Graph, Mode, Slot};

use crate::facts::{Access, AccessKind, Action, DocumentFacts, Facts, Pass};
use crate::report::At;

pub const COMMANDS: [Action; 4] = [Action::Open, Action::ForceRefresh, Action::ForcePush, Action::Delete];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DocumentId {
    pub process: usize,
    pub document: usize,
}

pub struct Usage<'a> {
    pub graph: &'a Graph,
    pub facts: &'a [Facts<'a>],
    /// One place for each thing that is done to a document.
    actions: HashMap<(DocumentId, Action), At>,
}

impl<'a> Usage<'a> {
    pub fn new(graph: &'a Graph, facts: &'a [Facts<'a>]) -> Self {
        let mut usage = Self { graph, facts, actions: HashMap::new() };
        let mut arguments: HashMap<DocumentId, Vec<DocumentId>> = HashMap::new();
        let mut pending = Vec::new();
        for id in usage.documents() {
            for access in &usage.facts_of(id).accesses {
                match access.kind {
                    AccessKind::Direct(Action::Read) => {}
                    AccessKind::Direct(action) => pending.push((id, action, access.at)),
                    AccessKind::Pass(pass) => {
                        if let Some(parameter) = usage.parameter(pass) {
                            arguments.entry(parameter).or_default().push(id);
                        }
                    }
                }
            }
        }
        // Writes go first, since they decide which parameters are private copies, where everything stops.
        let (writes, commands) = pending.into_iter().partition(|(_, action, _)| *action == Action::Write);
        usage.hand_to_callers(writes, &arguments);
        usage.hand_to_callers(commands, &arguments);
        usage
    }

    fn hand_to_callers(
        &mut self,
        mut pending: Vec<(DocumentId, Action, At)>,
        arguments: &HashMap<DocumentId, Vec<DocumentId>>,
    ) {
        while let Some((id, action, at)) = pending.pop() {
            if self.actions.contains_key(&(id, action)) {
                continue;
            }
            self.actions.insert((id, action), at);
            if !self.is_private(id) {
                pending.extend(arguments.get(&id).into_iter().flatten().map(|&argument| (argument, action, at)));
            }
        }
    }

    pub fn documents(&self) -> impl Iterator<Item = DocumentId> + use<'a> {
        self.facts.iter().enumerate().flat_map(|(process, facts)| {
            (0..facts.documents.len()).map(move |document| DocumentId { process, document })
        })
    }

    pub fn declaration(&self, id: DocumentId) -> &'a DocumentVariable {
        &self.graph.processes[id.process].documents[id.document]
    }

    pub fn facts_of(&self, id: DocumentId) -> &'a DocumentFacts {
        &self.facts[id.process].documents[id.document]
    }

    /// An `in` parameter that its process writes.
    pub fn is_private(&self, id: DocumentId) -> bool {
        self.facts_of(id).mode == Some(Mode::In) && self.find(id, Action::Write).is_some()
    }

    fn parameter(&self, Pass { process, position }: Pass) -> Option<DocumentId> {
        match self.graph.processes[process].parameters[position].slot {
            Slot::Document(document) => Some(DocumentId { process, document }),
            _ => None,
        }
    }

    /// The parameter that becomes another name for the argument. Any other gets a copy.
    pub fn alias(&self, pass: Pass) -> Option<DocumentId> {
        self.parameter(pass).filter(|&parameter| !self.is_private(parameter))
    }

    /// A place where the document is written or given the command.
    pub fn find(&self, id: DocumentId, action: Action) -> Option<At> {
        self.actions.get(&(id, action)).copied()
    }

    /// The same, among what one access does: its own place, or one in a called process.
    pub fn find_in(&self, access: &Access, action: Action) -> Option<At> {
        match access.kind {
            AccessKind::Direct(own) => (own == action).then_some(access.at),
            AccessKind::Pass(pass) => self.find(self.alias(pass)?, action),
        }
    }
}
