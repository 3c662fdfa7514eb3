//! `transform="…"`: a stylesheet that turns a document into rows.

use std::sync::Arc;

use mediator_xml::Element;
use mediator_xml::roxmltree::Node;

use crate::compile::{Compiler, plain_attribute};
use crate::parameter::Choice;
use crate::run::{PageError, Run};
use crate::stylesheet::Sheet;

#[derive(Debug)]
pub(crate) struct Transform(Choice<Arc<Sheet>>);

impl Transform {
    pub fn compile(compiler: &mut Compiler, action: Node) -> Option<Self> {
        let attribute = plain_attribute(action, "transform")?;
        let at = attribute.range().start;
        let sheets = Choice::compile(compiler, action, attribute, |compiler, href| Sheet::find(compiler, at, href));
        Some(Self(sheets.transpose()))
    }

    pub async fn apply(&self, run: &mut Run<'_>, xml: String) -> Result<Element, PageError> {
        self.0.get(&run.parameters).to_rows(xml, &run.parameters).await
    }
}
