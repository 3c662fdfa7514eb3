//! `exsl:node-set` and `exsl:object-type`.

use mediator_xpath::{Builder, Fragment, NodeRef, Type, Value};

use super::{Function, Host, Outcome, node_set};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("node-set", 1..=1, Type::Nodes, to_nodes),
    Function::new("object-type", 1..=1, Type::String, |_, arguments| Ok(Value::String(type_of(&arguments[0]).into()))),
];

fn to_nodes<'t>(host: &dyn Host<'t>, arguments: &[Value<'t>]) -> Outcome<'t> {
    match &arguments[0] {
        nodes @ Value::Nodes(_) => Ok(nodes.clone()),
        Value::Fragment(Fragment::Tree(tree)) => Ok(Value::Nodes(host.keep(tree.clone())?.root().into())),
        Value::Fragment(Fragment::Text(text)) => Ok(Value::Nodes(root_with_text(host, text)?.into())),
        other => text_node(host, &other.to_text()),
    }
}

/// No node if the text is empty.
pub(super) fn text_node<'t>(host: &dyn Host<'t>, text: &str) -> Outcome<'t> {
    node_set(root_with_text(host, text)?.children())
}

fn root_with_text<'t>(host: &dyn Host<'t>, text: &str) -> Result<NodeRef<'t>, String> {
    let mut builder = Builder::new();
    builder.text(text);
    Ok(host.keep(builder.finish().into())?.root())
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Nodes(_) => "node-set",
        Value::Fragment(_) => "RTF",
        Value::Boolean(_) => "boolean",
        Value::String(_) => "string",
        Value::Double(_) | Value::Decimal(_) => "number",
        Value::Moment(_) | Value::Duration(_) => "external",
    }
}
