//! The HTTP interface, as `docs/http.md` describes it.

mod access;
mod bad_input;
mod control;
mod failures;
mod limits;
mod lists;
mod public;
mod results;
mod starting;
mod tls;
