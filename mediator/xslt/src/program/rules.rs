//! Finds the template rule for a node without trying them all.

use foldhash::HashMap;
use mediator_xpath::{Alternative, NodeKind, NodeRef, name_hash};

use super::Site;

/// One alternative of a template's pattern.
pub struct Rule {
    pub site: Site,
    pub pattern: Alternative,
    pub template: usize,
    pub precedence: u32,
    pub priority: f64,
}

/// The lists hold indices into `rules`, in rising order.
pub struct Mode {
    /// The one that wins a conflict comes first.
    rules: Vec<Rule>,
    /// The rules for one local name, by its hash.
    named: HashMap<u32, Vec<usize>>,
    /// The others, by the kind of node.
    unnamed: [Vec<usize>; KINDS],
}

const KINDS: usize = NodeKind::Namespace as usize + 1;

impl Mode {
    pub fn new(mut rules: Vec<Rule>) -> Self {
        rules.sort_by(|a, b| {
            b.precedence.cmp(&a.precedence).then(b.priority.total_cmp(&a.priority)).then(b.template.cmp(&a.template))
        });
        let mut named = HashMap::<u32, Vec<usize>>::default();
        let mut unnamed = <[Vec<usize>; KINDS]>::default();
        for (index, rule) in rules.iter().enumerate() {
            match (rule.pattern.local_name(), rule.pattern.kind()) {
                (Some(name), _) => named.entry(name_hash(name)).or_default().push(index),
                (None, Some(kind)) => unnamed[kind as usize].push(index),
                (None, None) => unnamed.iter_mut().for_each(|list| list.push(index)),
            }
        }
        Self { rules, named, unnamed }
    }

    /// The rules that might match, the best first.
    pub fn candidates(&self, node: NodeRef) -> impl Iterator<Item = &Rule> + use<'_> {
        let mut named = self.named.get(&node.name_hash()).map_or(&[][..], Vec::as_slice);
        let mut unnamed = self.unnamed[node.kind() as usize].as_slice();
        std::iter::from_fn(move || {
            let takes_named = named.first().is_some_and(|index| unnamed.first().is_none_or(|other| index < other));
            let list = if takes_named { &mut named } else { &mut unnamed };
            list.split_off_first().map(|&index| &self.rules[index])
        })
    }
}
