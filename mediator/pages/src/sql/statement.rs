//! Where statements end, and which of them an action may hold.

use mediator_xml::roxmltree::Node;

use super::SqlError;
use super::position::Around;
use super::token::{self, Kind, Token};
use crate::parameter::Parameter;

const ONLY_READS: &str = "a query starts with SELECT, WITH or VALUES, and changes nothing";

type Tokens<'a> = &'a [Token<'a>];

fn without_semicolons(mut tokens: Tokens) -> Tokens {
    while let [rest @ .., last] = tokens
        && last.is(";")
    {
        tokens = rest;
    }
    tokens
}

/// The tokens without a trailing `;`. There is at least one.
pub(super) fn one_query<'a>(tokens: Tokens<'a>, action: Node) -> Result<Tokens<'a>, SqlError> {
    let tokens = without_semicolons(tokens);
    let listed = match tokens.first().map(|first| &first.kind) {
        Some(Kind::Parameter(name)) => Parameter::compile(name, action)?.listed().map(<[String]>::to_vec),
        _ => None,
    };
    match listed {
        Some(values) => values
            .iter()
            .try_for_each(|value| check_start(&token::tokens(value)?))
            .map_err(|error| error.at(&tokens[0]))?,
        None => check_start(tokens)?,
    }
    match tokens.iter().find(|token| token.is(";")) {
        Some(end) => Err(SqlError::new("a query is one statement", "give each its own xsql:query").at(end)),
        None => Ok(tokens),
    }
}

fn check_start(tokens: Tokens) -> Result<(), SqlError> {
    match tokens.iter().find(|token| !token.is("(")) {
        None => Err(SqlError::new("the query is empty", "write a SELECT")),
        Some(first) if first.is("select with values table") => Ok(()),
        Some(first) => Err(SqlError::new(format!("`{:.40}` does not start a query", first.text), ONLY_READS).at(first)),
    }
}

/// Finds the writes that can hide behind WITH or SELECT.
pub(super) fn refuse_write(at: &Around) -> Result<(), SqlError> {
    let writes = at.is(0, "into") && !at.is(-1, ". as")
        || at.is(-1, "( )") && (at.is(0, "update") || at.is(0, "delete") && at.is(1, "from"));
    if writes { Err(SqlError::new("a query cannot write", ONLY_READS)) } else { Ok(()) }
}

/// A function's name, perhaps with a schema, and perhaps its arguments.
pub(super) fn one_call(tokens: Tokens) -> Result<Tokens, SqlError> {
    let tokens = without_semicolons(tokens);
    let open = tokens.iter().position(|token| token.is("(")).unwrap_or(tokens.len());
    let is_name = open % 2 == 1 && tokens[..open].iter().skip(1).step_by(2).all(|token| token.is("."));
    let is_whole = open == tokens.len() || token::closing(tokens, open) == Some(tokens.len() - 1);
    if is_name && is_whole && !tokens.iter().any(|token| token.is(";")) {
        Ok(tokens)
    } else {
        Err(SqlError::new("this is not one call of a function", "write it as in open_orders({@customer})"))
    }
}

/// The statements, of which there is at least one. Oracle's `BEGIN a; b; END;` stands for those in it.
pub(super) fn split(tokens: Tokens) -> Result<Vec<Tokens>, SqlError> {
    let mut rest = match without_semicolons(tokens) {
        [begin, inner @ .., end]
            if begin.is("begin") && end.is("end") && !inner.first().is_some_and(|it| it.is(";")) =>
        {
            inner
        }
        tokens => tokens,
    };
    let mut statements = Vec::new();
    while let Some(first) = rest.first() {
        if matches!(first.kind, Kind::Parameter(_)) {
            return Err(
                SqlError::new("a statement cannot start with a parameter", "choose with xsql:if-param").at(first)
            );
        }
        let (statement, after) = rest.split_at(statement_length(rest));
        refuse_parameter_in_code(statement)?;
        statements.extend((!statement.is_empty()).then_some(statement));
        rest = after.get(1..).unwrap_or_default();
    }
    if statements.is_empty() { Err(SqlError::new("the statement is empty", "write the SQL")) } else { Ok(statements) }
}

/// To bind such a string would let a request write the code.
fn refuse_parameter_in_code(statement: Tokens) -> Result<(), SqlError> {
    let starts_with = |keyword| statement.first().is_some_and(|first| first.is(keyword));
    let is_code = |token: &Token| starts_with("do") || starts_with("create") && token.text.starts_with('$');
    match statement.iter().find(|token| matches!(token.kind, Kind::Template(_)) && is_code(token)) {
        Some(body) => {
            let hint = "move the code into a procedure, and pass the value: call name({@parameter})";
            Err(SqlError::new("a parameter inside the body of a block or function cannot be bound", hint).at(body))
        }
        None => Ok(()),
    }
}

/// The body of a trigger, function or rule holds statements of its own.
fn statement_length(tokens: Tokens) -> usize {
    let (mut depth, mut in_body, mut may_have_body) = (0_usize, false, false);
    let is_end = |index: usize| {
        let at = Around { tokens, index };
        depth = (depth + usize::from(at.is(0, "("))).saturating_sub(usize::from(at.is(0, ")")));
        may_have_body |= index < 4 && tokens[0].is("create") && at.is(0, "trigger function procedure");
        in_body = (in_body || may_have_body && depth == 0 && at.is(0, "begin"))
            && !(at.is(0, "end") && at.is(-1, "; atomic"));
        at.is(0, ";") && depth == 0 && !in_body
    };
    (0..tokens.len()).position(is_end).unwrap_or(tokens.len())
}
