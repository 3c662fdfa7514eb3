//! The scalar type of simple content, and what it accepts in plain words.

use xsd_schema::arenas::SimpleTypeDefData;
use xsd_schema::parser::frames::ComplexContentResult;
use xsd_schema::{FacetSet, SchemaSet, TypeKey, XmlTypeCode};

use super::explain::alternatives;
use super::facets::{Facets, range};
use super::notes::Texts;
use super::shape::Value;
use crate::ScalarType;

/// `None` unless the type has simple content.
pub(super) fn read(set: &SchemaSet, texts: &Texts, key: TypeKey) -> Option<Value> {
    let mut facets = Vec::new();
    let mut current = key;
    let (name, (scalar, kind)) = loop {
        current = match current {
            TypeKey::Complex(key) => {
                let data = &set.arenas.complex_types[key];
                let ComplexContentResult::Simple(content) = &data.content else { return None };
                facets.push(&content.facets);
                data.resolved_simple_content_type.or(data.resolved_base_type)?
            }
            TypeKey::Simple(key) => {
                let data = &set.arenas.simple_types[key];
                if let Some(code) = set.get_type_code(key) {
                    let name = data.name.map_or("", |name| set.name_table.resolve_ref(name));
                    break (name, built_in(code, name));
                }
                facets.push(&data.facets);
                match composite(set, texts, data) {
                    Some(kind) => break ("", (ScalarType::String, kind)),
                    None => data.resolved_base_type?,
                }
            }
        };
    };
    Some(Value { scalar, facets: Facets::new(name, &facets, describe(kind, &facets), texts) })
}

/// Describes a list or a union.
fn composite(set: &SchemaSet, texts: &Texts, data: &SimpleTypeDefData) -> Option<String> {
    if let Some(item) = data.resolved_item_type {
        return Some(format!("a list, each item being {}", read(set, texts, item)?.facets.description));
    }
    let members = data.resolved_member_types.iter().filter_map(|&member| read(set, texts, member));
    members.map(|member| member.facets.description).reduce(|before, member| format!("{before}, or {member}"))
}

fn built_in(code: XmlTypeCode, name: &str) -> (ScalarType, String) {
    use XmlTypeCode as Code;
    let whole = |range: &str| (ScalarType::Integer, format!("a whole number{range}"));
    match code {
        Code::Boolean => (ScalarType::Boolean, "true or false".into()),
        Code::Decimal | Code::Float | Code::Double => (ScalarType::Decimal, "a number such as 12.50".into()),
        Code::Integer => whole(""),
        Code::PositiveInteger => whole(" above 0"),
        Code::NegativeInteger => whole(" below 0"),
        Code::NonNegativeInteger => whole(" of 0 or more"),
        Code::NonPositiveInteger => whole(" of 0 or less"),
        _ if let (Some(min), Some(max)) = range(name) => whole(&format!(" from {min} to {max}")),
        Code::Date => (ScalarType::Date, "a date such as 2030-12-31".into()),
        Code::DateTime | Code::DateTimeStamp => {
            (ScalarType::DateTime, "a date and time such as 2030-12-31T14:30:00Z".into())
        }
        Code::Time => (ScalarType::String, "a time such as 14:30:00".into()),
        Code::String | Code::NormalizedString | Code::Token => (ScalarType::String, "text".into()),
        _ => (ScalarType::String, format!("a value of the type xs:{name}")),
    }
}

/// `steps` has the facets of each derivation, the latest first.
fn describe(kind: String, steps: &[&FacetSet]) -> String {
    let kind = steps.iter().find_map(|facets| facets.enumeration.as_ref()).map_or(kind, |enumeration| {
        let mut values: Vec<&str> = enumeration.values.iter().map(String::as_str).collect();
        values.sort_unstable();
        alternatives(&values)
    });
    let bounds = BOUNDS.iter().filter_map(|bound| steps.iter().find_map(|facets| bound(facets)));
    let patterns = steps.iter().flat_map(|facets| &facets.patterns).map(|patterns| {
        let patterns: Vec<&str> = patterns.iter().map(|pattern| pattern.value.as_str()).collect();
        format!("matching {}", alternatives(&patterns))
    });
    let mut parts = vec![kind];
    for part in bounds.chain(patterns) {
        if !parts.contains(&part) {
            parts.push(part);
        }
    }
    parts.join(", ")
}

const BOUNDS: [fn(&FacetSet) -> Option<String>; 9] = [
    |facets| Some(format!("at least {}", facets.min_inclusive.as_ref()?.value)),
    |facets| Some(format!("above {}", facets.min_exclusive.as_ref()?.value)),
    |facets| Some(format!("at most {}", facets.max_inclusive.as_ref()?.value)),
    |facets| Some(format!("below {}", facets.max_exclusive.as_ref()?.value)),
    |facets| Some(format!("of length {}", facets.length.as_ref()?.value)),
    |facets| Some(format!("of length {} or more", facets.min_length.as_ref()?.value)),
    |facets| Some(format!("of length {} or less", facets.max_length.as_ref()?.value)),
    |facets| Some(format!("with at most {} digits", facets.total_digits.as_ref()?.value)),
    |facets| Some(format!("with at most {} digits after the point", facets.fraction_digits.as_ref()?.value)),
];
