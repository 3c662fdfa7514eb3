//! Where instances are stored: a SQLite file for one server, or PostgreSQL for several.
//!
//! The repository knows nothing of the engine, whose state it keeps as bytes. Each query is written once, in `write`,
//! `read` or `worklist`, against a `session` that stands for either database.

mod board;
mod claims;
mod columns;
mod credentials;
mod error;
mod files;
mod fragments;
mod group;
mod instances;
mod migrate;
mod model;
mod postgres;
mod read;
mod repository;
mod schema;
mod session;
mod sqlite;
mod worklist;
mod write;

pub use board::{Ownership, WorkFilter, WorkOrder, WorkPage};
pub use claims::Holder;
pub use credentials::{CredentialChange, IssuedToken, Roster, StoredPassword, StoredSignIn};
pub use error::RepositoryError;
pub use instances::{InstanceFilter, InstanceSummary, Unlisted, Waiting};
pub use model::*;
pub use repository::Repository;

#[cfg(test)]
mod tests;
