//! The attributes that say where rows come from and which table and columns they go to.

use mediator_sources::Change;
use mediator_xml::roxmltree::Node;
use mediator_xslt::format::DatePattern;

use super::form::Form;
use crate::MEDIATOR;
use crate::compile::{Compiler, plain_attribute};
use crate::parameter::{Choice, Parameter};

#[derive(Debug)]
pub(super) enum Origin {
    /// `from` is the only child of `business-data` that rows are taken from.
    Posted {
        from: Option<String>,
        form: Form,
    },
    Parameter(Parameter),
}

impl Origin {
    pub fn posted(compiler: &mut Compiler, action: Node) -> Self {
        let from = action.attribute_node((MEDIATOR, "from")).map(|from| compiler.fixed(from));
        Self::Posted { from, form: Form::compile(action) }
    }

    pub fn parameter(compiler: &mut Compiler, action: Node) -> Self {
        let (name, at) = (compiler.required(action, "name"), action.range().start);
        let parameter = if name.is_empty() { None } else { compiler.accept(at, Parameter::compile(&name, action)) };
        if parameter.as_ref().is_some_and(Parameter::is_array) {
            compiler.error(at, "xsql:insert-param takes one document", "remove the `[]`");
        }
        Self::Parameter(parameter.unwrap_or_default())
    }
}

pub(super) fn table(compiler: &mut Compiler, action: Node) -> Choice<String> {
    match plain_attribute(action, "table").filter(|table| !table.value().is_empty()) {
        Some(table) => Choice::compile(compiler, action, table, |_, name| name.to_owned()),
        None => Choice::fixed(compiler.required(action, "table")),
    }
}

pub(super) fn keys(compiler: &mut Compiler, action: Node, change: Change) -> Choice<Vec<String>> {
    let keys = column_list(compiler, action, "key-columns");
    let (name, at) = (action.tag_name().name(), action.range().start);
    match (change, &keys) {
        (Change::Update, None) => {
            let hint = "add key-columns=\"…\", the columns that find the rows to change";
            compiler.error(at, format!("xsql:{name} needs the attribute `key-columns`"), hint);
        }
        (Change::Insert, Some(_)) => {
            let hint = "remove it, or use xsql:update-request";
            compiler.error(at, format!("xsql:{name} takes no `key-columns`"), hint);
        }
        _ => {}
    }
    keys.unwrap_or_else(|| Choice::fixed(Vec::new()))
}

pub(super) fn column_list(compiler: &mut Compiler, action: Node, name: &str) -> Option<Choice<Vec<String>>> {
    let attribute = plain_attribute(action, name)?;
    Some(Choice::compile(compiler, action, attribute, |compiler, list| {
        let columns = split_columns(list);
        if columns.is_empty() {
            compiler.error(attribute.range().start, format!("`{name}` names no column"), "name one, or remove it");
        }
        columns
    }))
}

/// A name that has a space or a comma is written as its element's is.
pub(super) fn split_columns(list: &str) -> Vec<String> {
    let names = list.split([' ', ',']).filter(|name| !name.is_empty());
    names.map(|name| mediator_xml::unescape_name(name).into_owned()).collect()
}

/// A pattern is `None` only in a page with errors.
pub(super) fn dates(compiler: &mut Compiler, action: Node) -> Option<Choice<Option<DatePattern>>> {
    let attribute = plain_attribute(action, "date-format")?;
    Some(Choice::compile(compiler, action, attribute, |compiler, text| {
        let hint = "write a pattern such as dd.MM.yyyy HH:mm";
        DatePattern::compile(text, "date-format")
            .map_err(|message| compiler.error(attribute.range().start, message, hint))
            .ok()
    }))
}
