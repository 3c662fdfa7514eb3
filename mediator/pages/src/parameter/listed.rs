//! `<m:parameter name="sort" values="name, city"/>`: the only values that a parameter may have.

use mediator_xml::roxmltree::Node;

use super::check_name;
use crate::MEDIATOR;
use crate::compile::{Compiler, is_root, plain_attribute};
use crate::run::PageError;

#[derive(Debug)]
pub(crate) struct Listed {
    pub name: String,
    values: Vec<String>,
}

impl Listed {
    pub fn compile_all(compiler: &mut Compiler, root: Node) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for element in declarations(root) {
            let at = element.range().start;
            let name = compiler.optional(element, "name").unwrap_or_default();
            let values = split(&compiler.optional(element, "values").unwrap_or_default());
            compiler.accept(at, check_name(&name));
            if values.is_empty() || element.attributes().len() > 2 || element.children().any(|it| it.is_element()) {
                let hint = "write <m:parameter name=\"sort\" values=\"name, city\"/>";
                compiler.error(at, "m:parameter takes a name and at least one value, and nothing else", hint);
            } else if all.iter().any(|earlier| earlier.name == name) {
                compiler.error(at, format!("the values of `{name}` are listed twice"), "join the two lists");
            } else if matches!(&values[..], [only] if only.contains(char::is_whitespace)) {
                let message = format!("`{name}` has just one value, `{}`", values[0]);
                compiler.warning(at, message, "put commas between values: one may hold spaces, as `total desc` does");
            }
            all.push(Self { name, values });
        }
        all
    }

    pub fn check(&self, value: &str) -> Result<(), PageError> {
        if self.values.iter().any(|listed| listed == value) {
            return Ok(());
        }
        let Self { name, values } = self;
        Err(PageError::Invalid(format!("`{name}` cannot be `{value:.40}`; it is one of: {}", values.join(", "))))
    }
}

pub(crate) fn is_declaration(node: Node) -> bool {
    node.has_tag_name((MEDIATOR, "parameter")) && node.parent_element().is_some_and(is_root)
}

fn declarations<'a, 'input>(root: Node<'a, 'input>) -> impl Iterator<Item = Node<'a, 'input>> {
    root.children().filter(|child| is_declaration(*child))
}

/// What the page of `action` lists for `name`. There is at least one value.
pub(super) fn values_of(name: &str, action: Node) -> Option<Vec<String>> {
    let value = |element, name| plain_attribute(element, name).map(|attribute| attribute.value());
    let element = declarations(action.document().root_element()).find(|it| value(*it, "name") == Some(name))?;
    Some(split(value(element, "values")?)).filter(|values| !values.is_empty())
}

fn split(values: &str) -> Vec<String> {
    values.split(',').map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned).collect()
}
