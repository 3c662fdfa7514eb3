//! One XPath 1.0 evaluator in two dialects: the standard one, on doubles, and the exact one of WDL-X.
//!
//! `tree` holds documents, `syntax` parses, `eval` and `functions` evaluate, and `exact` has the numbers, dates and
//! comparisons in which the dialects differ. `docs/expressions.md` states the rules of the exact dialect.
//! XSLT adds its variables and functions through `host`, and matches nodes with `pattern`.

mod error;
mod eval;
mod exact;
mod expression;
mod functions;
mod host;
mod pattern;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod value;

pub use error::{EvalError, SyntaxError};
pub use eval::Cache;
pub use exact::{Decimal, Duration, Moment, same_value};
pub use expression::{Dialect, Expression};
pub use functions::is_core_function;
pub use host::{Environment, Focus, HostFunction, Reads, Scope, Slot, Type};
use mediator_xml::is_space;
pub use pattern::{Alternative, Pattern};
pub use syntax::{Declared, literal_example};
pub use tree::{Axis, Builder, Edge, NodeKind, NodeRef, Strip, Tree, name_hash};
pub use value::{Fragment, NodeSet, Text, Value, parse_double, round_double, write_double};

/// How deep parentheses, predicates, arguments and signs may nest.
const MAX_NESTING: usize = 64;
/// The most operands and steps in one expression.
const MAX_TERMS: usize = 10_000;
/// The longest string that a function may build.
pub const MAX_STRING_BYTES: usize = 16 << 20;
/// The most digits of an exact number, before and after the point together.
const MAX_DIGITS: u64 = 1000;
/// The default for [`Environment::work_limit`].
const MAX_WORK: u64 = 100_000_000;
