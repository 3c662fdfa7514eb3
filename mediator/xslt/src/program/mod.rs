//! A compiled stylesheet. Whatever had a name in the text is an index here.

mod calls;
mod instruction;
mod options;
mod rules;
mod spaces;

use std::ops::Range;
use std::sync::Arc;

pub use calls::{Answer, Call, Origin, Reference};
pub use instruction::*;
use mediator_diagnostic::Place;
use mediator_xml::Flattened;
use mediator_xml::output::Settings;
pub use options::{Configured, FromAttributes, METHODS, SortOrder};
pub use rules::{Mode, Rule};
pub use spaces::{SpaceRule, Spaces};

use crate::format::DecimalFormat;
use crate::names::Name;

#[derive(Default)]
pub struct Program {
    /// The first is the stylesheet itself.
    pub modules: Vec<Module>,
    pub templates: Vec<Template>,
    pub modes: Vec<Mode>,
    pub globals: Vec<Global>,
    pub keys: Vec<Declared<Vec<KeyDefinition>>>,
    pub attribute_sets: Vec<Vec<Instruction>>,
    /// The first is the default.
    pub decimal_formats: Vec<Declared<DecimalFormat>>,
    /// The template of each `func:function`.
    pub functions: Vec<Declared<usize>>,
    /// Each call of a function that XPath leaves to us.
    pub calls: Vec<Call>,
    pub spaces: Spaces,
    pub output: Settings,
    /// The `xsl:output` that counts most, or else the stylesheet's element.
    pub output_site: Site,
    /// Whether `exsl:document` is available.
    pub has_secondary_results: bool,
    /// Every expression and pattern, with a NUL after each.
    pub expression_texts: String,
}

impl Program {
    pub const DEFAULT_MODE: usize = 0;

    pub fn place(&self, site: Site) -> Place {
        self.modules[site.module as usize].text.place(site.offset as usize)
    }
}

/// One file of the stylesheet.
pub struct Module {
    pub location: String,
    pub text: Arc<Flattened>,
}

/// A position in a module. Its line and column are worked out only for a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub module: u32,
    pub offset: u32,
}

/// Something that a run may look up by a computed name.
pub struct Declared<T> {
    pub name: Name,
    pub item: T,
}

pub struct Template {
    pub site: Site,
    pub parameters: Box<[Parameter]>,
    pub body: Body,
    /// The precedences of what its stylesheet imports, among which `xsl:apply-imports` chooses.
    pub imported: Range<u32>,
}

/// A top-level variable or parameter.
pub struct Global {
    pub site: Site,
    /// `name` or `{namespace}name`.
    pub name: String,
    pub is_parameter: bool,
    pub value: Binding,
}

pub struct KeyDefinition {
    pub pattern: Match,
    pub value: Expr,
}
