//! The elements of XSLT 1.0: where each may stand, and its attributes.

use mediator_diagnostic::suggest;

use super::Compiler;
use super::element::{Attribute, Child, Element};
use crate::names::{Expanded, Prefixes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    TopLevel,
    Instruction,
    /// Described in words.
    Special(&'static str),
}

use Position::{Instruction, Special, TopLevel};

const STYLESHEET: &[&str] = &["version", "id", "extension-element-prefixes", "exclude-result-prefixes"];

#[rustfmt::skip]
const ELEMENTS: &[(&str, Position, &[&str])] = &[
    ("apply-imports", Instruction, &[]),
    ("apply-templates", Instruction, &["select", "mode"]),
    ("attribute", Instruction, &["name", "namespace"]),
    ("attribute-set", TopLevel, &["name", "use-attribute-sets"]),
    ("call-template", Instruction, &["name"]),
    ("choose", Instruction, &[]),
    ("comment", Instruction, &[]),
    ("copy", Instruction, &["use-attribute-sets"]),
    ("copy-of", Instruction, &["select"]),
    ("decimal-format", TopLevel, &["name", "decimal-separator", "grouping-separator", "infinity", "minus-sign", "NaN",
        "percent", "per-mille", "zero-digit", "digit", "pattern-separator"]),
    ("element", Instruction, &["name", "namespace", "use-attribute-sets"]),
    ("fallback", Instruction, &[]),
    ("for-each", Instruction, &["select"]),
    ("if", Instruction, &["test"]),
    ("import", TopLevel, &["href"]),
    ("include", TopLevel, &["href"]),
    ("key", TopLevel, &["name", "match", "use"]),
    ("message", Instruction, &["terminate"]),
    ("namespace-alias", TopLevel, &["stylesheet-prefix", "result-prefix"]),
    ("number", Instruction, &["level", "count", "from", "value", "format", "lang", "letter-value",
        "grouping-separator", "grouping-size"]),
    ("otherwise", Special("last in xsl:choose"), &[]),
    ("output", TopLevel, &["method", "version", "encoding", "omit-xml-declaration", "standalone", "doctype-public",
        "doctype-system", "cdata-section-elements", "indent", "media-type"]),
    ("param", Special("at the top level, or first in xsl:template"), &["name", "select"]),
    ("preserve-space", TopLevel, &["elements"]),
    ("processing-instruction", Instruction, &["name"]),
    ("sort", Special("in xsl:apply-templates, or first in xsl:for-each"), &["select", "lang", "data-type", "order",
        "case-order"]),
    ("strip-space", TopLevel, &["elements"]),
    ("stylesheet", Special("at the root of a file"), STYLESHEET),
    ("template", TopLevel, &["match", "name", "priority", "mode"]),
    ("text", Instruction, &["disable-output-escaping"]),
    ("transform", Special("at the root of a file"), STYLESHEET),
    ("value-of", Instruction, &["select", "disable-output-escaping"]),
    ("variable", Instruction, &["name", "select"]),
    ("when", Special("in xsl:choose, before xsl:otherwise"), &["test"]),
    ("with-param", Special("in xsl:apply-templates or xsl:call-template"), &["name", "select"]),
];

fn find(name: &str) -> Option<(Position, &'static [&'static str])> {
    ELEMENTS.iter().find(|(candidate, ..)| *candidate == name).map(|&(_, position, attributes)| (position, attributes))
}

pub fn is_instruction(name: &str) -> bool {
    matches!(find(name), Some((Instruction, _)))
}

impl<'d> Compiler<'d> {
    /// Reports the attributes that an element of XSLT does not have.
    pub(super) fn check_attributes(&mut self, element: Element<'d>) {
        let Some((_, known)) = element.xslt_name().and_then(find) else { return };
        for attribute in element.attributes() {
            if let ("", local) = attribute.expanded()
                && !known.contains(&local)
            {
                let message = format!("`{}` has no attribute `{local}`", element.written());
                let hint = suggest(local, known.iter().copied(), "XSLT 1.0 does not define it; remove it");
                self.unless_later_version(attribute.site(), message, hint);
            }
        }
    }

    /// What is wrong with an element that cannot stand where it does, and a hint.
    pub(super) fn explain_misplaced(element: Element<'d>) -> (String, String) {
        let position = match element.xslt_name().map(|local| find(local).ok_or(local)) {
            Some(Err(local)) => {
                let hint = suggest(local, ELEMENTS.iter().map(|(name, ..)| *name), "only XSLT 1.0 is supported");
                return (format!("`{}` is not an element of XSLT 1.0", element.written()), hint);
            }
            Some(Ok((TopLevel, _))) => "directly in xsl:stylesheet",
            Some(Ok((Special(position), _))) => position,
            Some(Ok((Instruction, _))) | None => "in the body of a template",
        };
        (format!("`{}` cannot stand here", element.written()), format!("it belongs {position}"))
    }

    pub(super) fn misplaced(&mut self, element: Element<'d>) {
        let (message, hint) = Self::explain_misplaced(element);
        self.error(element.site(), message, hint);
    }

    /// The children of an element that holds no text.
    pub(super) fn child_elements(&mut self, parent: Element<'d>) -> Vec<Element<'d>> {
        let mut elements = Vec::new();
        for child in parent.children().filter(|child| !child.is_blank()) {
            match child {
                Child::Element(element) => elements.push(element),
                Child::Text(_, site) => {
                    let message = format!("`{}` cannot hold text", parent.written());
                    self.error(site, message, "remove the text, or move it into the body of a template");
                }
            }
        }
        elements
    }

    pub(super) fn check_empty(&mut self, element: Element<'d>) {
        if element.children().any(|child| !child.is_blank()) {
            self.error(element.site(), format!("`{}` must be empty", element.written()), "remove its content");
        }
    }

    pub(super) fn required(&mut self, element: Element<'d>, name: &str) -> Option<Attribute<'d>> {
        let attribute = element.attribute(name);
        if attribute.is_none() {
            let message = format!("`{}` lacks the attribute `{name}`", element.written());
            self.error(element.site(), message, format!("add {name}=\"…\""));
        }
        attribute
    }

    /// The meaning of an attribute that takes one of a few words.
    pub(super) fn choice<T: Copy>(&mut self, element: Element<'d>, name: &str, choices: &[(&str, T)]) -> Option<T> {
        let attribute = element.attribute(name)?;
        let chosen = choices.iter().find(|(word, _)| *word == attribute.value().trim_ascii());
        if chosen.is_none() {
            let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
            let message = format!("`{name}` cannot be `{}`", attribute.value());
            self.unless_later_version(attribute.site(), message, format!("use one of: {}", words.join(", ")));
        }
        chosen.map(|(_, meaning)| *meaning)
    }

    pub(super) fn flag(&mut self, element: Element<'d>, name: &str) -> Option<bool> {
        self.choice(element, name, &[("yes", true), ("no", false)])
    }

    /// The value of a name that is written in `attribute`.
    pub(super) fn expand(&mut self, attribute: Attribute<'d>, name: &'d str) -> Option<Expanded<'d>> {
        self.named(attribute, attribute.element.expand(name))
    }

    /// Reports a fault in a name.
    pub(super) fn named<T>(&mut self, attribute: Attribute<'d>, outcome: Result<T, String>) -> Option<T> {
        let hint = "write `name`, or `prefix:name` with an xmlns:prefix in scope";
        outcome.map_err(|message| self.error(attribute.site(), message, hint)).ok()
    }

    /// The required attribute `name`.
    pub(super) fn name_of(&mut self, element: Element<'d>) -> Option<Expanded<'d>> {
        let attribute = self.required(element, "name")?;
        self.expand(attribute, attribute.value())
    }
}
