//! The rows of a form that is posted to an action without a `transform`.

use std::collections::{BTreeMap, BTreeSet};

use mediator_sources::find_name;
use mediator_xml::{Element, Node, escape_name, roxmltree};

use super::Rows;
use super::attributes::split_columns;
use crate::XSQL;
use crate::compile::plain_attribute;
use crate::parameter::{listed, split_brackets};
use crate::run::{PageError, Run};

/// Shared fields are copied into each row, so without a limit a small form could fill the memory.
const MAX_SHARED_BYTES: usize = 64 << 20;
const CELL_BYTES: usize = size_of::<Element>();

/// The fields that are not lost if this action passes over them.
#[derive(Debug)]
pub(super) struct Form {
    parameters: BTreeSet<String>,
    /// Those of the actions that run whenever this one does.
    other_columns: Vec<String>,
}

impl Form {
    pub fn compile(action: roxmltree::Node) -> Self {
        let mut form = Self { parameters: BTreeSet::new(), other_columns: Vec::new() };
        for node in action.document().descendants() {
            form.parameters.extend(parameters_of(node).into_iter().map(|name| split_brackets(name).0.to_owned()));
            if is_action(node) && node != action && runs_with(node, action) {
                let lists = ["columns", "key-columns"].into_iter().filter_map(|name| plain_attribute(node, name));
                form.other_columns.extend(lists.flat_map(|list| split_columns(list.value())));
            }
        }
        form
    }

    /// An element that holds the rows.
    pub async fn rows(&self, action: &Rows, run: &mut Run<'_>) -> Result<Element, PageError> {
        let name = action.table(&run.parameters);
        let table = run.writing()?.table(name).await?;
        let mut fields: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        run.parameters.requested().for_each(|(name, value)| fields.entry(name).or_default().push(value));
        let mut taken = Vec::new();
        for (name, values) in fields {
            let is_taken = action.takes(&escape_name(name), Some(&run.parameters));
            let is_column = find_name(name, table.columns.iter().map(|column| column.name.as_str())).is_some();
            match (is_taken, self.is_used_elsewhere(name)) {
                (true, false) => taken.push((name, values)),
                (true, true) if is_column => taken.push((name, values)),
                (_, true) => {}
                (false, false) => {
                    return Err(PageError::Invalid(format!("the page neither writes nor uses the field `{name:.80}`")));
                }
            }
        }
        let row = |index| {
            let cells = taken.iter().map(|(name, values)| {
                Element::with_text(&*escape_name(name), *values.get(index).unwrap_or(&values[0]))
            });
            Node::Element(Element {
                children: cells.map(Node::Element).collect(),
                ..Element::new(action.layout.row.as_str())
            })
        };
        Ok(Element { children: (0..count_rows(&taken)?).map(row).collect(), ..Element::new("") })
    }

    fn is_used_elsewhere(&self, field: &str) -> bool {
        self.parameters.contains(field)
            || self.other_columns.iter().any(|column| find_name(field, [column.as_str()].into_iter()).is_some())
    }
}

/// The nth value of each repeated field is in the nth row, and a field that comes once is in every row.
fn count_rows(fields: &[(&str, Vec<&str>)]) -> Result<usize, PageError> {
    let count = fields.iter().map(|(_, values)| values.len()).max().unwrap_or(0);
    // A browser leaves out a box that is not ticked, so there is no telling whose the others are.
    let is_short = |values: &[&str]| values.len() < count && (values.len() > 1 || values == ["on"]);
    if let Some((name, values)) = fields.iter().find(|(_, values)| is_short(values)) {
        let given = values.len();
        return Err(PageError::Invalid(format!(
            "the form has {count} rows, but the field `{name:.80}` in only {given}"
        )));
    }
    let bytes = |(name, values): &(&str, Vec<&str>)| {
        if values.len() < count { name.len() + values[0].len() + CELL_BYTES } else { 0 }
    };
    if fields.iter().map(bytes).sum::<usize>().saturating_mul(count) > MAX_SHARED_BYTES {
        return Err(PageError::Invalid(format!(
            "the fields that a form's rows share may come to {} MiB over all its rows",
            MAX_SHARED_BYTES >> 20
        )));
    }
    Ok(count)
}

fn is_action(node: roxmltree::Node) -> bool {
    node.tag_name().namespace() == Some(XSQL)
}

/// Whether each condition around `other` is around `action` too.
fn runs_with(other: roxmltree::Node, action: roxmltree::Node) -> bool {
    other
        .ancestors()
        .skip(1)
        .filter(|around| is_action(*around))
        .all(|around| action.ancestors().any(|it| it == around))
}

/// The names of the parameters that a node of the page reads.
fn parameters_of<'a>(node: roxmltree::Node<'a, '_>) -> Vec<&'a str> {
    let texts: Vec<&str> = match node.pi() {
        Some(instruction) => instruction.value.into_iter().collect(),
        None if node.is_text() && node.parent().is_some_and(is_action) => node.text().into_iter().collect(),
        None => node.attributes().map(|attribute| attribute.value()).collect(),
    };
    let references =
        texts.into_iter().flat_map(|text| text.split("{@").skip(1)).filter_map(|rest| rest.split_once('}'));
    let mut names: Vec<_> = references.map(|(name, _)| name).collect();
    let own = |attribute| plain_attribute(node, attribute).into_iter().flat_map(|it| it.value().split_whitespace());
    match node.tag_name().name() {
        _ if listed::is_declaration(node) => names.extend(own("name")),
        _ if !is_action(node) => {}
        "if-param" | "include-param" | "insert-param" => names.extend(own("name")),
        name if name.starts_with("mlite-") => names.extend(["wftype", "wfid", "pid"]),
        _ => names.extend(own("bind-params")),
    }
    names
}
