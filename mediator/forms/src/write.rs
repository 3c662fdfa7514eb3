//! The XML of a form, for a stylesheet.

use mediator_xml::Writer;

use crate::Form;
use crate::node::{Alternative, Input, Kind, Node, Options};
use crate::posted::ROWS;
use crate::value::Control;

const MAX_COLUMNS: usize = 6;

pub(crate) fn form(xml: &mut Writer, form: &Form) {
    xml.start("form");
    if let Some(field) = form.added.as_ref().and_then(|row| first_input(&form.nodes, row)) {
        xml.attribute("focus", id(field));
    }
    if form.has_faults() {
        xml.start("faults");
        for fault in &form.general_faults {
            xml.start("fault").text(fault).end();
        }
        form.nodes.iter().for_each(|node| faults(xml, node, &mut Vec::new()));
        xml.end();
    }
    for (index, list) in form.shared_options.iter().enumerate() {
        options(xml.start("options").attribute("id", options_id(index)), list);
        xml.end();
    }
    form.nodes.iter().for_each(|child| node(xml, child));
    xml.end();
}

fn first_input<'n>(nodes: &'n [Node], row: &str) -> Option<&'n Node> {
    nodes.iter().find_map(|node| match node.input() {
        Some(_) => (!node.readonly && node.name.starts_with(row)).then_some(node),
        None => first_input(&node.children, row),
    })
}

/// `trail` has the labels of the groups around.
fn faults<'n>(xml: &mut Writer, node: &'n Node, trail: &mut Vec<&'n str>) {
    trail.push(&node.label);
    if let Some(fault) = &node.fault {
        let mut labels = trail.clone();
        labels.dedup();
        xml.start("fault").attribute("for", id(node)).attribute("label", labels.join(", ")).text(fault).end();
    }
    let outer = trail.len() - 1;
    if !matches!(node.kind, Kind::Group) {
        trail.pop();
    }
    node.children.iter().for_each(|child| faults(xml, child, trail));
    trail.truncate(outer);
}

/// Names in a schema have no colon and start with no digit, so different names give different ids.
fn id(node: &Node) -> String {
    let id = format!("f-{}", node.name.replace(['/', '[', '@', '#'], ":").replace(']', ""));
    let shares_name = node.children.first().is_some_and(|first| first.name == node.name);
    if shares_name { id + ":" } else { id }
}

fn options_id(index: usize) -> String {
    format!("o{}", index + 1)
}

pub(crate) fn node(xml: &mut Writer, node: &Node) {
    match &node.kind {
        Kind::Field(input) => field(xml, node, input),
        Kind::Group => named(xml, "group", node),
        Kind::Choice => named(xml, "choice", node),
        Kind::List { keys, can_add, is_single } => {
            named(xml, "list", node);
            if !node.readonly {
                let keys: Vec<_> = keys.iter().map(usize::to_string).collect();
                xml.attribute("rows-name", format!("{ROWS}{}", node.name)).attribute("rows", keys.join(" "));
            }
            flags(xml, &[("add", *can_add), ("single", *is_single), ("table", !is_single && is_table(node))]);
        }
        Kind::Row { can_remove, .. } => flags(xml.start("row"), &[("remove", *can_remove)]),
        Kind::Blank { next } => {
            xml.start("blank").attribute("next", next.to_string());
        }
        Kind::Conflict if node.readonly => {
            xml.start("conflict").attribute("id", id(node)).attribute("label", &node.label);
        }
        Kind::Conflict => named(xml, "conflict", node),
        Kind::Branch(branch) => alternative(xml.start("branch").attribute("label", &node.label), branch),
        Kind::Mine(side) => alternative(xml.start("mine"), side),
        Kind::Theirs(side) => alternative(xml.start("theirs"), side),
    }
    for (name, text) in [("help", &node.help), ("fault", &node.fault)] {
        if let Some(text) = text {
            xml.start(name).text(text).end();
        }
    }
    node.children.iter().for_each(|child| self::node(xml, child));
    xml.end();
}

fn named(xml: &mut Writer, element: &str, node: &Node) {
    xml.start(element).attribute("name", &node.name).attribute("id", id(node)).attribute("label", &node.label);
    flags(xml, &[("required", node.required), ("readonly", node.readonly)]);
}

fn flags(xml: &mut Writer, flags: &[(&str, bool)]) {
    for (name, _) in flags.iter().filter(|(_, is_set)| *is_set) {
        xml.attribute(name, "true");
    }
}

fn alternative(xml: &mut Writer, alternative: &Alternative) {
    flags(xml.attribute("value", &alternative.value), &[("selected", alternative.selected)]);
}

fn field(xml: &mut Writer, node: &Node, input: &Input) {
    named(xml, "field", node);
    xml.attribute("control", input.control.name()).attribute("value", &input.value);
    if node.readonly {
        xml.attribute("text", &input.text);
    } else {
        let shared = input.shared_options.map(options_id);
        for (name, value) in [("default", &input.default), ("zone", &input.zone), ("options", &shared)] {
            if let Some(value) = value {
                xml.attribute(name, value);
            }
        }
        flags(
            xml,
            &[
                ("seconds", input.has_seconds),
                ("removable", input.removal.is_some()),
                ("removed", input.removal == Some(true)),
                ("refreshes", input.refreshes),
                ("check", input.details.notes.get("check").is_some()),
            ],
        );
        options(xml, &input.options);
    }
    if let Some(found) = &input.found {
        xml.start("found");
        for (label, text) in found {
            xml.start("item").attribute("label", label).text(text).end();
        }
        xml.end();
    }
    if let Some(file) = &input.file {
        xml.element_as("file", file);
    }
}

fn options(xml: &mut Writer, options: &Options) {
    for (value, label) in options {
        xml.start("option").attribute("value", value).text(label).end();
    }
}

/// Whether every row is a group of the same few plain fields.
fn is_table(list: &Node) -> bool {
    let rows =
        list.children.iter().map(|row| if matches!(row.kind, Kind::Blank { .. }) { &row.children[0] } else { row });
    let mut rows = rows.flat_map(|row| &row.children).map(|group| &group.children).peekable();
    let Some(&first) = rows.peek() else { return false };
    let is_plain =
        |cell: &Node| cell.input().is_some_and(|input| !matches!(input.control, Control::TextArea | Control::Xml));
    let is_alike = |row: &Vec<Node>| row.iter().map(|cell| &cell.label).eq(first.iter().map(|cell| &cell.label));
    (1..=MAX_COLUMNS).contains(&first.len()) && rows.all(|row| is_alike(row) && row.iter().all(is_plain))
}
