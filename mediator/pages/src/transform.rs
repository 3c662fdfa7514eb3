//! `transform="…"`: a stylesheet that turns a document into rows.

use mediator_xml::Element;
use mediator_xml::roxmltree::Node;

use crate::compile::{Compiler, plain_attribute};
use crate::run::{PageError, Run};

#[derive(Debug)]
pub(crate) struct Transform;

impl Transform {
    pub fn compile(compiler: &mut Compiler, action: Node) -> Option<Self> {
        let attribute = plain_attribute(action, "transform")?;
        compiler.error(attribute.range().start, "`transform` is not supported", "post rows");
        Some(Self)
    }

    pub async fn apply(&self, _run: &mut Run<'_>, _xml: String) -> Result<Element, PageError> {
        Err(PageError::Failed("`transform` is not supported".to_owned()))
    }
}
