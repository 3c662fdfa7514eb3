//! Stored values as text. One that does not fit its column's declared type is given as it is stored.

use std::fmt::Write;
use std::iter::repeat_n;
use std::sync::Arc;

use mediator_plugin_sdk::blocking::RowWriter;
use mediator_plugin_sdk::{Column, Error, Kind, Result, Values};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Row, Statement};

use crate::bind;
use crate::declared::Declared;
use crate::errors::translate;

/// Runs the statement to its end.
pub(crate) fn all(statement: &mut Statement<'_>, out: &mut RowWriter) -> Result<()> {
    // A cached statement's columns are current only after its first step, which notices a changed schema.
    let mut layout = None;
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next().map_err(translate)? {
        let layout = layout.get_or_insert_with(|| Layout::of(row.as_ref()));
        out.add_row(|values| layout.write(row, values))?;
    }
    drop(rows);
    let Layout { columns, types } = layout.unwrap_or_else(|| Layout::of(statement));
    out.set_columns(columns);
    out.set_types(types.into_iter().map(Declared::number).collect());
    Ok(())
}

struct Layout {
    columns: Arc<[Column]>,
    types: Vec<Declared>,
}

impl Layout {
    fn of(statement: &Statement<'_>) -> Layout {
        let describe = |column: rusqlite::Column<'_>| {
            let declared = Declared::parse(column.decl_type().unwrap_or_default());
            (Column::new(column.name(), declared.kind), declared)
        };
        let (columns, types): (Vec<_>, _) = statement.columns().map(describe).unzip();
        Layout { columns: columns.into(), types }
    }

    fn write(&self, row: &Row<'_>, values: &mut Values) -> Result<()> {
        for (index, &declared) in self.types.iter().enumerate() {
            let mut written = Some(());
            match row.get_ref(index).map_err(translate)? {
                ValueRef::Null => values.null(),
                value => values.build(|out| written = write_value(out, value, declared)),
            }
            written.ok_or_else(|| Error::invalid_utf8(&self.columns[index].name))?;
        }
        Ok(())
    }
}

/// Appends a value that the host had packed: `'` and text, or else what `quote` gives. `None` if it is neither.
pub(crate) fn write_part(out: &mut String, part: &str, own_type: u32) -> Option<()> {
    let value = if let Some(text) = part.strip_prefix('\'') {
        Value::Text(text.to_owned())
    } else if let Some(hex) = part.strip_prefix("X'") {
        bind::binary(hex.strip_suffix('\'')?)?
    } else {
        part.parse().map(Value::Integer).or_else(|_| part.parse().map(Value::Real)).ok()?
    };
    write_value(out, (&value).into(), Declared::from_number(own_type))
}

/// `None` for text that is not UTF-8.
#[inline]
fn write_value(out: &mut String, value: ValueRef<'_>, Declared { kind, scale }: Declared) -> Option<()> {
    match (value, kind) {
        (ValueRef::Null, _) => {}
        (ValueRef::Integer(flag @ (0 | 1)), Kind::Boolean) => out.push_str(if flag == 1 { "true" } else { "false" }),
        (ValueRef::Integer(integer), _) => write_number(out, integer, scale),
        (ValueRef::Real(f64::INFINITY), _) => out.push_str("INF"),
        (ValueRef::Real(f64::NEG_INFINITY), _) => out.push_str("-INF"),
        (ValueRef::Real(real), _) => write_number(out, real, scale),
        (ValueRef::Text(bytes), Kind::Binary) => write_hex(out, bytes),
        (ValueRef::Text(bytes), _) | (ValueRef::Blob(bytes), Kind::Text) => {
            write_text(out, str::from_utf8(bytes).ok()?, kind)
        }
        (ValueRef::Blob(bytes), _) => write_hex(out, bytes),
    }
    Some(())
}

/// Rust writes a float in the fewest digits that give it back, and never with an exponent. Zeros are added up to the
/// scale; digits beyond it are kept, since they are what is stored.
fn write_number(out: &mut String, number: impl std::fmt::Display, scale: u8) {
    let start = out.len();
    let _ = write!(out, "{number}");
    if scale > 0 {
        let decimals = out[start..].split_once('.').map_or(0, |(_, fraction)| fraction.len());
        if decimals == 0 {
            out.push('.');
        }
        out.extend(repeat_n('0', usize::from(scale).saturating_sub(decimals)));
    }
}

fn write_hex(out: &mut String, bytes: &[u8]) {
    let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
    out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
}

fn write_text(out: &mut String, text: &str, kind: Kind) {
    match kind {
        Kind::Boolean if text.eq_ignore_ascii_case("true") || text == "t" => out.push_str("true"),
        Kind::Boolean if text.eq_ignore_ascii_case("false") || text == "f" => out.push_str("false"),
        Kind::Time if fits(text, "00:00") => write_time(out, text),
        Kind::Date | Kind::DateTime if fits(text, "0000-00-00") => match (text.split_at(10), kind) {
            ((date, "" | " 00:00:00" | "T00:00:00"), Kind::Date) => out.push_str(date),
            ((date, ""), _) => out.extend([date, "T00:00:00"]),
            ((date, time), _) if fits(time, " 00:00") || fits(time, "T00:00") => {
                out.extend([date, "T"]);
                write_time(out, &time[1..]);
            }
            _ => out.push_str(text),
        },
        _ => out.push_str(text),
    }
}

/// SQLite allows a time without seconds, and XML Schema does not.
fn write_time(out: &mut String, time: &str) {
    let (minutes, rest) = time.split_at(5);
    out.extend([minutes, if rest.starts_with(':') { "" } else { ":00" }, rest]);
}

/// Whether `text` starts like `pattern`, in which `0` stands for any digit.
pub(crate) fn fits(text: &str, pattern: &str) -> bool {
    let matches = |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() >= pattern.len() && text.bytes().zip(pattern.bytes()).all(matches)
}
