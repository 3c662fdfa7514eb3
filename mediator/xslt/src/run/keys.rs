//! `key()`. A document is indexed for a key when that is first asked of it.

use std::cell::RefCell;

use foldhash::HashMap;
use mediator_xpath::{Expression, Focus, NodeRef, NodeSet, Text, Tree, Value};

use super::Run;
use super::environment::Evaluation;
use super::fault::Result;
use crate::program::KeyDefinition;

type Index<'t> = HashMap<Text<'t>, NodeSet<'t>>;
type Groups<'t> = HashMap<Text<'t>, Vec<NodeRef<'t>>>;

/// By the key and the tree's serial number. None while it is being built.
pub type Indexes<'t> = RefCell<HashMap<(usize, u64), Option<Index<'t>>>>;

impl<'t> Run<'t> {
    pub(super) fn key(&self, key: usize, wanted: &Value<'t>, tree: &'t Tree) -> Result<NodeSet<'t>> {
        let id = (key, tree.serial());
        match self.indexes.borrow().get(&id) {
            Some(Some(index)) => return Ok(self.look_up(index, wanted)),
            Some(None) => {
                return Err(format!("the key `{}` depends on itself", self.program.keys[key].name.local()).into());
            }
            None => {}
        }
        self.indexes.borrow_mut().insert(id, None);
        let index = self.budget.deeper(|| self.index(&self.program.keys[key].item, tree));
        self.indexes.borrow_mut().remove(&id);
        let index = index?;
        let nodes = self.look_up(&index, wanted);
        self.indexes.borrow_mut().insert(id, Some(index));
        Ok(nodes)
    }

    fn look_up(&self, index: &Index<'t>, wanted: &Value<'t>) -> NodeSet<'t> {
        let group = |value: &str| {
            self.budget.charge_bytes(value.len());
            index.get(value)
        };
        let nodes = match wanted {
            Value::Nodes(nodes) if nodes.len() != 1 => nodes,
            _ => return group(&wanted.to_text()).cloned().unwrap_or_default(),
        };
        // Without this, a value that many nodes repeat would bring its whole group each time.
        let mut values: Vec<&str> = nodes.iter().map(|node| node.text()).collect();
        values.sort_unstable();
        values.dedup();
        let found: NodeSet = values.into_iter().filter_map(group).flat_map(|group| group.iter().copied()).collect();
        self.budget.charge(found.len() as u64);
        found
    }

    fn index(&self, definitions: &[KeyDefinition], tree: &'t Tree) -> Result<Index<'t>> {
        let mut groups = HashMap::default();
        for node in tree.nodes() {
            self.budget.step()?;
            let evaluation = Evaluation::top_level(self, node);
            for KeyDefinition { pattern, value } in definitions {
                if !evaluation.outcome(pattern.site, pattern.pattern.matches(node, &evaluation))? {
                    continue;
                }
                match evaluation.evaluate(value, &Focus::new(node, 1, 1), Expression::value)? {
                    Value::Nodes(values) => {
                        values.iter().try_for_each(|value| self.enter(&mut groups, 0, value.text().into(), node))?;
                    }
                    value => self.enter(&mut groups, value.own_bytes(), value.into_text(), node)?,
                }
            }
        }
        Ok(groups.into_iter().map(|(value, nodes)| (value, nodes.into())).collect())
    }

    /// `bytes` is the memory that `value` holds.
    fn enter(&self, groups: &mut Groups<'t>, bytes: usize, value: Text<'t>, node: NodeRef<'t>) -> Result {
        self.budget.charge_bytes(value.len());
        let group = groups.entry(value).or_default();
        if group.last() == Some(&node) {
            return Ok(());
        }
        let overhead = if group.is_empty() { bytes + size_of::<(Text, NodeSet)>() } else { 0 };
        group.push(node);
        self.budget.keep(overhead + size_of::<NodeRef>())
    }
}
