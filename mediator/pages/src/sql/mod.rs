//! The SQL of an action. A request's values are bound, and all of the text is the page's own.

mod cursor;
mod grouping;
mod piece;
mod position;
mod render;
mod select;
mod statement;
mod token;

use mediator_sources::{Param, Rows, Source, Statement};
use mediator_xml::roxmltree::Node;

pub(crate) use self::cursor::Selected;
use self::piece::{Piece, Pieces};
use self::render::Renderer;
use self::select::Select;
use self::token::Token;
use crate::compile::{Compiler, is_content, source_offset};
use crate::parameter::{Mistake, Parameters};
use crate::run::{Connection, PageError};

#[derive(Debug)]
struct SqlError {
    /// In the SQL, if it is about one place there.
    offset: Option<usize>,
    mistake: Mistake,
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
    /// One for each token.
    pieces: Vec<Piece>,
    /// The query ends in a way that LIMIT cannot follow.
    refuses_limit: bool,
    /// The names that a select list gives in quotes.
    quoted_labels: Vec<String>,
    /// The query taken apart, if it has a CURSOR.
    nested: Option<Select>,
}

impl Sql {
    /// The query that is all the content of `action`, for its values alone.
    pub fn of_action(compiler: &mut Compiler, action: Node) -> Self {
        refuse_elements(compiler, action);
        let sql = Self::of_query(compiler, action);
        if sql.nested.is_some() {
            compiler.error(action.range().start, "only xsql:query can give a CURSOR", "select plain columns");
        }
        sql
    }

    /// The query that is the text of `action`.
    pub fn of_query(compiler: &mut Compiler, action: Node) -> Self {
        compile(compiler, action, |pieces, tokens| {
            let tokens = statement::one_query(tokens, action)?;
            Ok(Self { nested: Select::with_cursors(tokens)?, ..pieces.compile(tokens, true)? })
        })
    }

    /// A query of the function call that is the text of `action`.
    pub fn of_call(compiler: &mut Compiler, action: Node) -> Self {
        compile(compiler, action, |pieces, tokens| {
            let tokens = statement::one_call(tokens)?;
            let mut sql = pieces.compile(tokens, true)?;
            sql.pieces.insert(0, Piece::text("SELECT "));
            sql.pieces.extend(tokens.iter().all(|token| !token.is("(")).then(|| Piece::text("()")));
            Ok(sql)
        })
    }

    /// The statements that are all the content of `action`.
    pub fn of_statements(compiler: &mut Compiler, action: Node) -> Vec<Self> {
        refuse_elements(compiler, action);
        compile(compiler, action, |pieces, tokens| {
            statement::split(tokens)?.into_iter().map(|tokens| pieces.compile(tokens, false)).collect()
        })
    }

    /// Whether the first word is one of these, which are in lower case with spaces between them.
    pub fn starts_with(&self, any_of: &str) -> bool {
        self.pieces.first().is_some_and(|piece| piece.is(any_of))
    }

    pub fn token_count(&self) -> usize {
        self.pieces.len()
    }

    /// Whether the query gives a column this name in quotes.
    pub fn quotes(&self, label: &str) -> bool {
        self.quoted_labels.iter().any(|quoted| quoted == label)
    }

    /// The statement to run. It may give more rows than the `limit`, if the query has a limit of its own.
    pub fn bind(&self, source: &Source, parameters: &Parameters, limit: Option<i64>) -> Result<Statement, PageError> {
        let mut renderer = Renderer::new(&self.pieces, source, parameters);
        let text = renderer.text(0..self.pieces.len())?;
        Ok(self.finish(renderer, text, limit))
    }

    fn finish(&self, mut renderer: Renderer, mut sql: String, limit: Option<i64>) -> Statement {
        if let Some(limit) = limit.filter(|_| !self.refuses_limit) {
            sql.extend([" LIMIT ", &renderer.placeholder(Param::Number(limit.to_string()))]);
        }
        renderer.statement(sql)
    }

    /// Runs a query without a CURSOR. It may give more rows than the `limit`.
    pub async fn stream<'c>(
        &self,
        connection: &'c mut Connection<'_>,
        parameters: &Parameters<'_>,
        limit: Option<i64>,
    ) -> Result<Rows<'c>, PageError> {
        let statement = self.bind(connection.source()?, parameters, limit)?;
        Ok(connection.stream(statement).await?)
    }

    /// Runs any query, and says what the values of each row stand for.
    pub async fn select<'c>(
        &self,
        connection: &'c mut Connection<'_>,
        parameters: &Parameters<'_>,
        limit: Option<i64>,
    ) -> Result<(Rows<'c>, Vec<Selected>), PageError> {
        if let Some(select) = &self.nested {
            return Box::pin(cursor::run(self, select, connection, parameters, limit)).await;
        }
        let source = connection.source()?.clone();
        let rows = self.stream(connection, parameters, limit).await?;
        let selected = Selected::all(&source, rows.columns()).await?;
        Ok((rows, selected))
    }
}

fn refuse_elements(compiler: &mut Compiler, action: Node) {
    for child in action.children().filter(|child| is_content(*child)) {
        let message =
            format!("`{}` inside xsql:{} is not supported", child.tag_name().name(), action.tag_name().name());
        compiler.error(child.range().start, message, "it holds only SQL");
    }
}

/// Reports what is wrong with the text of `action`, and then gives a stand-in.
fn compile<T: Default>(
    compiler: &mut Compiler,
    action: Node,
    build: impl FnOnce(&mut Pieces, &[Token]) -> Result<T, SqlError>,
) -> T {
    compiler.require_connection(action);
    let text: String = action.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    let bind_params = compiler.optional(action, "bind-params").unwrap_or_default();
    let mut pieces = Pieces::new(&text, &bind_params, action);
    let built = token::tokens(&text).and_then(|tokens| build(&mut pieces, &tokens));
    built.and_then(|built| pieces.finish().map(|()| built)).unwrap_or_else(|error| {
        let offset = error.offset.map_or(action.range().start, |offset| source_offset(action, &text, offset));
        compiler.error(offset, error.mistake.message, error.mistake.hint);
        T::default()
    })
}
