//! One call into a plugin, and everything that is lent to it until it completes.

use std::ffi::c_void;
use std::sync::Arc;

use mediator_plugin_abi as abi;
use tokio::sync::oneshot;

use super::lent::{LentAction, LentRequest};
use super::library::Plugin;
use super::reply::{self, Expected, Reply};
use crate::error::Failure;
use crate::{Action, Statement};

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
    Act(Scope, Arc<Action>),
    /// Keeps its argument alive until the plugin has let go.
    Disconnect {
        _held: Arc<dyn Send + Sync>,
    },
}

impl Operation {
    pub fn scope(&self) -> Option<Scope> {
        match self {
            Operation::Execute(request) => Some(request.scope),
            Operation::Act(scope, _) => Some(*scope),
            _ => None,
        }
    }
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
    lent: Option<Lent>,
}

enum Lent {
    Request { _held: LentRequest },
    Action { _held: LentAction },
}

impl Call {
    pub fn new(operation: Operation, source_name: Arc<str>) -> (Call, Answer) {
        let (answer, receiver) = oneshot::channel();
        (Call { operation, source_name, answer }, receiver)
    }

    /// A call for which the plugin has no function is dropped, and its answer says so.
    ///
    /// # Safety
    /// `connection` must be a live handle of `plugin`, on which the header allows this operation now.
    pub unsafe fn start(self, plugin: &Plugin, connection: *mut abi::Connection) {
        let function = match &self.operation {
            Operation::Connect => Some(plugin.connect),
            Operation::Fetch => plugin.fetch,
            Operation::Commit => plugin.commit,
            Operation::Rollback => plugin.rollback,
            Operation::Disconnect { .. } => Some(plugin.disconnect),
            Operation::Describe(name) => {
                let (Some(describe), name) = (plugin.describe, abi::Text::new(name)) else { return };
                // SAFETY: the caller's promise; the completion keeps the name alive.
                return unsafe { describe(connection, name, self.into_completion(None)) };
            }
            Operation::Execute(request) => {
                let (Some(execute), lent) = (plugin.execute, LentRequest::new(request)) else { return };
                let request = Arc::as_ptr(&lent.request);
                // SAFETY: the caller's promise; the completion keeps the request and its statements alive.
                return unsafe {
                    execute(connection, request, self.into_completion(Some(Lent::Request { _held: lent })))
                };
            }
            Operation::Act(scope, action) => {
                let (Some(act), lent) = (plugin.act, LentAction::new(*scope, action)) else { return };
                let action = Arc::as_ptr(&lent.action);
                // SAFETY: the caller's promise; the completion keeps the action and its text alive.
                return unsafe { act(connection, action, self.into_completion(Some(Lent::Action { _held: lent }))) };
            }
        };
        if let Some(function) = function {
            // SAFETY: the caller's promise.
            unsafe { function(connection, self.into_completion(None)) }
        }
    }

    /// For `open`, which answers as `connect` does but has no connection.
    pub fn for_open(source_name: Arc<str>) -> (abi::Completion, Answer) {
        let (call, answer) = Call::new(Operation::Connect, source_name);
        (call.into_completion(None), answer)
    }

    fn into_completion(self, lent: Option<Lent>) -> abi::Completion {
        abi::Completion { context: Box::into_raw(Box::new(Pending { call: self, lent })).cast(), complete }
    }
}

unsafe extern "C" fn complete(context: *mut c_void, reply: *const abi::Reply) {
    // SAFETY: `into_completion` made the context, and a plugin completes a call exactly once.
    let Pending { call, lent: _lent } = *unsafe { Box::from_raw(context.cast::<Pending>()) };
    let expected = match &call.operation {
        Operation::Execute(request) => Expected::Outcomes { count: request.statements.len(), stream: request.stream },
        Operation::Fetch => Expected::Outcomes { count: 1, stream: true },
        Operation::Act(..) => Expected::Outcomes { count: 1, stream: false },
        Operation::Describe(_) => Expected::Table,
        _ => Expected::Outcomes { count: 0, stream: false },
    };
    // SAFETY: the plugin lends the reply until this function returns.
    let result = unsafe { reply::copy(reply, expected, &call.source_name) };
    // The caller may have stopped waiting.
    let _ = call.answer.send(result);
}
