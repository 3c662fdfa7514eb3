//! Functions on strings. Positions count characters.

use std::ops::Range;

use super::Call;
use crate::error::Result;
use crate::syntax::Uses;
use crate::{Text, Value, is_space, round_double};

pub(super) fn concat<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let parts = (0..call.arguments.len()).map(|index| call.string(index));
    // A function may recurse, and each level would hold a copy of the parts before it.
    if call.arguments.iter().any(|argument| argument.uses.any_of(Uses::CHANCE)) {
        return join(call, parts.collect::<Result<Vec<_>>>()?.into_iter().map(Ok));
    }
    join(call, parts)
}

fn join<'c, 't>(call: &Call<'c, 't>, parts: impl Iterator<Item = Result<Text<'c>>>) -> Result<Value<'t>> {
    let mut joined = String::with_capacity(48);
    for part in parts {
        let part = part?;
        call.check_length(joined.len() + part.len())?;
        joined.push_str(&part);
    }
    call.built(joined)
}

pub(super) fn test<'t>(call: &Call<'_, 't>, holds: fn(&str, &str) -> bool) -> Result<Value<'t>> {
    Ok(Value::Boolean(holds(&call.string(0)?, &call.string(1)?)))
}

/// `side` is given the place of the separator and the length of the text.
pub(super) fn split<'t>(call: &Call<'_, 't>, side: fn(Range<usize>, usize) -> Range<usize>) -> Result<Value<'t>> {
    let (text, separator) = (call.text(0)?, call.string(1)?);
    let found = find(call.evaluator.read(&text)?, &separator);
    Ok(Value::String(text.slice(found.map_or(0..0, |at| side(at..at + separator.len(), text.len())))))
}

fn find(text: &str, part: &str) -> Option<usize> {
    memchr::memmem::find(text.as_bytes(), part.as_bytes())
}

pub(super) fn substring<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let (text, start) = (call.text(0)?, round_double(call.double(1)?));
    let end = if call.arguments.len() > 2 { start + round_double(call.double(2)?) } else { f64::INFINITY };
    // The casts saturate, and turn NaN into 0.
    let (skipped, last) = ((start - 1.0) as usize, if start.is_nan() { 0 } else { (end - 1.0) as usize });
    let from = length_of(call.evaluator.read(&text)?, skipped);
    Ok(Value::String(text.slice(from..from + length_of(&text[from..], last.saturating_sub(skipped)))))
}

/// The bytes that the first so many characters take.
fn length_of(text: &str, characters: usize) -> usize {
    match text.as_bytes().get(..characters) {
        None => text.len(),
        Some(start) if start.is_ascii() => characters,
        Some(_) => text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset),
    }
}

pub(super) fn normalize_space<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let text = call.text(0)?;
    let start = text.len() - call.evaluator.read(&text)?.trim_start_matches(is_space).len();
    let trimmed = text[start..].trim_end_matches(is_space);
    if !trimmed.as_bytes().windows(2).any(|pair| matches!(pair, [b'\t' | b'\n' | b'\r', _] | b"  ")) {
        return Ok(Value::String(text.slice(start..start + trimmed.len())));
    }
    let mut normalized = String::with_capacity(trimmed.len());
    for word in trimmed.split(is_space).filter(|word| !word.is_empty()) {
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
    call.built(if from.is_ascii() && to.is_ascii() { translate_ascii } else { translate_any }(&text, &from, &to))
}

fn translate_ascii(text: &str, from: &str, to: &str) -> String {
    const DROPPED: u8 = u8::MAX;
    let mut table: [u8; 128] = std::array::from_fn(|code| code as u8);
    // Backwards, so that the first mention of a character stays.
    for (position, code) in from.bytes().enumerate().rev() {
        table[usize::from(code)] = to.as_bytes().get(position).copied().unwrap_or(DROPPED);
    }
    let replace = |c| table.get(c as usize).map_or(Some(c), |&code| (code != DROPPED).then_some(code.into()));
    let mut translated = String::with_capacity(text.len());
    translated.extend(text.chars().filter_map(replace));
    translated
}

fn translate_any(text: &str, from: &str, to: &str) -> String {
    let mut replacements = to.chars();
    let mut table: Vec<(char, Option<char>)> = from.chars().map(|c| (c, replacements.next())).collect();
    // The sort is stable, so the first mention of a character stays.
    table.sort_by_key(|entry| entry.0);
    table.dedup_by_key(|entry| entry.0);
    let replace = |c| table.binary_search_by_key(&c, |entry| entry.0).map_or(Some(c), |found| table[found].1);
    text.chars().filter_map(replace).collect()
}
