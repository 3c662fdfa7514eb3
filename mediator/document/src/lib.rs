//! Business documents, their differences, and the one merge.
//!
//! The unit of change is a top-level field: all children of the root with one name, one attribute of the root
//! (`@name`), or the root's own text (`#text`).

mod differences;
mod document;
mod fields;
mod merge;
mod overlay;
mod validate;

pub use differences::{Difference, Differences, child_path};
pub use document::{Document, Version, weight};
pub use fields::{changed_fields, copy_fields, insert_child};
pub use merge::{Conflict, OnConflict, conflicts, merge};
pub use overlay::overlay;
pub use validate::validate;

#[cfg(test)]
mod tests;
