//! What a query's attributes say about its output.

use std::borrow::Cow;

use mediator_xml::roxmltree::Node;
use mediator_xml::{escape_name, is_name};
use mediator_xslt::format::DatePattern;

use crate::compile::{Compiler, plain_attribute};
use crate::embed::Embedding;
use crate::nest::{self, Group};
use crate::parameter::{Choice, Parameters};
use crate::parsed::Parsed;
use crate::run::PageError;
use crate::sql::Sql;
use crate::{MEDIATOR, XSQL};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TagCase {
    Upper,
    Lower,
}

impl TagCase {
    pub fn compile(compiler: &mut Compiler, action: Node) -> Parsed<Self> {
        Parsed::compile(compiler, action, "tag-case", "write `upper` or `lower`", |name, text| match text {
            "upper" => Ok(Self::Upper),
            "lower" => Ok(Self::Lower),
            _ => Err(format!("`{name}` cannot be `{text:.40}`")),
        })
    }
}

#[derive(Debug)]
pub(crate) struct Format {
    rowset: Name,
    row: Name,
    id_attribute: Name,
    id_column: Option<Choice<String>>,
    marks_nulls: Parsed<bool>,
    has_schema: Parsed<bool>,
    case: Parsed<TagCase>,
    dates: Parsed<DatePattern>,
    groups: Vec<Group>,
    /// The default namespace around the query.
    namespace: String,
    embedding: Embedding,
}

/// Absent for the default, and empty for none.
type Name = Option<Choice<String>>;

/// A format in one run. A name is `None` where that part is left out.
pub(crate) struct Style<'a> {
    pub rowset: Option<&'a str>,
    pub row: Option<&'a str>,
    pub id_attribute: Option<&'a str>,
    pub id_column: Option<&'a str>,
    pub marks_nulls: bool,
    pub has_schema: bool,
    pub dates: Option<Cow<'a, DatePattern>>,
    pub groups: &'a [Group],
    pub namespace: &'a str,
    pub embedding: Embedding,
    case: Option<TagCase>,
    /// The query, if the names that it does not quote are put in upper case.
    folded: Option<&'a Sql>,
}

/// All that a layout takes from a style, and that can differ between two runs of a query.
#[derive(PartialEq, Eq)]
pub(super) struct Naming<S> {
    names: [Option<S>; 3],
    case: Option<TagCase>,
    is_folded: bool,
}

impl<S> Naming<S> {
    pub fn map<'a, T>(&'a self, convert: impl Fn(&'a S) -> T) -> Naming<T> {
        let names = self.names.each_ref().map(|name| name.as_ref().map(&convert));
        Naming { names, case: self.case, is_folded: self.is_folded }
    }
}

impl Format {
    pub fn compile(compiler: &mut Compiler, query: Node) -> Self {
        let groups = query.attribute_node((MEDIATOR, "nest")).and_then(|attribute| {
            let hint = "write m:nest=\"address(street, city)\"";
            nest::parse(&compiler.fixed(attribute))
                .map_err(|message| compiler.error(attribute.range().start, message, hint))
                .ok()
        });
        let mut around = query.ancestors().filter(|it| it.is_element() && it.tag_name().namespace() != Some(XSQL));
        let namespace =
            around.find_map(|element| element.default_namespace().filter(|uri| ![XSQL, MEDIATOR].contains(uri)));
        Self {
            rowset: xml_name(compiler, query, "rowset-element"),
            row: xml_name(compiler, query, "row-element"),
            id_attribute: xml_name(compiler, query, "id-attribute"),
            id_column: plain_attribute(query, "id-attribute-column")
                .map(|attribute| Choice::compile(compiler, query, attribute, |_, name| name.to_owned())),
            marks_nulls: Parsed::flag(compiler, query, "null-indicator"),
            has_schema: Parsed::flag(compiler, query, "include-schema"),
            case: TagCase::compile(compiler, query),
            dates: Parsed::compile(
                compiler,
                query,
                "date-format",
                "write a pattern such as dd.MM.yyyy'T'HH:mm",
                |_, text| DatePattern::compile(text, "date-format"),
            ),
            groups: groups.unwrap_or_default(),
            namespace: namespace.unwrap_or_default().to_owned(),
            embedding: Embedding::compile(query),
        }
    }

    /// Whether the output can be without both a rowset and a row element.
    pub fn may_be_bare(&self) -> bool {
        [&self.rowset, &self.row].iter().all(|name| name.iter().flat_map(Choice::all).any(String::is_empty))
    }

    pub fn style<'a>(&'a self, parameters: &Parameters, folded: Option<&'a Sql>) -> Result<Style<'a>, PageError> {
        let case = self.case.get(parameters)?.as_deref().copied();
        let is_lower = matches!(case, Some(TagCase::Lower));
        let name = |name: &'a Name, default: Option<&'a str>| {
            name.as_ref()
                .map_or(default, |choice| Some(choice.get(parameters).as_str()).filter(|name| !name.is_empty()))
        };
        Ok(Style {
            rowset: name(&self.rowset, Some(if is_lower { "rowset" } else { "ROWSET" })),
            row: name(&self.row, Some(if is_lower { "row" } else { "ROW" })),
            id_attribute: name(&self.id_attribute, Some("num")),
            id_column: name(&self.id_column, None),
            marks_nulls: self.marks_nulls.is_yes(parameters)?,
            has_schema: self.has_schema.is_yes(parameters)?,
            dates: self.dates.get(parameters)?,
            groups: &self.groups,
            namespace: &self.namespace,
            embedding: self.embedding,
            case,
            folded,
        })
    }
}

impl Style<'_> {
    pub(super) fn naming(&self) -> Naming<&str> {
        let names = [self.row, self.id_attribute, self.id_column];
        Naming { names, case: self.case, is_folded: self.folded.is_some() }
    }

    /// The XML name for a column with this label, or with a `suffix` such as `_ITEM` for its parts.
    pub fn name_of(&self, label: &str, suffix: &str) -> String {
        let is_folded = self.folded.is_some_and(|sql| !sql.quotes(label) && !sql.quotes(&format!("@{label}")));
        let name = [label, suffix].concat();
        let name = match self.case.or(is_folded.then_some(TagCase::Upper)) {
            None => name,
            Some(TagCase::Upper) => name.to_uppercase(),
            Some(TagCase::Lower) => name.to_lowercase(),
        };
        escape_name(&name).into_owned()
    }
}

fn xml_name(compiler: &mut Compiler, query: Node, attribute: &str) -> Name {
    let attribute = plain_attribute(query, attribute)?;
    Some(Choice::compile(compiler, query, attribute, |compiler, name| {
        if !name.is_empty() && (!is_name(name) || name == "xmlns") {
            let hint = "write an XML name without a prefix, or nothing to leave it out";
            compiler.error(attribute.range().start, format!("`{name}` cannot be the {}", attribute.name()), hint);
        }
        name.to_owned()
    }))
}
