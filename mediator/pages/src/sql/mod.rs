//! The SQL of a query, with every parameter taken out to be bound. No value is ever written into the text.

mod position;
mod token;

use mediator_sources::{Dialect, Param, Rows, Statement};
use mediator_xml::roxmltree::Node;

use self::position::{Around, Cast, Clauses};
use self::token::{Kind, Token};
use crate::compile::{Compiler, is_content, source_offset};
use crate::parameter::{Mistake, Parameter, Parameters, Template};
use crate::run::{Connection, PageError};

#[derive(Debug)]
pub(crate) struct SqlError {
    /// In the SQL, if it is about one place there.
    pub offset: Option<usize>,
    pub mistake: Mistake,
}

impl SqlError {
    fn new(message: impl Into<String>, hint: &'static str) -> Self {
        Mistake::new(message, hint).into()
    }

    fn at(self, token: &Token) -> Self {
        Self { offset: Some(token.start), ..self }
    }
}

impl From<Mistake> for SqlError {
    fn from(mistake: Mistake) -> Self {
        Self { offset: None, mistake }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Sql {
    slots: Vec<Slot>,
    tail: String,
    /// The query ends in a way that LIMIT cannot follow.
    refuses_limit: bool,
}

#[derive(Debug)]
struct Slot {
    sql_before: String,
    value: Value,
    cast: Cast,
}

#[derive(Debug)]
enum Value {
    Bare(Parameter),
    Quoted(Template),
}

impl Sql {
    /// The query that is the content of `action`.
    pub fn of_action(compiler: &mut Compiler, action: Node) -> Self {
        compiler.require_connection(action);
        for child in action.children().filter(|child| is_content(*child)) {
            let message =
                format!("`{}` inside xsql:{} is not supported", child.tag_name().name(), action.tag_name().name());
            compiler.error(child.range().start, message, "a query holds only SQL");
        }
        let text: String = action.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
        let bind_params = compiler.optional(action, "bind-params").unwrap_or_default();
        Self::compile(&text, &bind_params, action).unwrap_or_else(|error| {
            let offset = error.offset.map_or(action.range().start, |offset| source_offset(action, &text, offset));
            compiler.error(offset, error.mistake.message, error.mistake.hint);
            Self::default()
        })
    }

    /// Runs the query. It may give more rows than the `limit`.
    pub async fn stream<'c>(
        &self,
        connection: &'c mut Connection<'_>,
        parameters: &Parameters<'_>,
        limit: Option<i64>,
    ) -> Result<Rows<'c>, PageError> {
        let statement = self.bind(connection.source()?.dialect(), parameters, limit);
        Ok(connection.stream(statement).await?)
    }

    /// `bind_params` names a parameter for each `?`, and `action` supplies the defaults.
    pub fn compile(text: &str, bind_params: &str, action: Node) -> Result<Self, SqlError> {
        let tokens = token::tokens(text)?;
        let tokens = one_query(&tokens)?;
        let mut marks = bind_params.split_whitespace();
        let mut clauses = Clauses::new();
        let mut sql = Self::default();
        let mut copied = tokens[0].start;
        for (index, token) in tokens.iter().enumerate() {
            let at = Around { tokens, index };
            refuse_write(&at).map_err(|error| error.at(token))?;
            if let Some(value) = Value::compile(&at, &mut marks, action).map_err(|error| error.at(token))? {
                clauses.check_value(&at).map_err(|error| error.at(token))?;
                sql.slots.push(Slot { sql_before: text[copied..token.start].to_owned(), value, cast: at.cast() });
                copied = token.end();
            }
            sql.refuses_limit |=
                clauses.is_outermost() && token.is("limit offset fetch for values") || index == 0 && token.is("(");
            clauses.pass(&at);
        }
        if let Some(unused) = marks.next() {
            return Err(SqlError::new(format!("bind-params names `{unused}`, but no `?` is left for it"), ONE_EACH));
        }
        sql.tail = text[copied..tokens[tokens.len() - 1].end()].to_owned();
        Ok(sql)
    }

    /// The statement to run. It may give more rows than the `limit`, if the query has a limit of its own.
    pub fn bind(&self, dialect: &Dialect, parameters: &Parameters, limit: Option<i64>) -> Statement {
        let mut sql = String::with_capacity(256);
        let mut params = Vec::with_capacity(self.slots.len());
        for slot in &self.slots {
            let param = slot.value.bind(parameters);
            let (open, close) = match (slot.cast, &param) {
                (Cast::Text, _) => (" CAST(", " AS TEXT) "),
                (Cast::NumericIfNumber, Param::Number(_)) => (" CAST(", " AS NUMERIC) "),
                _ => (" ", " "),
            };
            params.push(param);
            sql.extend([slot.sql_before.as_str(), open, &dialect.placeholder(params.len()), close]);
        }
        sql.push_str(&self.tail);
        if let Some(limit) = limit.filter(|_| !self.refuses_limit) {
            params.push(Param::Number(limit.to_string()));
            sql.extend([" LIMIT ", &dialect.placeholder(params.len())]);
        }
        Statement { sql, params }
    }
}

const ONE_EACH: &str = "bind-params lists one name for each `?`, in order";
const ONLY_READS: &str = "a query starts with SELECT, WITH or VALUES, and changes nothing";

/// The tokens without a trailing `;`. There is at least one.
fn one_query<'a>(mut tokens: &'a [Token<'a>]) -> Result<&'a [Token<'a>], SqlError> {
    while let [rest @ .., last] = tokens
        && last.is(";")
    {
        tokens = rest;
    }
    let first = tokens.iter().find(|token| !token.is("("));
    let first = first.ok_or_else(|| SqlError::new("the query is empty", "write a SELECT"))?;
    if !first.is("select with values table") {
        return Err(SqlError::new(format!("`{:.40}` does not start a query", first.text), ONLY_READS).at(first));
    }
    match tokens.iter().find(|token| token.is(";")) {
        Some(end) => Err(SqlError::new("a query is one statement", "give each its own xsql:query").at(end)),
        None => Ok(tokens),
    }
}

/// Finds the writes that can hide behind WITH or SELECT.
fn refuse_write(at: &Around) -> Result<(), SqlError> {
    let writes = at.is(0, "into") && !at.is(-1, ". as")
        || at.is(-1, "( )") && (at.is(0, "update") || at.is(0, "delete") && at.is(1, "from"));
    if writes { Err(SqlError::new("a query cannot write", ONLY_READS)) } else { Ok(()) }
}

impl Value {
    /// The value that the token stands for, if it has parameters.
    fn compile<'a>(
        at: &Around,
        marks: &mut impl Iterator<Item = &'a str>,
        action: Node,
    ) -> Result<Option<Self>, SqlError> {
        Ok(match &at.token().kind {
            Kind::Parameter(name) => Some(Self::Bare(Parameter::compile(name, action)?)),
            Kind::Template(text) => Some(Self::Quoted(Template::compile(text, action)?)),
            _ if at.is_mark() => {
                let name =
                    marks.next().ok_or_else(|| SqlError::new("bind-params has no name for this `?`", ONE_EACH))?;
                Some(Self::Bare(Parameter::compile(name, action)?))
            }
            _ => None,
        })
    }

    fn bind(&self, parameters: &Parameters) -> Param {
        match self {
            Self::Quoted(template) => Param::Text(template.expand(parameters)),
            Self::Bare(parameter) => match parameters.get(parameter) {
                None => Param::Null,
                Some(text) if is_number(text) && !parameter.is_agent() => Param::Number(text.into()),
                Some(text) => Param::Text(text.into()),
            },
        }
    }
}

/// Codes such as `007`, `+47` or twenty digits stay text, since as numbers they would lose their spelling.
fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0')) && whole.parse::<i64>().is_ok()
}
