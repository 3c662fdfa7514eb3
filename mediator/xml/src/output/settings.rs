//! What `xsl:output` asks for.

use super::QName;
use super::charset::Charset;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Xml,
    Html,
    Text,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Without one, the result's first element decides.
    pub method: Option<Method>,
    /// XML is always written as version 1.0. HTML of version 5 gets `<!DOCTYPE html>`.
    pub version: Option<String>,
    pub encoding: Option<String>,
    pub omit_declaration: bool,
    pub standalone: Option<bool>,
    pub doctype_public: Option<String>,
    pub doctype_system: Option<String>,
    /// Namespaces and local names.
    pub cdata_elements: Vec<(String, String)>,
    pub indent: Option<bool>,
    pub media_type: Option<String>,
}

impl Settings {
    /// Refuses what no result could be written with.
    pub fn check(&self) -> Result<(), String> {
        self.charset()?;
        if let Some(media_type) = self.media_type.as_deref().filter(|text| !is_media_type(text)) {
            return Err(format!("`{}` is not a media type such as `text/html`", media_type.escape_debug()));
        }
        let is_public_char = |c: char| c.is_ascii_alphanumeric() || " \r\n-'()+,./:=?;!*#@$_%".contains(c);
        if let Some(c) = self.doctype_public.iter().flat_map(|id| id.chars()).find(|c| !is_public_char(*c)) {
            return Err(format!("doctype-public may not contain {c:?}"));
        }
        if self.doctype_system.as_deref().is_some_and(|id| id.contains('"') && id.contains('\'')) {
            return Err("doctype-system may not contain both kinds of quotation mark".to_owned());
        }
        Ok(())
    }

    pub(super) fn charset(&self) -> Result<Charset, String> {
        self.encoding.as_deref().map_or(Ok(Charset::Utf8), Charset::labelled)
    }

    /// A charset in the media type gives way to the true one.
    pub(super) fn content_type(&self, method: Method, charset: Charset) -> String {
        let media_type = self.media_type.as_deref().unwrap_or(match method {
            Method::Xml => "application/xml",
            Method::Html => "text/html",
            Method::Text => "text/plain",
        });
        let kept = parts(media_type).filter(|part| !part.to_ascii_lowercase().starts_with("charset="));
        format!("{}; charset={}", kept.collect::<Vec<_>>().join("; "), charset.name().to_ascii_lowercase())
    }

    pub(super) fn is_cdata_element(&self, name: QName) -> bool {
        self.cdata_elements.iter().any(|(namespace, local)| local == name.local && namespace == name.namespace)
    }

    pub(super) fn has_xhtml_doctype(&self) -> bool {
        self.doctype_public.as_deref().is_some_and(|id| id.starts_with("-//W3C//DTD XHTML"))
    }

    pub(super) fn has_html_media_type(&self) -> bool {
        self.media_type.iter().flat_map(|text| parts(text)).any(|part| part.eq_ignore_ascii_case("text/html"))
    }

    pub(super) fn write_declaration(&self, charset: Charset, out: &mut String) {
        let standalone = match self.standalone {
            Some(true) => " standalone=\"yes\"",
            Some(false) => " standalone=\"no\"",
            None => "",
        };
        if !self.omit_declaration {
            out.push_str(&format!("<?xml version=\"1.0\" encoding=\"{}\"{standalone}?>\n", charset.name()));
        }
    }

    pub(super) fn write_doctype(&self, method: Method, root: QName, out: &mut String) {
        // An empty identifier is how a stylesheet takes back one that it imports.
        let [public, system] = [&self.doctype_public, &self.doctype_system]
            .map(|id| id.as_deref().filter(|id| !id.is_empty()))
            .map(|id| id.map(|id| if id.contains('"') { format!("'{id}'") } else { format!("\"{id}\"") }));
        let is_html = method == Method::Html;
        let identifiers = match (public, system) {
            (Some(public), Some(system)) => format!(" PUBLIC {public} {system}"),
            (None, Some(system)) => format!(" SYSTEM {system}"),
            (Some(public), None) if is_html => format!(" PUBLIC {public}"),
            (None, None) if is_html && matches!(self.version.as_deref(), Some("5" | "5.0")) => String::new(),
            _ => return,
        };
        out.push_str("<!DOCTYPE ");
        if is_html {
            out.push_str("html")
        } else {
            root.write(out)
        }
        out.push_str(&identifiers);
        out.push_str(">\n");
    }
}

fn parts(media_type: &str) -> impl Iterator<Item = &str> {
    media_type.split(';').map(|part| part.trim_matches(' '))
}

fn is_media_type(text: &str) -> bool {
    let is_pair = |part: &str, separator| {
        part.split_once(separator).is_some_and(|(name, value)| {
            let quoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| separator == '=');
            is_token(name) && quoted.map_or(is_token(value), is_quotable)
        })
    };
    let mut parts = parts(text);
    parts.next().is_some_and(|part| is_pair(part, '/')) && parts.all(|part| is_pair(part, '='))
}

fn is_token(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
}

fn is_quotable(text: &str) -> bool {
    text.chars().all(|c| matches!(c, ' '..='~') && !matches!(c, '"' | '\\'))
}
