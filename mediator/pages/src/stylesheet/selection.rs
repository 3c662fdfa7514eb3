//! `<?xml-stylesheet?>`: which stylesheet a page's output goes through.

use std::sync::Arc;

use mediator_diagnostic::suggest;
use mediator_xml::Element;
use mediator_xml::roxmltree::Node;

use super::Sheet;
use crate::MEDIATOR;
use crate::compile::Compiler;
use crate::parameter::{Choice, Parameters};

const XSLT_TYPES: [&str; 4] = ["text/xsl", "application/xslt+xml", "text/xml", "application/xml"];
const PSEUDO_ATTRIBUTES: [&str; 7] = ["type", "href", "media", "client", "title", "charset", "alternate"];

/// The first that matches is used, or else the last. No request gets the page without one of them.
#[derive(Debug)]
pub(crate) struct Selection(Vec<Style>);

#[derive(Debug)]
pub(crate) struct Style {
    /// In lower case. It must be part of the User-Agent.
    media: Option<String>,
    /// `None` for `href=""`.
    sheets: Choice<Option<Arc<Sheet>>>,
}

impl Selection {
    pub fn compile(compiler: &mut Compiler, root: Node) -> Self {
        let by_media = root.attribute_node((MEDIATOR, "media")).is_some_and(|media| compiler.yes_or_no(media));
        let instructions = root.document().root().children().filter(|node| is_instruction(*node));
        let mut styles: Vec<_> = instructions.filter_map(|node| Style::compile(compiler, node, by_media)).collect();
        if !by_media && !styles.is_empty() {
            styles = vec![styles.swap_remove(styles.iter().position(|style| style.media.is_none()).unwrap_or(0))];
        }
        Self(styles)
    }

    pub fn choose(&self, user_agent: &str) -> Option<&Style> {
        let matches = |style: &&Style| style.media.as_ref().is_none_or(|it| user_agent.to_lowercase().contains(it));
        self.0.iter().find(matches).or(self.0.last()).filter(|style| style.sheets.all().iter().any(Option::is_some))
    }

    pub fn may_show_errors(&self) -> bool {
        self.0.iter().any(Style::shows_errors)
    }
}

impl Style {
    fn compile(compiler: &mut Compiler, node: Node, by_media: bool) -> Option<Self> {
        let at = node.range().start;
        let Some((written, href)) =
            pseudo_attributes(node).and_then(|it| Some((it.clone(), it.attribute("href")?.to_owned())))
        else {
            let hint = "write <?xml-stylesheet type=\"text/xsl\" href=\"page.xsl\"?>";
            compiler.error(at, "xml-stylesheet needs well-formed attributes, with `href` among them", hint);
            return None;
        };
        check_attributes(compiler, at, &written);
        let media = written.attribute("media").map(str::to_lowercase);
        if media.is_some() && !by_media {
            let hint = "add m:media=\"yes\" to the root if any caller may see what any of the stylesheets shows";
            compiler.warning(at, "`media` has no effect: no header chooses the stylesheet", hint);
        }
        let sheets =
            Choice::of_text(compiler, node.document().root_element(), ("href", at), &href, |compiler, href| {
                if href.is_empty() { None } else { Sheet::find(compiler, at, href) }
            });
        Some(Self { media, sheets })
    }

    /// To be asked after the actions have run, since they can set the parameters in `href`.
    pub fn sheet(&self, parameters: &Parameters) -> Option<&Arc<Sheet>> {
        self.sheets.get(parameters).as_ref()
    }

    pub fn shows_errors(&self) -> bool {
        self.sheets.all().iter().all(|sheet| sheet.as_ref().is_some_and(|sheet| sheet.shows_errors))
    }
}

fn check_attributes(compiler: &mut Compiler, at: usize, written: &Element) {
    for attribute in &written.attributes {
        match (attribute.name.local.as_str(), attribute.value.as_str()) {
            ("serializer", _) => {
                compiler.error(at, "`serializer` is not supported", "choose xml, html or text with xsl:output");
            }
            ("type", other) if !XSLT_TYPES.contains(&other) => {
                compiler.error(at, format!("a stylesheet cannot have the type `{other}`"), "write type=\"text/xsl\"");
            }
            (name, _) if !PSEUDO_ATTRIBUTES.contains(&name) => {
                let hint = suggest(name, PSEUDO_ATTRIBUTES, "remove it");
                compiler.error(at, format!("xml-stylesheet has no attribute `{name}`"), hint);
            }
            _ => {}
        }
    }
}

fn pseudo_attributes(instruction: Node) -> Option<Element> {
    Element::parse(&format!("<instruction {}/>", instruction.pi()?.value?)).ok()
}

/// Whether the node is an instruction for the server. One for CSS is the browser's, and is copied.
pub(crate) fn is_instruction(node: Node) -> bool {
    node.pi().is_some_and(|instruction| instruction.target == "xml-stylesheet")
        && pseudo_attributes(node).is_none_or(|written| written.attribute("type") != Some("text/css"))
}
