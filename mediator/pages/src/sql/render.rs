//! Turns pieces into the text of one statement and the values to bind to it.

use std::collections::HashMap;
use std::ops::Range;

use mediator_sources::{Family, Param, Source, Statement, nested};

use super::piece::{Part, Piece};
use super::position::{Cast, Room};
use crate::parameter::{Parameter, Parameters};
use crate::run::PageError;

const MAX_LIST_VALUES: usize = 10_000;

pub(super) struct Renderer<'a> {
    pieces: &'a [Piece],
    source: &'a Source,
    parameters: &'a Parameters<'a>,
    params: Vec<Param>,
    /// What stands for each piece that has been bound. A CURSOR repeats pieces, which then share their placeholders.
    bound: HashMap<usize, String>,
}

impl<'a> Renderer<'a> {
    pub fn new(pieces: &'a [Piece], source: &'a Source, parameters: &'a Parameters<'a>) -> Self {
        Self { pieces, source, parameters, params: Vec::new(), bound: HashMap::new() }
    }

    pub fn statement(self, sql: String) -> Statement {
        Statement { sql, params: self.params }
    }

    pub fn placeholder(&mut self, param: Param) -> String {
        self.params.push(param);
        self.source.dialect().placeholder(self.params.len())
    }

    pub fn text(&mut self, range: Range<usize>) -> Result<String, PageError> {
        let mut sql = String::with_capacity(256);
        let has_empty_list = range.clone().any(|index| self.is_empty_list(index));
        let (mut index, mut list_is_bare) = (range.start, false);
        while index < range.end {
            let piece = &self.pieces[index];
            sql.push_str(&piece.before);
            if !has_empty_list {
                self.push(&mut sql, index)?;
            } else if let Some((test, end)) = self.test_of_nothing(index) {
                sql.push_str(test);
                index = end;
            } else if !self.is_empty_list(index) && !(piece.is(",") && (list_is_bare || self.is_empty_list(index + 1)))
            {
                self.push(&mut sql, index)?;
                list_is_bare = piece.is("( [");
            }
            index += 1;
        }
        Ok(sql)
    }

    fn family(&self) -> Family {
        self.source.dialect().family()
    }

    fn is_empty_list(&self, index: usize) -> bool {
        matches!(self.pieces.get(index), Some(Piece { part: Part::Bare(parameter, _, Room::Items), .. })
            if self.parameters.list(parameter).is_some_and(|items| items.is_empty()))
    }

    /// What replaces an `IN ()` or `NOT IN ()` that starts here, and where that ends.
    fn test_of_nothing(&self, index: usize) -> Option<(&'static str, usize)> {
        let is = |index: usize, text| self.pieces.get(index).is_some_and(|piece| piece.is(text));
        let is_negated = is(index, "not");
        let open = index + 1 + usize::from(is_negated);
        if !(is(open - 1, "in") && is(open, "(") && self.is_empty_list(open + 1)) {
            return None;
        }
        let end = (open + 1..).find(|&item| !self.is_empty_list(item) && !is(item, ",")).filter(|&end| is(end, ")"))?;
        // PostgreSQL would take the NULL for text.
        let test = match (self.family(), is_negated) {
            (Family::Postgres, false) => " = ANY('{}') ",
            (Family::Postgres, true) => " <> ALL('{}') ",
            (_, false) => " IN (SELECT NULL WHERE 1 = 0) ",
            (_, true) => " NOT IN (SELECT NULL WHERE 1 = 0) ",
        };
        Some((test, end))
    }

    fn push(&mut self, sql: &mut String, index: usize) -> Result<(), PageError> {
        let first = if self.family() == Family::Postgres { index - self.pieces[index].repeats } else { index };
        if let Some(bound) = self.bound.get(&first) {
            sql.push_str(bound);
            return Ok(());
        }
        let start = sql.len();
        match &self.pieces[index].part {
            Part::Text(text) => {
                sql.push_str(text);
                return Ok(());
            }
            Part::Name(name) => sql.push_str(&self.source.dialect().quote(&name.expand(self.parameters))),
            Part::Listed { parameter, glued } => {
                let space = if *glued { "" } else { " " };
                sql.extend([space, &self.chosen(parameter).join(", "), space]);
            }
            Part::Quoted(template, Cast::RowCount { only_reads }) => {
                let name = template.parameters().next().map_or("", Parameter::name);
                self.push_row_count(sql, name, &template.expand(self.parameters), *only_reads)?;
            }
            Part::Quoted(template, cast) => self.push_value(sql, Param::Text(template.expand(self.parameters)), *cast),
            Part::Bare(parameter, Cast::RowCount { only_reads }, _) => {
                let text = self.parameters.get(parameter).unwrap_or_default();
                self.push_row_count(sql, parameter.name(), text, *only_reads)?;
            }
            Part::Bare(parameter, cast, room) => match self.parameters.list(parameter).filter(|_| *room != Room::One) {
                Some(items) => self.push_list(sql, parameter, &items, *room)?,
                None => {
                    let value = self.parameters.get(parameter).map(|text| bare_value(text, parameter.is_agent()));
                    self.push_value(sql, value.unwrap_or(Param::Null), *cast);
                }
            },
        }
        self.bound.insert(first, sql[start..].to_owned());
        Ok(())
    }

    /// A query without the value has no limit. A write is refused, since it would reach more rows than were meant.
    fn push_row_count(&mut self, sql: &mut String, name: &str, text: &str, only_reads: bool) -> Result<(), PageError> {
        let is_unlimited = only_reads && text.is_empty();
        let count = match text.trim().parse::<i64>() {
            Ok(count) if count >= 0 || only_reads => Param::Number(count.to_string()),
            _ if is_unlimited && self.family() == Family::Sqlite => Param::Number("-1".into()),
            _ if is_unlimited => Param::Null,
            _ => {
                return Err(PageError::Invalid(format!("`{name}` must be a whole number from 0 up, not `{text:.40}`")));
            }
        };
        self.push_value(sql, count, Cast::None);
        Ok(())
    }

    /// The page's own texts that the request chose, each once. There is at least one.
    fn chosen<'p>(&'p self, parameter: &'p Parameter) -> Vec<&'p str> {
        let mut chosen = Vec::new();
        for item in self.parameters.list(parameter).unwrap_or_default() {
            let own = parameter.listed().unwrap_or_default().iter().map(String::as_str).find(|own| *own == item);
            chosen.extend(own.filter(|own| !chosen.contains(own)));
        }
        if chosen.is_empty() { self.parameters.get(parameter).into_iter().collect() } else { chosen }
    }

    fn push_list(
        &mut self,
        sql: &mut String,
        parameter: &Parameter,
        items: &[&str],
        room: Room,
    ) -> Result<(), PageError> {
        if items.len() > MAX_LIST_VALUES {
            return Err(PageError::Invalid(format!("`{}` has more than {MAX_LIST_VALUES} values", parameter.name())));
        }
        if room == Room::Array {
            let quoted = items.iter().map(|item| nested::quoted(item));
            self.push_value(sql, Param::Text(format!("{{{}}}", quoted.collect::<Vec<_>>().join(","))), Cast::None);
            return Ok(());
        }
        // After quote-array-values, the items are text however they look.
        let are_quoted =
            !parameter.is_array() && self.parameters.get(parameter).is_some_and(|list| list.starts_with('\''));
        // PostgreSQL gives each the type of what it is compared with. Numbers would each be tried in vain against text.
        let are_text = are_quoted || self.family() == Family::Postgres;
        for (position, item) in items.iter().enumerate() {
            sql.push_str(if position == 0 { "" } else { "," });
            self.push_value(sql, bare_value(item, are_text), Cast::None);
        }
        Ok(())
    }

    fn push_value(&mut self, sql: &mut String, param: Param, cast: Cast) {
        let (open, close) = match (cast, &param) {
            (Cast::Text, _) => (" CAST(", " AS TEXT) "),
            (Cast::NumericIfNumber, Param::Number(_)) => (" CAST(", " AS NUMERIC) "),
            (Cast::Operand, Param::Number(number)) if number.contains('.') => match self.family() {
                Family::Postgres => (" CAST(", " AS NUMERIC) "),
                Family::Sqlite => (" CAST(", " AS REAL) "),
                Family::Other => (" ", " "),
            },
            _ => (" ", " "),
        };
        let is_null = self.source.empty_is_null() && matches!(&param, Param::Text(text) if text.is_empty());
        sql.extend([open, &self.placeholder(if is_null { Param::Null } else { param }), close]);
    }
}

fn bare_value(text: &str, is_text: bool) -> Param {
    if !is_text && is_number(text) { Param::Number(text.into()) } else { Param::Text(text.into()) }
}

/// Codes such as `007`, `+47` or twenty digits stay text, since as numbers they would lose their spelling.
fn is_number(text: &str) -> bool {
    let whole = text.trim_start_matches('-').split('.').next().unwrap_or_default();
    Param::is_plain_number(text) && whole.parse::<i64>().is_ok()
}
