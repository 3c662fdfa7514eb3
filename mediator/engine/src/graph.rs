//! What the engine runs. A notation such as WDL-X compiles to this.
//!
//! A graph is stored with the instances that started on it, and they point into it by index. So its serialized
//! form is part of the repository's format: add to it, and rename nothing.

use std::collections::BTreeMap;

use mediator_document::OnConflict;
use mediator_xml::ScalarType;
use serde::{Deserialize, Serialize};

pub type NodeId = usize;

/// The root of the exception hierarchy.
pub const EXCEPTION: &str = "Exception";

/// The built-in exceptions, each directly under [`EXCEPTION`].
pub const BUILT_IN_EXCEPTIONS: [&str; 7] = [
    "Timeout",
    "PushConflict",
    "MissingOriginal",
    "SourceFailure",
    "ProgramFailure",
    "InvalidDocument",
    "ExpressionError",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    pub processes: Vec<Process>,
    /// The parent of each declared exception.
    pub exceptions: BTreeMap<String, String>,
    /// The XPath text of every expression, which nodes name by [`ExpressionId`].
    pub expressions: Vec<String>,
}

pub type ExpressionId = usize;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Process {
    pub name: String,
    pub wftype: String,
    pub file: String,
    /// Who may start it, besides admins.
    pub started_by: Option<Who>,
    pub parameters: Vec<Parameter>,
    pub variables: Vec<Variable>,
    pub documents: Vec<DocumentVariable>,
    /// The name of each loop's item.
    pub items: Vec<String>,
    pub scopes: Vec<Scope>,
    /// Execution starts at the first node and goes on to the next unless a node says otherwise.
    pub nodes: Vec<Node>,
}

/// An index into a process's `variables`, `documents` or `items`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Slot {
    Variable(usize),
    Document(usize),
    Item(usize),
}

impl Slot {
    pub fn document(self) -> Option<usize> {
        if let Slot::Document(index) = self { Some(index) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    In,
    InOut,
    Out,
}

impl Mode {
    pub fn reads(self) -> bool {
        self != Mode::Out
    }

    pub fn writes(self) -> bool {
        self != Mode::In
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub mode: Mode,
    pub slot: Slot,
    /// The process writes this `in` document, so a call gives it a private copy instead of the caller's.
    pub private_copy: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub scalar_type: ScalarType,
    /// How many forks enclose the declaration. Each branch at that depth has a value of its own.
    pub depth: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DocumentVariable {
    pub name: String,
    /// A type or global element of the schemas; `None` takes any XML.
    pub type_name: Option<String>,
    /// It has the built-in type `file`, and `type_name` is `None`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_file: bool,
    pub binding: Option<Binding>,
    /// As for [`Variable::depth`].
    pub depth: usize,
}

/// How a document follows its original in a collection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub collection: String,
    /// The collection's key column.
    pub key: String,
    /// `None` is direct access: every read and write goes to the source.
    pub policies: Option<(Refresh, Push)>,
    pub on_conflict: OnConflict,
}

impl Binding {
    pub fn refresh(&self) -> Refresh {
        self.policies.map_or(Refresh::Always, |(refresh, _)| refresh)
    }

    pub fn push(&self) -> Push {
        self.policies.map_or(Push::Immediate, |(_, push)| push)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refresh {
    Always,
    OnDemand,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Push {
    Immediate,
    OnDemand,
    Never,
}

/// The handlers of one `try` block. A scope never spans a fork: the nodes of a branch start without one, and what
/// a branch does not catch is looked up in the scope of the node that forked or called it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    pub parent: Option<usize>,
    /// Exception names and their handlers. The most specific name wins, whatever the order.
    pub catches: Vec<(String, NodeId)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub line: u32,
    pub column: u32,
    /// An index into the process's `scopes`.
    pub scope: Option<usize>,
    pub op: Op,
}

/// An expression, and the slot that each of its `$names` stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Formula {
    pub expression: ExpressionId,
    pub reads: Vec<Slot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Op {
    Jump(NodeId),
    /// Unsets variables and unbinds documents, so that a declaration inside a loop starts afresh each time round.
    Reset(Vec<Slot>),
    /// Goes on to the next node if the condition holds.
    Branch {
        condition: Formula,
        otherwise: NodeId,
    },
    Assign {
        variable: usize,
        value: Formula,
    },
    Edit(Edit),
    Open {
        document: usize,
        key: Formula,
    },
    ForceRefresh {
        document: usize,
    },
    ForcePush {
        document: usize,
    },
    Delete {
        document: usize,
    },
    Activity(Activity),
    /// Takes the snapshot that the `NextItem` after it walks.
    BeginLoop {
        item: usize,
        list: Formula,
    },
    NextItem {
        item: usize,
        done: NodeId,
    },
    /// Starts a branch at each node, and goes on at `join` when all have reached their `EndBranch`.
    Fork {
        branches: Vec<NodeId>,
        join: NodeId,
    },
    /// Starts a branch for each item, at the next node.
    ForkEach {
        item: usize,
        list: Formula,
        join: NodeId,
    },
    EndBranch,
    /// `arguments` are the caller's slots, in the order of the callee's parameters.
    Call {
        process: usize,
        arguments: Vec<Slot>,
    },
    Wait {
        milliseconds: i64,
    },
    Await {
        condition: Formula,
    },
    Raise {
        exception: String,
    },
    /// Ends the process and all its branches. A process's last node is one.
    End,
}

/// A change to a document. Naming the target is not a read of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub document: usize,
    /// Selects the elements where `path` starts, if not the root: the target up to its last step that is more than
    /// a child's name. Its `reads` include `document`.
    pub anchor: Option<Formula>,
    /// Names of children, each inside the one before; the last may be `@attribute`. Missing ones are created.
    pub path: Vec<String>,
    pub action: EditAction,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum EditAction {
    Set(Formula),
    /// Adds an element named by the last step of the path for each node of the value, or an empty one.
    Append(Option<Formula>),
    Remove,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Activity {
    pub name: String,
    pub arguments: Vec<Argument>,
    pub who: Who,
    /// Activities whose performers may not perform this one.
    pub except: Vec<String>,
    /// Relative to `pages/`.
    pub page: Option<String>,
    pub within_milliseconds: Option<i64>,
    pub retry: Option<Retry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Formula>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority: Option<Formula>,
    /// Relative to `xsl/`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<String>,
}

/// How often an activity that ran out of time is offered again, and after what pause.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Retry {
    pub times: u32,
    pub pause_milliseconds: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub mode: Mode,
    pub slot: Slot,
    pub optional: bool,
    /// The only fields that a result may change.
    pub fields: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Who {
    Role(String),
    Agent(String),
    Starter,
    /// Whoever holds the activity's link.
    Guest,
    /// Starts a process, with or without an account.
    Anyone,
}

impl Graph {
    /// Where an exception that is raised at a node is caught, if that is within the node's own branch.
    pub fn handler(&self, process: usize, node: NodeId, exception: &str) -> Option<NodeId> {
        let process = &self.processes[process];
        process.scopes_around(node).find_map(|scope| {
            let catches = &process.scopes[scope].catches;
            let most_specific = self.ancestry(exception).find_map(|name| catches.iter().find(|c| c.0 == name));
            most_specific.map(|(_, handler)| *handler)
        })
    }

    /// The exception itself, and then each ancestor.
    fn ancestry<'a>(&'a self, exception: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(exception), |name| {
            (*name != EXCEPTION).then(|| self.exceptions.get(*name).map_or(EXCEPTION, String::as_str))
        })
    }
}

impl Process {
    /// File, line and column, as histories and incidents name a statement.
    pub fn place_of(&self, node: &Node) -> String {
        format!("{}:{}:{}", self.file, node.line, node.column)
    }

    /// Innermost first.
    pub fn scopes_around(&self, node: NodeId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].scope, |scope| self.scopes[*scope].parent)
    }

    pub fn name_of(&self, slot: Slot) -> &str {
        match slot {
            Slot::Variable(index) => &self.variables[index].name,
            Slot::Document(index) => &self.documents[index].name,
            Slot::Item(index) => &self.items[index],
        }
    }

    /// The names of the documents among `slots`, and those of the variables.
    pub fn names_by_kind(&self, slots: impl Iterator<Item = Slot>) -> (Vec<&str>, Vec<&str>) {
        let (mut documents, mut variables) = (Vec::new(), Vec::new());
        for slot in slots {
            let names = if matches!(slot, Slot::Variable(_)) { &mut variables } else { &mut documents };
            names.push(self.name_of(slot));
        }
        (documents, variables)
    }
}
