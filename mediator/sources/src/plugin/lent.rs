//! The arguments of a call in C's layout.

use std::sync::Arc;

use mediator_plugin_abi as abi;

use super::{Request, Scope, code_of_kind};
use crate::{Action, Param, Statement};

/// A request in C's layout. It points into the [`Request`] that it was made from.
pub(super) struct LentRequest {
    /// Not a box, whose pointers would be invalid once it is moved.
    pub request: Arc<abi::Request>,
    _statements: Vec<abi::Statement>,
    _params: Vec<abi::Param>,
}

impl LentRequest {
    #[expect(clippy::arc_with_non_send_sync, reason = "it has one owner, and is only a stable address")]
    pub fn new(request: &Request) -> LentRequest {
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
        Param::Number(text) if Param::is_plain_number(text) => {
            (abi::MEDIATOR_PARAM_NUMBER, abi::MEDIATOR_KIND_OTHER, &**text)
        }
        Param::Text(text) | Param::Number(text) => (abi::MEDIATOR_PARAM_TEXT, abi::MEDIATOR_KIND_OTHER, &**text),
        Param::Column(text, kind) => (abi::MEDIATOR_PARAM_COLUMN, code_of_kind(*kind), &**text),
    };
    abi::Param { form, kind, text: abi::Text::new(text) }
}

/// As [`LentRequest`], for an action.
pub(super) struct LentAction {
    pub action: Arc<abi::Action>,
    _pairs: [Vec<abi::Setting>; 2],
}

impl LentAction {
    #[expect(clippy::arc_with_non_send_sync, reason = "it has one owner, and is only a stable address")]
    pub fn new(scope: Scope, action: &Action) -> LentAction {
        let [attributes, parameters] = [&action.attributes, &action.parameters]
            .map(|pairs| pairs.iter().map(|(name, value)| lend_pair(name, value)).collect::<Vec<_>>());
        let action = Arc::new(abi::Action {
            size: size_of::<abi::Action>(),
            scope: scope as u32,
            may_write: action.may_write,
            handler: abi::Text::new(&action.handler),
            element: abi::Text::new(&action.element),
            attributes: attributes.as_ptr(),
            attribute_count: attributes.len(),
            text: abi::Text::new(&action.text),
            parameters: parameters.as_ptr(),
            parameter_count: parameters.len(),
            agent: abi::Text::new(action.agent.as_deref().unwrap_or_default()),
            posted: abi::Text::new(action.posted.as_deref().unwrap_or_default()),
        });
        LentAction { action, _pairs: [attributes, parameters] }
    }
}

pub(super) fn lend_pair(key: &str, value: &str) -> abi::Setting {
    abi::Setting { key: abi::Text::new(key), value: abi::Text::new(value) }
}
