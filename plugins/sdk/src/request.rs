//! Views of what the host lends to a call.

use std::path::Path;
use std::time::Duration;

use mediator_plugin_abi as abi;

use crate::{Error, ErrorKind, Kind, Result};

pub struct Settings<'a> {
    /// Where relative paths start.
    pub folder: &'a Path,
    /// How long the host waits for a call, and how long a transaction may stay idle.
    pub timeout: Duration,
    options: Vec<(&'a str, &'a str)>,
}

impl<'a> Settings<'a> {
    /// # Safety
    /// All that `raw` points at must be valid for `'a`.
    pub(crate) unsafe fn new(raw: &'a abi::Settings) -> Settings<'a> {
        // SAFETY: the caller's promise.
        unsafe {
            Settings {
                folder: Path::new(text(raw.folder)),
                timeout: Duration::from_millis(raw.timeout_milliseconds),
                options: pairs(raw.options, raw.option_count),
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.options.iter().find(|option| option.0 == key).map(|option| option.1)
    }

    pub fn require(&self, key: &str) -> Result<&'a str> {
        self.get(key).ok_or_else(|| Error::new(ErrorKind::Other, format!("the key {key} is missing")))
    }
}

/// Where a request's statements run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One statement outside any transaction. It must not be able to write.
    Read,
    /// In a new transaction that cannot write.
    BeginRead,
    /// In a new transaction.
    BeginWrite,
    /// In the open transaction.
    Continue,
}

impl Scope {
    pub(crate) fn from_code(code: u32) -> Scope {
        match code {
            abi::MEDIATOR_SCOPE_BEGIN_READ => Scope::BeginRead,
            abi::MEDIATOR_SCOPE_BEGIN_WRITE => Scope::BeginWrite,
            abi::MEDIATOR_SCOPE_CONTINUE => Scope::Continue,
            _ => Scope::Read,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub scope: Scope,
    /// The rows of the last statement may come in several batches.
    pub stream: bool,
    statements: &'a [abi::Statement],
}

impl<'a> Request<'a> {
    /// # Safety
    /// All that `raw` points at must be valid for `'a`.
    pub(crate) unsafe fn new(raw: &'a abi::Request) -> Request<'a> {
        let scope = Scope::from_code(raw.scope);
        // SAFETY: the caller's promise.
        Request { scope, stream: raw.stream, statements: unsafe { abi::array(raw.statements, raw.statement_count) } }
    }

    pub fn statements(self) -> impl ExactSizeIterator<Item = Statement<'a>> + Send {
        (0..self.statements.len()).map(move |index| self.statement(index))
    }

    fn statement(self, index: usize) -> Statement<'a> {
        let raw = &self.statements[index];
        // SAFETY: `new` was promised that all this is valid for 'a.
        unsafe { Statement { sql: text(raw.sql), params: abi::array(raw.params, raw.param_count) } }
    }
}

/// Exactly one SQL statement. A plugin refuses several, and any that would end the transaction.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub sql: &'a str,
    params: &'a [abi::Param],
}

impl<'a> Statement<'a> {
    pub fn params(self) -> impl ExactSizeIterator<Item = Param<'a>> {
        self.params.iter().map(|raw| {
            // SAFETY: `Request::new` was promised that this is valid for 'a.
            let text = unsafe { text(raw.text) };
            match raw.form {
                abi::MEDIATOR_PARAM_NULL => Param::Null,
                abi::MEDIATOR_PARAM_NUMBER => Param::Number(text),
                abi::MEDIATOR_PARAM_COLUMN => Param::Column(text, Kind::from_code(raw.kind)),
                _ => Param::Text(text),
            }
        })
    }
}

// SAFETY: these only read memory that nobody changes during 'a, as a shared reference does.
unsafe impl Send for Request<'_> {}
// SAFETY: as above.
unsafe impl Sync for Request<'_> {}
// SAFETY: as above.
unsafe impl Send for Statement<'_> {}
// SAFETY: as above.
unsafe impl Sync for Statement<'_> {}

#[derive(Clone, Copy, Debug)]
pub enum Param<'a> {
    Null,
    /// The source converts it to the type that it expects.
    Text(&'a str),
    /// Digits with an optional sign and fraction: a number where its place has no type, and otherwise as text.
    Number(&'a str),
    /// A value for a column of that kind, in that kind's text form.
    Column(&'a str, Kind),
}

/// # Safety
/// The text must come from the host, and be valid for `'a`.
pub(crate) unsafe fn text<'a>(text: abi::Text) -> &'a str {
    // SAFETY: the caller's promise; by the header, the host's text is UTF-8.
    unsafe { str::from_utf8_unchecked(text.bytes()) }
}

/// # Safety
/// The array and its text must come from the host, and be valid for `'a`.
pub(crate) unsafe fn pairs<'a>(first: *const abi::Setting, count: usize) -> Vec<(&'a str, &'a str)> {
    // SAFETY: the caller's promise.
    unsafe { abi::array(first, count).iter().map(|pair| (text(pair.key), text(pair.value))).collect() }
}
