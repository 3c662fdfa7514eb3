//! One XPath 1.0 evaluator in two dialects: the standard one, on doubles, and the exact one of WDL-X.
//!
//! `tree` holds documents, `syntax` parses, `eval` and `functions` evaluate, and `exact` has the numbers, dates and
//! comparisons in which the dialects differ. `docs/expressions.md` states the rules of the exact dialect.

mod error;
mod eval;
mod exact;
mod expression;
mod functions;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod value;

pub use error::{EvalError, SyntaxError};
pub use exact::{Decimal, Duration, Moment, same_value};
pub use expression::{Dialect, Environment, Expression};
pub use syntax::{Declared, literal_example};
pub use tree::{NodeKind, NodeRef, Tree};
pub use value::Value;

/// How deep parentheses, predicates, arguments and signs may nest.
const MAX_NESTING: usize = 64;
/// The most operands and steps in one expression.
const MAX_TERMS: usize = 10_000;
/// The longest string that a function may build.
const MAX_STRING_BYTES: usize = 16 << 20;
/// The most digits of an exact number, before and after the point together.
const MAX_DIGITS: u64 = 1000;
/// The default for [`Environment::work_limit`].
const MAX_WORK: u64 = 100_000_000;

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}
