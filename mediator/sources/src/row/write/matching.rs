//! SQL under construction, and the condition that a column holds a posted value.

use super::bind::as_printed;
use super::target::{Role, Target, Value};
use crate::catalog::{Attribute, Type};
use crate::row::value::as_date_time;
use crate::{ColumnKind, Family, Param, Statement};

/// Its parts must be made in the order in which they stand, since some sources do not number their placeholders.
pub(super) struct Builder<'t> {
    target: &'t Target<'t>,
    params: Vec<Param>,
}

impl<'t> Builder<'t> {
    pub fn new(target: &'t Target<'t>) -> Self {
        Builder { target, params: Vec::new() }
    }

    pub fn finish(self, sql: String) -> Statement {
        Statement { sql, params: self.params }
    }

    /// Gives the placeholder.
    pub fn bind(&mut self, param: Param) -> String {
        self.params.push(param);
        self.target.source.dialect().placeholder(self.params.len())
    }

    pub fn has_keys(&mut self, values: &[Value]) -> String {
        let keys = values.iter().filter(|value| value.role == Role::Key);
        keys.map(|key| self.holds(key)).collect::<Vec<_>>().join(" AND ")
    }

    pub fn holds(&mut self, value: &Value) -> String {
        let column = self.target.quoted(value.column);
        if value.param == Param::Null {
            return format!("{column} IS NULL");
        }
        let placeholder = self.bind(value.param.clone());
        match self.target.catalogued(value.column) {
            Some(Attribute { of_type, declared, .. }) if !of_type.has_equality() => {
                format!("CAST({column} AS text) = CAST(CAST({placeholder} AS {declared}) AS text)")
            }
            Some(Attribute { of_type: Type::Composite(_), declared, .. }) => {
                format!("{column} = CAST({placeholder} AS {declared})")
            }
            _ => match self.other_spellings(value, &placeholder) {
                None => format!("{column} = {placeholder}"),
                Some(others) => format!("{column} IN ({placeholder}, {others})"),
            },
        }
    }

    /// What to set a column to. A stored value that is only spelt differently stays as it is.
    pub fn new_value(&mut self, value: &Value) -> String {
        let column = self.target.quoted(value.column);
        if value.role == Role::Kept {
            return column;
        }
        let placeholder = self.bind(value.param.clone());
        match self.other_spellings(value, &placeholder) {
            None => placeholder,
            Some(others) => {
                format!("CASE WHEN {column} COLLATE BINARY IN ({others}) THEN {column} ELSE {placeholder} END")
            }
        }
    }

    /// The other values that SQLite may have stored, and that a page prints the same way.
    fn other_spellings(&mut self, value: &Value, placeholder: &str) -> Option<String> {
        let (Family::Sqlite, Param::Column(text, _) | Param::Text(text)) = (self.target.family(), &value.param) else {
            return None;
        };
        let texts = |texts: Vec<String>| texts.into_iter().map(Param::Text).collect();
        let others: Vec<Param> = match (self.target.table.columns[value.column].kind, &value.param) {
            (ColumnKind::Text, _) => return Some(format!("CAST({placeholder} AS BLOB)")),
            (ColumnKind::Binary, _) => return Some(format!("CAST({placeholder} AS TEXT)")),
            (ColumnKind::Other, _) => untyped(text),
            (_, Param::Column(_, ColumnKind::Date | ColumnKind::DateTime)) => texts(points_in_time(text)),
            (_, Param::Column(_, ColumnKind::Time)) => texts(times_of_day(text)),
            (_, Param::Column(_, ColumnKind::Boolean)) => texts(truth_values(text)),
            _ => Vec::new(),
        };
        let others: Vec<_> = others.into_iter().map(|other| self.bind(other)).collect();
        (!others.is_empty()).then(|| others.join(", "))
    }
}

fn untyped(text: &str) -> Vec<Param> {
    let is_hex = text.len().is_multiple_of(2) && text.chars().all(|c| matches!(c, '0'..='9' | 'A'..='F'));
    let blob = is_hex.then(|| Param::Column(text.to_owned(), ColumnKind::Binary));
    [Param::Text(text.to_owned()), as_printed(text)].into_iter().chain(blob).collect()
}

fn points_in_time(text: &str) -> Vec<String> {
    let full = as_date_time(text).unwrap_or_default();
    let Some((date, time)) = full.split_once('T') else { return Vec::new() };
    let with_time =
        times_of_day(time).into_iter().flat_map(|time| [format!("{date} {time}"), format!("{date}T{time}")]);
    with_time.chain((time == "00:00:00").then(|| date.to_owned())).collect()
}

/// With seconds, and without them if they are zero.
fn times_of_day(time: &str) -> Vec<String> {
    let (minutes, rest) = time.split_at_checked(5).unwrap_or((time, ""));
    let zone = rest.strip_prefix(":00").unwrap_or(rest);
    match zone.starts_with([':', '.']) {
        true => vec![time.to_owned()],
        false => vec![format!("{minutes}:00{zone}"), format!("{minutes}{zone}")],
    }
}

fn truth_values(text: &str) -> Vec<String> {
    let is_true = matches!(text, "true" | "1");
    if is_true { ["true", "TRUE", "True", "t"] } else { ["false", "FALSE", "False", "f"] }.map(str::to_owned).into()
}
