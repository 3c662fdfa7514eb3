//! From PostgreSQL's text forms to ours. The session's settings make them nearly the same.

use std::str;

use mediator_plugin_sdk::{Column, Error, Kind, Result, Values};
use postgres_protocol::Oid;
use postgres_protocol::message::backend::DataRowBody;
use tokio_postgres::fallible_iterator::FallibleIterator;

pub(crate) const UNSPECIFIED: Oid = 0;
const BOOL: Oid = 16;
const BYTEA: Oid = 17;
const NAME: Oid = 19;
const INT8: Oid = 20;
const INT2: Oid = 21;
const INT4: Oid = 23;
pub(crate) const TEXT: Oid = 25;
const OID: Oid = 26;
const FLOAT4: Oid = 700;
const FLOAT8: Oid = 701;
const BPCHAR: Oid = 1042;
const VARCHAR: Oid = 1043;
const DATE: Oid = 1082;
pub(crate) const TIME: Oid = 1083;
pub(crate) const TIMESTAMP: Oid = 1114;
pub(crate) const TIMESTAMPTZ: Oid = 1184;
pub(crate) const TIMETZ: Oid = 1266;
const NUMERIC: Oid = 1700;

/// For a domain, give its base type, as the server does in results.
pub(crate) fn kind(oid: Oid) -> Kind {
    match oid {
        TEXT | VARCHAR | BPCHAR | NAME => Kind::Text,
        INT2 | INT4 | INT8 | OID => Kind::Integer,
        NUMERIC => Kind::Decimal,
        FLOAT4 | FLOAT8 => Kind::Float,
        BOOL => Kind::Boolean,
        DATE => Kind::Date,
        TIMESTAMP | TIMESTAMPTZ => Kind::DateTime,
        TIME | TIMETZ => Kind::Time,
        BYTEA => Kind::Binary,
        _ => Kind::Other,
    }
}

/// The type that the number would have as a literal.
pub(crate) fn of_number(text: &str) -> Oid {
    match text.parse::<i64>() {
        Ok(integer) if i32::try_from(integer).is_ok() => INT4,
        Ok(_) => INT8,
        Err(_) => NUMERIC,
    }
}

pub(crate) fn write_row(row: &DataRowBody, columns: &[Column], values: &mut Values) -> Result<()> {
    let mut ranges = row.ranges();
    for column in columns {
        let range = ranges.next().map_err(Error::lost)?.ok_or_else(|| Error::lost("a row is too short"))?;
        match range.map(|range| str::from_utf8(&row.buffer()[range])) {
            None => values.null(),
            Some(Ok(text)) => values.build(|out| write_value(out, text, column.kind)),
            Some(Err(_)) => return Err(Error::invalid_utf8(&column.name)),
        }
    }
    Ok(())
}

/// Appends a field of a composite or an item of an array, given PostgreSQL's text and the type.
pub(crate) fn write_part(out: &mut String, text: &str, oid: Oid) -> Option<()> {
    write_value(out, text, kind(oid));
    Some(())
}

fn write_value(out: &mut String, text: &str, kind: Kind) {
    match (kind, text) {
        (Kind::Boolean, _) => out.push_str(if text == "t" { "true" } else { "false" }),
        (Kind::Float | Kind::Decimal, "Infinity") => out.push_str("INF"),
        (Kind::Float | Kind::Decimal, "-Infinity") => out.push_str("-INF"),
        (Kind::Binary, _) => out.extend(text.trim_start_matches("\\x").chars().map(|c| c.to_ascii_uppercase())),
        (Kind::Time, _) => write_time(out, text),
        (Kind::DateTime, _) => match text.split_once(' ') {
            Some((date, time)) if !time.ends_with("BC") => {
                out.extend([date, "T"]);
                write_time(out, time);
            }
            // Infinities and years BC keep the form that PostgreSQL can read back.
            _ => out.push_str(text),
        },
        _ => out.push_str(text),
    }
}

/// PostgreSQL leaves out a zone's minutes when they are zero.
fn write_time(out: &mut String, time: &str) {
    out.push_str(time);
    if matches!(time.as_bytes(), [.., b'+' | b'-', _, _]) {
        out.push_str(":00");
    }
}
