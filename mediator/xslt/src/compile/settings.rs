//! The top-level elements that hold no expressions. A later one has the higher precedence, or wins a tie.

use super::Compiler;
use super::element::Element;
use super::modules::Declaration;
use crate::format::DecimalFormat;
use crate::names::{Expanded, Named, Prefixes};
use crate::program::{Declared, METHODS, SpaceRule};

impl<'d> Compiler<'d> {
    pub(super) fn setting(&mut self, declaration: &Declaration<'d>) {
        let element = declaration.element;
        match element.xslt_name() {
            Some("output") => self.output(element),
            Some("strip-space" | "preserve-space") => _ = self.spaces(element, declaration.precedence()),
            Some("decimal-format") => _ = self.decimal_format(element),
            Some("namespace-alias") => _ = self.alias(element),
            // Elements of other namespaces are the stylesheet's own data.
            None if !element.expanded().0.is_empty() => return,
            _ => {
                let (message, hint) = Self::explain_misplaced(element);
                return self.unless_later_version(element.site(), message, hint);
            }
        }
        self.check_attributes(element);
        self.check_empty(element);
    }

    pub(super) fn finish_settings(&mut self) {
        let formats = &mut self.program.decimal_formats;
        let declared = Declared::position(formats, Expanded::default()).map(|index| formats.remove(index));
        formats.insert(0, declared.unwrap_or(Declared { name: Default::default(), item: DecimalFormat::default() }));
        if let Err(message) = self.program.output.check() {
            self.error(self.program.output_site, message, "correct xsl:output");
        }
    }

    fn output(&mut self, element: Element<'d>) {
        self.program.output_site = element.site();
        let method = self.choice(element, "method", METHODS);
        let [omit, standalone, indent] =
            ["omit-xml-declaration", "standalone", "indent"].map(|name| self.flag(element, name));
        let output = &mut self.program.output;
        output.method = method.or(output.method.take());
        output.omit_declaration = omit.unwrap_or(output.omit_declaration);
        output.standalone = standalone.or(output.standalone);
        output.indent = indent.or(output.indent);
        for (name, setting) in [
            ("version", &mut output.version),
            ("encoding", &mut output.encoding),
            ("doctype-public", &mut output.doctype_public),
            ("doctype-system", &mut output.doctype_system),
            ("media-type", &mut output.media_type),
        ] {
            if let Some(attribute) = element.attribute(name) {
                *setting = Some(attribute.value().to_owned());
            }
        }
        let Some(list) = element.attribute("cdata-section-elements") else { return };
        for name in list.value().split_ascii_whitespace() {
            if let Some(name) = self.named(list, element.result_name(Named::Element, name, None)) {
                self.program.output.cdata_elements.push((name.namespace.to_owned(), name.local.to_owned()));
            }
        }
    }

    fn spaces(&mut self, element: Element<'d>, precedence: u32) -> Option<()> {
        let list = self.required(element, "elements")?;
        for test in list.value().split_ascii_whitespace() {
            let (namespace, local) = match test.strip_suffix(":*") {
                _ if test == "*" => (None, None),
                Some(prefix) => (Some(self.named(list, element.namespace(prefix))?.into()), None),
                None => self.expand(list, test).map(|name| (Some(name.0.into()), Some(name.1.into())))?,
            };
            self.program.spaces.0.push(SpaceRule { namespace, local, precedence, strips: element.is("strip-space") });
        }
        Some(())
    }

    fn decimal_format(&mut self, element: Element<'d>) -> Option<()> {
        let name = if element.attribute("name").is_some() { self.name_of(element)? } else { Expanded::default() };
        let format = self.symbols(element);
        let formats = &mut self.program.decimal_formats;
        match Declared::position(formats, name) {
            None => formats.push(Declared { name: name.into(), item: format }),
            Some(index) if formats[index].item == format => {}
            Some(_) => {
                let message = "this decimal format is already declared with other symbols";
                self.error(element.site(), message, "make the two agree, or give this one a name of its own");
            }
        }
        Some(())
    }

    fn symbols(&mut self, element: Element<'d>) -> DecimalFormat {
        let mut format = DecimalFormat::default();
        for (name, symbol) in [
            ("decimal-separator", &mut format.decimal_separator),
            ("grouping-separator", &mut format.grouping_separator),
            ("minus-sign", &mut format.minus_sign),
            ("percent", &mut format.percent),
            ("per-mille", &mut format.per_mille),
            ("zero-digit", &mut format.zero_digit),
            ("digit", &mut format.digit),
            ("pattern-separator", &mut format.pattern_separator),
        ] {
            let Some(attribute) = element.attribute(name) else { continue };
            match attribute.value().parse() {
                Ok(character) => *symbol = character,
                Err(_) => self.error(attribute.site(), format!("`{name}` must be one character"), "give exactly one"),
            }
        }
        for (name, word) in [("infinity", &mut format.infinity), ("NaN", &mut format.nan)] {
            if let Some(attribute) = element.attribute(name) {
                *word = attribute.value().into();
            }
        }
        format
    }

    fn alias(&mut self, element: Element<'d>) -> Option<()> {
        let [literal, result] = ["stylesheet-prefix", "result-prefix"].map(|name| {
            let attribute = self.required(element, name)?;
            self.binding_of(attribute, attribute.value().trim_ascii())
        });
        self.names.aliases.insert(literal?.1, result?);
        Some(())
    }
}
