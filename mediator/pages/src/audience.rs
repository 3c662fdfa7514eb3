//! Who may run a page.

use mediator_xml::roxmltree::Node;

use crate::MEDIATOR;
use crate::compile::Compiler;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    Unstated,
    Roles(Vec<String>),
    Public,
}

impl Audience {
    /// `roles` is `None` for a caller who has not signed in.
    pub fn admits(&self, roles: Option<&[String]>) -> bool {
        match self {
            Self::Public => true,
            Self::Unstated => roles.is_some(),
            Self::Roles(wanted) => roles.is_some_and(|roles| roles.iter().any(|role| wanted.contains(role))),
        }
    }

    pub(crate) fn compile(compiler: &mut Compiler, root: Node) -> Self {
        let public = root.attribute_node((MEDIATOR, "public")).is_some_and(|public| compiler.yes_or_no(public));
        let Some(roles) = root.attribute_node((MEDIATOR, "roles")) else {
            return if public { Self::Public } else { Self::Unstated };
        };
        let names: Vec<String> = compiler.fixed(roles).split_whitespace().map(str::to_owned).collect();
        if public {
            compiler.error(roles.range().start, "a public page cannot be kept to roles", "remove m:roles or m:public");
        } else if names.is_empty() {
            compiler.error(roles.range().start, "m:roles names no role", "list roles with spaces between them");
        }
        Self::Roles(names)
    }
}
