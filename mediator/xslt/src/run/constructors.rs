//! The instructions that make nodes.

use mediator_xml::output::QName;
use mediator_xpath::{Edge, Expression, Fragment, NodeKind, NodeRef, Text, Value};

use super::fault::Result;
use super::machine::{Context, Machine};
use super::output::Output;
use crate::names::{Named, Prefixes};
use crate::program::{Avt, Constructor, Expr, Instruction, LiteralElement, NodeName, Site};

impl<'t> Machine<'_, 't> {
    pub fn literal_element(
        &mut self,
        element: &'t LiteralElement,
        context: &Context<'t>,
        out: &mut Output<'t>,
    ) -> Result {
        out.start_element(element.name.borrowed())?;
        for (prefix, namespace) in &element.namespaces {
            out.namespace(prefix, namespace)?;
        }
        if !element.attribute_sets.is_empty() {
            self.execute(&element.attribute_sets, context, out)?;
        }
        for (name, value) in &element.attributes {
            out.attribute_with(name.borrowed(), |text| self.write_avt(value, context, text))?;
        }
        self.execute(&element.body, context, out)?;
        out.end_element()
    }

    pub fn element(
        &mut self,
        element: &'t Constructor,
        site: Site,
        context: &Context<'t>,
        out: &mut Output<'t>,
    ) -> Result {
        let Some(name) = self.node_name(&element.name, Named::Element, site, context)? else {
            // The content takes the element's place, but its attributes must not pass to the parent.
            out.close_start_tag()?;
            return self.execute(&element.body, context, out);
        };
        out.start_element(name)?;
        self.execute(&element.attribute_sets, context, out)?;
        self.execute(&element.body, context, out)?;
        out.end_element()
    }

    pub fn attribute(
        &mut self,
        attribute: &'t Constructor,
        site: Site,
        context: &Context<'t>,
        out: &mut Output<'t>,
    ) -> Result {
        let Some(name) = self.node_name(&attribute.name, Named::Attribute, site, context)? else { return Ok(()) };
        out.attribute(name, &self.text_content(&attribute.body, context)?)
    }

    /// None, after a warning, if it is not valid.
    fn node_name(
        &self,
        name: &'t NodeName,
        named: Named,
        site: Site,
        context: &Context<'t>,
    ) -> Result<Option<QName<'t>>> {
        let (name, namespace, prefixes) = match name {
            NodeName::Fixed(name) => return Ok(Some(name.borrowed())),
            NodeName::Computed { name, namespace, prefixes } => (name, namespace, prefixes),
        };
        let name = self.avt(name, context)?;
        let namespace = namespace.as_ref().map(|namespace| self.avt(namespace, context)).transpose()?;
        match prefixes.result_name(named, &name, namespace.as_deref()) {
            Ok(QName { prefix, local, namespace }) => {
                let [prefix, local, namespace] = [prefix, local, namespace].map(|part| self.run.intern(part));
                Ok(Some(QName { prefix: prefix?, local: local?, namespace: namespace? }))
            }
            Err(fault) => {
                let what = if named == Named::Element { "element's tags and attributes are" } else { "attribute is" };
                self.run.warn(site, &format!("{fault}, so the {what} left out"));
                Ok(None)
            }
        }
    }

    pub fn use_attribute_set(&mut self, set: usize, context: &Context<'t>, out: &mut Output<'t>) -> Result {
        let (run, context) = (self.run, Context { frame: self.variables.len(), ..*context });
        run.budget.deeper(|| self.execute(&run.program.attribute_sets[set], &context, out))
    }

    pub fn comment(&mut self, body: &'t [Instruction], context: &Context<'t>, out: &mut Output<'t>) -> Result {
        out.comment(&self.text_content(body, context)?)
    }

    pub fn processing_instruction(
        &mut self,
        name: &'t Avt,
        body: &'t [Instruction],
        site: Site,
        context: &Context<'t>,
        out: &mut Output<'t>,
    ) -> Result {
        let target = self.avt(name, context)?;
        if !mediator_xml::is_name(&target) || target.eq_ignore_ascii_case("xml") {
            self.run.warn(site, &format!("`{:.80}` cannot name a processing instruction, so it is left out", &*target));
            return Ok(());
        }
        out.instruction(&target, &self.text_content(body, context)?)
    }

    /// The content of an attribute, a comment or a processing instruction.
    fn text_content(&mut self, body: &'t [Instruction], context: &Context<'t>) -> Result<Text<'t>> {
        match self.plain_text(body, context)? {
            Some(text) => Ok(text),
            None => Ok(self.collect(body, context, Output::text_only())?.into_built().into_text().into()),
        }
    }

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
                copy_namespaces(context.node, out)?;
                self.execute(attribute_sets, context, out)?;
                self.execute(body, context, out)?;
                out.end_element()
            }
            _ => copy_leaf(context.node, out),
        }
    }

    pub fn copy_of(&self, select: &Expr, context: &Context<'t>, out: &mut Output<'t>) -> Result {
        match self.evaluate(select, context, Expression::value)? {
            Value::Nodes(nodes) => nodes.iter().try_for_each(|&node| self.copy_subtree(node, out)),
            Value::Fragment(Fragment::Tree(tree)) => self.copy_subtree(tree.root(), out),
            other => out.text(&other.to_text(), false),
        }
    }

    fn copy_subtree(&self, top: NodeRef<'t>, out: &mut Output<'t>) -> Result {
        for edge in top.traverse() {
            match edge {
                Edge::Open(node) if node.kind() == NodeKind::Element => {
                    out.start_element(node.name())?;
                    if node == top || !node.inherits_namespaces() {
                        copy_namespaces(node, out)?;
                    }
                    node.attributes().try_for_each(|attribute| copy_leaf(attribute, out))?;
                }
                Edge::Open(node) => copy_leaf(node, out)?,
                Edge::Close(_) => out.end_element()?,
            }
            self.account(out)?;
        }
        Ok(())
    }
}

fn copy_namespaces<'t>(element: NodeRef<'t>, out: &mut Output<'t>) -> Result {
    element.namespaces().try_for_each(|(prefix, namespace)| out.namespace(prefix, namespace))
}

fn copy_leaf<'t>(node: NodeRef<'t>, out: &mut Output<'t>) -> Result {
    match node.kind() {
        NodeKind::Text => node.text_parts().try_for_each(|(text, is_raw)| out.text(text, is_raw)),
        NodeKind::Attribute => out.attribute(node.name(), node.text()),
        NodeKind::Namespace => out.namespace(node.local_name(), node.text()),
        NodeKind::Comment => out.comment(node.text()),
        NodeKind::ProcessingInstruction => out.instruction(node.local_name(), node.text()),
        NodeKind::Root | NodeKind::Element => Ok(()),
    }
}
