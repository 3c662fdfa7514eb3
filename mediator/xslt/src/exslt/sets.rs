//! Operations on node-sets. These are sorted, so a node is found in one by bisection.

use foldhash::HashSet;
use mediator_xpath::{NodeRef, NodeSet, Type, Value};

use super::{Function, Outcome, node_set, nodes};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("difference", 2..=2, Type::Nodes, |_, arguments| {
        let (kept, removed) = pair(arguments)?;
        node_set(kept.iter().copied().filter(|node| removed.binary_search(node).is_err()))
    }),
    Function::new("intersection", 2..=2, Type::Nodes, |_, arguments| node_set(shared(pair(arguments)?))),
    Function::new("has-same-node", 2..=2, Type::Boolean, |_, arguments| {
        Ok(Value::Boolean(shared(pair(arguments)?).next().is_some()))
    }),
    Function::new("distinct", 1..=1, Type::Nodes, |_, arguments| {
        let mut seen = HashSet::default();
        node_set(nodes(&arguments[0])?.iter().copied().filter(|node| seen.insert(node.text())))
    }),
    Function::new("leading", 2..=2, Type::Nodes, |_, arguments| beside(arguments, |all, at| all.slice(0..at))),
    Function::new("trailing", 2..=2, Type::Nodes, |_, arguments| {
        beside(arguments, |all, at| all.slice(at + 1..all.len()))
    }),
];

fn pair<'v, 't>(arguments: &'v [Value<'t>]) -> Result<(&'v NodeSet<'t>, &'v NodeSet<'t>), String> {
    Ok((nodes(&arguments[0])?, nodes(&arguments[1])?))
}

fn shared<'v, 't>((first, second): (&'v NodeSet<'t>, &'v NodeSet<'t>)) -> impl Iterator<Item = NodeRef<'t>> {
    let (fewer, more) = if first.len() < second.len() { (first, second) } else { (second, first) };
    fewer.iter().copied().filter(move |node| more.binary_search(node).is_ok())
}

/// One side of the first set, which is cut at the first node of the second.
fn beside<'t>(arguments: &[Value<'t>], side: fn(&NodeSet<'t>, usize) -> NodeSet<'t>) -> Outcome<'t> {
    let (all, marks) = pair(arguments)?;
    Ok(Value::Nodes(match marks.first() {
        Some(mark) => all.binary_search(mark).map(|at| side(all, at)).unwrap_or_default(),
        None => all.clone(),
    }))
}
