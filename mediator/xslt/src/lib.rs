//! XSLT 1.0.
//!
//! `compile` turns a stylesheet's files into a `program`, which never changes and which threads share. `run` applies it
//! to a document and streams the result into a serializer. `docs/xslt.md` states the choices and limits.

mod compile;
mod documents;
mod error;
mod exslt;
pub mod format;
mod limits;
mod names;
mod program;
mod run;
mod stylesheet;
#[cfg(test)]
mod tests;

pub use error::{Failure, TransformError};
pub use limits::Limits;
pub use names::XSLT;
pub use stylesheet::{Input, Options, Results, SecondaryResult, Stylesheet};

/// Runs one level of a recursion whose depth the input decides, on a new piece of stack if this one is nearly used up.
#[inline]
fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    // The reserve is what the most deeply nested expression needs, since XPath does not come through here. Without
    // optimisation, frames are many times as large.
    const SCALE: usize = if cfg!(debug_assertions) { 10 } else { 1 };
    const RESERVE: usize = SCALE * (768 << 10);
    const PIECE: usize = SCALE * (8 << 20);
    stacker::maybe_grow(RESERVE, PIECE, level)
}
