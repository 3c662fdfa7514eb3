//! What can be told about an expression without evaluating it.

use std::ops::Range;

use mediator_xml::MAX_DEPTH;

use super::{Comparison, Expr, Kind, Path, Predicate, Start, Step};
use crate::{Axis, Reads, Slot, Type, Value};

/// Names of nested elements, each with its offset in the source.
type Fields<'e> = Vec<(&'e str, usize)>;

/// What the value of an expression depends on, besides global variables and the content of documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Uses(u8);

impl Uses {
    pub const NOTHING: Self = Self(0);
    pub const NODE: Self = Self(1);
    /// The tree of the context node.
    pub const DOCUMENT: Self = Self(1 << 1);
    pub const POSITION: Self = Self(1 << 2);
    pub const SIZE: Self = Self(1 << 3);
    /// What is fixed for one evaluation: local variables, `current()`, the clock.
    pub const LOCALS: Self = Self(1 << 4);
    /// What may differ from one call to the next.
    pub const CHANCE: Self = Self(1 << 5);

    pub const FOCUS: Self = Self::NODE.and(Self::DOCUMENT).and(Self::POSITION).and(Self::SIZE);
    /// What can make two evaluations with the same focus differ.
    pub const STATE: Self = Self::LOCALS.and(Self::CHANCE);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn at_most(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}

impl From<Reads> for Uses {
    fn from(reads: Reads) -> Self {
        match reads {
            Reads::Nothing => Self::NOTHING,
            Reads::Document => Self::DOCUMENT,
            Reads::Node => Self::NODE,
            Reads::Current => Self::LOCALS,
            Reads::Anything => Self::NODE.and(Self::STATE),
            Reads::Everything => Self::FOCUS.and(Self::STATE),
        }
    }
}

impl Expr {
    pub fn new(kind: Kind, span: Range<usize>) -> Self {
        let own = match &kind {
            Kind::Call(function, arguments) => function.uses(arguments.len()),
            Kind::Host(function, _) => function.reads.into(),
            Kind::Variable(_) | Kind::Slot(Slot::Local(_)) => Uses::LOCALS,
            Kind::Path(Path { start: Start::Context, .. }) => Uses::NODE,
            Kind::Path(Path { start: Start::Root, .. }) => Uses::DOCUMENT,
            _ => Uses::NOTHING,
        };
        let expr = Self { kind, span, uses: own };
        let operands = expr.operands().into_iter().map(|operand| operand.uses);
        // A predicate has a focus of its own.
        let predicates = expr.predicates().into_iter().map(|found| Uses(found.condition.uses.0 & Uses::STATE.0));
        Self { uses: operands.chain(predicates).fold(own, Uses::and), ..expr }
    }

    /// Calls `visitor` with this expression and all inside it, in the order of the source.
    pub fn visit<'e>(&'e self, visitor: &mut impl FnMut(&'e Self)) {
        visitor(self);
        let conditions = self.predicates().into_iter().map(|predicate| &predicate.condition);
        for inner in self.operands().into_iter().chain(conditions) {
            inner.visit(visitor);
        }
    }

    /// If this is `$name/a/b[c]`, adds the variable with `a/b/c` and with `a/b`.
    pub fn child_paths<'e>(&'e self, found: &mut Vec<(&'e str, Fields<'e>)>) {
        let Kind::Path(Path { start: Start::Nodes(start), steps, .. }) = &self.kind else { return };
        let start = if let Kind::Filter(filtered, _) = &start.kind { filtered } else { start };
        if let Kind::Variable(name) = &start.kind {
            follow(Vec::new(), steps, &mut |fields| found.push((name, fields)));
        }
    }

    /// Follows the relative paths in a predicate on `parents`.
    fn follow_relative<'e>(&'e self, parents: &Fields<'e>, found: &mut dyn FnMut(Fields<'e>)) {
        if let Kind::Path(Path { start: Start::Context, steps, .. }) = &self.kind {
            follow(parents.clone(), steps, found);
        }
        self.operands().into_iter().for_each(|operand| operand.follow_relative(parents, found));
    }

    /// The sub-expressions that share this one's context.
    pub(super) fn operands(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Literal(_) | Kind::Variable(_) | Kind::Slot(_) | Kind::Fault(_) => Vec::new(),
            Kind::Path(Path { start: Start::Context | Start::Root, .. }) => Vec::new(),
            Kind::Call(_, all) | Kind::Host(_, all) | Kind::Or(all) | Kind::And(all) | Kind::Union(all) => {
                all.iter().collect()
            }
            Kind::Compare(first, rest) => [&**first].into_iter().chain(rest.iter().map(|link| &link.1)).collect(),
            Kind::Calculate(first, rest) => [&**first].into_iter().chain(rest.iter().map(|link| &link.1)).collect(),
            Kind::Invariant(_, only) | Kind::Negate(only) | Kind::Filter(only, _) => vec![only],
            Kind::Path(Path { start: Start::Nodes(only), .. }) => vec![only],
        }
    }

    fn predicates(&self) -> Vec<&Predicate> {
        match &self.kind {
            Kind::Filter(_, predicates) => predicates.iter().collect(),
            Kind::Path(path) => path.steps.iter().flat_map(|step| &step.predicates).collect(),
            _ => Vec::new(),
        }
    }

    /// In the exact dialect, dates and durations count as numbers.
    pub fn returns(&self) -> Type {
        match &self.kind {
            Kind::Literal(Value::String(_)) => Type::String,
            Kind::Literal(_) | Kind::Calculate(..) | Kind::Negate(_) => Type::Number,
            Kind::Variable(_) | Kind::Slot(_) | Kind::Fault(_) => Type::Any,
            Kind::Call(function, _) => function.returns,
            Kind::Host(function, _) => function.returns,
            Kind::Invariant(_, inner) => inner.returns(),
            Kind::Or(_) | Kind::And(_) | Kind::Compare(..) => Type::Boolean,
            Kind::Union(_) | Kind::Filter(..) | Kind::Path(_) => Type::Nodes,
        }
    }

    pub fn may_be_number(&self) -> bool {
        matches!(self.returns(), Type::Number | Type::Any)
    }

    /// The parts of a comparison that is no chain.
    pub fn comparison(&self) -> Option<(&Self, Comparison, &Self)> {
        match &self.kind {
            Kind::Compare(left, rest) if rest.len() == 1 => Some((left, rest[0].0, &rest[0].1)),
            _ => None,
        }
    }

    pub fn is_position(&self) -> bool {
        self.uses == Uses::POSITION && matches!(&self.kind, Kind::Call(_, arguments) if arguments.is_empty())
    }
}

/// Extends `fields` by the leading named child steps, as far as a document can nest.
fn follow<'e>(mut fields: Fields<'e>, steps: &'e [Step], found: &mut dyn FnMut(Fields<'e>)) {
    let known = fields.len();
    for step in steps.iter().take(MAX_DEPTH - known) {
        let Some(name) = step.child_name() else { break };
        fields.push((name, step.offset));
        step.predicates.iter().for_each(|predicate| predicate.condition.follow_relative(&fields, found));
    }
    if fields.len() > known {
        found(fields);
    }
}

impl Step {
    pub(super) fn child_name(&self) -> Option<&str> {
        let (name, _) = self.test.local.as_ref()?;
        (self.axis == Axis::Child && self.test.kind == Some(self.axis.principal_kind())).then_some(name)
    }

    pub fn is_positional(&self) -> bool {
        self.predicates.iter().any(|predicate| predicate.positional)
    }
}
