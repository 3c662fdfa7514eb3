//! Applies a program to a document.
//!
//! A [`Run`] holds what lasts for the whole transformation. A `Machine` executes instructions; since XPath calls back for
//! global variables and functions in the middle of an expression, each of those gets a machine of its own.

mod budget;
mod constructors;
mod copy;
mod dynamic;
mod environment;
mod fault;
mod functions;
mod globals;
mod keys;
mod loading;
mod machine;
mod number;
mod output;
mod scopes;
mod secondary;
mod sink;
mod sort;
mod templates;
mod values;

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use mediator_diagnostic::Place;
use mediator_xml::output::{Serialized, Serializer, Settings};
use mediator_xpath::{Cache, Tree};
use typed_arena::Arena;

use self::budget::Budget;
use self::fault::{Fault, Result};
use self::globals::GlobalValue;
use self::keys::Indexes;
use self::machine::Machine;
use self::number::Counts;
use self::output::Output;
use self::secondary::SecondaryResults;
use crate::documents::Documents;
use crate::program::{Program, Site};
use crate::{Failure, Input, Options, Results, TransformError};

/// Everything about a transformation but its document.
#[derive(Clone, Copy)]
pub struct Job<'t> {
    pub program: &'t Program,
    pub documents: &'t Documents,
    pub options: &'t Options<'t>,
    pub settings: &'t Settings,
    /// Whether `disable-output-escaping` has an effect.
    pub writes_raw: bool,
}

/// Owns what values point into.
#[derive(Default)]
struct Arenas {
    trees: Arena<Arc<Tree>>,
    names: Arena<u8>,
    settings: Arena<Settings>,
}

struct Run<'t> {
    job: Job<'t>,
    program: &'t Program,
    source: &'t Tree,
    arenas: &'t Arenas,
    budget: Budget,
    cache: Cache<'t>,
    globals: Box<[GlobalValue<'t>]>,
    indexes: Indexes<'t>,
    counts: Counts<'t>,
    secondary: SecondaryResults<'t>,
    /// By location, so that a document read twice gives the same nodes. None for a missing one.
    loaded: RefCell<HashMap<String, Option<&'t Tree>>>,
    /// The trees other than the source whose nodes have been given out, by serial number. Each has a number of its own
    /// too, which makes `generate-id()` the same in every run.
    kept: RefCell<HashMap<u64, (&'t Tree, usize)>>,
    names: RefCell<HashSet<&'t str>>,
    warned: RefCell<HashSet<Site>>,
    /// A fault on its way through XPath, whose errors have no room for a place or a kind.
    passing: Cell<Option<Fault>>,
    now_milliseconds: OnceCell<i64>,
}

impl Job<'_> {
    pub fn run(self, input: Input) -> Result<Results, TransformError> {
        let budget = Budget::new(self.options.limits);
        let source = self.parse(input)?;
        let arenas = Arenas::default();
        Run::new(self, &source, &arenas, budget).transform().map_err(|fault| fault.into_error(self.program))
    }

    fn parse(self, input: Input) -> Result<Tree, TransformError> {
        match input {
            Input::Text(text) => self.program.spaces.parse(text).map_err(|error| TransformError {
                place: Place::new("the input", error.line, error.column),
                kind: if error.over_limit { Failure::Limit } else { Failure::Other },
                message: error.message,
            }),
            Input::Document(document) => self.program.spaces.tree(document).map_err(|error| TransformError {
                place: error.place,
                message: error.message,
                kind: Failure::Other,
            }),
        }
    }
}

impl<'t> Run<'t> {
    fn new(job: Job<'t>, source: &'t Tree, arenas: &'t Arenas, budget: Budget) -> Self {
        Self {
            job,
            program: job.program,
            source,
            arenas,
            budget,
            cache: Cache::default(),
            globals: job.program.globals.iter().map(|_| GlobalValue::default()).collect(),
            indexes: Indexes::default(),
            counts: Counts::default(),
            secondary: SecondaryResults::default(),
            loaded: RefCell::new([(source.root().base().to_owned(), Some(source))].into_iter().collect()),
            kept: RefCell::default(),
            names: RefCell::default(),
            warned: RefCell::default(),
            passing: Cell::default(),
            now_milliseconds: OnceCell::new(),
        }
    }

    fn transform(&self) -> Result<Results> {
        let mut out = Output::serializing(Serializer::new(self.job.settings), self.job.writes_raw);
        Machine::new(self).apply_to_root(&mut out)?;
        Ok(Results { main: self.finish(out)?, secondary: self.secondary.take(self.program) })
    }

    /// Encodes a result, which settles how much it counts against the limit.
    fn finish(&self, out: Output<'t>) -> Result<Serialized> {
        self.budget.take_back_output(out.counted());
        let result = out.into_serialized()?;
        self.budget.add_output(result.bytes.len())?;
        Ok(result)
    }

    /// Makes a tree last until the end, as it must for its nodes to become values.
    fn keep(&self, tree: Arc<Tree>) -> Result<&'t Tree> {
        let mut kept = self.kept.borrow_mut();
        if let Some((tree, _)) = kept.get(&tree.serial()) {
            return Ok(tree);
        }
        self.budget.charge_bytes(tree.bytes());
        self.budget.keep(tree.bytes())?;
        let (tree, number): (&Tree, _) = (self.arenas.trees.alloc(tree), kept.len() + 1);
        kept.insert(tree.serial(), (tree, number));
        Ok(tree)
    }

    /// A part of a name, in a form that lasts.
    fn intern(&self, part: &str) -> Result<&'t str> {
        if part.is_empty() {
            return Ok("");
        }
        let mut names = self.names.borrow_mut();
        if let Some(known) = names.get(part) {
            return Ok(known);
        }
        self.budget.keep(part.len() + size_of::<&str>())?;
        let lasting = self.arenas.names.alloc_str(part);
        names.insert(lasting);
        Ok(lasting)
    }

    /// Tells of an error that XSLT lets us recover from, the first time that it happens at `site`.
    #[cold]
    fn warn(&self, site: Site, message: &str) {
        if self.warned.borrow_mut().insert(site) {
            (self.job.options.messages)(&format!("{}: warning: {message}", self.program.place(site)));
        }
    }
}
