//! The host's side of the C table, behind safe types.

mod call;
mod connection;
mod lent;
mod library;
mod parts;
mod reply;

use mediator_plugin_abi as abi;

pub(crate) use call::{Operation, Request, Scope};
pub(crate) use connection::{Connection, OpenSource};
pub use library::{LINKED_PLUGINS, linked_plugin_options};
pub(crate) use reply::Reply;

use crate::ColumnKind;

const COLUMN_KINDS: [(ColumnKind, u32); 9] = [
    (ColumnKind::Text, abi::MEDIATOR_KIND_TEXT),
    (ColumnKind::Integer, abi::MEDIATOR_KIND_INTEGER),
    (ColumnKind::Decimal, abi::MEDIATOR_KIND_DECIMAL),
    (ColumnKind::Float, abi::MEDIATOR_KIND_FLOAT),
    (ColumnKind::Boolean, abi::MEDIATOR_KIND_BOOLEAN),
    (ColumnKind::Date, abi::MEDIATOR_KIND_DATE),
    (ColumnKind::DateTime, abi::MEDIATOR_KIND_DATE_TIME),
    (ColumnKind::Time, abi::MEDIATOR_KIND_TIME),
    (ColumnKind::Binary, abi::MEDIATOR_KIND_BINARY),
];

fn code_of_kind(kind: ColumnKind) -> u32 {
    COLUMN_KINDS.iter().find(|known| known.0 == kind).map_or(abi::MEDIATOR_KIND_OTHER, |known| known.1)
}

fn kind_of_code(code: u32) -> ColumnKind {
    COLUMN_KINDS.iter().find(|known| known.1 == code).map_or(ColumnKind::Other, |known| known.0)
}

/// # Safety
/// The text must be valid during the call.
unsafe fn copy_text(text: abi::Text) -> String {
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(unsafe { text.bytes() }).into_owned()
}
