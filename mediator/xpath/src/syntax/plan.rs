//! Arranges and marks the syntax tree so that the evaluator can take shortcuts. Nothing here changes a value.

use std::sync::atomic::{AtomicU64, Ordering};

use super::paths::any_node;
use super::{Comparison, Expr, Kind, Parser, Path, Predicate, Start, Step, Uses};
use crate::{Axis, Dialect, Type};

/// The most steps that are followed by recursion.
const MAX_STREAMED_STEPS: usize = 8;

/// Tells a part of an expression from all other parts of all expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(u64);

impl Id {
    /// For what is known about nodes whichever expression asks.
    pub const SHARED: Self = Self(0);

    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// What can be carried over when a predicate meets the same nodes again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reuse {
    /// It always keeps the same nodes.
    Result,
    /// It is a join such as `[@id = $wanted]`, and each node always has the same keys.
    Keys,
}

impl Parser<'_> {
    /// Marks the expression as invariant, if it is and if that saves work.
    pub(super) fn kept(&self, expr: Expr) -> Expr {
        let is_work = match &expr.kind {
            Kind::Call(_, arguments) | Kind::Host(_, arguments) => !arguments.is_empty(),
            Kind::Filter(..) | Kind::Union(_) => self.scope.is_some(),
            _ => false,
        };
        let is_invariant = match self.scope {
            Some(_) if self.in_predicate => expr.uses.at_most(Uses::DOCUMENT.and(Uses::LOCALS)),
            Some(_) => expr.uses.at_most(Uses::DOCUMENT),
            None => self.in_predicate && expr.uses.at_most(Uses::LOCALS),
        };
        let span = expr.span.clone();
        if is_work && is_invariant { Expr::new(Kind::Invariant(Id::new(), expr.into()), span) } else { expr }
    }

    /// `[a and b]` becomes `[a][b]`, so that each half can have a shortcut of its own.
    pub(super) fn planned_predicates(&self, condition: Expr) -> Vec<Predicate> {
        let splits = self.scope.is_some() && !condition.uses.any_of(Uses::POSITION.and(Uses::SIZE));
        match condition.kind {
            Kind::And(all) if splits && !all.iter().any(Expr::may_be_number) => {
                all.into_iter().map(predicate).collect()
            }
            _ => vec![predicate(condition)],
        }
    }

    /// Cuts a path so that the part which many evaluations share is a path of its own. For
    /// `../group/row[@id = $id]/name` that is `group/row`: it starts at `..`, and is filtered and then followed by `name`.
    pub(super) fn planned_path(&self, offset: usize, mut start: Start, mut steps: Vec<Step>) -> Expr {
        if self.scope.is_none() {
            return self.plain_path(offset, start, steps);
        }
        let is_upward = |step: &&Step| matches!(step.axis, Axis::Parent | Axis::Ancestor | Axis::AncestorOrSelf);
        let upward = steps.iter().take_while(is_upward).count();
        if (1..steps.len()).contains(&upward) {
            start = Start::Nodes(self.plain_path(offset, start, steps.drain(..upward).collect()).into());
        }
        let lasting = steps.iter().take_while(|step| step.is_lasting()).count();
        let shared = match steps.get_mut(lasting) {
            Some(_) if matches!(start, Start::Context) => return self.plain_path(offset, start, steps),
            Some(step)
                if step.is_join() && (!step.is_positional() || step.axis == Axis::Child && !self.in_predicate) =>
            {
                // Positions count within each parent: `a[join][1]` is `a[join]/../a[join][1]`. Copies must not nest.
                let again = step.is_positional().then(|| [any_node(Axis::Parent, step.offset), step.clone()]);
                let predicates = step.predicates.drain(..).take_while(|predicate| !predicate.positional).collect();
                steps.splice(lasting + 1..lasting + 1, again.into_iter().flatten());
                let candidates = self.plain_path(offset, start, steps.drain(..=lasting).collect());
                self.spanning(offset, Kind::Filter(candidates.into(), predicates))
            }
            Some(_) if lasting > 0 => self.plain_path(offset, start, steps.drain(..lasting).collect()),
            _ => return self.plain_path(offset, start, steps),
        };
        if steps.is_empty() { shared } else { self.plain_path(offset, Start::Nodes(shared.into()), steps) }
    }

    fn plain_path(&self, offset: usize, start: Start, steps: Vec<Step>) -> Expr {
        // In the exact dialect, stopping early would hide the errors of the nodes that are left.
        let streams = self.dialect == Dialect::Standard && steps.len() <= MAX_STREAMED_STEPS && stay_in_order(&steps);
        let repeats = !steps.is_empty() && !matches!(start, Start::Context) && steps.iter().all(Step::is_lasting);
        self.spanning(offset, Kind::Path(Path { start, steps, streams, memo: repeats.then(Id::new) }))
    }
}

/// The predicates before the first that is positional.
pub(crate) fn conditions(predicates: &[Predicate]) -> &[Predicate] {
    &predicates[..predicates.iter().take_while(|predicate| !predicate.positional).count()]
}

fn predicate(condition: Expr) -> Predicate {
    let positional = condition.may_be_number() || condition.uses.any_of(Uses::POSITION.and(Uses::SIZE));
    let reuse =
        if condition.uses.any_of(Uses::STATE) { condition.join().map(|_| Reuse::Keys) } else { Some(Reuse::Result) };
    Predicate { condition, positional, reuse: reuse.map(|reuse| (Id::new(), reuse)) }
}

impl Expr {
    /// The sides of `keys = wanted`, where the keys depend on the context node alone and what is wanted does not.
    pub fn join(&self) -> Option<(&Self, &Self)> {
        let (left, Comparison::Equal, right) = self.comparison()? else { return None };
        [(left, right), (right, left)].into_iter().find(|(keys, wanted)| {
            keys.uses.any_of(Uses::NODE)
                && keys.uses.at_most(Uses::NODE.and(Uses::DOCUMENT))
                && matches!(keys.returns(), Type::Nodes | Type::String)
                && wanted.uses.at_most(Uses::LOCALS)
        })
    }
}

impl Step {
    /// Whether it always selects the same nodes from a node, and only inside it, which bounds what is remembered.
    pub fn is_lasting(&self) -> bool {
        self.axis.is_downward() && self.predicates.iter().all(|found| !found.condition.uses.any_of(Uses::STATE))
    }

    fn is_join(&self) -> bool {
        let joins = |predicate: &Predicate| matches!(predicate.reuse, Some((_, Reuse::Keys)));
        let conditions = conditions(&self.predicates);
        let repeatable = conditions.iter().all(|predicate| !predicate.condition.uses.any_of(Uses::CHANCE));
        self.axis.is_downward() && repeatable && conditions.iter().any(joins)
    }
}

/// See [`Path::streams`].
fn stay_in_order(steps: &[Step]) -> bool {
    /// What the steps so far can have selected.
    #[derive(Clone, Copy)]
    enum Found {
        One,
        /// No node lies inside another.
        Apart,
        Nested,
    }
    let after = |found, step: &Step| match (found, step.axis) {
        (_, Axis::Itself) | (Found::One, Axis::Parent) => Some(found),
        (_, Axis::Attribute | Axis::Namespace)
        | (Found::One | Found::Apart, Axis::Child)
        | (Found::One, Axis::FollowingSibling | Axis::PrecedingSibling) => Some(Found::Apart),
        (Found::One, _) | (Found::Apart, Axis::Descendant | Axis::DescendantOrSelf) => Some(Found::Nested),
        _ => None,
    };
    steps.iter().try_fold(Found::One, after).is_some()
}
