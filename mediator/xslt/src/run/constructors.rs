//! The instructions that make nodes.

use mediator_xml::output::QName;

use super::copy::lasting_name;
use super::fault::Result;
use super::machine::{Context, Machine};
use super::output::Output;
use crate::names::{Named, Prefixes};
use crate::program::{Avt, Constructor, Instruction, LiteralElement, NodeName, Site};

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
        self.finish_element(&element.body, context, out)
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
        self.finish_element(&element.body, context, out)
    }

    /// The start tag is counted first, since the content may recurse and never come back.
    #[inline]
    pub fn finish_element(&mut self, body: &'t [Instruction], context: &Context<'t>, out: &mut Output<'t>) -> Result {
        self.account(out)?;
        self.execute(body, context, out)?;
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
        out.attribute(name, self.fragment(&attribute.body, context, Output::text_only)?.text())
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
            Ok(name) => lasting_name(name, |part| self.run.intern(part)).map(Some),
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
        out.comment(self.fragment(body, context, Output::text_only)?.text())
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
        out.instruction(&target, self.fragment(body, context, Output::text_only)?.text())
    }
}
