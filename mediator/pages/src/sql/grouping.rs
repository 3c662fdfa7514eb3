//! PostgreSQL finds an expression of GROUP BY, or of ORDER BY after DISTINCT, elsewhere in the query only if both have
//! the same placeholders. Other parameters keep their own, since each may need another type.

use std::ops::Range;

use super::piece::{Part, Piece};
use super::token::{Kind, Token, closing};

const AFTER_ITEM: &str = ", ) asc desc nulls having window order limit offset fetch for union intersect except";

pub(super) fn mark_repeats(tokens: &[Token], pieces: &mut [Piece]) {
    if !tokens.iter().any(|token| token.is("group distinct")) {
        return;
    }
    for item in (0..tokens.len()).filter(|&index| tokens[index].is("by")).flat_map(|by| items(tokens, by + 1)) {
        if !pieces[item.clone()].iter().any(Piece::is_bound) {
            continue;
        }
        let is_copy = |start: &usize| {
            !tokens[..*start].last().is_some_and(|before| before.is("."))
                && item.clone().zip(*start..).all(|(one, other)| are_alike(tokens, pieces, one, other))
        };
        let copies: Vec<_> = (0..=tokens.len() - item.len()).filter(is_copy).collect();
        for &start in copies.iter().skip(1) {
            for (first, repeat) in (copies[0]..).zip(start..start + item.len()) {
                if pieces[repeat].is_bound() {
                    pieces[repeat].repeats = repeat - first + pieces[first].repeats;
                }
            }
        }
    }
}

/// The expressions of the list that begins at `start`.
fn items(tokens: &[Token], mut start: usize) -> Vec<Range<usize>> {
    let (mut items, mut end) = (Vec::new(), start);
    loop {
        while let Some(token) = tokens.get(end).filter(|token| !token.is(AFTER_ITEM)) {
            end = 1 + if token.is("(") { closing(tokens, end).unwrap_or(end) } else { end };
        }
        items.push(start..end);
        while tokens.get(end).is_some_and(|token| token.is("asc desc nulls first last")) {
            end += 1;
        }
        if !tokens.get(end).is_some_and(|token| token.is(",")) {
            return items;
        }
        end += 1;
        start = end;
    }
}

fn are_alike(tokens: &[Token], pieces: &[Piece], one: usize, other: usize) -> bool {
    match (&pieces[one].part, &pieces[other].part) {
        (Part::Bare(one, _, room), Part::Bare(other, _, other_room)) => {
            (one.name(), one.is_array(), room) == (other.name(), other.is_array(), other_room)
        }
        _ if tokens[one].kind == Kind::Word => tokens[one].text.eq_ignore_ascii_case(tokens[other].text),
        _ => tokens[one].text == tokens[other].text && pieces[one].is_bound() == pieces[other].is_bound(),
    }
}
