//! The syntax tree, and the parser that makes it.

mod analysis;
mod calls;
mod literals;
mod parser;
mod paths;
mod patterns;
mod plan;
mod scanner;

use std::ops::Range;

pub(crate) use analysis::Uses;
pub use literals::{Declared, literal_example};
pub(crate) use literals::{Literals, unquoted_date};
pub(crate) use parser::Parser;
pub(crate) use plan::{Id, Reuse, conditions};

use crate::functions::Function;
use crate::tree::Axis;
use crate::{HostFunction, NodeKind, Slot, Value};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: Kind,
    /// Where it stands in the source, for messages.
    pub span: Range<usize>,
    pub uses: Uses,
}

/// Chains of operators are lists, so that only nesting makes the tree deep.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Literal(Value<'static>),
    Variable(Box<str>),
    Slot(Slot),
    Call(&'static Function, Vec<Expr>),
    Host(HostFunction, Vec<Expr>),
    /// A fault that is an error only if evaluation gets to it.
    Fault(Box<str>),
    /// A part that does not read the context node, as in `[amount = max($all/amount)]`. It is evaluated once.
    Invariant(Id, Box<Expr>),
    Or(Vec<Expr>),
    And(Vec<Expr>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    Calculate(Box<Expr>, Vec<(Arithmetic, Expr)>),
    Negate(Box<Expr>),
    Union(Vec<Expr>),
    Filter(Box<Expr>, Vec<Predicate>),
    Path(Path),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub start: Start,
    pub steps: Vec<Step>,
    /// Whether, from one node, following each find to the end before the next gives document order and no duplicates.
    pub streams: bool,
    /// Present if what the steps select from the same nodes is worth remembering.
    pub memo: Option<Id>,
}

#[derive(Clone, Debug)]
pub(crate) enum Start {
    Context,
    Root,
    Nodes(Box<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub axis: Axis,
    pub test: Test,
    pub predicates: Vec<Predicate>,
    /// Of the test in the source.
    pub offset: usize,
    pub id: Id,
}

/// Each part that is present must match.
#[derive(Clone, Debug, Default)]
pub(crate) struct Test {
    pub kind: Option<NodeKind>,
    /// With its hash.
    pub local: Option<(Box<str>, u32)>,
    /// Empty for names in no namespace.
    pub namespace: Option<Box<str>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Predicate {
    pub condition: Expr,
    /// Whether a node's position, or the number of nodes, may matter to it.
    pub positional: bool,
    pub reuse: Option<(Id, Reuse)>,
}
