//! PostgreSQL's text for composites and arrays. Each function that reads it gives `None` for any other text.

use std::borrow::Cow;

/// PostgreSQL's own limit.
const MAX_DIMENSIONS: usize = 6;

#[derive(Debug, PartialEq)]
pub enum Item<'a> {
    Null,
    Value(Cow<'a, str>),
    /// A further dimension.
    List(Vec<Item<'a>>),
}

/// The text as a field of a composite or an item of an array.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Takes a record of `width` fields, such as `(7,"a b",)`, off the front. NULL is `None`.
pub fn take_record<'a>(rest: &mut &'a str, width: usize) -> Option<Vec<Option<Cow<'a, str>>>> {
    let mut fields = Vec::with_capacity(width);
    *rest = rest.strip_prefix('(')?;
    for index in 0..width {
        *rest = if index == 0 { rest } else { rest.strip_prefix(',')? };
        fields.push(if rest.starts_with([',', ')']) { None } else { Some(take_value(rest, [',', ')'])?) });
    }
    *rest = rest.strip_prefix(')')?;
    Some(fields)
}

/// The items of `{1,NULL,"a b"}`. An array that does not start at 1 is written otherwise, and gives `None`.
pub fn array_items(mut text: &str, delimiter: char) -> Option<Vec<Item<'_>>> {
    take_list(&mut text, delimiter, 1).filter(|_| text.is_empty())
}

fn take_list<'a>(rest: &mut &'a str, delimiter: char, dimension: usize) -> Option<Vec<Item<'a>>> {
    let mut items = Vec::new();
    *rest = rest.strip_prefix('{').filter(|_| dimension <= MAX_DIMENSIONS)?;
    while !rest.starts_with('}') {
        *rest = if items.is_empty() { rest } else { rest.strip_prefix(delimiter)? };
        let is_quoted = rest.starts_with('"');
        items.push(if rest.starts_with('{') {
            Item::List(take_list(rest, delimiter, dimension + 1)?)
        } else {
            let value = take_value(rest, [delimiter, '}'])?;
            if value == "NULL" && !is_quoted { Item::Null } else { Item::Value(value) }
        });
    }
    *rest = &rest[1..];
    Some(items)
}

fn take_value<'a>(rest: &mut &'a str, ends: [char; 2]) -> Option<Cow<'a, str>> {
    let Some(mut quoted) = rest.strip_prefix('"') else {
        let value;
        (value, *rest) = rest.split_at(rest.find(ends)?);
        return Some(value.into());
    };
    let mut value = Cow::Borrowed("");
    loop {
        let (plain, after) = quoted.split_at(quoted.find(['"', '\\'])?);
        value += plain;
        if after.starts_with('"') && !after.starts_with("\"\"") {
            *rest = &after[1..];
            return Some(value);
        }
        let mut escaped = after[1..].chars();
        value.to_mut().push(escaped.next()?);
        quoted = escaped.as_str();
    }
}
