//! Runs a graph of nodes, without I/O or a clock.
//!
//! An [`Instance`] takes an event (a start, a result, a timer, what a source said) and runs until every branch
//! waits or one needs a source. What changed is collected with [`Instance::take_changes`] for the caller to store.
//! A branch is never interrupted by its siblings between two waits.

mod access;
mod activity;
mod control;
mod copy;
mod data;
mod definition;
mod description;
mod effects;
mod evaluate;
mod exceptions;
mod file;
pub mod graph;
mod guests;
mod inspection;
mod instance;
mod journal;
mod progress;
mod state;
mod statements;
mod storage;
mod work;

pub use access::{Access, Locator, Next, Pull, Write, WriteKind};
pub use activity::{Accepted, Invocation, OpenActivity};
pub use data::{Data, Input, Refusal};
pub use definition::{Definition, DefinitionError};
pub use description::{DocumentDescription, ParameterDescription, ParameterKind};
pub use effects::{Assignee, Effect, Event, EventKind};
pub use exceptions::Fault;
pub use file::file_shape;
pub use guests::{GUEST, GUEST_STARTER, Holder, is_guest};
pub use inspection::{HeldDocument, Scope, ScopeKind};
pub use instance::Instance;
pub use progress::{Mark, Presence, Progress};
pub use state::{BranchId, Status, Transfers};
pub use storage::{Changes, Unreadable, encode, stored_starter};
