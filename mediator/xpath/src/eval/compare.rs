//! Comparisons by section 3.4 of XPath 1.0.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use super::{Demand, Evaluator};
use crate::error::Result;
use crate::syntax::{Comparison, Expr, Kind, Start};
use crate::{Focus, NodeRef, NodeSet, Type, Value, exact, parse_double};

impl Comparison {
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    /// `order` is `None` if one side is NaN.
    fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::NotEqual => order.is_none_or(Ordering::is_ne),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }

    /// The same comparison with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            symmetric => symmetric,
        }
    }
}

/// Whether the comparison holds between any item on the left and any on the right, without trying every pair.
pub(crate) fn any_pair<T>(
    comparison: Comparison,
    left: &mut [T],
    right: &mut [T],
    order: impl Fn(&T, &T) -> Ordering,
) -> bool {
    if left.len() < right.len() {
        return any_pair(comparison.mirrored(), right, left, order);
    }
    right.sort_unstable_by(&order);
    let (Some(least), Some(greatest)) = (right.first(), right.last()) else { return false };
    left.iter().any(|item| match comparison {
        Comparison::Equal => right.binary_search_by(|other| order(other, item)).is_ok(),
        _ => [least, greatest].into_iter().any(|other| comparison.holds(Some(order(item, other)))),
    })
}

impl<'t> Evaluator<'_, 't> {
    pub(super) fn compare(&self, first: &Expr, rest: &[(Comparison, Expr)], focus: &Focus<'t>) -> Result<bool> {
        match rest {
            [(comparison, second)] if !self.is_exact() => self.compare_pair(*comparison, first, second, focus),
            _ => self.compare_chain(first, rest, focus),
        }
    }

    fn compare_chain(&self, first: &Expr, rest: &[(Comparison, Expr)], focus: &Focus<'t>) -> Result<bool> {
        let (mut left, mut left_span) = (self.operand(first, focus)?.into_owned(), first.span.clone());
        for (comparison, operand) in rest {
            let right = self.operand(operand, focus)?.into_owned();
            let span = first.span.start..operand.span.end;
            left = Value::Boolean(if self.is_exact() {
                let left = self.comparands(*comparison, left, &left_span)?;
                let right = self.comparands(*comparison, right, &operand.span)?;
                self.blame(&span, exact::compare(*comparison, left, right))?
            } else {
                self.compare_values(*comparison, &left, &right)?
            });
            left_span = span;
        }
        Ok(left.to_boolean())
    }

    fn comparands<'a>(&self, comparison: Comparison, value: Value<'a>, span: &Range<usize>) -> Result<Vec<Value<'a>>> {
        self.spend_on_exact(&value)?;
        self.blame(span, exact::comparands(comparison, value))
    }

    /// Like `value`, but a literal is borrowed.
    #[inline]
    fn operand<'a>(&self, expr: &'a Expr, focus: &Focus<'t>) -> Result<Cow<'a, Value<'t>>> {
        match &expr.kind {
            Kind::Literal(literal) => Ok(Cow::Borrowed(literal)),
            _ => self.value(expr, focus).map(Cow::Owned),
        }
    }

    /// Against one value, a path is followed only as far as the first node that decides.
    fn compare_pair(&self, comparison: Comparison, left: &Expr, right: &Expr, focus: &Focus<'t>) -> Result<bool> {
        if reach(left) < reach(right) {
            return self.compare_pair(comparison.mirrored(), right, left, focus);
        }
        if left.returns() == Type::Number && right.returns() == Type::Number {
            return Ok(comparison.holds(self.double(left, focus)?.partial_cmp(&self.double(right, focus)?)));
        }
        let other = self.operand(right, focus)?;
        match Item::of(&other) {
            Some(item) if let Some(nodes) = self.nearby(left, focus)? => self.compare_each(comparison, nodes, item),
            Some(Item::Text(text))
                if comparison == Comparison::Equal
                    && let Some(found) = self.known_to_occur(left, text, focus) =>
            {
                Ok(found)
            }
            Some(item) if reach(left) > 0 => {
                self.visit(left, focus, Demand::Unordered, &mut |nodes| self.compare_nodes(comparison, &nodes, item))
            }
            _ => self.compare_values(comparison, &*self.operand(left, focus)?, &other),
        }
    }

    fn compare_values(&self, comparison: Comparison, left: &Value<'t>, right: &Value<'t>) -> Result<bool> {
        // A boolean makes a boolean of a node-set even for ordering, and of anything else only for equality.
        let as_number = |value: &Value<'_>| match value {
            Value::String(_) | Value::Double(_) if comparison.is_ordering() => self.to_double(value),
            _ => Ok(f64::from(value.to_boolean())),
        };
        match ((left, Item::of(left)), (right, Item::of(right))) {
            ((Value::Boolean(_), _), _) | (_, (Value::Boolean(_), _)) => {
                Ok(comparison.holds(as_number(left)?.partial_cmp(&as_number(right)?)))
            }
            ((_, Some(left)), (_, Some(right))) => self.compare_items(comparison, left, right),
            ((_, None), (_, Some(item))) => self.compare_nodes(comparison, left.as_nodes()?, item),
            ((_, Some(item)), (_, None)) => self.compare_nodes(comparison.mirrored(), right.as_nodes()?, item),
            ((_, None), (_, None)) => self.compare_sets(comparison, left.as_nodes()?, right.as_nodes()?),
        }
    }

    #[inline]
    fn compare_items(&self, comparison: Comparison, left: Item<'_>, right: Item<'_>) -> Result<bool> {
        let number = |item| match item {
            Item::Text(text) => self.read(text).map(parse_double),
            Item::Number(number) => Ok(number),
        };
        Ok(match (comparison, left, right) {
            (Comparison::Equal, Item::Text(left), Item::Text(right)) => self.read(left)? == right,
            (Comparison::NotEqual, Item::Text(left), Item::Text(right)) => self.read(left)? != right,
            _ => comparison.holds(number(left)?.partial_cmp(&number(right)?)),
        })
    }

    #[inline]
    fn compare_nodes(&self, comparison: Comparison, nodes: &NodeSet<'t>, item: Item<'_>) -> Result<bool> {
        if let (Comparison::Equal, Item::Text(text)) = (comparison, item)
            && let Some(index) = self.index_by_text(nodes)
        {
            return Ok(!index.among(self.read(text)?, nodes).is_empty());
        }
        self.compare_each(comparison, nodes.iter().copied(), item)
    }

    #[inline(always)]
    fn compare_each(
        &self,
        comparison: Comparison,
        nodes: impl Iterator<Item = NodeRef<'t>>,
        item: Item<'_>,
    ) -> Result<bool> {
        for node in nodes {
            if self.compare_items(comparison, Item::Text(node.text()), item)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn compare_sets(&self, comparison: Comparison, left: &NodeSet<'t>, right: &NodeSet<'t>) -> Result<bool> {
        if left.len() < right.len() {
            return self.compare_sets(comparison.mirrored(), right, left);
        }
        if right.is_empty() {
            return Ok(false);
        }
        let texts = |nodes: &NodeSet<'t>| nodes.iter().map(|node| self.read(node.text())).collect::<Result<Vec<_>>>();
        if comparison == Comparison::Equal
            && let Some(index) = self.index_by_text(left)
        {
            return Ok(texts(right)?.into_iter().any(|text| !index.among(text, left).is_empty()));
        }
        let (mut left, mut right) = (texts(left)?, texts(right)?);
        if !comparison.is_ordering() {
            return Ok(any_pair(comparison, &mut left, &mut right, Ord::cmp));
        }
        // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
        let numbers = |texts: Vec<&str>| -> Vec<f64> {
            texts.into_iter().map(|text| parse_double(text) + 0.0).filter(|number| !number.is_nan()).collect()
        };
        Ok(any_pair(comparison, &mut numbers(left), &mut numbers(right), f64::total_cmp))
    }
}

/// A guess at which of two paths selects more nodes. What is no path has 0.
fn reach(expr: &Expr) -> usize {
    match &expr.kind {
        Kind::Path(path) => path.steps.len() + usize::from(!matches!(path.start, Start::Context)),
        _ => 0,
    }
}

/// A side of a comparison that is one text or one number.
#[derive(Clone, Copy)]
enum Item<'a> {
    Text(&'a str),
    Number(f64),
}

impl<'a> Item<'a> {
    /// There is none for a boolean, and for a node-set unless it has just one node.
    #[inline]
    fn of(value: &'a Value<'_>) -> Option<Self> {
        match value {
            Value::Boolean(_) => None,
            Value::Nodes(nodes) => (nodes.len() == 1).then(|| Self::Text(nodes[0].text())),
            Value::String(text) => Some(Self::Text(text)),
            Value::Fragment(fragment) => Some(Self::Text(fragment.text())),
            number => Some(Self::Number(number.to_double())),
        }
    }
}
