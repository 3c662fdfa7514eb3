//! The shortcuts that need the cache. Each gives `None` where it does not apply or does not pay yet.
//!
//! They build on one another. An axis becomes a part of a list of nodes that is made once. The same list then meets a
//! predicate again and again, so the predicate's result or an index of its keys is made once too.

use std::rc::Rc;

use foldhash::HashMap;

use super::cache::{Costs, Index, Memos, Subject};
use super::{Cache, Evaluator};
use crate::error::{EvalError, Result};
use crate::syntax::{Expr, Id, Kind, Path, Predicate, Reuse, Start, Step, Uses};
use crate::{Axis, Focus, NodeRef, NodeSet, Text, Value, parse_double};

/// Fewer nodes than this are gone through as quickly as a memo is kept. Tests take the shortcuts on small trees.
const MANY: usize = if cfg!(test) { 2 } else { 32 };
/// The same for going down from a node, which is seldom done twice and often ends early.
const VERY_MANY: usize = if cfg!(test) { 4 } else { 255 };
/// The most that an index keeps of keys that were computed. Plain evaluation needs only one at a time.
const MAX_KEY_BYTES: usize = if cfg!(test) { 1 << 20 } else { 64 << 20 };

/// For a memo that costs what it saves, and so is made on the second use.
fn alike(nodes: usize) -> Costs {
    Costs { without: nodes, making: nodes }
}

impl<'t> Evaluator<'_, 't> {
    pub(super) fn invariant(&self, id: Id, inner: &Expr, focus: &Focus<'t>) -> Result<Value<'t>> {
        let values = match self.environment.cache() {
            Some(cache) if !inner.uses.any_of(Uses::LOCALS) => &cache.invariants,
            _ => &**self.invariants.get_or_init(Box::default),
        };
        let key = (id, focus.node.filter(|_| inner.uses.any_of(Uses::DOCUMENT)).map(|node| node.tree().serial()));
        if let Some(known) = values.borrow().get(&key) {
            return Ok(known.clone());
        }
        let value = self.value(inner, focus)?;
        values.borrow_mut().insert(key, value.clone());
        Ok(value)
    }

    /// What a step's axis and test give, as a part of a list.
    #[inline]
    pub(super) fn listed(&self, step: &Step, origin: NodeRef<'t>) -> Option<NodeSet<'t>> {
        match step.axis {
            Axis::Child if usize::from(origin.child_count()) >= VERY_MANY => self.listed_children(step, origin),
            Axis::FollowingSibling | Axis::PrecedingSibling => self.listed_siblings(step, origin),
            Axis::Descendant | Axis::Following | Axis::Preceding => self.listed_in_tree(step, origin),
            _ => None,
        }
    }

    /// The children that pass the step's test.
    pub(super) fn listed_children(&self, step: &Step, parent: NodeRef<'t>) -> Option<NodeSet<'t>> {
        if usize::from(parent.child_count()) < MANY || step.axis == Axis::Attribute {
            return None;
        }
        let make = || self.tested(step, parent.children());
        self.environment.cache()?.selections.get(step.id, Subject::Node(parent), alike(MANY), make)
    }

    fn listed_siblings(&self, step: &Step, origin: NodeRef<'t>) -> Option<NodeSet<'t>> {
        let all = self.listed_children(step, origin.parent().filter(|_| origin.is_child())?)?;
        Some(all.slice(match step.axis {
            Axis::PrecedingSibling => 0..all.partition_point(|&node| node < origin),
            _ => all.partition_point(|&node| node <= origin)..all.len(),
        }))
    }

    fn listed_in_tree(&self, step: &Step, origin: NodeRef<'t>) -> Option<NodeSet<'t>> {
        let (tree, end) = (origin.tree(), origin.index() + origin.extent());
        let span = match step.axis {
            Axis::Descendant => origin.index() + 1..end,
            Axis::Following => end..tree.node_count(),
            _ => 0..origin.index(),
        };
        if span.len() < VERY_MANY {
            return None;
        }
        let costs = Costs { without: span.len(), making: tree.node_count() };
        let make = || self.tested(step, tree.root().axis(Axis::Descendant));
        let all = self.environment.cache()?.selections.get(step.id, Subject::Node(tree.root()), costs, make)?;
        // Ancestors lie before a node without preceding it.
        if step.axis == Axis::Preceding && origin.axis(Axis::Ancestor).any(|above| step.test.matches(above)) {
            return None;
        }
        let before = |index| all.partition_point(|node| node.index() < index);
        Some(all.slice(before(span.start)..before(span.end)))
    }

    /// What the axis and test of a pattern's step give, found the plain way.
    pub(super) fn candidates(&self, step: &Step, origin: NodeRef<'t>) -> Result<NodeSet<'t>> {
        self.tested(step, origin.axis(step.axis))
    }

    fn tested(&self, step: &Step, nodes: impl Iterator<Item = NodeRef<'t>>) -> Result<NodeSet<'t>> {
        let mut visited = 0;
        let passing = NodeSet::in_order(nodes.inspect(|_| visited += 1).filter(|&node| step.test.matches(node)));
        self.spend(visited).map(|()| passing)
    }

    /// What a path's steps select from `origins`.
    pub(super) fn known_selection(
        &self,
        id: Id,
        origins: &NodeSet<'t>,
        select: impl FnOnce() -> Result<NodeSet<'t>>,
    ) -> Option<NodeSet<'t>> {
        match **origins {
            [origin] if origin.extent() >= VERY_MANY => {
                self.environment.cache()?.selections.get(id, Subject::Node(origin), alike(VERY_MANY), select)
            }
            _ if origins.is_whole() => self.about_list(|cache| &cache.selections, id, origins, select),
            _ => None,
        }
    }

    pub(super) fn known_sum(&self, nodes: &NodeSet<'t>, add_up: impl FnOnce() -> Result<f64>) -> Option<f64> {
        nodes.is_whole().then(|| self.about_list(|cache| &cache.sums, Id::SHARED, nodes, add_up))?
    }

    /// The nodes that pass a predicate.
    pub(super) fn known_passing(
        &self,
        predicate: &Predicate,
        nodes: &NodeSet<'t>,
        reverse: bool,
    ) -> Option<NodeSet<'t>> {
        match predicate.reuse? {
            _ if nodes.len() < MANY || predicate.positional && (reverse || !nodes.is_whole()) => None,
            (id, Reuse::Result) => {
                let make = || self.passing(predicate, &nodes.whole(), false);
                Some(self.about_list(|cache| &cache.selections, id, nodes, make)?.within(nodes))
            }
            (id, Reuse::Keys) => self.joined(id, predicate.condition.join()?, nodes),
        }
    }

    fn joined(&self, id: Id, (keys, wanted): (&Expr, &Expr), nodes: &NodeSet<'t>) -> Option<NodeSet<'t>> {
        self.environment.cache().and(nodes.shared_list())?;
        let keys_of = |node| self.value(keys, &Focus::new(node, 1, 1));
        let by_text = || self.about_list(|cache| &cache.text_indexes, id, nodes, || self.index(nodes, keys_of, Some));
        match self.value(wanted, &Focus::new(nodes[0], 1, 1)).ok()? {
            Value::Boolean(_) => None,
            Value::Double(number) => {
                let make = || self.index(nodes, keys_of, |key| number_key(parse_double(&key)));
                let index = self.about_list(|cache| &cache.number_indexes, id, nodes, make)?;
                Some(number_key(number).map(|key| index.among(&key, nodes)).unwrap_or_default())
            }
            Value::Nodes(wanted) if wanted.len() != 1 => {
                let index = by_text()?;
                self.spend(wanted.len()).ok()?;
                let mut keys: Vec<_> = wanted.iter().map(|node| node.text()).collect();
                keys.sort_unstable();
                keys.dedup();
                let found: NodeSet<'t> = keys.into_iter().flat_map(|key| index.among(key, nodes)).collect();
                self.spend(found.len()).ok().map(|()| found)
            }
            one => Some(by_text()?.among(&one.to_text(), nodes)),
        }
    }

    /// Whether a path such as `preceding-sibling::row/city` has a node with this text. That is how stylesheets without
    /// keys find distinct values.
    #[inline]
    pub(super) fn known_to_occur(&self, path: &Expr, text: &str, focus: &Focus<'t>) -> Option<bool> {
        let Kind::Path(Path { start: Start::Context, steps, .. }) = &path.kind else { return None };
        let [along, down @ ..] = &steps[..] else { return None };
        let id = down.first().filter(|_| along.predicates.is_empty() && down.iter().all(Step::is_lasting))?.id;
        let rows = self.listed(along, focus.node?)?;
        let keys_of =
            |row| down.iter().try_fold(NodeSet::from(row), |nodes, step| self.step(step, &nodes)).map(Value::Nodes);
        let index = self.about_list(|cache| &cache.text_indexes, id, &rows, || self.index(&rows, keys_of, Some))?;
        Some(!index.among(text, &rows).is_empty())
    }

    /// The list that `nodes` is a part of, by string-value.
    #[inline]
    pub(super) fn index_by_text(&self, nodes: &NodeSet<'t>) -> Option<Rc<Index<'t>>> {
        let make = || self.index(nodes, |node| Ok(Value::Nodes(node.into())), Some);
        self.about_list(|cache| &cache.text_indexes, Id::SHARED, nodes, make)
    }

    /// Files each node of the list that `part` belongs to under each of its keys, as `spelled` writes them.
    fn index(
        &self,
        part: &NodeSet<'t>,
        keys_of: impl Fn(NodeRef<'t>) -> Result<Value<'t>>,
        spelled: impl Fn(Text<'t>) -> Option<Text<'t>>,
    ) -> Result<Rc<Index<'t>>> {
        let mut index = HashMap::<Text<'t>, Vec<NodeRef<'t>>>::default();
        let mut room = MAX_KEY_BYTES;
        for node in part.whole() {
            let mut file = |key: Text<'t>| {
                self.read(&key)?;
                room = room.checked_sub(key.own_bytes()).ok_or_else(|| EvalError::new("the keys are too long"))?;
                spelled(key).into_iter().for_each(|key| index.entry(key).or_default().push(node));
                Ok(())
            };
            match keys_of(node)? {
                Value::Nodes(keys) => keys.iter().try_for_each(|key| file(key.text().into()))?,
                key => file(key.into_text())?,
            }
        }
        Ok(Rc::new(Index(index.into_iter().map(|(key, nodes)| (key, nodes.into())).collect())))
    }

    /// A memo about the whole list that `part` belongs to.
    #[inline]
    fn about_list<T: Clone>(
        &self,
        memos: impl for<'c> FnOnce(&'c Cache<'t>) -> &'c Memos<'t, T>,
        id: Id,
        part: &NodeSet<'t>,
        make: impl FnOnce() -> Result<T>,
    ) -> Option<T> {
        let list = part.shared_list().filter(|_| part.len() >= MANY)?;
        let costs = Costs { without: part.len(), making: list.len() };
        memos(self.environment.cache()?).get(id, Subject::list(list), costs, make)
    }
}

/// The same text for equal numbers. NaN equals none.
fn number_key<'t>(number: f64) -> Option<Text<'t>> {
    (!number.is_nan()).then(|| Value::Double(number).into_text())
}
