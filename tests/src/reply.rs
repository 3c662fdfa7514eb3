//! Answers, and XPath over them.

use std::ops::Deref;
use std::sync::{LazyLock, OnceLock};
use std::{fmt, fs};

use mediator_xml::{Element, SchemaFile, Schemas};
use mediator_xpath::{Dialect, Environment, EvalError, Expression, Tree, Value};
use ureq::http::HeaderMap;
use ureq::http::response::Parts;

use crate::project_path;

static SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| {
    let paths = fs::read_dir(project_path("schemas")).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.map(|path| SchemaFile {
        path: format!("schemas/{}", path.file_name().unwrap().display()),
        text: fs::read_to_string(path).unwrap(),
    });
    Schemas::compile(&files.collect::<Vec<_>>()).unwrap()
});

/// Dereferences to its body.
pub struct Reply {
    pub status: u16,
    headers: HeaderMap,
    xml: Xml,
}

impl Reply {
    /// Holds all XML but a page's own output to `schemas/`.
    pub(crate) fn new(path: &str, head: Parts, body: String) -> Self {
        let reply = Self { status: head.status.as_u16(), headers: head.headers, xml: Xml::new(body) };
        let is_problem = reply.header("Content-Type").is_some_and(|sent| sent.contains("problem"));
        let is_page = path.contains(".xsql") && !is_problem;
        if reply.header("Content-Type").is_some_and(|sent| sent.contains("xml") && !sent.starts_with("image/"))
            && !is_page
            && !reply.body.is_empty()
        {
            reply.validate();
        }
        reply
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// Each `Set-Cookie`.
    pub fn cookies(&self) -> Vec<&str> {
        self.headers.get_all("Set-Cookie").iter().map(|value| value.to_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "the status of {:?}", self.xml);
        self
    }

    /// A problem document with this status and code.
    #[track_caller]
    pub fn problem(self, status: u16, code: &str) -> Self {
        let reply = self.expect(status);
        assert_eq!(reply.header("Content-Type"), Some("application/problem+xml; charset=utf-8"));
        assert_eq!((reply.code().as_str(), reply.text("p:status")), (code, status.to_string()), "{reply:?}");
        reply
    }

    /// The problem's `detail` holds this.
    #[track_caller]
    pub fn mentions(self, cause: &str) -> Self {
        assert!(self.text("p:detail").contains(cause), "no `{cause}` in {self:?}");
        self
    }
}

impl Deref for Reply {
    type Target = Xml;

    fn deref(&self) -> &Xml {
        &self.xml
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.status, self.xml)
    }
}

/// A document. XPath starts at its root element, and the prefix `p` is that of problem documents.
pub struct Xml {
    pub body: String,
    tree: OnceLock<Tree>,
}

impl Xml {
    pub fn new(body: String) -> Self {
        Self { body, tree: OnceLock::new() }
    }

    /// Against the element of the root's name in `schemas/`.
    #[track_caller]
    pub fn validate(&self) {
        let root = Element::parse(&self.body).unwrap_or_else(|error| panic!("{error} in {self:?}"));
        let shape = SCHEMAS.shape(&root.name.local).unwrap_or_else(|| panic!("there is no schema for {self:?}"));
        shape.validate(&root).unwrap_or_else(|invalid| panic!("{invalid} in {self:?}"));
    }

    /// The value of an expression, which must not be an empty node-set.
    #[track_caller]
    pub fn text(&self, xpath: &str) -> String {
        let Some(text) = self.find(xpath) else { panic!("no {xpath} in {self:?}") };
        text
    }

    pub fn find(&self, xpath: &str) -> Option<String> {
        self.texts(xpath).into_iter().next()
    }

    /// The value of each node.
    pub fn texts(&self, xpath: &str) -> Vec<String> {
        let tree =
            self.tree.get_or_init(|| Tree::parse(&self.body).unwrap_or_else(|error| panic!("{error} in {self:?}")));
        let expression = Expression::parse_with_namespaces(xpath, Dialect::Standard, &[("p", "urn:ietf:rfc:7807")]);
        match expression.unwrap().evaluate(Some(tree.document_element()), &NoVariables).unwrap() {
            Value::Nodes(nodes) => nodes.iter().map(|node| node.text().to_owned()).collect(),
            atom => vec![atom.into_text().to_string()],
        }
    }

    pub fn count(&self, xpath: &str) -> usize {
        self.texts(xpath).len()
    }

    /// Of a problem.
    #[track_caller]
    pub fn code(&self) -> String {
        self.text("p:code")
    }

    /// Of a workflow.
    #[track_caller]
    pub fn state(&self) -> String {
        self.text("@state")
    }

    /// The names of those that a workflow or a worklist lists.
    pub fn activities(&self) -> Vec<String> {
        self.texts("activity/@name")
    }

    /// The address of the first listed activity of this name.
    #[track_caller]
    pub fn href(&self, activity: &str) -> String {
        self.text(&format!("activity[@name = '{activity}']/@href"))
    }

    #[track_caller]
    pub fn variable(&self, name: &str) -> String {
        self.text(&format!("workflow-ctrl/variable[@name = '{name}']/@value"))
    }

    /// A value under `business-data`, as in `field("customer/city")`.
    #[track_caller]
    pub fn field(&self, path: &str) -> String {
        self.text(&format!("business-data/{path}"))
    }
}

impl fmt::Debug for Xml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.4000}", self.body)
    }
}

struct NoVariables;

impl<'t> Environment<'t> for NoVariables {
    fn variable(&self, name: &str) -> Result<Value<'t>, EvalError> {
        Err(EvalError::new(format!("${name} is not set")))
    }

    fn now_milliseconds(&self) -> i64 {
        0
    }
}
