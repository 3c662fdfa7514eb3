//! What restricts a simple value, after all derivations.

use xsd_schema::FacetSet;
use xsd_schema::types::ExplicitTimezone;

use super::Notes;
use super::notes::Texts;

#[derive(Clone, Debug, Default)]
pub struct Facets {
    /// The built-in type that the value derives from, as `positiveInteger`. Empty for a list or a union.
    pub built_in: String,
    /// In the schema's order. Empty if any value will do.
    pub enumeration: Vec<(String, Notes)>,
    /// These four include the range of a built-in type.
    pub min_inclusive: Option<String>,
    pub min_exclusive: Option<String>,
    pub max_inclusive: Option<String>,
    pub max_exclusive: Option<String>,
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,
    pub total_digits: Option<u32>,
    pub fraction_digits: Option<u32>,
    pub needs_time_zone: bool,
    /// All of it in words, which complete "expected …".
    pub description: String,
}

impl Facets {
    /// `steps` has the facets of each derivation, the latest first.
    pub(super) fn new(built_in: &str, steps: &[&FacetSet], description: String, texts: &Texts) -> Self {
        let text = |read: fn(&FacetSet) -> Option<&String>| steps.iter().find_map(|step| read(step)).cloned();
        let length = steps.iter().find_map(|step| Some(step.length.as_ref()?.value));
        let enumeration = steps.iter().find_map(|step| step.enumeration.as_ref());
        let zone = steps.iter().find_map(|step| Some(step.explicit_timezone.as_ref()?.value));
        let (min, max) = range(built_in);
        Self {
            built_in: built_in.to_owned(),
            enumeration: enumeration.map(|facet| texts.enumeration(&facet.source)).unwrap_or_default(),
            min_inclusive: text(|step| Some(&step.min_inclusive.as_ref()?.value)).or(min.map(|min| min.to_string())),
            min_exclusive: text(|step| Some(&step.min_exclusive.as_ref()?.value)),
            max_inclusive: text(|step| Some(&step.max_inclusive.as_ref()?.value)).or(max.map(|max| max.to_string())),
            max_exclusive: text(|step| Some(&step.max_exclusive.as_ref()?.value)),
            min_length: length.or_else(|| steps.iter().find_map(|step| Some(step.min_length.as_ref()?.value))),
            max_length: length.or_else(|| steps.iter().find_map(|step| Some(step.max_length.as_ref()?.value))),
            total_digits: steps.iter().find_map(|step| Some(step.total_digits.as_ref()?.value)),
            fraction_digits: steps.iter().find_map(|step| Some(step.fraction_digits.as_ref()?.value)),
            needs_time_zone: built_in == "dateTimeStamp" || zone == Some(ExplicitTimezone::Required),
            description,
        }
    }
}

/// The least and the greatest value of a built-in type of whole numbers.
pub(super) fn range(built_in: &str) -> (Option<i128>, Option<i128>) {
    let between = |min: i128, max: i128| (Some(min), Some(max));
    match built_in {
        "positiveInteger" => (Some(1), None),
        "nonNegativeInteger" => (Some(0), None),
        "negativeInteger" => (None, Some(-1)),
        "nonPositiveInteger" => (None, Some(0)),
        "long" => between(i64::MIN.into(), i64::MAX.into()),
        "int" => between(i32::MIN.into(), i32::MAX.into()),
        "short" => between(i16::MIN.into(), i16::MAX.into()),
        "byte" => between(i8::MIN.into(), i8::MAX.into()),
        "unsignedLong" => between(0, u64::MAX.into()),
        "unsignedInt" => between(0, u32::MAX.into()),
        "unsignedShort" => between(0, u16::MAX.into()),
        "unsignedByte" => between(0, u8::MAX.into()),
        _ => (None, None),
    }
}
