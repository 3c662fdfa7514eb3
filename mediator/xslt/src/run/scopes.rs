//! The namespaces in scope at the point that an output has reached.

use std::borrow::Cow;

use mediator_xml::XML;
use mediator_xml::output::QName;

use super::fault::{Fault, Result};

/// Every name is looked up among them.
const MAX_DECLARATIONS: usize = 1024;

#[derive(Default)]
pub struct Scopes<'t> {
    /// Prefixes with their namespaces, the innermost last.
    bindings: Vec<(Cow<'t, str>, &'t str)>,
    /// For each unfinished element, where its own bindings begin.
    starts: Vec<usize>,
}

impl<'t> Scopes<'t> {
    #[inline]
    pub fn enter(&mut self) {
        self.starts.push(self.bindings.len());
    }

    #[inline]
    pub fn leave(&mut self) {
        self.bindings.truncate(self.starts.pop().unwrap_or_default());
    }

    pub fn declare(&mut self, prefix: Cow<'t, str>, namespace: &'t str) -> Result {
        if self.bindings.len() == MAX_DECLARATIONS {
            return Err(Fault::limit(format!("more namespaces are declared than the limit of {MAX_DECLARATIONS}")));
        }
        self.bindings.push((prefix, namespace));
        Ok(())
    }

    #[inline]
    pub fn binds(&self, prefix: &str, namespace: &str) -> bool {
        match self.bindings.iter().rfind(|(declared, _)| same(declared, prefix)) {
            Some((_, bound)) => same(bound, namespace),
            None => namespace.is_empty() || namespace == XML,
        }
    }

    pub fn declares_here(&self, prefix: &str) -> bool {
        self.bindings[self.starts.last().copied().unwrap_or_default()..].iter().any(|(declared, _)| declared == prefix)
    }

    /// The prefix that must be declared for an attribute, if any: its own, unless that means something else here.
    #[inline]
    pub fn prefix_to_declare(&self, attribute: QName<'t>) -> Option<Cow<'t, str>> {
        if self.suits(attribute) {
            return None;
        }
        let is_free = |prefix: &str| !prefix.is_empty() && self.binds(prefix, "");
        if is_free(attribute.prefix) {
            return Some(attribute.prefix.into());
        }
        let made_up = || (self.bindings.len()..).map(|n| format!("ns{n}")).find(|prefix| is_free(prefix));
        if self.prefix_of(attribute.namespace).is_some() { None } else { made_up().map(Cow::Owned) }
    }

    /// The prefix to write, once that has been done.
    #[inline]
    pub fn attribute_prefix(&self, attribute: QName<'t>) -> &str {
        if self.suits(attribute) { attribute.prefix } else { self.prefix_of(attribute.namespace).unwrap_or_default() }
    }

    #[inline]
    fn suits(&self, attribute: QName) -> bool {
        attribute.namespace.is_empty()
            || !attribute.prefix.is_empty() && self.binds(attribute.prefix, attribute.namespace)
    }

    fn prefix_of(&self, namespace: &str) -> Option<&str> {
        let candidates = self.bindings.iter().rev().filter(|(prefix, bound)| *bound == namespace && !prefix.is_empty());
        candidates.map(|(prefix, _)| &**prefix).find(|prefix| self.binds(prefix, namespace))
    }
}

/// Prefixes and namespaces are mostly empty, and `==` calls `memcmp` even then.
#[inline]
fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && (a.is_empty() || a == b)
}
