//! Resolves names, checks each statement by itself, and builds the graph.

mod activities;
mod control;
mod declarations;
mod edits;
mod exceptions;
mod expressions;
mod slips;

use std::collections::{BTreeMap, HashMap, HashSet};

use mediator_engine::graph::{self, Graph, Node, NodeId, Op, Slot};
use mediator_xml::Shape;

use crate::Surroundings;
use crate::facts::{Access, AccessKind, Branch, Facts, NodeFacts};
use crate::report::{At, Report};
use crate::syntax::{self, Name, Program};

/// A jump's target until the node that it leads to is emitted.
const PENDING: NodeId = NodeId::MAX;

/// Both lists follow `program.processes`. After an error they serve only to find more errors.
pub fn lower<'s>(
    program: &Program<'s>,
    surroundings: &Surroundings,
    report: &mut Report<'s>,
) -> (Graph, Vec<Facts<'s>>) {
    let exceptions = exceptions::hierarchy(&program.exceptions, report);
    let globals = Globals { program, surroundings, processes: index_processes(program, report), exceptions };
    let mut expressions = Vec::new();
    let (processes, facts) = (program.processes.iter())
        .map(|process| Lowering::new(&globals, process, &mut expressions, report).finish(process))
        .unzip();
    (Graph { processes, exceptions: globals.exceptions, expressions }, facts)
}

struct Globals<'s, 'a> {
    program: &'a Program<'s>,
    surroundings: &'a Surroundings<'a>,
    /// No index for one that could not be parsed.
    processes: HashMap<&'s str, Option<usize>>,
    exceptions: BTreeMap<String, String>,
}

fn index_processes<'s>(program: &Program<'s>, report: &mut Report) -> HashMap<&'s str, Option<usize>> {
    let mut names: HashMap<_, _> = program.unreadable.iter().map(|name| (name.text, None::<usize>)).collect();
    let mut wftypes = HashMap::new();
    for (index, process) in program.processes.iter().enumerate() {
        if let Some(&Some(first)) = names.get(process.name.text) {
            report.duplicate("process", process.name, program.processes[first].name.at);
            continue;
        }
        names.insert(process.name.text, Some(index));
        let wftype = wftype(process);
        if let Some(first) = wftypes.insert(wftype.text, wftype.at) {
            report.duplicate("wftype", wftype, first);
        } else if !is_path_segment(wftype.text) {
            let advice = "give the process an `id \"…\"` of ASCII letters, digits, `-`, `_`, `.` and `~`";
            report.error(wftype.at, format!("wftype `{}` is not safe in a URL", wftype.text), advice);
        }
    }
    names
}

fn wftype<'s>(process: &syntax::Process<'s>) -> Name<'s> {
    process.id.unwrap_or(process.name)
}

fn is_path_segment(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.~".contains(c))
}

/// What a name stands for.
#[derive(Clone)]
struct Symbol {
    slot: Slot,
    declared_at: At,
    /// Of a document or item whose type is known.
    shape: Option<Shape>,
    /// Its type could not be resolved, so nothing more is said about its uses.
    is_broken: bool,
}

/// What surrounds the statement being lowered.
#[derive(Clone, Copy, Default)]
struct Context {
    /// The innermost `try` within the branch.
    scope: Option<usize>,
    /// The innermost `try`.
    outer_scope: Option<usize>,
    branch: Option<Branch>,
    /// The depth of the body of the innermost `parallel for`.
    fan_out_depth: usize,
}

impl Context {
    fn depth(&self) -> usize {
        self.branch.map_or(0, |branch| branch.depth)
    }
}

/// The work on one process.
struct Lowering<'s, 'a> {
    globals: &'a Globals<'s, 'a>,
    report: &'a mut Report<'s>,
    expressions: &'a mut Vec<String>,
    process: graph::Process,
    facts: Facts<'s>,
    visible: HashMap<&'s str, Symbol>,
    /// The keys of `visible`, in the order of their declarations.
    declared: Vec<&'s str>,
    /// 1 in the process's own block.
    nesting: usize,
    written: HashSet<Slot>,
    context: Context,
    /// The `states` blocks around the statement, innermost last.
    machines: Vec<control::Machine<'s>>,
}

impl<'s, 'a> Lowering<'s, 'a> {
    fn new(
        globals: &'a Globals<'s, 'a>,
        source: &syntax::Process<'s>,
        expressions: &'a mut Vec<String>,
        report: &'a mut Report<'s>,
    ) -> Self {
        let process = graph::Process {
            name: source.name.text.to_owned(),
            wftype: wftype(source).text.to_owned(),
            file: report.place(source.name.at).file,
            started_by: None,
            parameters: Vec::new(),
            variables: Vec::new(),
            documents: Vec::new(),
            items: Vec::new(),
            scopes: Vec::new(),
            nodes: Vec::new(),
        };
        Self {
            globals,
            report,
            expressions,
            process,
            facts: Facts::default(),
            visible: HashMap::new(),
            declared: Vec::new(),
            nesting: 0,
            written: HashSet::new(),
            context: Context::default(),
            machines: Vec::new(),
        }
    }

    fn finish(mut self, source: &syntax::Process<'s>) -> (graph::Process, Facts<'s>) {
        self.process.started_by = source.started_by.map(|who| self.who(who));
        for parameter in &source.parameters {
            self.parameter(parameter);
        }
        self.block(&source.body);
        self.emit(source.end, Op::End);
        for (parameter, declared) in self.process.parameters.iter().zip(&source.parameters) {
            let is_result = !parameter.mode.reads() && matches!(parameter.slot, Slot::Variable(_));
            if is_result && !self.written.contains(&parameter.slot) {
                self.facts.unset_variables.push(declared.name);
            }
        }
        (self.process, self.facts)
    }

    fn next_node(&self) -> NodeId {
        self.process.nodes.len()
    }

    fn emit(&mut self, at: At, op: Op) -> NodeId {
        let (line, column) = self.report.line_and_column(at);
        self.process.nodes.push(Node { line, column, scope: self.context.scope, op });
        self.facts.nodes.push(NodeFacts { at, scope: self.context.outer_scope, branch: self.context.branch });
        self.next_node() - 1
    }

    /// Notes what the node that is emitted next does with a document.
    fn access(&mut self, slot: Slot, at: At, kind: AccessKind) {
        if let Slot::Document(document) = slot {
            let is_shared = self.process.documents[document].depth < self.context.fan_out_depth;
            let access = Access { node: self.next_node(), at, kind, is_shared };
            self.facts.documents[document].accesses.push(access);
        }
    }
}
