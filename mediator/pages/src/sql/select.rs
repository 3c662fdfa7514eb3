//! Takes a query apart as far as `CURSOR(select …)` needs. Every range is of tokens.

use std::ops::Range;

use super::SqlError;
use super::position::{Around, OPERATOR_WORDS};
use super::token::{self, Kind, Token};

/// Each level doubles the quotes in the values below it.
const MAX_DEPTH: usize = 8;
const COMPOUNDS: &str = "union intersect except";
const LATER_CLAUSES: &str = "where group having window order limit offset fetch for union intersect except";
const AS_ITEM: &str = "write select id, cursor(select …) as lines from …";

#[derive(Debug)]
pub(super) struct Select {
    pub whole: Range<usize>,
    /// The WITH clause, which may be empty.
    pub with: Range<usize>,
    /// The FROM clause, which may be empty. It starts where the select list ends.
    pub from: Range<usize>,
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub(super) enum Item {
    /// Without a label only in the outermost query, whose columns the database names.
    Value(Option<Label>),
    /// `*` or `t.*`
    Star(Range<usize>),
    Cursor(Cursor),
}

#[derive(Debug)]
pub(super) struct Cursor {
    /// With its alias.
    pub whole: Range<usize>,
    pub label: Label,
    pub select: Select,
}

#[derive(Debug)]
pub(super) struct Label {
    pub name: String,
    pub is_quoted: bool,
}

impl Select {
    pub fn with_cursors(tokens: &[Token]) -> Result<Option<Self>, SqlError> {
        (0..tokens.len()).try_for_each(|index| refuse_without_select(&Around { tokens, index }))?;
        let starts: Vec<_> = (0..tokens.len()).filter(|&index| starts_cursor(tokens, index)).collect();
        let Some(&first) = starts.first() else { return Ok(None) };
        let misplaced = |index: usize| {
            let message = "a CURSOR must be a column of the outermost SELECT or of another CURSOR, without UNION";
            SqlError::new(message, AS_ITEM).at(&tokens[index])
        };
        let select = Self::parse(tokens, 0..tokens.len(), 0)?.ok_or_else(|| misplaced(first))?;
        match starts.into_iter().find(|&start| !select.has_cursor_at(start)) {
            Some(start) => Err(misplaced(start)),
            None => Ok(Some(select)),
        }
    }

    pub fn cursors(&self) -> impl Iterator<Item = &Cursor> {
        self.items.iter().filter_map(|item| if let Item::Cursor(cursor) = item { Some(cursor) } else { None })
    }

    fn has_cursor_at(&self, start: usize) -> bool {
        self.cursors().any(|cursor| cursor.whole.start == start || cursor.select.has_cursor_at(start))
    }

    /// `None` if it has no SELECT of its own, or has cursors in a compound one.
    fn parse(tokens: &[Token], whole: Range<usize>, depth: usize) -> Result<Option<Self>, SqlError> {
        let outer = outermost(tokens, whole.clone());
        let is_keyword =
            |index: usize, words| tokens[index].is(words) && !Around { tokens, index }.is(-1, ". as within distinct");
        let find = |from: usize, words| outer.iter().copied().find(|&index| index >= from && is_keyword(index, words));
        let Some(select) = find(0, "select") else { return Ok(None) };
        let from_end = find(select, LATER_CLAUSES).unwrap_or(whole.end);
        let list = list_start(tokens, select).min(from_end)..find(select, "from").unwrap_or(from_end).min(from_end);
        let commas = outer.iter().copied().filter(|index| list.contains(index) && tokens[*index].is(","));
        let (mut items, mut start) = (Vec::new(), list.start);
        for end in commas.chain([list.end]) {
            items.push(Item::parse(tokens, start..end, depth).map_err(|error| match error.offset {
                None => error.at(&tokens[start.min(whole.end - 1)]),
                Some(_) => error,
            })?);
            start = end + 1;
        }
        let parsed = Self { with: whole.start..select, from: list.end..from_end, whole, items };
        Ok((find(select, COMPOUNDS).is_none() || parsed.cursors().next().is_none()).then_some(parsed))
    }
}

impl Item {
    fn parse(tokens: &[Token], whole: Range<usize>, depth: usize) -> Result<Self, SqlError> {
        let own = tokens.get(whole.clone()).unwrap_or_default();
        let label = label_of(own);
        if starts_cursor(tokens, whole.start) {
            let end = token::closing(own, 1)
                .filter(|&end| matches!(&own[end + 1..], [_]) || matches!(&own[end + 1..], [word, _] if word.is("as")));
            let (end, label) = end
                .zip(label)
                .ok_or_else(|| SqlError::new("a CURSOR needs a name, and nothing else, after it", AS_ITEM))?;
            if depth == MAX_DEPTH {
                return Err(SqlError::new(
                    format!("cursors are nested more than {MAX_DEPTH} deep"),
                    "use fewer levels",
                ));
            }
            let select = Select::parse(tokens, whole.start + 2..whole.start + end, depth + 1)?;
            let select = select.ok_or_else(|| {
                SqlError::new("a CURSOR holds a SELECT, which cannot have both cursors and UNION", AS_ITEM)
            })?;
            Ok(Self::Cursor(Cursor { whole, label, select }))
        } else if own.last().is_some_and(|last| last.is("*")) {
            Ok(Self::Star(whole))
        } else if label.is_none() && depth > 0 {
            Err(SqlError::new("this column of a CURSOR needs a name", "add one, as in count(*) as total"))
        } else {
            Ok(Self::Value(label))
        }
    }
}

fn starts_cursor(tokens: &[Token], index: usize) -> bool {
    let at = Around { tokens, index };
    at.is(0, "cursor") && at.is(1, "(") && at.is(2, "select with")
}

/// Only a select list tells the names of a cursor's columns.
fn refuse_without_select(at: &Around) -> Result<(), SqlError> {
    let is_other_query = at.is(2, "values table") || at.is(2, "(") && at.is(3, "select with values table");
    if at.is(0, "cursor") && at.is(1, "(") && is_other_query {
        let hint = "write cursor(select * from (…) as t)";
        return Err(SqlError::new("the query of a CURSOR must start with SELECT or WITH", hint).at(at.token()));
    }
    Ok(())
}

/// The tokens of the range that are in no brackets.
fn outermost(tokens: &[Token], range: Range<usize>) -> Vec<usize> {
    let mut depth = 0;
    let is_outside = |index: &usize| {
        depth += i32::from(tokens[*index].is("( [")) - i32::from(tokens[*index].is(") ]"));
        depth == 0
    };
    range.filter(is_outside).collect()
}

fn list_start(tokens: &[Token], select: usize) -> usize {
    let at = Around { tokens, index: select };
    if at.is(1, "distinct") && at.is(2, "on") {
        token::closing(tokens, select + 3).map_or(tokens.len(), |end| end + 1)
    } else {
        select + 1 + usize::from(at.is(1, "distinct all"))
    }
}

/// The alias of a selected item, or its name if it is a plain column.
fn label_of(item: &[Token]) -> Option<Label> {
    let (last, before) = item.split_last()?;
    let is_plain_column = before.iter().skip(1).step_by(2).all(|token| token.is(".")) && before.len() % 2 == 0;
    let is_alias = before.last().is_some_and(|previous| {
        let ends_operand = previous.is(") ]")
            || previous.kind != Kind::Symbol && !previous.is(OPERATOR_WORDS) && !previous.is("collate over from zone");
        previous.is("as") || ends_operand && !last.is("end isnull notnull")
    });
    let is_name = matches!(last.kind, Kind::Word | Kind::QuotedName) && !last.text.contains("{@");
    (is_name && (is_plain_column || is_alias))
        .then(|| Label { name: last.name().into_owned(), is_quoted: last.kind == Kind::QuotedName })
}
