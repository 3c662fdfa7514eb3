//! XSQL pages: XML documents in which action elements are replaced by what they yield.
//!
//! [`Page::compile`] turns a page into literal text and actions, and finds every mistake that shows without a source.
//! [`Page::read`] streams its output. [`Page::write`] runs it in a transaction that the caller owns.

mod action;
mod audience;
mod compile;
mod content;
mod date_pattern;
mod embed;
mod near_miss;
mod needs;
mod nest;
mod output;
mod page;
mod parameter;
mod parsed;
mod posted;
mod request_document;
mod rowset;
mod run;
mod sql;
#[cfg(test)]
mod tests;
mod transform;

pub use audience::Audience;
pub use output::{Closed, MAX_HELD_BYTES, Output};
pub use page::{Page, consumes};
pub use run::{PageError, Posted, Request};

/// The namespace of actions.
const XSQL: &str = "urn:oracle-xsql";
/// The namespace of the attributes that Mediator adds to XSQL.
const MEDIATOR: &str = "urn:mediator";
