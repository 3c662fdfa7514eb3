//! `xsl:copy` and `xsl:copy-of`.

use mediator_xml::output::QName;
use mediator_xpath::{Edge, Expression, Fragment, NodeKind, NodeRef, Value};

use super::fault::Result;
use super::machine::{Context, Machine};
use super::output::Output;
use crate::program::{Expr, Instruction};

/// Turns a part of a name into one that lasts as long as an output may hold on to it. For the nodes of a tree that is
/// kept, that is just `Ok`; a fragment may be freed while its copy is still open.
pub trait Lasting<'n, 't>: Fn(&'n str) -> Result<&'t str> + Copy {}

impl<'n, 't, F: Fn(&'n str) -> Result<&'t str> + Copy> Lasting<'n, 't> for F {}

impl<'t> Machine<'_, 't> {
    pub fn copy(
        &mut self,
        attribute_sets: &'t [Instruction],
        body: &'t [Instruction],
        context: &Context<'t>,
        out: &mut Output<'t>,
    ) -> Result {
        match context.node.kind() {
            NodeKind::Root => self.execute(body, context, out),
            NodeKind::Element => {
                out.start_element(context.node.name())?;
                copy_namespaces(context.node, Ok, out)?;
                self.execute(attribute_sets, context, out)?;
                self.finish_element(body, context, out)
            }
            _ => copy_leaf(context.node, Ok, out),
        }
    }

    pub fn copy_of(&self, select: &Expr, context: &Context<'t>, out: &mut Output<'t>) -> Result {
        match self.evaluate(select, context, Expression::value)? {
            Value::Nodes(nodes) => nodes.iter().try_for_each(|&node| self.copy_subtree(node, Ok, out)),
            Value::Fragment(Fragment::Tree(tree)) => self.copy_subtree(tree.root(), |part| self.run.intern(part), out),
            other => out.text(&other.to_text(), false),
        }
    }

    fn copy_subtree<'n>(&self, top: NodeRef<'n>, lasting: impl Lasting<'n, 't>, out: &mut Output<'t>) -> Result {
        for edge in top.traverse() {
            match edge {
                Edge::Open(node) if node.kind() == NodeKind::Element => {
                    out.start_element(lasting_name(node.name(), lasting)?)?;
                    if node == top || !node.inherits_namespaces() {
                        copy_namespaces(node, lasting, out)?;
                    }
                    node.attributes().try_for_each(|attribute| copy_leaf(attribute, lasting, out))?;
                }
                Edge::Open(node) => copy_leaf(node, lasting, out)?,
                Edge::Close(_) => out.end_element()?,
            }
            self.account(out)?;
        }
        Ok(())
    }
}

pub fn lasting_name<'n, 't>(name: QName<'n>, lasting: impl Lasting<'n, 't>) -> Result<QName<'t>> {
    Ok(QName { prefix: lasting(name.prefix)?, local: lasting(name.local)?, namespace: lasting(name.namespace)? })
}

fn copy_namespaces<'n, 't>(element: NodeRef<'n>, lasting: impl Lasting<'n, 't>, out: &mut Output<'t>) -> Result {
    element.namespaces().try_for_each(|(prefix, namespace)| out.namespace(lasting(prefix)?, lasting(namespace)?))
}

fn copy_leaf<'n, 't>(node: NodeRef<'n>, lasting: impl Lasting<'n, 't>, out: &mut Output<'t>) -> Result {
    match node.kind() {
        NodeKind::Text => node.text_parts().try_for_each(|(text, is_raw)| out.text(text, is_raw)),
        NodeKind::Attribute => out.attribute(lasting_name(node.name(), lasting)?, node.text()),
        NodeKind::Namespace => out.namespace(lasting(node.local_name())?, lasting(node.text())?),
        NodeKind::Comment => out.comment(node.text()),
        NodeKind::ProcessingInstruction => out.instruction(node.local_name(), node.text()),
        NodeKind::Root | NodeKind::Element => Ok(()),
    }
}
