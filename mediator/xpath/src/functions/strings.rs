//! Functions on strings. Positions count characters.

use super::Call;
use super::numbers::round_double;
use crate::error::Result;
use crate::{Value, is_space};

pub(super) fn concat<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let mut joined = String::new();
    for index in 0..call.arguments.len() {
        let part = call.string(index)?;
        call.check_length(joined.len() + part.len())?;
        joined.push_str(&part);
    }
    call.built(joined)
}

pub(super) fn test<'t>(call: &Call<'_, 't>, holds: fn(&str, &str) -> bool) -> Result<Value<'t>> {
    Ok(Value::Boolean(holds(&call.string(0)?, &call.string(1)?)))
}

pub(super) fn split<'t>(call: &Call<'_, 't>, side: for<'s> fn(&'s str, &'s str) -> &'s str) -> Result<Value<'t>> {
    let (text, separator) = (call.string(0)?, call.string(1)?);
    call.built(text.split_once(&*separator).map_or("", |(before, after)| side(before, after)).to_owned())
}

pub(super) fn substring<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let (text, start) = (call.string(0)?, round_double(call.double(1)?));
    let end = if call.arguments.len() > 2 { start + round_double(call.double(2)?) } else { f64::INFINITY };
    // The casts saturate, and turn NaN into 0.
    let (skipped, last) = ((start - 1.0) as usize, if start.is_nan() { 0 } else { (end - 1.0) as usize });
    call.built(text.chars().take(last).skip(skipped).collect())
}

pub(super) fn normalize_space<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let mut normalized = String::new();
    for word in call.string(0)?.split(is_space).filter(|word| !word.is_empty()) {
        if !normalized.is_empty() {
            normalized.push(' ');
        }
        normalized.push_str(word);
    }
    call.built(normalized)
}

pub(super) fn translate<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let (text, from, to) = (call.string(0)?, call.string(1)?, call.string(2)?);
    call.evaluator.spend(text.len() + from.len())?;
    let mut replacements = to.chars();
    let mut table: Vec<(char, Option<char>)> = from.chars().map(|c| (c, replacements.next())).collect();
    // The sort is stable, so the first mention of a character stays.
    table.sort_by_key(|entry| entry.0);
    table.dedup_by_key(|entry| entry.0);
    let replace = |c| table.binary_search_by_key(&c, |entry| entry.0).map_or(Some(c), |found| table[found].1);
    call.built(text.chars().filter_map(replace).collect())
}
