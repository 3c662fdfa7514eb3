//! Qualified names and their prefixes. Throughout, the empty string stands for no prefix and for no namespace.

use mediator_xml::output::QName;
use mediator_xml::{XML, XMLNS, is_name};

pub const XSLT: &str = "http://www.w3.org/1999/XSL/Transform";
/// The namespace of `func:function` and `func:result`.
pub const FUNCTIONS: &str = "http://exslt.org/functions";
/// The namespace of `dyn:evaluate`.
pub const DYNAMIC: &str = "http://exslt.org/dynamic";
const COMMON: &str = "http://exslt.org/common";
const SAXON: &str = "http://icl.com/saxon";

/// A namespace and a local name.
pub type Expanded<'a> = (&'a str, &'a str);

/// Whether this is `exsl:document`. libxslt also knows it as `saxon:output`, and DocBook's `base.dir` relies on that.
pub fn makes_secondary_result(element: Expanded) -> bool {
    matches!(element, (COMMON, "document") | (SAXON, "output"))
}

#[derive(Clone, Default)]
pub struct Name {
    prefix: Box<str>,
    local: Box<str>,
    namespace: Box<str>,
}

impl Name {
    pub fn borrowed(&self) -> QName<'_> {
        QName { prefix: &self.prefix, local: &self.local, namespace: &self.namespace }
    }

    pub fn expanded(&self) -> Expanded<'_> {
        (&self.namespace, &self.local)
    }

    pub fn local(&self) -> &str {
        &self.local
    }
}

impl From<QName<'_>> for Name {
    fn from(name: QName) -> Self {
        Self { prefix: name.prefix.into(), local: name.local.into(), namespace: name.namespace.into() }
    }
}

impl From<Expanded<'_>> for Name {
    fn from((namespace, local): Expanded) -> Self {
        QName { prefix: "", local, namespace }.into()
    }
}

/// What names a node of the result. The two differ in whether the default namespace applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named {
    Element,
    Attribute,
}

/// The prefixes in scope at some element of the stylesheet.
pub trait Prefixes<'a>: Copy {
    fn declared(self, prefix: &str) -> Option<&'a str>;

    fn namespace(self, prefix: &str) -> Result<&'a str, String> {
        match prefix {
            "xml" => Ok(XML),
            "" => Ok(self.declared("").unwrap_or_default()),
            _ => self.declared(prefix).ok_or_else(|| format!("the prefix `{prefix:.80}` is not declared")),
        }
    }

    /// The name of a variable, template, key or the like, to which the default namespace does not apply.
    fn expand(self, qualified: &'a str) -> Result<Expanded<'a>, String> {
        let (prefix, local) = split(qualified.trim_ascii())?;
        Ok((if prefix.is_empty() { "" } else { self.namespace(prefix)? }, local))
    }

    /// The name that `xsl:element` or `xsl:attribute` asks for with its `name` and `namespace`.
    fn result_name(self, named: Named, qualified: &'a str, namespace: Option<&'a str>) -> Result<QName<'a>, String> {
        let (prefix, local) = split(qualified)?;
        let namespace = match namespace {
            Some(namespace) => namespace,
            None if named == Named::Attribute && prefix.is_empty() => "",
            None => self.namespace(prefix)?,
        };
        if namespace == XMLNS || named == Named::Attribute && qualified == "xmlns" {
            return Err(format!("`{qualified}` is reserved for declaring namespaces"));
        }
        let prefix = match (prefix, namespace) {
            (_, XML) => "xml",
            ("xml" | "xmlns", _) | (_, "") => "",
            _ => prefix,
        };
        Ok(QName { prefix, local, namespace })
    }
}

/// Prefixes with their namespaces, kept for the names that only a run will know.
pub type Bindings = Box<[(Box<str>, Box<str>)]>;

impl<'a> Prefixes<'a> for &'a Bindings {
    fn declared(self, prefix: &str) -> Option<&'a str> {
        self.iter().find(|(candidate, _)| **candidate == *prefix).map(|(_, namespace)| &**namespace)
    }
}

/// The prefix and the local part.
pub fn split(qualified: &str) -> Result<(&str, &str), String> {
    match qualified.split_once(':') {
        Some((prefix, local)) if is_name(prefix) && is_name(local) => Ok((prefix, local)),
        None if is_name(qualified) => Ok(("", qualified)),
        _ => Err(format!("`{qualified:.80}` is not a valid name")),
    }
}
