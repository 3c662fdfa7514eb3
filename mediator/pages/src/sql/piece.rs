//! Decides what each token becomes: text as it stands, a bound value, or text that the page lists.

use std::str::SplitWhitespace;

use mediator_xml::roxmltree::Node;

use super::position::{Around, Cast, Clauses, Room, as_name};
use super::statement::refuse_write;
use super::token::{self, Kind, Token};
use super::{Sql, SqlError, grouping};
use crate::parameter::{Parameter, Template};

const ONE_EACH: &str = "bind-params lists one name for each `?`, in order";
const ENDINGS: &str = "limit offset fetch for values";

#[derive(Debug)]
pub(super) struct Piece {
    /// Space and comments.
    pub before: String,
    pub part: Part,
    /// How many pieces back the same value stands in the same expression, or 0.
    pub repeats: usize,
}

#[derive(Debug)]
pub(super) enum Part {
    Text(String),
    Bare(Parameter, Cast, Room),
    Quoted(Template, Cast),
    /// One of the page's listed texts. It is `glued` to its neighbours in `orders_{@year}`.
    Listed {
        parameter: Parameter,
        glued: bool,
    },
    /// A quoted name with listed texts in it.
    Name(Template),
}

impl Piece {
    pub fn text(text: &str) -> Self {
        Self { before: String::new(), part: Part::Text(text.to_owned()), repeats: 0 }
    }

    pub fn is_bound(&self) -> bool {
        matches!(self.part, Part::Bare(..) | Part::Quoted(..))
    }

    pub fn is(&self, any_of: &str) -> bool {
        matches!(&self.part, Part::Text(text) if token::is_any_of(text, any_of))
    }
}

/// Compiles the statements of one action, which share its `bind-params`.
pub(super) struct Pieces<'a> {
    text: &'a str,
    marks: SplitWhitespace<'a>,
    action: Node<'a, 'a>,
}

impl<'a> Pieces<'a> {
    pub fn new(text: &'a str, bind_params: &'a str, action: Node<'a, 'a>) -> Self {
        Self { text, marks: bind_params.split_whitespace(), action }
    }

    pub fn finish(mut self) -> Result<(), SqlError> {
        let unused = |name| SqlError::new(format!("bind-params names `{name}`, but no `?` is left for it"), ONE_EACH);
        self.marks.next().map_or(Ok(()), |name| Err(unused(name)))
    }

    pub fn compile(&mut self, tokens: &[Token], only_reads: bool) -> Result<Sql, SqlError> {
        let mut sql = Sql { refuses_limit: tokens[0].is("("), ..Sql::default() };
        let mut clauses = Clauses::new(tokens);
        for (index, token) in tokens.iter().enumerate() {
            let at = Around { tokens, index };
            let part = self.part(&at, &clauses, at.cast(only_reads)).map_err(|error| error.at(token))?;
            sql.note(&at, &clauses, only_reads).map_err(|error| error.at(token))?;
            if let Part::Listed { parameter, .. } = &part {
                let mut values = parameter.listed().unwrap_or_default().iter();
                values
                    .try_for_each(|value| sql.note_listed(value, &clauses, only_reads))
                    .map_err(|error| error.at(token))?;
            }
            let after = index.checked_sub(1).map_or(token.start, |previous| tokens[previous].end());
            sql.pieces.push(Piece { before: self.text[after..token.start].to_owned(), part, repeats: 0 });
            clauses.pass(&at);
        }
        grouping::mark_repeats(tokens, &mut sql.pieces);
        Ok(sql)
    }

    fn part(&mut self, at: &Around, clauses: &Clauses, cast: Cast) -> Result<Part, SqlError> {
        match &at.token().kind {
            Kind::Parameter(name) => {
                let parameter = Parameter::compile(name, self.action)?;
                match parameter.listed() {
                    Some(values) if !clauses.is_plainly_value(at, values) => {
                        Ok(Part::Listed { parameter, glued: at.is_part_of_word() })
                    }
                    _ => bare(parameter, at, clauses, cast),
                }
            }
            Kind::Template(text) => {
                clauses.check_value(at)?;
                Ok(Part::Quoted(Template::compile(text, self.action)?, cast))
            }
            Kind::QuotedName if at.token().text.contains("{@") => {
                let name = Template::compile(&at.token().name(), self.action)?;
                let is_listed = name.parameters().all(|it| it.listed().is_some() && !it.is_array());
                if is_listed { Ok(Part::Name(name)) } else { Err(as_name()) }
            }
            _ if at.is_mark() => {
                let name =
                    self.marks.next().ok_or_else(|| SqlError::new("bind-params has no name for this `?`", ONE_EACH))?;
                bare(Parameter::compile(name, self.action)?, at, clauses, cast)
            }
            _ => Ok(Part::Text(at.token().text.to_owned())),
        }
    }
}

fn bare(parameter: Parameter, at: &Around, clauses: &Clauses, cast: Cast) -> Result<Part, SqlError> {
    clauses.check_value(at)?;
    let room = clauses.room(at);
    if parameter.is_array() && room == Room::One {
        let message = format!("`{}[]` is a list, and only one value can stand here", parameter.name());
        return Err(SqlError::new(message, "write it as in `id in ({@ids[]})`; in quotes it is one text with commas"));
    }
    Ok(Part::Bare(parameter, cast, room))
}

impl Sql {
    fn note(&mut self, at: &Around, clauses: &Clauses, only_reads: bool) -> Result<(), SqlError> {
        if at.starts_placeholder() {
            return Err(token::own_placeholder());
        }
        self.refuses_limit |= clauses.is_outermost() && at.is(0, ENDINGS);
        if at.token().kind == Kind::QuotedName && clauses.ends_selected_item(at) {
            self.quoted_labels.push(at.token().name().into_owned());
        }
        if only_reads { refuse_write(at) } else { Ok(()) }
    }

    /// A listed text must be complete in itself, so that it cannot change how the text around it is read.
    fn note_listed(&mut self, value: &str, around: &Clauses, only_reads: bool) -> Result<(), SqlError> {
        let wrong = |why: &str| {
            SqlError::new(
                format!("the listed value `{value:.40}` {why}"),
                "list whole names or clauses; write '{@name}' for a value",
            )
        };
        let tokens = &token::tokens(value).map_err(|error| wrong(&format!("is not SQL: {}", error.mistake.message)))?;
        let mut clauses = around.clone();
        for index in 0..tokens.len() {
            let at = Around { tokens, index };
            self.note(&at, &clauses, only_reads)?;
            if at.is(0, ";") || at.is_mark() || at.is(0, ") ]") && clauses.depth() == around.depth() {
                return Err(wrong(&format!("cannot hold this `{}`", at.token().text)));
            }
            clauses.pass(&at);
        }
        let is_complete = clauses.depth() == around.depth() && tokens.last().map(Token::end) == Some(value.len());
        if is_complete { Ok(()) } else { Err(wrong("ends in a comment or an open parenthesis")) }
    }
}
