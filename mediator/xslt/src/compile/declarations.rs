//! Learns what a stylesheet declares, so that a use may come before the declaration.

use foldhash::HashMap;

use super::Compiler;
use super::element::Element;
use super::modules::Declaration;
use crate::names::{Expanded, FUNCTIONS};
use crate::program::{Declared, Site};

#[derive(Default)]
pub struct Names<'d> {
    pub templates: Winners<'d>,
    pub globals: Winners<'d>,
    pub functions: Winners<'d>,
    pub attribute_sets: Numbers<'d>,
    pub modes: Numbers<'d>,
    pub parameters: Numbers<'d>,
    /// For a namespace of the stylesheet, the prefix and namespace that stand for it in the result.
    pub aliases: HashMap<&'d str, (&'d str, &'d str)>,
}

/// For each name, the declaration with the highest precedence.
pub type Winners<'d> = HashMap<Expanded<'d>, Winner>;

#[derive(Clone, Copy)]
pub struct Winner {
    /// Counts the templates and functions, or else the global variables, in the order of their declaration.
    pub index: usize,
    precedence: u32,
    site: Site,
}

/// Numbers names from 0 as they turn up.
#[derive(Default)]
pub struct Numbers<'d>(pub HashMap<Expanded<'d>, usize>);

impl<'d> Numbers<'d> {
    pub fn number(&mut self, name: Expanded<'d>) -> usize {
        let next = self.0.len();
        *self.0.entry(name).or_insert(next)
    }
}

/// The kinds of top-level element that hold expressions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Template,
    SimplifiedStylesheet,
    Function,
    Global,
    Key,
    AttributeSet,
}

impl Definition {
    pub fn of(declaration: &Declaration) -> Option<Self> {
        match declaration.element.xslt_name() {
            _ if declaration.is_simplified_stylesheet() => Some(Self::SimplifiedStylesheet),
            Some("template") => Some(Self::Template),
            Some("variable" | "param") => Some(Self::Global),
            Some("key") => Some(Self::Key),
            Some("attribute-set") => Some(Self::AttributeSet),
            _ => (declaration.element.expanded() == (FUNCTIONS, "function")).then_some(Self::Function),
        }
    }
}

impl<'d> Compiler<'d> {
    pub(super) fn declare_all(&mut self, declarations: &[Declaration<'d>]) {
        self.names.modes.number(Expanded::default());
        let (mut templates, mut globals) = (0.., 0..);
        for declaration in declarations {
            self.lexical = declaration.lexical.clone();
            let Some(definition) = Definition::of(declaration) else {
                self.setting(declaration);
                continue;
            };
            let index = match definition {
                Definition::Global => globals.next(),
                Definition::Key | Definition::AttributeSet => None,
                _ => templates.next(),
            };
            self.declare(declaration, definition, index.unwrap_or_default());
        }
        self.finish_settings();
        let functions = self.names.functions.iter();
        self.program.functions =
            functions.map(|(&name, won)| Declared { name: name.into(), item: won.index }).collect();
    }

    fn declare(&mut self, declaration: &Declaration<'d>, definition: Definition, index: usize) -> Option<()> {
        let element = declaration.element;
        let is_unnamed = definition == Definition::Template && element.attribute("name").is_none();
        if is_unnamed || definition == Definition::SimplifiedStylesheet {
            return None;
        }
        let name = self.name_of(element)?;
        let winner = Winner { index, precedence: declaration.precedence(), site: element.site() };
        let beaten = match definition {
            Definition::Template | Definition::SimplifiedStylesheet => self.names.templates.insert(name, winner),
            Definition::Function => self.names.functions.insert(name, winner),
            Definition::Global => self.names.globals.insert(name, winner),
            Definition::Key => {
                if Declared::position(&self.program.keys, name).is_none() {
                    self.program.keys.push(Declared { name: name.into(), item: Vec::new() });
                }
                None
            }
            Definition::AttributeSet => {
                self.names.attribute_sets.number(name);
                None
            }
        };
        let rival = beaten.filter(|beaten| beaten.precedence == winner.precedence)?;
        let message = format!("`{}` is already declared at {}", name.1, self.program.place(rival.site));
        self.error(element.site(), message, "rename one, or use xsl:import for the file whose version should yield");
        None
    }

    pub(super) fn mode_of(&mut self, element: Element<'d>) -> usize {
        let name = element.attribute("mode").and_then(|mode| self.expand(mode, mode.value()));
        self.names.modes.number(name.unwrap_or_default())
    }
}
