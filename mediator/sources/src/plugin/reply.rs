//! Copies a plugin's reply, and checks that it is the answer that was asked for.

use std::sync::Arc;
use std::{mem, ptr};

use mediator_plugin_abi as abi;

use super::{copy_text, kind_of_code};
use crate::error::Failure;
use crate::{Batch, Column, ErrorKind, Outcome, SourceError, Table, TableColumn};

#[derive(Default)]
pub(crate) struct Reply {
    pub outcomes: Vec<Outcome>,
    /// The last outcome may have further rows.
    pub more: bool,
    pub table: Option<Arc<Table>>,
}

impl Reply {
    pub fn into_last(mut self) -> Outcome {
        self.outcomes.pop().unwrap_or_default()
    }
}

pub(super) enum Expected {
    Outcomes { count: usize, stream: bool },
    Table,
}

/// # Safety
/// `reply` must be null or point at a reply, and all that it points at must be valid during the call.
pub(super) unsafe fn copy(reply: *const abi::Reply, expected: Expected, source_name: &str) -> Result<Reply, Failure> {
    let malformed =
        || Failure::unknown(SourceError::new(ErrorKind::Other, source_name, "its plugin gave a malformed reply"));
    // SAFETY: the caller's promise covers every pointer that is followed here.
    unsafe {
        let reply = with_later_fields(reply).ok_or_else(malformed)?;
        if !reply.error.is_null() {
            return Err(copy_error(sized(reply.error).ok_or_else(malformed)?, source_name));
        }
        let outcomes = abi::array(reply.outcomes, reply.outcome_count);
        match expected {
            Expected::Table => {
                let table = copy_table(sized(reply.table).ok_or_else(malformed)?);
                Ok(Reply { table: Some(Arc::new(table)), ..Reply::default() })
            }
            Expected::Outcomes { count, stream } if outcomes.len() == count && (stream || !reply.more) => {
                let types = |index| if index + 1 == count { reply.types } else { ptr::null() };
                let outcomes = outcomes.iter().enumerate().map(|(index, outcome)| copy_outcome(outcome, types(index)));
                let outcomes = outcomes.collect::<Option<_>>();
                Ok(Reply { outcomes: outcomes.ok_or_else(malformed)?, more: reply.more, table: None })
            }
            Expected::Outcomes { .. } => Err(malformed()),
        }
    }
}

/// The reply, with zero in the fields that its plugin is too old to know.
///
/// # Safety
/// As for [`copy`].
unsafe fn with_later_fields(reply: *const abi::Reply) -> Option<abi::Reply> {
    // SAFETY: the caller's promise; no more is read than the reply's size, and zero is valid in every field.
    unsafe {
        let size = *reply.cast::<usize>().as_ref().filter(|size| **size >= mem::offset_of!(abi::Reply, types))?;
        let mut whole = mem::zeroed::<abi::Reply>();
        reply.cast::<u8>().copy_to_nonoverlapping((&raw mut whole).cast(), size.min(size_of::<abi::Reply>()));
        Some(whole)
    }
}

/// # Safety
/// `pointer` must be null or point at a struct that starts with its size and is valid for `'a`.
unsafe fn sized<'a, T>(pointer: *const T) -> Option<&'a T> {
    // SAFETY: the caller's promise; the whole is read only if its size covers our version of it.
    unsafe { (!pointer.is_null() && *pointer.cast::<usize>() >= size_of::<T>()).then(|| &*pointer) }
}

/// # Safety
/// As for [`copy`].
unsafe fn copy_outcome(outcome: &abi::Outcome, types: *const u32) -> Option<Outcome> {
    let cells = outcome.row_count.checked_mul(outcome.column_count)?;
    // SAFETY: the caller's promise.
    let (columns, text, ends) = unsafe {
        (abi::array(outcome.columns, outcome.column_count), outcome.text.bytes(), abi::array(outcome.ends, cells))
    };
    let text = str::from_utf8(text).ok()?;
    let offsets = || ends.iter().map(|end| (end & !abi::MEDIATOR_NULL_BIT) as usize);
    let complete = columns.len() == outcome.column_count && ends.len() == cells;
    if !complete || !offsets().is_sorted() || !offsets().all(|offset| text.is_char_boundary(offset)) {
        return None;
    }
    // SAFETY: the caller's promise.
    let column = |(index, raw): (usize, &abi::Column)| unsafe {
        let own_type = abi::array(types, columns.len()).get(index).copied().unwrap_or(0);
        Column { name: copy_text(raw.name), kind: kind_of_code(raw.kind), own_type }
    };
    Some(Outcome {
        columns: if columns.is_empty() { Arc::default() } else { columns.iter().enumerate().map(column).collect() },
        rows: Batch { rows: outcome.row_count, width: columns.len(), text: text.to_owned(), ends: ends.to_vec() },
        affected: outcome.affected,
    })
}

/// # Safety
/// As for [`copy`].
unsafe fn copy_table(table: &abi::Table) -> Table {
    // SAFETY: the caller's promise.
    unsafe {
        let columns = abi::array(table.columns, table.column_count).iter().map(|column| TableColumn {
            name: copy_text(column.name),
            kind: kind_of_code(column.kind),
            generated: column.generated,
        });
        Table { sql_name: copy_text(table.sql_name), columns: columns.collect() }
    }
}

/// # Safety
/// As for [`copy`].
unsafe fn copy_error(raw: &abi::Error, source_name: &str) -> Failure {
    let kind = match raw.kind {
        abi::MEDIATOR_ERROR_UNAVAILABLE => ErrorKind::Unavailable,
        abi::MEDIATOR_ERROR_TIMEOUT => ErrorKind::Timeout,
        abi::MEDIATOR_ERROR_RETRY => ErrorKind::Retry,
        abi::MEDIATOR_ERROR_DUPLICATE => ErrorKind::Duplicate,
        abi::MEDIATOR_ERROR_CONSTRAINT => ErrorKind::Constraint,
        abi::MEDIATOR_ERROR_INVALID_VALUE => ErrorKind::InvalidValue,
        abi::MEDIATOR_ERROR_READ_ONLY => ErrorKind::ReadOnly,
        abi::MEDIATOR_ERROR_DENIED => ErrorKind::Denied,
        abi::MEDIATOR_ERROR_NO_SUCH_TABLE => ErrorKind::NoSuchTable,
        _ => ErrorKind::Other,
    };
    // SAFETY: the caller's promise.
    let (message, detail) = unsafe { (copy_text(raw.message), copy_text(raw.detail)) };
    let statement = usize::try_from(raw.statement).ok();
    Failure {
        error: SourceError { detail, statement, ..SourceError::new(kind, source_name, message) },
        broken: raw.broken,
        in_doubt: raw.in_doubt,
        too_heavy: raw.kind == abi::MEDIATOR_ERROR_TOO_HEAVY,
    }
}
