//! One call into a plugin, and everything that is lent to it until it completes.

use std::ffi::c_void;
use std::sync::Arc;

use mediator_plugin_abi as abi;
use tokio::sync::oneshot;

use super::code_of_kind;
use super::library::Plugin;
use super::reply::{self, Expected, Reply};
use crate::error::Failure;
use crate::{Param, Statement};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Scope {
    Read = abi::MEDIATOR_SCOPE_READ,
    BeginRead = abi::MEDIATOR_SCOPE_BEGIN_READ,
    BeginWrite = abi::MEDIATOR_SCOPE_BEGIN_WRITE,
    Continue = abi::MEDIATOR_SCOPE_CONTINUE,
}

pub(crate) struct Request {
    pub scope: Scope,
    /// The last statement's rows may come in several batches.
    pub stream: bool,
    pub statements: Vec<Statement>,
}

#[derive(Clone)]
pub(crate) enum Operation {
    Connect,
    Execute(Arc<Request>),
    Fetch,
    Commit,
    Rollback,
    Describe(Arc<str>),
    /// Keeps its argument alive until the plugin has let go.
    Disconnect {
        _held: Arc<dyn Send + Sync>,
    },
}

pub(super) type Answer = oneshot::Receiver<Result<Reply, Failure>>;

/// The plugin owns this while it works, so a caller may stop waiting at any time.
pub(super) struct Call {
    operation: Operation,
    source_name: Arc<str>,
    answer: oneshot::Sender<Result<Reply, Failure>>,
}

struct Pending {
    call: Call,
    request: Option<LentRequest>,
}

impl Call {
    pub fn new(operation: Operation, source_name: Arc<str>) -> (Call, Answer) {
        let (answer, receiver) = oneshot::channel();
        (Call { operation, source_name, answer }, receiver)
    }

    /// # Safety
    /// `connection` must be a live handle of `plugin`, on which the header allows this operation now.
    pub unsafe fn start(self, plugin: &Plugin, connection: *mut abi::Connection) {
        let function = match &self.operation {
            Operation::Connect => plugin.connect,
            Operation::Fetch => plugin.fetch,
            Operation::Rollback => plugin.rollback,
            Operation::Disconnect { .. } => plugin.disconnect,
            Operation::Commit => match plugin.commit {
                Some(commit) => commit,
                None => return,
            },
            Operation::Describe(name) => {
                let name = abi::Text::new(name);
                // SAFETY: the caller's promise; the completion keeps the name alive.
                return unsafe { (plugin.describe)(connection, name, self.into_completion(None)) };
            }
            Operation::Execute(request) => {
                let lent = LentRequest::new(request);
                let request = Arc::as_ptr(&lent.request);
                // SAFETY: the caller's promise; the completion keeps the request and its statements alive.
                return unsafe { (plugin.execute)(connection, request, self.into_completion(Some(lent))) };
            }
        };
        // SAFETY: the caller's promise.
        unsafe { function(connection, self.into_completion(None)) }
    }

    /// For `open`, which answers as `connect` does but has no connection.
    pub fn for_open(source_name: Arc<str>) -> (abi::Completion, Answer) {
        let (call, answer) = Call::new(Operation::Connect, source_name);
        (call.into_completion(None), answer)
    }

    fn into_completion(self, request: Option<LentRequest>) -> abi::Completion {
        abi::Completion { context: Box::into_raw(Box::new(Pending { call: self, request })).cast(), complete }
    }
}

unsafe extern "C" fn complete(context: *mut c_void, reply: *const abi::Reply) {
    // SAFETY: `into_completion` made the context, and a plugin completes a call exactly once.
    let Pending { call, request: _request } = *unsafe { Box::from_raw(context.cast::<Pending>()) };
    let expected = match &call.operation {
        Operation::Execute(request) => Expected::Outcomes { count: request.statements.len(), stream: request.stream },
        Operation::Fetch => Expected::Outcomes { count: 1, stream: true },
        Operation::Describe(_) => Expected::Table,
        _ => Expected::Outcomes { count: 0, stream: false },
    };
    // SAFETY: the plugin lends the reply until this function returns.
    let result = unsafe { reply::copy(reply, expected, &call.source_name) };
    // The caller may have stopped waiting.
    let _ = call.answer.send(result);
}

/// A request in C's layout. It points into the [`Request`] that it was made from.
struct LentRequest {
    /// Not a box, whose pointers would be invalid once it is moved.
    request: Arc<abi::Request>,
    _statements: Vec<abi::Statement>,
    _params: Vec<abi::Param>,
}

impl LentRequest {
    #[expect(clippy::arc_with_non_send_sync, reason = "it has one owner, and is only a stable address")]
    fn new(request: &Request) -> LentRequest {
        let params: Vec<_> = request.statements.iter().flat_map(|statement| &statement.params).map(lend).collect();
        let mut rest = params.as_slice();
        let lend_statement = |statement: &Statement| {
            let own;
            (own, rest) = rest.split_at(statement.params.len());
            abi::Statement { sql: abi::Text::new(&statement.sql), params: own.as_ptr(), param_count: own.len() }
        };
        let statements: Vec<_> = request.statements.iter().map(lend_statement).collect();
        let request = Arc::new(abi::Request {
            size: size_of::<abi::Request>(),
            scope: request.scope as u32,
            stream: request.stream,
            statements: statements.as_ptr(),
            statement_count: statements.len(),
        });
        LentRequest { request, _statements: statements, _params: params }
    }
}

fn lend(param: &Param) -> abi::Param {
    let (form, kind, text) = match param {
        Param::Null => (abi::MEDIATOR_PARAM_NULL, abi::MEDIATOR_KIND_OTHER, ""),
        Param::Number(text) if is_plain_number(text) => (abi::MEDIATOR_PARAM_NUMBER, abi::MEDIATOR_KIND_OTHER, &**text),
        Param::Text(text) | Param::Number(text) => (abi::MEDIATOR_PARAM_TEXT, abi::MEDIATOR_KIND_OTHER, &**text),
        Param::Column(text, kind) => (abi::MEDIATOR_PARAM_COLUMN, code_of_kind(*kind), &**text),
    };
    abi::Param { form, kind, text: abi::Text::new(text) }
}

/// Written as a database writes numbers, so that a postcode such as `0150` keeps its zero.
fn is_plain_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0'))
}
