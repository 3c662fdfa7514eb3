//! Facets in plain words. The validator has the last word on all else.

use std::cmp::Ordering;

use mediator_xml::{Facets, ScalarType};
use mediator_xpath::Value;

pub(super) fn check(clean: &str, scalar: ScalarType, facets: &Facets) -> Result<(), String> {
    let fault = range(clean, scalar, facets).or_else(|| digits(clean, facets)).or_else(|| length(clean, facets));
    fault.map_or(Ok(()), Err)
}

fn range(clean: &str, scalar: ScalarType, facets: &Facets) -> Option<String> {
    let bounds = [
        (&facets.min_exclusive, Ordering::is_gt as fn(Ordering) -> bool, "more than", "after"),
        (&facets.max_exclusive, Ordering::is_lt, "less than", "before"),
        (&facets.min_inclusive, Ordering::is_ge, "at least", "no earlier than"),
        (&facets.max_inclusive, Ordering::is_le, "at most", "no later than"),
    ];
    bounds.into_iter().find_map(|(bound, holds, for_number, for_moment)| {
        let bound = bound.as_deref()?;
        let (order, words) = match (Value::parse(scalar, clean).ok()?, Value::parse(scalar, bound).ok()?) {
            (Value::Decimal(a), Value::Decimal(b)) => (a.cmp(&b), for_number),
            (Value::Moment(a), Value::Moment(b)) => (a.instant().cmp(&b.instant()), for_moment),
            _ if facets.built_in == "time" && clean.len() == bound.len() && clean.len() == 8 => {
                (clean.cmp(bound), for_moment)
            }
            _ => return None,
        };
        (!holds(order)).then(|| format!("Must be {words} {}", bound.replace('T', " ")))
    })
}

fn digits(clean: &str, facets: &Facets) -> Option<String> {
    let (whole, fraction) = clean.split_once('.').unwrap_or((clean, ""));
    let (whole, fraction) = (whole.trim_start_matches(['-', '0']).len(), fraction.trim_end_matches('0').len());
    match (facets.fraction_digits, facets.total_digits) {
        (Some(0), _) if fraction > 0 => Some("Enter a whole number".into()),
        (Some(most), _) if fraction > most as usize => {
            Some(format!("Use at most {}", count(most.into(), "decimal place")))
        }
        (_, Some(most)) if whole + fraction > most as usize => {
            Some(format!("Use at most {}", count(most.into(), "digit")))
        }
        _ => None,
    }
}

fn length(clean: &str, facets: &Facets) -> Option<String> {
    // Other types count items or bytes, or collapse white space first.
    if !matches!(facets.built_in.as_str(), "string" | "normalizedString" | "anyURI")
        && (clean.contains("  ") || facets.built_in != "token")
    {
        return None;
    }
    let has = clean.chars().count() as u64;
    let (words, limit) = match (facets.min_length, facets.max_length) {
        (Some(least), Some(most)) if least == most && has != most => ("exactly", most),
        (Some(least), _) if has < least => ("at least", least),
        (_, Some(most)) if has > most => ("at most", most),
        _ => return None,
    };
    Some(format!("Use {words} {}; this has {has}", count(limit, "character")))
}

fn count(number: u64, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
