//! What each shape is, and what it says.

use mediator_engine::graph::{Activity, Edit, EditAction, Formula, Graph, NodeId, Op, Process, Who};
use mediator_forms::label;

use crate::flowchart::Shape;

/// How many statements of a run are spelt out.
const MAX_STATEMENTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Start,
    End,
    Activity,
    Call,
    Automatic,
    Decision,
    /// A fork or a join.
    Gateway,
    /// Waiting, raising or catching.
    Event,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    Title(String),
    Note(String),
    Code(String),
}

pub struct Caption {
    pub kind: Kind,
    pub lines: Vec<Line>,
    /// The file and line of the script.
    pub place: Option<String>,
}

impl Line {
    pub fn text(&self) -> &str {
        let (Line::Title(text) | Line::Note(text) | Line::Code(text)) = self;
        text
    }
}

pub fn of(graph: &Graph, process: usize, shape: &Shape) -> Caption {
    let words = Words { graph, process: &graph.processes[process] };
    let (kind, lines, node) = match *shape {
        Shape::Start => (Kind::Start, vec![Line::Title("Start".into())], None),
        Shape::Join(_) => (Kind::Gateway, vec![Line::Note("all done".into())], None),
        Shape::Automatic(first, last) => (Kind::Automatic, words.run(first, last), Some(first)),
        Shape::Catch(scope, handler) => {
            let caught = words.process.scopes[scope].catches.iter().filter(|(_, start)| *start == handler);
            (Kind::Event, caught.map(|(name, _)| Line::Note(format!("on {name}"))).collect(), None)
        }
        Shape::Statement(node) => {
            let (kind, lines) = words.statement(node);
            (kind, lines, Some(node))
        }
    };
    let place = node.map(|node| format!("{}:{}", words.process.file, words.process.nodes[node].line));
    Caption { kind, lines, place }
}

struct Words<'g> {
    graph: &'g Graph,
    process: &'g Process,
}

impl Words<'_> {
    fn statement(&self, node: NodeId) -> (Kind, Vec<Line>) {
        let note = |text: &str| Line::Note(text.to_owned());
        let code = |formula| Line::Code(self.text(formula));
        match &self.process.nodes[node].op {
            Op::Activity(activity) => {
                (Kind::Activity, vec![Line::Title(label(&activity.name)), Line::Note(terms(activity))])
            }
            Op::Call { process, .. } => (Kind::Call, vec![Line::Title(label(&self.graph.processes[*process].name))]),
            Op::Branch { condition, .. } => (Kind::Decision, vec![code(condition)]),
            Op::NextItem { item, .. } => {
                (Kind::Decision, vec![Line::Note(format!("for each {}", self.process.items[*item]))])
            }
            Op::ForkEach { item, .. } => {
                (Kind::Gateway, vec![Line::Note(format!("in parallel, for each {}", self.process.items[*item]))])
            }
            Op::Fork { .. } => (Kind::Gateway, vec![note("in parallel")]),
            Op::Wait { milliseconds } => (Kind::Event, vec![Line::Note(format!("wait {}", duration(*milliseconds)))]),
            Op::Await { condition } => (Kind::Event, vec![note("wait until"), code(condition)]),
            Op::Raise { exception } => (Kind::Event, vec![Line::Note(format!("raise {exception}"))]),
            Op::End => (Kind::End, vec![Line::Title("End".into())]),
            _ => (Kind::Automatic, self.run(node, node)),
        }
    }

    fn run(&self, first: NodeId, last: NodeId) -> Vec<Line> {
        let statements = self.process.nodes[first..=last].iter().filter_map(|node| self.automatic(&node.op));
        let mut lines: Vec<_> = statements.map(Line::Code).collect();
        if lines.len() > MAX_STATEMENTS + 1 {
            let rest = lines.split_off(MAX_STATEMENTS);
            lines.push(Line::Note(format!("and {} more", rest.len())));
        }
        lines
    }

    fn automatic(&self, op: &Op) -> Option<String> {
        let name = |document: &usize| &self.process.documents[*document].name;
        Some(match op {
            Op::Assign { variable, value } => {
                format!("set ${} = {}", self.process.variables[*variable].name, self.text(value))
            }
            Op::Edit(edit) => match &edit.action {
                EditAction::Set(value) => format!("set {} = {}", self.target(edit), self.text(value)),
                EditAction::Append(_) => format!("append {}", self.target(edit)),
                EditAction::Remove => format!("remove {}", self.target(edit)),
            },
            Op::Open { document, .. } => format!("open {}", name(document)),
            Op::ForceRefresh { document } => format!("refresh {}", name(document)),
            Op::ForcePush { document } => format!("push {}", name(document)),
            Op::Delete { document } => format!("delete {}", name(document)),
            _ => return None,
        })
    }

    fn target(&self, edit: &Edit) -> String {
        let root = || format!("${}", self.process.documents[edit.document].name);
        let anchor = edit.anchor.as_ref().map_or_else(root, |anchor| self.text(anchor));
        edit.path.iter().fold(anchor, |path, step| path + "/" + step)
    }

    fn text(&self, formula: &Formula) -> String {
        self.graph.expressions[formula.expression].split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

fn terms(activity: &Activity) -> String {
    let who = match &activity.who {
        Who::Role(name) | Who::Agent(name) => name,
        Who::Starter => "the starter",
        Who::Guest | Who::Anyone => "a guest",
    };
    match activity.within_milliseconds {
        Some(within) => format!("{who}, within {}", duration(within)),
        None => who.to_owned(),
    }
}

/// In the largest unit that divides it.
fn duration(milliseconds: i64) -> String {
    const UNITS: [(&str, i64); 4] = [("d", 86_400_000), ("h", 3_600_000), ("min", 60_000), ("s", 1000)];
    let (unit, size) = UNITS.into_iter().find(|(_, size)| milliseconds % size == 0).unwrap_or(("ms", 1));
    format!("{} {unit}", milliseconds / size)
}
