//! Steps, predicates and unions.

use std::ops::Range;

use super::{EXPRESSION_COST, Evaluator, Focus};
use crate::error::Result;
use crate::syntax::{Expr, Predicate, Start, Step, Test};
use crate::{Dialect, NodeRef, Value, exact};

/// Sorts into document order and drops duplicates. Most steps give their nodes in order, and cost one pass here.
pub(crate) fn put_in_order(nodes: &mut Vec<NodeRef<'_>>) {
    if !nodes.is_sorted_by(|a, b| a < b) {
        // The stable sort merges runs that are in order, and there is one for each origin.
        nodes.sort();
        nodes.dedup();
    }
}

impl Test {
    fn matches(&self, node: NodeRef<'_>) -> bool {
        self.kind.is_none_or(|kind| kind == node.kind())
            && self.local.as_ref().is_none_or(|(local, fingerprint)| node.has_local_name(local, *fingerprint))
            && self.namespace.as_deref().is_none_or(|namespace| namespace == node.namespace_uri())
    }
}

/// A step's predicates, split at the first that is positional.
struct Plan<'p> {
    step: &'p Step,
    /// These judge each node as the walk reaches it.
    conditions: &'p [Predicate],
    /// The walk ends once so many nodes have met the conditions.
    enough: usize,
    /// These judge the nodes that were found.
    positional: &'p [Predicate],
}

impl<'t> Evaluator<'_, 't> {
    pub(super) fn union(&self, operands: &[Expr], focus: &Focus<'t>) -> Result<Vec<NodeRef<'t>>> {
        let mut all = Vec::new();
        for operand in operands {
            all.append(&mut self.nodes(operand, focus)?);
            self.spend(all.len())?;
            put_in_order(&mut all);
        }
        Ok(all)
    }

    pub(super) fn filter(
        &self,
        primary: &Expr,
        predicates: &[Predicate],
        focus: &Focus<'t>,
    ) -> Result<Vec<NodeRef<'t>>> {
        let mut nodes = self.nodes(primary, focus)?;
        self.keep_passing(predicates, &mut nodes, 0, focus)?;
        Ok(nodes)
    }

    pub(super) fn path(
        &self,
        start: &Start,
        steps: &[Step],
        span: &Range<usize>,
        focus: &Focus<'t>,
    ) -> Result<Vec<NodeRef<'t>>> {
        let (mut nodes, steps) = match (start, steps) {
            (Start::Context, [first, rest @ ..]) => (self.step(first, &[self.context(focus, span)?], focus)?, rest),
            (Start::Context, []) => (vec![self.context(focus, span)?], steps),
            (Start::Root, _) => (vec![self.context(focus, span)?.tree().root()], steps),
            (Start::Nodes(expr), _) => (self.nodes(expr, focus)?, steps),
        };
        for step in steps {
            nodes = self.step(step, &nodes, focus)?;
        }
        Ok(nodes)
    }

    /// A path as a condition. Its last step stops at the first node that decides.
    pub(super) fn path_holds(
        &self,
        start: &Start,
        steps: &[Step],
        span: &Range<usize>,
        focus: &Focus<'t>,
    ) -> Result<bool> {
        self.spend(EXPRESSION_COST)?;
        let Some((last, leading)) = steps.split_last().filter(|(last, _)| !last.is_positional()) else {
            return self.truth(&Value::Nodes(self.path(start, steps, span, focus)?), span);
        };
        let origins: &[NodeRef<'t>] = match (start, leading) {
            (Start::Context, []) => &[self.context(focus, span)?],
            _ => &self.path(start, leading, span, focus)?,
        };
        for origin in widest(last, origins) {
            for node in last.axis.walk(origin) {
                if self.admits(&last.test, &last.predicates, node)?
                    && (self.dialect == Dialect::Standard || self.blame(span, exact::node_truth(node))?)
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn step(&self, step: &Step, origins: &[NodeRef<'t>], focus: &Focus<'t>) -> Result<Vec<NodeRef<'t>>> {
        let leading = step.predicates.iter().take_while(|predicate| !predicate.positional).count();
        let (conditions, positional) = step.predicates.split_at(leading);
        let enough = positional.first().map_or(usize::MAX, |predicate| self.last_position(predicate, focus));
        let plan = Plan { step, conditions, enough, positional };
        let mut found = Vec::new();
        let mut tidy_at = 1 << 16;
        for origin in widest(step, origins) {
            self.spend(1)?;
            self.walk(&plan, origin, &mut found, focus)?;
            // Walks may overlap, and their duplicates must not pile up.
            if found.len() > tidy_at {
                put_in_order(&mut found);
                tidy_at = tidy_at.max(2 * found.len());
            }
        }
        put_in_order(&mut found);
        Ok(found)
    }

    /// Appends what the step selects from one origin, in document order.
    fn walk(
        &self,
        plan: &Plan<'_>,
        origin: NodeRef<'t>,
        found: &mut Vec<NodeRef<'t>>,
        focus: &Focus<'t>,
    ) -> Result<()> {
        let first = found.len();
        for node in plan.step.axis.walk(origin) {
            if found.len() - first >= plan.enough {
                break;
            }
            if self.admits(&plan.step.test, plan.conditions, node)? {
                found.push(node);
            }
        }
        self.keep_passing(plan.positional, found, first, focus)?;
        if plan.step.axis.is_reverse() {
            found[first..].reverse();
        }
        Ok(())
    }

    /// None of `conditions` is positional.
    fn admits(&self, test: &Test, conditions: &[Predicate], node: NodeRef<'t>) -> Result<bool> {
        self.spend(1)?;
        if !test.matches(node) {
            return Ok(false);
        }
        for predicate in conditions {
            if !self.boolean(&predicate.condition, &Focus { node: Some(node), position: 1, size: 1 })? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Drops the nodes from `first` on that fail a predicate.
    fn keep_passing(
        &self,
        predicates: &[Predicate],
        nodes: &mut Vec<NodeRef<'t>>,
        first: usize,
        outer: &Focus<'t>,
    ) -> Result<()> {
        for predicate in predicates {
            self.spend(1)?;
            let size = nodes.len() - first;
            let mut end = first;
            for position in 1..=size.min(self.last_position(predicate, outer)) {
                let node = nodes[first + position - 1];
                if self.passes(&predicate.condition, &Focus { node: Some(node), position, size })? {
                    nodes[end] = node;
                    end += 1;
                }
            }
            nodes.truncate(end);
        }
        Ok(())
    }

    fn passes(&self, condition: &Expr, focus: &Focus<'t>) -> Result<bool> {
        if !condition.may_be_number() {
            return self.boolean(condition, focus);
        }
        match self.value(condition, focus)? {
            Value::Double(number) => Ok(number == focus.position as f64),
            Value::Decimal(number) => Ok(number.to_integer() == Some(focus.position as i64)),
            other => self.truth(&other, &condition.span),
        }
    }

    /// No node after this position can pass. An error is left for the predicate to raise, if it ever runs.
    fn last_position(&self, predicate: &Predicate, focus: &Focus<'t>) -> usize {
        match predicate.bound().map(|bound| self.value(bound, focus)) {
            Some(Ok(Value::Double(number))) => number as usize,
            Some(Ok(Value::Decimal(number))) => {
                number.to_integer::<i64>().map_or(usize::MAX, |last| last.max(0) as usize)
            }
            _ => usize::MAX,
        }
    }
}

/// The origins, less those from which the step could find nothing new. That keeps `*/following-sibling::*` linear.
fn widest<'t>(step: &Step, origins: &[NodeRef<'t>]) -> impl Iterator<Item = NodeRef<'t>> {
    let may_skip = !step.is_positional();
    let mut last_kept: Option<NodeRef<'t>> = None;
    origins.iter().enumerate().filter_map(move |(index, &origin)| {
        let wider = if step.axis.is_reverse() { origins.get(index + 1).copied() } else { last_kept };
        if may_skip && wider.is_some_and(|wider| step.axis.covers(wider, origin)) {
            return None;
        }
        last_kept = Some(origin);
        last_kept
    })
}
