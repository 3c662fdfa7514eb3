//! From a stylesheet's files to a program, in three passes: `modules` reads the files, `declarations` learns every name,
//! and `definitions` compiles what the names stand for.
//!
//! A method that finds a fault reports it, gives `None` and lets its caller go on, so that one run finds them all.

mod body;
mod constructors;
mod declarations;
mod definitions;
mod element;
mod expressions;
mod flow;
mod functions;
mod grammar;
mod lexical;
mod literal;
mod modules;
mod secondary;
mod settings;

use foldhash::HashMap;
pub use grammar::is_instruction;
use mediator_diagnostic::Diagnostic;
use mediator_xml::Files;

use self::declarations::Names;
use self::lexical::Lexical;
use self::modules::Storage;
use crate::names::Expanded;
use crate::program::{Program, Rule, Site};

/// The program with its warnings, or else errors and warnings.
pub fn compile(
    location: &str,
    files: &dyn Files,
    has_secondary_results: bool,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let (texts, documents) = Default::default();
    let mut compiler = Compiler::default();
    compiler.program.has_secondary_results = has_secondary_results;
    let declarations = compiler.read_modules(location, Storage { files, texts: &texts, documents: &documents });
    // With a file missing, most further errors would only be about the names that it declares.
    if !compiler.lacks_module {
        compiler.declare_all(&declarations);
        compiler.define_all(&declarations);
    }
    let Compiler { program, mut diagnostics, .. } = compiler;
    diagnostics.sort();
    diagnostics.dedup();
    if diagnostics.iter().any(Diagnostic::is_error) { Err(diagnostics) } else { Ok((program, diagnostics)) }
}

#[derive(Default)]
struct Compiler<'d> {
    program: Program,
    diagnostics: Vec<Diagnostic>,
    lacks_module: bool,
    names: Names<'d>,
    lexical: Lexical<'d>,
    /// The variables of the current template that are in scope. The index is the slot.
    locals: Vec<Expanded<'d>>,
    /// How often a local variable or `current()` has been referred to.
    local_uses: usize,
    /// The rules of each mode.
    rules: HashMap<usize, Vec<Rule>>,
}

impl Compiler<'_> {
    fn error(&mut self, site: Site, message: impl Into<String>, hint: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(self.program.place(site), message, hint));
    }

    fn warning(&mut self, site: Site, message: impl Into<String>, hint: impl Into<String>) {
        self.diagnostics.push(Diagnostic::warning(self.program.place(site), message, hint));
    }

    /// An error, except where the stylesheet states a later version: XSLT then has us pass over what we do not know.
    fn unless_later_version(&mut self, site: Site, message: String, hint: String) {
        if self.lexical.is_later_version {
            self.warning(site, format!("{message}, so it is ignored"), hint);
        } else {
            self.error(site, message, hint);
        }
    }
}
