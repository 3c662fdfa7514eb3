//! `xsl:strip-space` and `xsl:preserve-space`.

use mediator_diagnostic::Diagnostic;
use mediator_xml::{Flattened, XmlError};
use mediator_xpath::{Strip, Tree};

/// The rules in the order of their declaration.
#[derive(Default)]
pub struct Spaces(pub Vec<SpaceRule>);

pub struct SpaceRule {
    /// None for any.
    pub namespace: Option<Box<str>>,
    /// None for any.
    pub local: Option<Box<str>>,
    pub precedence: u32,
    pub strips: bool,
}

impl Spaces {
    pub fn tree(&self, document: &Flattened) -> Result<Tree, Diagnostic> {
        self.stripping(|strip| Tree::from_flattened(document, strip))
    }

    pub fn parse(&self, text: &str) -> Result<Tree, XmlError> {
        self.stripping(|strip| Tree::parse_stripped(text, strip))
    }

    fn stripping<T>(&self, build: impl FnOnce(Strip) -> T) -> T {
        if self.0.is_empty() { build(None) } else { build(Some(&|namespace, local| self.strips(namespace, local))) }
    }

    fn strips(&self, namespace: &str, local: &str) -> bool {
        (self.0.iter())
            .filter(|rule| rule.namespace.as_deref().is_none_or(|wanted| wanted == namespace))
            .filter(|rule| rule.local.as_deref().is_none_or(|wanted| wanted == local))
            .max_by_key(|rule| (rule.precedence, rule.local.is_some(), rule.namespace.is_some()))
            .is_some_and(|rule| rule.strips)
    }
}
