//! The actions that write.

mod insert_request;

pub(crate) use insert_request::{InsertRequest as Write, is_row};
