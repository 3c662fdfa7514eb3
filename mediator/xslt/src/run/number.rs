//! `xsl:number`.
//!
//! Counting walks backwards from a node. Each walk leaves marks at which later ones stop, so numbering all nodes of a
//! document takes linear time, in whatever order they come.

use std::cell::RefCell;

use foldhash::HashMap;
use mediator_xpath::{Axis, Expression, NodeRef, round_double, write_double};

use super::fault::Result;
use super::machine::{Context, Machine};
use super::output::Output;
use crate::program::{Counting, Level, Match, Number, NumberSource};

/// A walk marks its start, and every so many nodes on its way.
const MARK_DISTANCE: usize = 16;

/// For an instruction and a node, how many nodes count up to and including that one.
pub type Counts<'t> = RefCell<HashMap<(*const Counting, NodeRef<'t>), u64>>;

impl<'t> Machine<'_, 't> {
    pub fn number(&self, number: &'t Number, context: &Context<'t>, out: &mut Output<'t>) -> Result {
        let mut text = String::new();
        let numbers = match &number.source {
            NumberSource::Position(counting) => Counter { machine: self, counting, context }.numbers()?,
            NumberSource::Value(value) => {
                let value = self.evaluate(value, context, Expression::number)?;
                // XSLT's errata have what no numbering can express written as a plain number.
                if !(0.5..u64::MAX as f64).contains(&value) {
                    write_double(value, &mut text);
                    return out.text(&text, false);
                }
                vec![round_double(value) as u64]
            }
        };
        self.with_options(&number.numbering, context, |numbering| {
            numbering.write(&numbers, &mut text);
            out.text(&text, false)
        })
    }
}

struct Counter<'m, 't> {
    machine: &'m Machine<'m, 't>,
    counting: &'t Counting,
    context: &'m Context<'t>,
}

impl<'t> Counter<'_, 't> {
    fn numbers(&self) -> Result<Vec<u64>> {
        let current = self.context.node;
        if self.counting.level == Level::Any {
            return Ok(vec![self.count_back(current, before(current), self.counting.from.as_ref())?]);
        }
        let mut numbers = Vec::new();
        for node in current.axis(Axis::AncestorOrSelf) {
            if node != current && self.is_match(self.counting.from.as_ref(), node)? {
                break;
            }
            if self.counts(node)? {
                numbers.push(self.count_back(node, node.axis(Axis::PrecedingSibling), None)?);
                if self.counting.level == Level::Single {
                    break;
                }
            }
        }
        numbers.reverse();
        Ok(numbers)
    }

    /// How many count of `start` and those `earlier` nodes that lie after the first to match `from`.
    fn count_back(
        &self,
        start: NodeRef<'t>,
        earlier: impl Iterator<Item = NodeRef<'t>>,
        from: Option<&Match>,
    ) -> Result<u64> {
        let run = self.machine.run;
        let id = std::ptr::from_ref(self.counting);
        // Each with the count of the nodes after it.
        let mut marks = Vec::new();
        let (mut count, mut markable) = (0, 0);
        for node in std::iter::once(start).chain(earlier) {
            run.budget.step()?;
            if node != start && self.is_match(from, node)? {
                break;
            }
            let counts = self.counts(node)?;
            // Without a pattern, what counts depends on the current node, and a mark holds only for nodes like its own.
            if self.counting.is_repeatable && (counts || self.counting.count.is_some()) {
                if let Some(known) = run.counts.borrow().get(&(id, node)) {
                    count += known;
                    break;
                }
                if markable % MARK_DISTANCE == 0 {
                    marks.push((node, count));
                }
                markable += 1;
            }
            count += u64::from(counts);
        }
        run.budget.keep(marks.len() * size_of::<(usize, NodeRef, u64)>())?;
        run.counts.borrow_mut().extend(marks.into_iter().map(|(node, after)| ((id, node), count - after)));
        Ok(count)
    }

    fn counts(&self, node: NodeRef<'t>) -> Result<bool> {
        let identity = |node: NodeRef<'t>| (node.kind(), node.name_hash(), node.local_name(), node.namespace_uri());
        match &self.counting.count {
            None => Ok(identity(node) == identity(self.context.node)),
            pattern => self.is_match(pattern.as_ref(), node),
        }
    }

    fn is_match(&self, pattern: Option<&Match>, node: NodeRef<'t>) -> Result<bool> {
        let Some(Match { site, pattern }) = pattern else { return Ok(false) };
        let evaluation = self.machine.evaluation(self.context, self.context.node);
        evaluation.outcome(*site, pattern.matches(node, &evaluation))
    }
}

/// The preceding nodes and the ancestors together, nearest first.
fn before(node: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    let [mut preceding, mut ancestors] = [Axis::Preceding, Axis::Ancestor].map(|axis| node.axis(axis).peekable());
    std::iter::from_fn(move || if preceding.peek() > ancestors.peek() { preceding.next() } else { ancestors.next() })
}
