//! What can be told about an expression without evaluating it.

use mediator_xml::MAX_DEPTH;

use super::{Comparison, Expr, Kind, Predicate, Start, Step};
use crate::Value;
use crate::tree::Axis;

/// Names of nested elements, each with its offset in the source.
type Fields<'e> = Vec<(&'e str, usize)>;

/// The parts of its context that an expression reads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uses {
    pub node: bool,
    /// `position()` or `last()`.
    pub position: bool,
}

impl Uses {
    pub fn is_nothing(self) -> bool {
        !self.node && !self.position
    }
}

impl Expr {
    pub fn uses(&self) -> Uses {
        let mut uses = match &self.kind {
            Kind::Call(function, arguments) => function.uses(arguments.len()),
            Kind::Path(Start::Context | Start::Root, _) => Uses { node: true, position: false },
            _ => Uses::default(),
        };
        for operand in self.operands() {
            let inner = operand.uses();
            uses = Uses { node: uses.node || inner.node, position: uses.position || inner.position };
        }
        uses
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
        let Kind::Path(Start::Nodes(start), steps) = &self.kind else { return };
        let start = if let Kind::Filter(filtered, _) = &start.kind { filtered } else { start };
        if let Kind::Variable(name) = &start.kind {
            follow(Vec::new(), steps, &mut |fields| found.push((name, fields)));
        }
    }

    /// Follows the relative paths in a predicate on `parents`.
    fn follow_relative<'e>(&'e self, parents: &Fields<'e>, found: &mut dyn FnMut(Fields<'e>)) {
        if let Kind::Path(Start::Context, steps) = &self.kind {
            follow(parents.clone(), steps, found);
        }
        self.operands().into_iter().for_each(|operand| operand.follow_relative(parents, found));
    }

    /// The sub-expressions that share this one's context.
    pub(super) fn operands(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Literal(_) | Kind::Variable(_) | Kind::Path(Start::Context | Start::Root, _) => Vec::new(),
            Kind::Call(_, all) | Kind::Or(all) | Kind::And(all) | Kind::Union(all) => all.iter().collect(),
            Kind::Compare(first, rest) => [&**first].into_iter().chain(rest.iter().map(|link| &link.1)).collect(),
            Kind::Calculate(first, rest) => [&**first].into_iter().chain(rest.iter().map(|link| &link.1)).collect(),
            Kind::Invariant(only) | Kind::Negate(only) | Kind::Filter(only, _) | Kind::Path(Start::Nodes(only), _) => {
                vec![only]
            }
        }
    }

    fn predicates(&self) -> Vec<&Predicate> {
        match &self.kind {
            Kind::Filter(_, predicates) => predicates.iter().collect(),
            Kind::Path(_, steps) => steps.iter().flat_map(|step| &step.predicates).collect(),
            _ => Vec::new(),
        }
    }

    pub fn may_be_number(&self) -> bool {
        match &self.kind {
            Kind::Literal(value) => matches!(value, Value::Double(_) | Value::Decimal(_)),
            Kind::Call(function, _) => function.may_give_number,
            Kind::Invariant(call) => call.may_be_number(),
            Kind::Variable(_) | Kind::Calculate(..) | Kind::Negate(_) => true,
            _ => false,
        }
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

impl Predicate {
    pub fn new(condition: Expr) -> Self {
        Self { positional: condition.may_be_number() || condition.uses().position, condition }
    }

    /// The literal or variable `n` in `[n]`, `[position() = n]`, `[position() < n]` and `[position() <= n]`.
    /// If it is a number, no node after the nth can pass.
    pub fn bound(&self) -> Option<&Expr> {
        use Comparison::{Equal, Less, LessOrEqual};
        let bound = match &self.condition.kind {
            Kind::Compare(first, rest) => match (&first.kind, rest.as_slice()) {
                (Kind::Call(function, _), [(Equal | Less | LessOrEqual, bound)]) if function.name == "position" => {
                    bound
                }
                _ => return None,
            },
            _ => &self.condition,
        };
        matches!(bound.kind, Kind::Literal(_) | Kind::Variable(_)).then_some(bound)
    }
}
