//! Functions on nodes.

use std::borrow::Cow;

use mediator_xml::XML;

use super::Call;
use crate::error::Result;
use crate::eval::put_in_order;
use crate::tree::Axis;
use crate::{Dialect, NodeRef, Value, is_space};

/// How many nodes the argument has. In the exact dialect, one that is nil is not there.
pub(super) fn present(call: &Call<'_, '_>) -> Result<usize> {
    let nodes = call.nodes(0)?;
    Ok(match call.evaluator.dialect {
        Dialect::Standard => nodes.len(),
        Dialect::Exact => nodes.iter().filter(|node| !node.is_nil()).count(),
    })
}

pub(super) fn name<'t>(call: &Call<'_, 't>, part: impl Fn(NodeRef<'t>) -> Cow<'t, str>) -> Result<Value<'t>> {
    let node = if call.arguments.is_empty() { Some(call.context()?) } else { call.nodes(0)?.first().copied() };
    Ok(Value::String(node.map(part).unwrap_or_default()))
}

pub(super) fn id<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let tree = call.context()?.tree();
    let lists = match call.value(0)? {
        Value::Nodes(nodes) => nodes.into_iter().map(NodeRef::string_value).collect(),
        atom => vec![atom.into_text()],
    };
    let mut found = Vec::new();
    for list in &lists {
        call.evaluator.spend(list.len())?;
        found.extend(list.split(is_space).filter(|id| !id.is_empty()).filter_map(|id| tree.element_with_id(id)));
    }
    put_in_order(&mut found);
    Ok(Value::Nodes(found))
}

pub(super) fn lang<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let wanted = call.string(0)?;
    for attribute in Axis::AncestorOrSelf.walk(call.context()?).flat_map(|node| Axis::Attribute.walk(node)) {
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
