//! What a template is made of.

use mediator_xml::output::Settings;
use mediator_xpath::{Expression, Pattern};

use super::{Configured, Site, SortOrder};
use crate::format::Numbering;
use crate::names::{Bindings, Name};

pub type Body = Box<[Instruction]>;

pub struct Instruction {
    pub site: Site,
    pub operation: Operation,
}

pub enum Operation {
    Text {
        text: Box<str>,
        is_raw: bool,
    },
    ValueOf {
        select: Box<Expr>,
        is_raw: bool,
    },
    LiteralElement(Box<LiteralElement>),
    Element(Box<Constructor>),
    Attribute(Box<Constructor>),
    UseAttributeSet(usize),
    Comment(Body),
    ProcessingInstruction {
        name: Avt,
        body: Body,
    },
    Copy {
        attribute_sets: Body,
        body: Body,
    },
    CopyOf(Box<Expr>),
    Number(Box<Number>),
    /// `xsl:if` too.
    Choose(Box<[Branch]>),
    ForEach(Box<ForEach>),
    ApplyTemplates(Box<ApplyTemplates>),
    ApplyImports,
    CallTemplate {
        template: usize,
        arguments: Box<[Parameter]>,
        is_last: bool,
    },
    /// Takes the next free slot of its template, until the end of the enclosing body.
    Variable(Binding),
    Message {
        body: Body,
        terminates: bool,
    },
    /// `func:result`.
    Result(Binding),
    Secondary(Box<Secondary>),
    /// The contents of the `xsl:fallback` children of an instruction that we do not have.
    Fallback(Box<[Body]>),
    /// Such an instruction without any. It is an error only if it is reached.
    Unavailable(Box<str>),
}

pub struct Expr {
    pub site: Site,
    pub expression: Expression,
}

pub struct Match {
    pub site: Site,
    pub pattern: Pattern,
}

/// An attribute value template.
pub struct Avt(pub Box<[AvtPart]>);

pub enum AvtPart {
    Text(Box<str>),
    Expr(Box<Expr>),
}

impl Avt {
    pub fn constant(&self) -> Option<&str> {
        match &*self.0 {
            [] => Some(""),
            [AvtPart::Text(text)] => Some(text),
            _ => None,
        }
    }
}

/// How a variable or parameter gets its value.
pub enum Binding {
    Empty,
    Select(Box<Expr>),
    Content(Body),
}

/// `xsl:param` or `xsl:with-param`.
pub struct Parameter {
    /// Equal names have equal numbers.
    pub name: usize,
    pub value: Binding,
}

pub struct LiteralElement {
    pub name: Name,
    /// Without those that the literal element around it has just declared.
    pub namespaces: Bindings,
    pub attribute_sets: Body,
    pub attributes: Box<[(Name, Avt)]>,
    pub body: Body,
}

/// `xsl:element` or `xsl:attribute`.
pub struct Constructor {
    pub name: NodeName,
    pub attribute_sets: Body,
    pub body: Body,
}

pub enum NodeName {
    Fixed(Name),
    Computed { name: Avt, namespace: Option<Avt>, prefixes: Bindings },
}

/// `exsl:document`.
pub struct Secondary {
    pub href: Avt,
    pub settings: Configured<Settings>,
    pub cdata_elements: Option<Avt>,
    pub prefixes: Bindings,
    pub body: Body,
}

pub struct Branch {
    /// None for `xsl:otherwise`.
    pub test: Option<Expr>,
    pub body: Body,
}

pub struct ForEach {
    pub select: Expr,
    pub sorts: Box<[Sort]>,
    pub body: Body,
}

pub struct ApplyTemplates {
    /// None for the children.
    pub select: Option<Expr>,
    pub mode: usize,
    pub sorts: Box<[Sort]>,
    pub arguments: Box<[Parameter]>,
    /// Whether its template has nothing left to do afterwards.
    pub is_last: bool,
}

pub struct Sort {
    pub site: Site,
    /// None for the node itself.
    pub select: Option<Expr>,
    pub order: Configured<SortOrder>,
}

pub struct Number {
    pub source: NumberSource,
    pub numbering: Configured<Numbering>,
}

pub enum NumberSource {
    Value(Expr),
    Position(Counting),
}

pub struct Counting {
    pub level: Level,
    /// None for nodes of the same kind and name as the current one.
    pub count: Option<Match>,
    pub from: Option<Match>,
    /// Whether a node's number is the same every time, because the patterns use no local variable and no `current()`.
    pub is_repeatable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Single,
    Multiple,
    Any,
}
