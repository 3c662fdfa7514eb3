//! The nodes that `xsl:for-each` and `xsl:apply-templates` go through, in their order.

use std::ops::Deref;

use mediator_xpath::{Expression, NodeRef, NodeSet, parse_double};

use super::fault::Result;
use super::machine::{Context, Machine};
use crate::format::Collation;
use crate::program::{Expr, Sort, SortOrder};

pub enum NodeList<'t> {
    Selected(NodeSet<'t>),
    Listed(Vec<NodeRef<'t>>),
}

impl<'t> Deref for NodeList<'t> {
    type Target = [NodeRef<'t>];

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Selected(nodes) => nodes,
            Self::Listed(nodes) => nodes,
        }
    }
}

impl<'t> Machine<'_, 't> {
    /// Without `select`, the children. The memory is held until the caller releases it.
    pub fn node_list(&self, select: Option<&Expr>, sorts: &'t [Sort], context: &Context<'t>) -> Result<NodeList<'t>> {
        let mut list = match select {
            Some(select) => NodeList::Selected(self.evaluate(select, context, Expression::nodes)?),
            None => NodeList::Listed(context.node.children().collect()),
        };
        if !sorts.is_empty() && list.len() > 1 {
            list = NodeList::Listed(self.sorted(&list, sorts, context)?);
        }
        self.run.budget.charge(list.len() as u64);
        self.run.budget.hold(match &list {
            NodeList::Selected(nodes) => nodes.own_bytes(),
            NodeList::Listed(nodes) => size_of_val(&**nodes),
        })?;
        Ok(list)
    }

    /// Sorts stably by each key, from the last to the first. Keys become integers, so that comparing them costs nothing.
    fn sorted(&self, nodes: &[NodeRef<'t>], sorts: &'t [Sort], context: &Context<'t>) -> Result<Vec<NodeRef<'t>>> {
        let mut order: Vec<usize> = (0..nodes.len()).collect();
        for Sort { site, select, order: options } in sorts.iter().rev() {
            let keys = self.with_options(options, context, |SortOrder { is_descending, collation }| {
                let keys = match collation {
                    Some(collation) => self.text_keys(nodes, select.as_ref(), collation, context)?,
                    None => self.number_keys(nodes, select.as_ref(), context)?,
                };
                Ok(if *is_descending { keys.into_iter().map(|key| !key).collect() } else { keys })
            });
            let keys = keys.map_err(|fault| fault.at(*site))?;
            order.sort_by_cached_key(|&index| keys[index]);
        }
        Ok(order.into_iter().map(|index| nodes[index]).collect())
    }

    fn number_keys(&self, nodes: &[NodeRef<'t>], select: Option<&Expr>, context: &Context<'t>) -> Result<Vec<u64>> {
        let mut keys = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            self.run.budget.step()?;
            keys.push(ordinal(match select {
                Some(select) => self.evaluate(select, &context.among(nodes, index), Expression::number)?,
                None => parse_double(node.text()),
            }));
        }
        Ok(keys)
    }

    fn text_keys(
        &self,
        nodes: &[NodeRef<'t>],
        select: Option<&Expr>,
        collation: &Collation,
        context: &Context<'t>,
    ) -> Result<Vec<u64>> {
        let budget = &self.run.budget;
        let (mut texts, held) = (Vec::with_capacity(nodes.len()), budget.held());
        for (index, node) in nodes.iter().enumerate() {
            let text =
                select.map_or(Ok(node.text().into()), |select| self.string(select, &context.among(nodes, index)))?;
            budget.charge_bytes(text.len());
            budget.step()?;
            // A borrowed text counts too: the collation makes a key of about its length.
            budget.hold(text.len().max(text.own_bytes()))?;
            texts.push(text);
        }
        let ranks = collation.ranks(&texts.iter().map(|text| &**text).collect::<Vec<_>>());
        budget.release_to(held);
        Ok(ranks.into_iter().map(u64::from).collect())
    }
}

/// An integer that orders as the number does, with NaN below all others and the two zeros equal.
fn ordinal(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    match number {
        _ if number.is_nan() => 0,
        ..0.0 => !bits,
        _ => bits | 1 << 63,
    }
}
