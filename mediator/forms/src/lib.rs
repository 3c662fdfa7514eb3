//! Forms from parameters and XML Schema types, and results from what was typed into them. No I/O.
//!
//! One walk over the types (`fill`) reads the posted fields, edits the documents, and leaves a tree of nodes. Look-ups
//! and later faults are added to that tree, and it is written as XML for a stylesheet.

mod annotations;
mod display;
mod fill;
mod form;
mod label;
mod layout;
mod lineage;
mod lookup;
mod node;
mod parameter;
mod posted;
#[cfg(test)]
mod tests;
mod value;
mod write;

pub use annotations::{PageUse, check_annotations};
pub use display::{display, display_file};
pub use form::{Filled, Form};
pub use label::label;
pub use lookup::Lookup;
pub use parameter::{DocumentValue, FileValue, Mode, Parameter, Value};
pub use posted::BadPost;
