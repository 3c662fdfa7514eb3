//! Predicates. Those that only ask for positions are worked out once, not for each node.

use std::ops::Range;

use super::{Demand, Evaluator};
use crate::error::Result;
use crate::syntax::{Comparison, Expr, Kind, Predicate, Step, Uses, conditions};
use crate::value::Collector;
use crate::{Focus, NodeRef, NodeSet, Value};

const EVERY_POSITION: Range<usize> = 0..usize::MAX;

/// Applies, to nodes that arrive one by one, as many of the leading predicates as need not know how many there are.
struct Sieve<'p, 't> {
    /// None of them is positional.
    conditions: &'p [Predicate],
    /// Of the nodes that meet the conditions, these are kept. They count from 0.
    window: Range<usize>,
    /// What is left to do with the nodes that are kept.
    rest: &'p [Predicate],
    met: usize,
    kept: Collector<'t>,
}

impl<'t> Sieve<'_, 't> {
    /// Whether no later node can be kept.
    fn offer(&mut self, evaluator: &Evaluator<'_, 't>, node: NodeRef<'t>) -> Result<bool> {
        if !self.window.is_empty() && evaluator.meets(self.conditions, node)? {
            if self.met >= self.window.start {
                self.kept.add(node.into());
            }
            self.met += 1;
        }
        Ok(self.window.is_empty() || self.met >= self.window.end)
    }
}

impl<'t> Evaluator<'_, 't> {
    /// What a step selects from one node. `listed` is what its axis and test give, if that is known.
    pub(super) fn select(
        &self,
        step: &Step,
        origin: NodeRef<'t>,
        listed: Option<NodeSet<'t>>,
        demand: Demand,
    ) -> Result<NodeSet<'t>> {
        let reverse = step.axis.is_reverse();
        if let Some(listed) = listed {
            return self.filter(listed, &step.predicates, reverse, demand);
        }
        let mut sieve = self.sieve(&step.predicates, origin, reverse, demand);
        self.walk(step, origin, |node| sieve.offer(self, node))?;
        self.filter(sieve.kept.finish(), sieve.rest, reverse, demand)
    }

    /// With `reverse`, positions count from the last node.
    pub(super) fn filter(
        &self,
        mut nodes: NodeSet<'t>,
        mut predicates: &[Predicate],
        reverse: bool,
        demand: Demand,
    ) -> Result<NodeSet<'t>> {
        while let Some((predicate, rest)) = predicates.split_first().filter(|_| !nodes.is_empty()) {
            self.spend(1)?;
            let size = nodes.len();
            (nodes, predicates) = if let Some(window) = self.window(predicate, nodes[0], size) {
                let (start, end) = (window.start.min(size), window.end.max(window.start).min(size));
                (nodes.slice(if reverse { size - end..size - start } else { start..end }), rest)
            } else if let Some(kept) = self.known_passing(predicate, &nodes, reverse) {
                (kept, rest)
            } else if predicate.positional || self.is_exact() {
                // The exact dialect raises the errors of all nodes, even if only the first is wanted.
                (self.passing(predicate, &nodes, reverse)?, rest)
            } else {
                let mut sieve = self.sieve(predicates, nodes[0], reverse, demand);
                for index in 0..size {
                    if sieve.offer(self, nodes[if reverse { size - 1 - index } else { index }])? {
                        break;
                    }
                }
                (sieve.kept.finish(), sieve.rest)
            };
        }
        Ok(nodes)
    }

    /// Whether the predicates of a pattern's step keep a node that its axis and test give from `parent`.
    pub fn keeps(&self, step: &Step, parent: NodeRef<'t>, node: NodeRef<'t>) -> Result<bool> {
        let Some(last) = step.predicates.iter().rposition(|predicate| predicate.positional) else {
            return self.meets(&step.predicates, node);
        };
        let peers = match self.listed_children(step, parent) {
            Some(listed) => listed,
            None => self.candidates(step, parent)?,
        };
        let peers = self.filter(peers, &step.predicates[..last], false, Demand::All)?;
        let Ok(index) = peers.binary_search(&node) else { return Ok(false) };
        Ok(self.passes(&step.predicates[last], &Focus::new(node, index + 1, peers.len()))?
            && self.meets(&step.predicates[last + 1..], node)?)
    }

    /// None of `conditions` is positional.
    #[inline]
    pub(super) fn meets(&self, conditions: &[Predicate], node: NodeRef<'t>) -> Result<bool> {
        for predicate in conditions {
            if !self.boolean(&predicate.condition, &Focus::new(node, 1, 1))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Tries every node.
    pub(super) fn passing(&self, predicate: &Predicate, nodes: &NodeSet<'t>, reverse: bool) -> Result<NodeSet<'t>> {
        let (mut kept, size) = (Collector::default(), nodes.len());
        for (index, &node) in nodes.iter().enumerate() {
            if self.passes(predicate, &Focus::new(node, if reverse { size - index } else { index + 1 }, size))? {
                kept.add(node.into());
            }
        }
        Ok(kept.finish())
    }

    fn passes(&self, predicate: &Predicate, focus: &Focus<'t>) -> Result<bool> {
        let condition = &predicate.condition;
        if !condition.may_be_number() {
            return self.boolean(condition, focus);
        }
        match self.value(condition, focus)? {
            Value::Double(number) => Ok(number == focus.position as f64),
            Value::Decimal(number) => Ok(number.to_integer() == Some(focus.position as i64)),
            other => self.truth(&other, &condition.span),
        }
    }

    fn sieve<'p>(&self, predicates: &'p [Predicate], any: NodeRef<'t>, reverse: bool, demand: Demand) -> Sieve<'p, 't> {
        let (conditions, positional) = predicates.split_at(conditions(predicates).len());
        let (window, rest) = match positional {
            [] if demand == Demand::Any || demand == Demand::First && !reverse => (0..1, positional),
            [next, rest @ ..]
                if !next.condition.uses.any_of(Uses::SIZE)
                    && let Some(window) = self.window(next, any, usize::MAX) =>
            {
                (window, rest)
            }
            _ => (EVERY_POSITION, positional),
        };
        Sieve { conditions, window, rest, met: 0, kept: Collector::default() }
    }

    /// The positions, counted from 0, that a predicate such as `[2]`, `[last()]` or `[position() > $n]` keeps.
    /// An error is left for the predicate to raise, if it ever meets a node. `any` node will do as the context.
    fn window(&self, predicate: &Predicate, any: NodeRef<'t>, size: usize) -> Option<Range<usize>> {
        let (condition, focus) = (&predicate.condition, Focus::new(any, 1, size));
        if !predicate.positional {
            return None;
        }
        if !is_same_for_all(condition) {
            return self.window_of_comparisons(condition, &focus);
        }
        match self.value(condition, &focus).ok()? {
            number @ (Value::Double(_) | Value::Decimal(_)) => positions(Comparison::Equal, self.bound(&number)?),
            other => Some(if self.truth(&other, &condition.span).ok()? { EVERY_POSITION } else { 0..0 }),
        }
    }

    fn window_of_comparisons(&self, condition: &Expr, focus: &Focus<'t>) -> Option<Range<usize>> {
        if let Kind::And(operands) = &condition.kind {
            return operands.iter().try_fold(EVERY_POSITION, |window, operand| {
                let narrower = self.window_of_comparisons(operand, focus)?;
                Some(window.start.max(narrower.start)..window.end.min(narrower.end))
            });
        }
        let (comparison, bound) = match condition.comparison()? {
            (left, comparison, right) if left.is_position() && is_same_for_all(right) => (comparison, right),
            (left, comparison, right) if right.is_position() && is_same_for_all(left) => (comparison.mirrored(), left),
            _ => return None,
        };
        match (comparison, self.bound(&self.value(bound, focus).ok()?)?) {
            (Comparison::NotEqual, 1.0) => positions(Comparison::Greater, 1.0),
            (Comparison::NotEqual, last) if last == focus.size as f64 => positions(Comparison::Less, last),
            (comparison, bound) => positions(comparison, bound),
        }
    }

    /// The number that positions are compared with, if comparing with `value` comes to that.
    fn bound(&self, value: &Value<'_>) -> Option<f64> {
        match value {
            Value::Double(number) => Some(*number),
            Value::Decimal(number) => number.to_integer::<i64>().map(|integer| integer as f64),
            _ if self.is_exact() => None,
            Value::String(_) | Value::Fragment(_) => self.to_double(value).ok(),
            Value::Nodes(nodes) if nodes.len() == 1 => self.to_double(value).ok(),
            _ => None,
        }
    }
}

fn is_same_for_all(expr: &Expr) -> bool {
    expr.uses.at_most(Uses::SIZE.and(Uses::LOCALS))
}

/// The positions for which `position() comparison bound` holds, counted from 0.
fn positions(comparison: Comparison, bound: f64) -> Option<Range<usize>> {
    // How many positions lie below the bound, and how many not above it. The casts saturate.
    let (below, not_above) = ((bound.ceil() - 1.0) as usize, bound as usize);
    Some(match comparison {
        Comparison::NotEqual => return None,
        _ if bound.is_nan() => 0..0,
        Comparison::Equal => below..not_above,
        Comparison::Less => 0..below,
        Comparison::LessOrEqual => 0..not_above,
        Comparison::Greater => not_above..usize::MAX,
        Comparison::GreaterOrEqual => below..usize::MAX,
    })
}
