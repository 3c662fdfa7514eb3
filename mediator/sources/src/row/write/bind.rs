//! From a posted element to the value that is bound for its column.

use mediator_xml::Element;

use super::literal;
use super::target::Target;
use crate::catalog::Type;
use crate::row::value::is_endless;
use crate::row::{holds_elements, is_null, misfit, to_column};
use crate::{ColumnKind, Family, Param};

pub(super) fn param(target: &Target, column: usize, element: &Element) -> Result<Param, String> {
    if is_marked_null(element)? {
        return Ok(Param::Null);
    }
    let (name, kind) = (target.name(column), target.table.columns[column].kind);
    let of_type = target.type_of(column).filter(|_| kind == ColumnKind::Other);
    let text = element.text();
    let is_blank = text.trim_ascii().is_empty();
    let written = match of_type {
        Some(of_type) if element.elements().next().is_some() || is_blank => literal::of(target, of_type, element),
        _ if element.elements().next().is_some() => Err(holds_elements(element)),
        // Text for an `xml` column is its markup, if it looks like it.
        Some(of_type @ Type::Xml) if !text.trim_ascii().starts_with('<') => literal::of(target, of_type, element),
        _ if is_blank => return Ok(blank(target, kind, &text)),
        _ => return scalar(target, name, kind, &text),
    };
    Ok(written
        .map_err(|message| format!("in column {name}, {message}"))?
        .map_or(Param::Null, |it| Param::Column(it, kind)))
}

pub(super) fn is_marked_null(element: &Element) -> Result<bool, String> {
    match is_null(element) {
        true if element.elements().next().is_some() || !element.text().trim_ascii().is_empty() => {
            Err(format!("<{:.80}> is marked as NULL but is not empty", element.name.local))
        }
        marked => Ok(marked),
    }
}

/// An element that holds nothing but space is NULL, unless its column has such a value.
pub(super) fn blank(target: &Target, kind: ColumnKind, text: &str) -> Param {
    let is_sqlite = target.family() == Family::Sqlite;
    match kind {
        _ if text.is_empty() && target.source.empty_is_null() => Param::Null,
        ColumnKind::Text => Param::Column(text.to_owned(), kind),
        _ if target.write.from_form => Param::Null,
        ColumnKind::Binary => Param::Column(String::new(), kind),
        _ if is_sqlite && (kind == ColumnKind::Other || target.write.loose) => Param::Text(text.to_owned()),
        _ => Param::Null,
    }
}

pub(super) fn scalar(target: &Target, name: &str, kind: ColumnKind, text: &str) -> Result<Param, String> {
    let is_loose = target.write.loose && target.family() == Family::Sqlite;
    match fitting(target, name, kind, text) {
        Ok(_) if is_loose && kind == ColumnKind::Other => Ok(as_printed(text)),
        Ok(value) => Ok(value.map_or(Param::Null, |value| Param::Column(value, kind))),
        Err(_) if target.family() == Family::Postgres && is_postgres_own(kind, text.trim_ascii()) => {
            Ok(Param::Column(text.trim_ascii().to_owned(), kind))
        }
        // SQLite keeps the time of a value in a DATE column.
        Err(_) if is_loose && kind == ColumnKind::Date => scalar(target, name, ColumnKind::DateTime, text),
        Err(_) if is_loose => Ok(as_printed(text)),
        Err(message) => Err(message),
    }
}

fn fitting(target: &Target, name: &str, kind: ColumnKind, text: &str) -> Result<Option<String>, String> {
    let respelt;
    let text = match (kind, target.write.dates) {
        (ColumnKind::Boolean, _) if target.write.from_form && text == "on" => "true",
        (ColumnKind::Date | ColumnKind::DateTime, Some(read)) if !is_endless(text.trim_ascii()) => {
            respelt = read(text.trim_ascii(), kind).map_err(|message| format!("in column {name}, {message}"))?;
            &respelt
        }
        _ => text,
    };
    to_column(text, kind, None).map_err(|expected| misfit(name, expected, text))
}

/// A number if that is how one is printed, and else text.
pub(super) fn as_printed(text: &str) -> Param {
    match text.parse::<f64>() {
        _ if text.parse::<i64>().is_ok_and(|integer| integer.to_string() == text) => {
            Param::Column(text.to_owned(), ColumnKind::Integer)
        }
        Ok(real) if matches!(text, "INF" | "-INF") || real.is_finite() && real.to_string() == text => {
            Param::Column(text.to_owned(), ColumnKind::Float)
        }
        _ => Param::Text(text.to_owned()),
    }
}

/// What PostgreSQL prints beyond XML Schema's usual forms, and checks itself.
fn is_postgres_own(kind: ColumnKind, text: &str) -> bool {
    let date = text.split(['T', ' ']).next().unwrap_or(text);
    let is_date = date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
        && matches!(date.as_bytes(), [_, _, _, _, .., b'-', _, _, b'-', _, _]);
    let is_far = is_date && (date.len() > "2025-04-07".len() || text.ends_with(" BC"));
    // Before time zones were standardized, their offsets had seconds.
    let has_long_offset = matches!(text.as_bytes(), [.., b'+' | b'-', _, _, b':', _, _, b':', _, _]);
    match kind {
        ColumnKind::Decimal => matches!(text, "NaN" | "INF" | "-INF"),
        ColumnKind::Date => is_far && !text.contains(':'),
        ColumnKind::DateTime => is_far || is_date && has_long_offset,
        ColumnKind::Time => has_long_offset,
        _ => false,
    }
}
