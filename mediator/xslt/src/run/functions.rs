//! The functions that XSLT adds to XPath.

use std::fmt::Write;
use std::sync::Arc;

use mediator_xpath::{Focus, NodeRef, Tree, Value};

use super::Run;
use super::environment::Evaluation;
use super::fault::Result;
use super::machine::Machine;
use crate::exslt::Host;
use crate::format::Picture;
use crate::program::{Answer, Call, Declared, Reference};

impl<'t> Evaluation<'_, 't> {
    pub fn function(
        &self,
        call: &Call,
        arguments: &[Value<'t>],
        context: NodeRef<'t>,
        focus: &Focus<'t>,
    ) -> Result<Value<'t>> {
        let (run, program) = (self.run, self.run.program);
        Ok(match call {
            Call::Current => Value::Nodes(self.current.into()),
            Call::Document { base, site } => Value::Nodes(run.document(arguments, base, *site)?),
            Call::Key(key) => {
                let key = resolve(key, &program.keys, "key", arguments.first())?;
                Value::Nodes(run.key(key, &arguments[1], context.tree())?)
            }
            Call::FormatNumber(format) => {
                let format = resolve(format, &program.decimal_formats, "decimal format", arguments.get(2))?;
                let picture = Picture::parse(&arguments[1].to_text(), &program.decimal_formats[format].item)?;
                run.format_number(&arguments[0], &picture, format)
            }
            Call::FormatWith(picture, format) => run.format_number(&arguments[0], picture, *format),
            Call::GenerateId => {
                let node = match arguments.first() {
                    Some(nodes) => nodes.as_nodes()?.first().copied(),
                    None => Some(context),
                };
                Value::String(node.map(|node| run.identifier(node).into()).unwrap_or_default())
            }
            Call::UnparsedEntityUri => {
                Value::String(context.tree().unparsed_entity(&arguments[0].to_text()).unwrap_or_default().into())
            }
            Call::Inquiry(inquiry, prefixes) => inquiry.answer(&arguments[0].to_text(), prefixes, program)?.into(),
            Call::Constant(answer) => (*answer).into(),
            Call::Exslt(function) => (function.run)(self, arguments).map_err(|message| self.reclaim(message))?,
            Call::Evaluate(origin) => self.evaluate_text(&arguments[0].to_text(), origin, focus)?,
            Call::Defined(template) => Machine::new(run).call_function(*template, arguments, context)?,
        })
    }
}

fn resolve<T>(reference: &Reference, all: &[Declared<T>], what: &str, name: Option<&Value>) -> Result<usize, String> {
    match reference {
        Reference::Fixed(index) => Ok(*index),
        Reference::Computed(prefixes) => {
            Declared::resolve(all, what, &name.map(Value::to_text).unwrap_or_default(), prefixes)
        }
    }
}

impl<'t> Run<'t> {
    fn format_number(&self, number: &Value, picture: &Picture, format: usize) -> Value<'t> {
        let mut text = String::with_capacity(24);
        picture.write(number.to_double(), &self.program.decimal_formats[format].item, &mut text);
        Value::String(text.into())
    }

    fn identifier(&self, node: NodeRef<'t>) -> String {
        let mut text = String::with_capacity(24);
        text.push_str("id");
        if let Some((_, number)) = self.kept.borrow().get(&node.tree().serial()) {
            _ = write!(text, "{number}n");
        }
        _ = write!(text, "{}", node.number());
        text
    }
}

impl From<Answer> for Value<'_> {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Boolean(boolean) => Self::Boolean(boolean),
            Answer::Number(number) => Self::Double(number),
            Answer::Text(text) => Self::String(text.into()),
        }
    }
}

impl<'t> Host<'t> for Evaluation<'_, 't> {
    fn keep(&self, tree: Arc<Tree>) -> Result<&'t Tree, String> {
        self.run.keep(tree).map_err(|fault| self.pass(fault).message)
    }

    fn now_milliseconds(&self) -> i64 {
        *self.run.now_milliseconds.get_or_init(|| jiff::Timestamp::now().as_millisecond())
    }
}
