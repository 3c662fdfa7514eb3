//! The plugin host, table collections and receipts.
//!
//! A [`Source`] keeps a few shared, read-only connections for quick reads. Transactions and heavy reads each lease
//! one of the rest. Only `plugin` touches the C table.

mod action;
mod catalog;
mod collection;
mod dialect;
mod error;
mod journal;
pub mod nested;
#[allow(unsafe_code)]
mod plugin;
mod pool;
pub mod receipts;
mod row;
mod settings;
mod source;
mod stream;
#[cfg(test)]
mod tests;
mod transaction;
mod values;
mod weights;

pub use action::Action;
pub use collection::Collection;
pub use dialect::{Dialect, Family};
pub use error::{CommitError, ErrorKind, SourceError};
pub use journal::Journal;
pub use plugin::{LINKED_PLUGINS, linked_plugin_options};
pub use row::{
    Change, DateReader, RowWrite, describe_attribute, find_name, holds_data, is_null, unstored_attribute, write_rows,
};
pub use settings::{PluginChoice, SourceSettings};
pub use source::Source;
pub use stream::Rows;
pub use transaction::Transaction;
pub use values::{Batch, Column, ColumnKind, Outcome, Param, Statement, Table, TableColumn};
