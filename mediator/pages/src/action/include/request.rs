//! `xsql:include-param` and `xsql:include-posted-xml`.

use mediator_xml::roxmltree::Node;
use mediator_xml::{Writer, escape_name};

use crate::action::named_parameter;
use crate::compile::{Compiler, is_root};
use crate::embed::Embedding;
use crate::parameter::Parameter;
use crate::run::{PageError, Run};

#[derive(Debug)]
pub(crate) struct IncludeParam(Parameter);

impl IncludeParam {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        Self(named_parameter(compiler, element))
    }

    pub fn run(&self, run: &mut Run<'_>) {
        let mut xml = Writer::new();
        xml.start(escape_name(self.0.name().trim_start_matches("m:")));
        if self.0.is_array() {
            for value in run.parameters.all(&self.0) {
                xml.start("value").text(value).end();
            }
        } else {
            xml.text(run.parameters.get(&self.0).unwrap_or_default());
        }
        run.out.text.push_str(&xml.finish());
    }
}

#[derive(Debug)]
pub(crate) struct IncludePosted {
    embedding: Embedding,
    is_root: bool,
}

impl IncludePosted {
    pub fn compile(element: Node) -> Self {
        Self { embedding: Embedding::compile(element), is_root: is_root(element) }
    }

    pub fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        match run.posted_xml() {
            Some(xml) => {
                self.embedding.push(&mut run.out.text, &xml).map_err(|error| PageError::Invalid(error.message))
            }
            None if self.is_root => Err(PageError::Invalid("this page answers with what is posted to it".to_owned())),
            None => Ok(()),
        }
    }
}
