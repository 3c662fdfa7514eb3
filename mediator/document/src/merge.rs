use std::collections::BTreeSet;

use mediator_xml::{Element, Shape};
use serde::{Deserialize, Serialize};

use crate::fields::{Fields, Occurrence, changed_fields, fields_of};

/// What a push does about changes that others made to the original meanwhile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnConflict {
    /// Keeps them, unless both sides changed one field.
    #[default]
    Merge,
    /// Refuses to write over any.
    Fail,
    /// Loses them.
    Overwrite,
}

/// A field with both sides' values. Each side lists its occurrences, and none if it lacks the field.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub field: String,
    pub mine: Vec<Element>,
    pub theirs: Vec<Element>,
}

/// The fields of `mine` to write over `theirs`, where both descend from `base`.
///
/// A field changed on both sides is a conflict even if the values agree: two sales that each take the stock from
/// 5 to 4 are two sales.
pub fn merge(
    base: &Element,
    mine: &Element,
    theirs: &Element,
    rule: OnConflict,
    shape: Option<&Shape>,
) -> Result<BTreeSet<String>, Vec<Conflict>> {
    if rule == OnConflict::Overwrite {
        return Ok(changed_fields(theirs, mine, shape));
    }
    let changed = changed_fields(base, mine, shape);
    let mut contested = changed_fields(base, theirs, shape);
    if rule == OnConflict::Merge {
        contested.retain(|field| changed.contains(field));
    }
    if contested.is_empty() { Ok(changed) } else { Err(conflicts(&contested, mine, theirs)) }
}

pub fn conflicts(fields: &BTreeSet<String>, mine: &Element, theirs: &Element) -> Vec<Conflict> {
    let (mine, theirs) = (fields_of(mine), fields_of(theirs));
    let conflict =
        |field: &String| Conflict { field: field.clone(), mine: values(&mine, field), theirs: values(&theirs, field) };
    fields.iter().map(conflict).collect()
}

fn values(fields: &Fields, name: &str) -> Vec<Element> {
    let value = |occurrence: &Occurrence| match *occurrence {
        Occurrence::Element(element) => element.clone(),
        Occurrence::Attribute(attribute) => Element::with_text("value", attribute.value.as_str()),
        Occurrence::Text(text) => Element::with_text("value", text),
    };
    fields.get(name).into_iter().flatten().map(value).collect()
}
