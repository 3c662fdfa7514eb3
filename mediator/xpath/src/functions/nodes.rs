//! Functions on nodes.

use mediator_xml::XML;

use super::Call;
use crate::error::Result;
use crate::{Axis, Dialect, NodeRef, Value, is_space};

/// How many nodes the argument has. In the exact dialect, one that is nil is not there.
pub(super) fn present(call: &Call<'_, '_>) -> Result<usize> {
    if call.evaluator.dialect == Dialect::Standard {
        return call.evaluator.count(&call.arguments[0], call.focus);
    }
    Ok(call.nodes(0)?.iter().filter(|node| !node.is_nil()).count())
}

pub(super) fn name<'t>(call: &Call<'_, 't>, part: impl Fn(NodeRef<'t>) -> &'t str) -> Result<Value<'t>> {
    Ok(Value::String(call.first(0)?.map_or("", part).into()))
}

pub(super) fn id<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let tree = call.context()?.tree();
    let lists = match call.value(0)? {
        Value::Nodes(nodes) => nodes.into_iter().map(|node| node.text().into()).collect(),
        atom => vec![atom.into_text()],
    };
    let mut found = Vec::new();
    for list in &lists {
        call.evaluator.spend(1 + list.len())?;
        found.extend(list.split(is_space).filter(|id| !id.is_empty()).filter_map(|id| tree.element_with_id(id)));
    }
    Ok(Value::Nodes(found.into()))
}

pub(super) fn lang<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let wanted = call.string(0)?;
    for attribute in call.context()?.axis(Axis::AncestorOrSelf).flat_map(NodeRef::attributes) {
        call.evaluator.spend(1)?;
        if attribute.local_name() == "lang" && attribute.namespace_uri() == XML {
            let matches = attribute.text().split_at_checked(wanted.len()).is_some_and(|(language, rest)| {
                language.eq_ignore_ascii_case(&wanted) && (rest.is_empty() || rest.starts_with('-'))
            });
            return Ok(Value::Boolean(matches));
        }
    }
    Ok(Value::Boolean(false))
}
