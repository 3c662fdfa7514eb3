//! XSQL pages: XML documents in which action elements are replaced by what they yield.
//!
//! [`compile_pages`] turns each page into literal text and actions, and finds every mistake that shows without a source.
//! [`Page::read`] streams a page's output. [`Page::write`] runs it in a transaction that the caller owns.

mod action;
mod audience;
mod blocking;
mod browser;
mod compile;
mod content;
mod embed;
mod execute;
mod near_miss;
mod needs;
mod nest;
mod output;
mod page;
mod parameter;
mod parsed;
mod posted;
mod request;
mod request_document;
mod rowset;
mod run;
mod site;
mod sql;
mod stylesheet;
#[cfg(test)]
mod tests;
mod transform;
mod uptake;

pub use audience::Audience;
pub use blocking::blocking;
pub use browser::{Browser, Cookie, SESSION_COOKIE, SIGN_IN_COOKIES, Session, is_sign_in_cookie, parse_cookies};
pub use output::{Closed, Output};
pub use page::Page;
pub use parameter::ONCE;
pub use request::{Answer, Head, Posted, Request, Sources};
pub use run::PageError;
pub use site::{ByPath, Surroundings, compile_pages};
pub use uptake::Uptake;

/// The namespace of actions.
const XSQL: &str = "urn:oracle-xsql";
/// The namespace of the attributes that Mediator adds to XSQL.
const MEDIATOR: &str = "urn:mediator";
