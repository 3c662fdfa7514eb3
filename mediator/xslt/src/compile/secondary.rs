//! `exsl:document`. Stylesheets hold variants of it for several processors, so its own faults count only when reached.

use mediator_diagnostic::suggest;
use mediator_xml::output::Settings;

use super::Compiler;
use super::element::Element;
use crate::program::{Configured, FromAttributes, Operation, Secondary};

const CDATA_ELEMENTS: &str = "cdata-section-elements";

impl<'d> Compiler<'d> {
    pub(super) fn secondary_result(&mut self, element: Element<'d>) -> Option<Operation> {
        let written = element.written();
        if !self.program.has_secondary_results {
            let message = format!("`{written}` is not available in pages, which write no files");
            return Some(self.unavailable(element, message, "use `mediator transform`, or add an xsl:fallback"));
        }
        let known = || Settings::NAMES.iter().copied().chain(["href", CDATA_ELEMENTS]);
        let mut names = element.attributes().map(|attribute| attribute.expanded());
        if let Some((_, local)) = names.find(|name| name.0.is_empty() && !known().any(|known| known == name.1)) {
            let (message, hint) =
                (format!("`{written}` has no attribute `{local}`"), suggest(local, known(), "remove it"));
            return Some(self.failing_when_reached(element, message, &hint));
        }
        let Some(href) = element.attribute("href") else {
            return Some(self.failing_when_reached(
                element,
                format!("`{written}` lacks the attribute `href`"),
                "name a file",
            ));
        };
        Some(Operation::Secondary(Box::new(Secondary {
            settings: Configured::Computed(self.avts(element, Settings::NAMES)),
            cdata_elements: element.attribute(CDATA_ELEMENTS).and_then(|list| self.avt(list)),
            prefixes: element.bindings(),
            body: self.body(element),
            href: self.avt(href)?,
        })))
    }
}
