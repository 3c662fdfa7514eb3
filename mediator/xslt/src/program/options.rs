//! The options of `xsl:sort`, `xsl:number` and `exsl:document`, which are attribute value templates but often constant.

use mediator_xml::output::{Method, Settings};

use super::Avt;
use crate::format::{Collation, Numbering};

pub const METHODS: &[(&str, Method)] = &[("xml", Method::Xml), ("html", Method::Html), ("text", Method::Text)];

pub enum Configured<T> {
    Fixed(T),
    /// One for each of [`FromAttributes::NAMES`].
    Computed(Box<[Option<Avt>]>),
}

pub trait FromAttributes: Sized {
    const NAMES: &[&str];

    /// Takes one value for each of the names.
    fn from_attributes(values: &[Option<&str>]) -> Result<Self, String>;
}

pub struct SortOrder {
    pub is_descending: bool,
    /// None for numbers.
    pub collation: Option<Collation>,
}

impl FromAttributes for SortOrder {
    const NAMES: &[&str] = &["order", "data-type", "case-order", "lang"];

    fn from_attributes(values: &[Option<&str>]) -> Result<Self, String> {
        let is_descending = is_second("order", values[0], ["ascending", "descending"])? == Some(true);
        let is_numeric = is_second("data-type", values[1], ["text", "number"])? == Some(true);
        let upper_first = is_second("case-order", values[2], ["lower-first", "upper-first"])?;
        let collation = if is_numeric { None } else { Some(Collation::new(values[3], upper_first)?) };
        Ok(Self { is_descending, collation })
    }
}

impl FromAttributes for Numbering {
    const NAMES: &[&str] = &["format", "letter-value", "grouping-separator", "grouping-size"];

    fn from_attributes(values: &[Option<&str>]) -> Result<Self, String> {
        // XSLT has either attribute ignored without the other.
        let grouping = values[2].zip(values[3]).map(|(separator, size)| grouping(separator, size)).transpose()?;
        Numbering::new(values[0].unwrap_or("1"), values[1], grouping.flatten())
    }
}

impl FromAttributes for Settings {
    const NAMES: &[&str] = &[
        "method",
        "version",
        "encoding",
        "omit-xml-declaration",
        "standalone",
        "doctype-public",
        "doctype-system",
        "indent",
        "media-type",
    ];

    fn from_attributes(values: &[Option<&str>]) -> Result<Self, String> {
        // A stylesheet cannot leave an attribute out at run time, so it gives an empty one.
        let value = |index: usize| values[index].map(str::trim_ascii).filter(|value| !value.is_empty());
        let text = |index| value(index).map(str::to_owned);
        let flag = |index: usize| is_second(Self::NAMES[index], value(index), ["no", "yes"]);
        let settings = Self {
            method: value(0).map(method).transpose()?,
            version: text(1),
            encoding: text(2),
            omit_declaration: flag(3)? == Some(true),
            standalone: flag(4)?,
            doctype_public: text(5),
            doctype_system: text(6),
            indent: flag(7)?,
            media_type: text(8),
            cdata_elements: Vec::new(),
        };
        settings.check().map(|()| settings)
    }
}

fn method(name: &str) -> Result<Method, String> {
    let found = METHODS.iter().find(|(word, _)| *word == name).map(|(_, method)| *method);
    found.ok_or_else(|| format!("`method` must be `xml`, `html` or `text`, not `{name:.80}`"))
}

fn is_second(attribute: &str, value: Option<&str>, [first, second]: [&str; 2]) -> Result<Option<bool>, String> {
    match value {
        Some(value) if value != first && value != second => {
            Err(format!("`{attribute}` must be `{first}` or `{second}`, not `{value:.80}`"))
        }
        _ => Ok(value.map(|value| value == second)),
    }
}

fn grouping(separator: &str, size: &str) -> Result<Option<(char, usize)>, String> {
    let size = size.trim_ascii().parse().map_err(|_| format!("`grouping-size` must be a count, not `{size:.80}`"))?;
    if separator.is_empty() || size == 0 {
        return Ok(None);
    }
    let character = separator.parse().map_err(|_| "`grouping-separator` must be one character")?;
    Ok(Some((character, size)))
}
