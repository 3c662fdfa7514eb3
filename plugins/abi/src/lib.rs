//! The C table between Mediator and a plugin. `include/mediator_plugin.h` is generated from this file, and
//! `cbindgen.toml` holds its preamble: the rules of compatibility, ownership and threading.

use std::ffi::c_void;

/// The version of this interface.
pub const MEDIATOR_ABI_VERSION: u32 = 1;

/// The plugin runs SQL: it has `execute`, `fetch`, `rollback` and `describe`.
pub const MEDIATOR_CAN_SQL: u64 = 1;
/// The plugin has transactions, with `commit` and `rollback`.
pub const MEDIATOR_CAN_TRANSACT: u64 = 2;
/// Calls block, and complete before they return. The host gives each connection a thread.
pub const MEDIATOR_BLOCKS: u64 = 4;
/// A shared connection takes many calls at once, from any threads.
pub const MEDIATOR_PIPELINES: u64 = 8;
/// The source has one writer at a time, so the host queues writing transactions.
pub const MEDIATOR_ONE_WRITER: u64 = 16;
/// The plugin serves a page's `xsql:action`: it has `action_names` and `act`.
pub const MEDIATOR_CAN_ACT: u64 = 32;
/// The source has PostgreSQL's SQL, types and catalogs. The plugin has `write_part` and `kind_of_type`.
pub const MEDIATOR_LIKE_POSTGRES: u64 = 65536;
/// The source has SQLite's SQL, and like it stores a value of any type in any column. The plugin has `write_part`.
pub const MEDIATOR_LIKE_SQLITE: u64 = 131072;

/// A column of no kind below, in the source's own text form. A kind that the reader does not know counts as this.
pub const MEDIATOR_KIND_OTHER: u32 = 0;
pub const MEDIATOR_KIND_TEXT: u32 = 1;
pub const MEDIATOR_KIND_INTEGER: u32 = 2;
/// Exact digits, without an exponent.
pub const MEDIATOR_KIND_DECIMAL: u32 = 3;
pub const MEDIATOR_KIND_FLOAT: u32 = 4;
/// `true` or `false`.
pub const MEDIATOR_KIND_BOOLEAN: u32 = 5;
/// `2025-04-07`.
pub const MEDIATOR_KIND_DATE: u32 = 6;
/// `2025-04-07T10:30:00`, perhaps with a fraction and a zone.
pub const MEDIATOR_KIND_DATE_TIME: u32 = 7;
/// `10:30:00`, perhaps with a fraction and a zone.
pub const MEDIATOR_KIND_TIME: u32 = 8;
/// Hexadecimal digits.
pub const MEDIATOR_KIND_BINARY: u32 = 9;

pub const MEDIATOR_PARAM_NULL: u32 = 0;
/// Text, which the source converts to the type that it expects.
pub const MEDIATOR_PARAM_TEXT: u32 = 1;
/// Digits with an optional sign and fraction: a number where its place has no type, and otherwise as text.
pub const MEDIATOR_PARAM_NUMBER: u32 = 2;
/// A value for a column of the given kind, in that kind's text form.
pub const MEDIATOR_PARAM_COLUMN: u32 = 3;

/// One statement outside any transaction. It must not be able to write.
pub const MEDIATOR_SCOPE_READ: u32 = 0;
/// Begin a transaction that cannot write, then run the statements in it.
pub const MEDIATOR_SCOPE_BEGIN_READ: u32 = 1;
/// Begin a transaction, then run the statements in it.
pub const MEDIATOR_SCOPE_BEGIN_WRITE: u32 = 2;
/// Run the statements in the open transaction.
pub const MEDIATOR_SCOPE_CONTINUE: u32 = 3;

/// An error of no kind below. A kind that the host does not know counts as this.
pub const MEDIATOR_ERROR_OTHER: u32 = 0;
/// The source is down or full, or the connection was lost.
pub const MEDIATOR_ERROR_UNAVAILABLE: u32 = 1;
pub const MEDIATOR_ERROR_TIMEOUT: u32 = 2;
/// A deadlock, a serialization failure or a busy database: the same transaction may succeed later.
pub const MEDIATOR_ERROR_RETRY: u32 = 3;
/// A primary key or unique constraint.
pub const MEDIATOR_ERROR_DUPLICATE: u32 = 4;
/// Any other constraint.
pub const MEDIATOR_ERROR_CONSTRAINT: u32 = 5;
pub const MEDIATOR_ERROR_INVALID_VALUE: u32 = 6;
pub const MEDIATOR_ERROR_READ_ONLY: u32 = 7;
pub const MEDIATOR_ERROR_DENIED: u32 = 8;
pub const MEDIATOR_ERROR_NO_SUCH_TABLE: u32 = 9;
/// The call is too slow or too large for a shared connection. The host repeats it on one that is not shared.
pub const MEDIATOR_ERROR_TOO_HEAVY: u32 = 10;

/// Set in an entry of `ends` whose value is NULL.
pub const MEDIATOR_NULL_BIT: u32 = 0x8000_0000;
/// A streamed batch should end with the row that takes it past this size, counting text and `ends`.
pub const MEDIATOR_BATCH_BYTES: u32 = 65536;
/// The most rows that the host expects of a statement that it sends to a shared connection.
pub const MEDIATOR_SHARED_ROWS: u32 = 1000;
/// How long a statement may hold a shared connection.
pub const MEDIATOR_SHARED_MILLISECONDS: u32 = 250;

/// UTF-8 without a terminator. `data` may be null if `length` is 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    pub data: *const u8,
    pub length: usize,
}

/// A name with its value, such as a key of the source's section in `mediator.toml`.
#[repr(C)]
pub struct Setting {
    pub key: Text,
    pub value: Text,
}

#[repr(C)]
pub struct Settings {
    pub size: usize,
    /// Where relative paths start.
    pub folder: Text,
    /// How long the host waits for a call, and how long a transaction may stay idle.
    pub timeout_milliseconds: u64,
    pub options: *const Setting,
    pub option_count: usize,
}

#[repr(C)]
pub struct Param {
    /// A `MEDIATOR_PARAM_` constant.
    pub form: u32,
    /// A `MEDIATOR_KIND_` constant, for `MEDIATOR_PARAM_COLUMN`.
    pub kind: u32,
    pub text: Text,
}

/// Exactly one SQL statement. The plugin refuses several, and any that would end the transaction.
#[repr(C)]
pub struct Statement {
    pub sql: Text,
    pub params: *const Param,
    pub param_count: usize,
}

#[repr(C)]
pub struct Request {
    pub size: usize,
    /// A `MEDIATOR_SCOPE_` constant.
    pub scope: u32,
    /// The rows of the last statement may come in several batches.
    pub stream: bool,
    pub statements: *const Statement,
    pub statement_count: usize,
}

/// One `xsql:action` of a page.
#[repr(C)]
pub struct Action {
    pub size: usize,
    /// A `MEDIATOR_SCOPE_` constant. It is always `MEDIATOR_SCOPE_READ` without `MEDIATOR_CAN_TRANSACT`.
    pub scope: u32,
    /// The page declares that the handler writes. Without this it must not, whatever the scope.
    pub may_write: bool,
    /// One of `action_names`.
    pub handler: Text,
    /// The element as an XML document. Parameters have been put into its attributes and text, escaped.
    pub element: Text,
    /// The same element's attributes that have no namespace, as plain text.
    pub attributes: *const Setting,
    pub attribute_count: usize,
    /// The text inside the same element, as plain text.
    pub text: Text,
    /// The page's parameters. The name of an array is repeated. A client may have chosen any of them.
    pub parameters: *const Setting,
    pub parameter_count: usize,
    /// The caller's name; empty if nobody is signed in.
    pub agent: Text,
    /// The posted XML document; empty if there is none.
    pub posted: Text,
}

#[repr(C)]
pub struct Column {
    pub name: Text,
    /// A `MEDIATOR_KIND_` constant.
    pub kind: u32,
    /// In a table's description: the column cannot be written.
    pub generated: bool,
}

/// What one statement gave, or a further batch of its rows.
#[repr(C)]
pub struct Outcome {
    pub columns: *const Column,
    pub column_count: usize,
    pub row_count: usize,
    /// Every value, row after row, with nothing between them.
    pub text: Text,
    /// For each of the `row_count * column_count` values, the offset in `text` at which it ends.
    pub ends: *const u32,
    /// The rows that the statement inserted, updated or deleted.
    pub affected: u64,
}

#[repr(C)]
pub struct Table {
    pub size: usize,
    /// Quoted, ready for SQL.
    pub sql_name: Text,
    pub columns: *const Column,
    pub column_count: usize,
}

#[repr(C)]
pub struct Error {
    pub size: usize,
    /// A `MEDIATOR_ERROR_` constant.
    pub kind: u32,
    /// The connection is of no more use.
    pub broken: bool,
    /// The call may have taken effect. Without this, a failed `commit` has certainly not.
    pub in_doubt: bool,
    /// The index of the statement that failed, or -1.
    pub statement: isize,
    /// Shown to clients: no SQL, secrets, hosts or paths.
    pub message: Text,
    /// For the server's log.
    pub detail: Text,
}

/// The answer to any call. Zero everything but `size` for a plain success.
#[repr(C)]
pub struct Reply {
    pub size: usize,
    /// Null on success.
    pub error: *const Error,
    /// From `execute`, one for each statement; from `fetch` and `act`, one.
    pub outcomes: *const Outcome,
    pub outcome_count: usize,
    /// The last outcome may have further rows, which `fetch` gives.
    pub more: bool,
    /// From `describe`.
    pub table: *const Table,
    /// Null, or the plugin's own number for the type of each column of the last outcome. With
    /// `MEDIATOR_LIKE_POSTGRES` it is the OID, and with `MEDIATOR_LIKE_SQLITE` 256 times the kind plus the scale.
    pub types: *const u32,
}

/// Ends a call: the plugin calls `complete(context, reply)` exactly once.
#[repr(C)]
pub struct Completion {
    pub context: *mut c_void,
    pub complete: unsafe extern "C" fn(context: *mut c_void, reply: *const Reply),
}

/// Takes text: the plugin calls `append(context, text)`, and lends the text until that returns.
#[repr(C)]
pub struct Sink {
    pub context: *mut c_void,
    pub append: unsafe extern "C" fn(context: *mut c_void, text: Text),
}

/// The plugin's state for one configured source.
pub struct Source;

/// The plugin's state for one connection.
pub struct Connection;

/// What the exported function `mediator_plugin` returns. It lives as long as the process.
#[repr(C)]
pub struct Plugin {
    pub size: usize,
    /// The oldest `MEDIATOR_ABI_VERSION` that a host needs in order to use this plugin.
    pub version: u32,
    /// `MEDIATOR_CAN_SQL` and its neighbours, or-ed together.
    pub capabilities: u64,
    /// The keys that `open` takes, separated by spaces. The host refuses others.
    pub option_keys: Text,
    /// How SQL refers to a parameter, with `#` for its number from 1: `$#`, `?#` or `?`.
    pub placeholder: Text,
    /// What stands on both sides of an identifier, and is doubled inside it.
    pub quote: Text,
    /// What a SELECT ends with to lock its rows, such as ` FOR UPDATE`. May be empty.
    pub row_lock: Text,

    /// Checks the settings, without connecting. Completes before it returns; returns null after an error.
    pub open: Option<unsafe extern "C" fn(settings: *const Settings, done: Completion) -> *mut Source>,
    /// Frees the source. Comes after its last `disconnect` has completed, possibly from inside that completion.
    pub close: Option<unsafe extern "C" fn(source: *mut Source)>,
    /// Makes a handle, without connecting or blocking; null if it cannot. Any thread may call it at any time.
    /// A shared connection gets only `describe` and `MEDIATOR_SCOPE_READ`, and never answers with `more`.
    pub new_connection: Option<unsafe extern "C" fn(source: *mut Source, shared: bool) -> *mut Connection>,
    /// The first call on a handle. If it fails, only `cancel` and `disconnect` follow.
    pub connect: Option<unsafe extern "C" fn(connection: *mut Connection, done: Completion)>,
    /// Asks that running and later calls end soon, with an error. It may come from any thread, during any call but
    /// `disconnect`, and must not block. The connection is then good only for `disconnect`.
    pub cancel: Option<unsafe extern "C" fn(connection: *mut Connection)>,
    /// The last call on a handle: rolls back, frees the handle, and completes once the source has let go. Unless
    /// the plugin blocks, earlier calls may still be waiting for their completion, which they must get.
    pub disconnect: Option<unsafe extern "C" fn(connection: *mut Connection, done: Completion)>,
    /// Runs statements in order, up to the first that fails. Discards rows that were not fetched.
    pub execute: Option<unsafe extern "C" fn(connection: *mut Connection, request: *const Request, done: Completion)>,
    /// The next batch after a reply with `more`. It may be empty.
    pub fetch: Option<unsafe extern "C" fn(connection: *mut Connection, done: Completion)>,
    /// Succeeds only if the transaction is committed and durable.
    pub commit: Option<unsafe extern "C" fn(connection: *mut Connection, done: Completion)>,
    /// Discards rows that were not fetched, and rolls back the transaction if there is one.
    pub rollback: Option<unsafe extern "C" fn(connection: *mut Connection, done: Completion)>,
    /// Finds a table or view by its name as a user types it: exactly, or else in any case; perhaps `schema.table`.
    pub describe: Option<unsafe extern "C" fn(connection: *mut Connection, name: Text, done: Completion)>,

    /// The handlers that `act` serves, separated by spaces. The host refuses others.
    pub action_names: Text,
    /// Runs a handler, on a connection that is not shared. Answers with one outcome without columns or rows, whose
    /// `text` is what takes the element's place: any number of XML elements and text, without a declaration.
    pub act: Option<unsafe extern "C" fn(connection: *mut Connection, action: *const Action, done: Completion)>,

    /// Gives a value that the host took out of another as `execute` would give it in a column whose entry in `types`
    /// is `own_type`. On PostgreSQL `part` is the server's text. On SQLite it is `'` and the text, or for other values
    /// what `quote()` gives. False if it is malformed. Any thread may call it at any time, and it must not block.
    pub write_part: Option<unsafe extern "C" fn(part: Text, own_type: u32, out: Sink) -> bool>,
    /// The `MEDIATOR_KIND_` of a column whose entry in `types` is `own_type`. It is called as `write_part` is.
    pub kind_of_type: Option<unsafe extern "C" fn(own_type: u32) -> u32>,
}

// SAFETY: a table is never changed, and points only at constant text and at functions.
#[allow(unsafe_code)]
unsafe impl Sync for Plugin {}

impl Text {
    pub const fn new(text: &str) -> Text {
        Text { data: text.as_ptr(), length: text.len() }
    }

    /// # Safety
    /// The bytes must stay valid and unchanged for `'a`.
    #[allow(unsafe_code)]
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the caller's promise.
        unsafe { array(self.data, self.length) }
    }
}

/// A C array as a slice. Unlike Rust, C may give a null pointer for an empty one.
///
/// # Safety
/// Unless it is null, `first` must point at `count` values that stay valid and unchanged for `'a`.
#[allow(unsafe_code)]
pub unsafe fn array<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}
