//! Comparisons by section 3.4 of XPath 1.0.

use std::cmp::Ordering;

use super::Evaluator;
use crate::error::Result;
use crate::syntax::Comparison;
use crate::value::parse_double;
use crate::{NodeRef, Value};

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
    fn mirrored(self) -> Self {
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

impl Evaluator<'_, '_> {
    pub(super) fn compare_standard(&self, comparison: Comparison, left: &Value<'_>, right: &Value<'_>) -> Result<bool> {
        match (left, right) {
            (Value::Nodes(left), Value::Nodes(right)) => self.compare_sets(comparison, left, right),
            (Value::Nodes(nodes), Value::Boolean(_)) => {
                self.compare_atoms(comparison, &Value::Boolean(!nodes.is_empty()), right)
            }
            (Value::Nodes(nodes), atom) => {
                for node in nodes {
                    if self.compare_atoms(comparison, &Value::String(node.string_value()), atom)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            (_, Value::Nodes(_)) => self.compare_standard(comparison.mirrored(), right, left),
            _ => self.compare_atoms(comparison, left, right),
        }
    }

    fn compare_atoms(&self, comparison: Comparison, left: &Value<'_>, right: &Value<'_>) -> Result<bool> {
        Ok(comparison.holds(match (comparison.is_ordering(), left, right) {
            (false, Value::Boolean(_), _) | (false, _, Value::Boolean(_)) => {
                Some(left.to_boolean().cmp(&right.to_boolean()))
            }
            (false, Value::String(left), Value::String(right)) => Some(self.read(left)?.cmp(right)),
            _ => self.to_double(left)?.partial_cmp(&self.to_double(right)?),
        }))
    }

    fn compare_sets(&self, comparison: Comparison, left: &[NodeRef<'_>], right: &[NodeRef<'_>]) -> Result<bool> {
        let (mut left, mut right) = (self.texts(left)?, self.texts(right)?);
        if !comparison.is_ordering() {
            return Ok(any_pair(comparison, &mut left, &mut right, Ord::cmp));
        }
        // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
        let numbers = |texts: Vec<&str>| -> Vec<f64> {
            texts.into_iter().map(|text| parse_double(text) + 0.0).filter(|number| !number.is_nan()).collect()
        };
        Ok(any_pair(comparison, &mut numbers(left), &mut numbers(right), f64::total_cmp))
    }

    fn texts<'a>(&self, nodes: &[NodeRef<'a>]) -> Result<Vec<&'a str>> {
        nodes.iter().map(|node| self.read(node.text())).collect()
    }
}
