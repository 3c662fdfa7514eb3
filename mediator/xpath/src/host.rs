//! What the language around an expression supplies: names when it is compiled, and values when it runs.

use crate::error::{EvalError, Result};
use crate::{Cache, MAX_WORK, NodeRef, Value};

/// The names that one expression or pattern can use. An error's message is reported at the name.
pub trait Scope {
    /// It is never asked for `xml`.
    fn namespace(&self, prefix: &str) -> Option<&str>;

    fn variable(&mut self, namespace: &str, local: &str) -> Result<Slot, String>;

    /// A function that XPath does not have. Of the arguments, those that are string literals are given.
    /// Calling one that is unknown is an error at once or, if its name has a prefix, when the call is evaluated.
    fn function(
        &mut self,
        namespace: &str,
        local: &str,
        arguments: &[Option<&str>],
    ) -> Result<Option<HostFunction>, String>;

    /// Whether the faults of an expression wait until it is evaluated, as in section 2.5 of XSLT 1.0.
    fn forwards_compatible(&self) -> bool {
        false
    }
}

/// Where the host keeps a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// It has one value for as long as a [`Cache`] lives.
    Global(usize),
    Local(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct HostFunction {
    /// Handed to [`Environment::call`].
    pub id: usize,
    pub returns: Type,
    pub reads: Reads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Nodes,
    Boolean,
    Number,
    String,
    Any,
}

/// What a function's result depends on besides its arguments. That decides how long a result is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    Nothing,
    /// The tree of the context node, as `key()` does.
    Document,
    Node,
    /// Something that is fixed for one evaluation, as `current()` does.
    Current,
    /// Anything but the context position and size.
    Anything,
    /// Those too.
    Everything,
}

/// The context node, with its position among so many.
#[derive(Clone, Copy, Debug)]
pub struct Focus<'t> {
    pub node: Option<NodeRef<'t>>,
    pub position: usize,
    pub size: usize,
}

impl<'t> Focus<'t> {
    #[inline]
    pub fn new(node: NodeRef<'t>, position: usize, size: usize) -> Self {
        Self { node: Some(node), position, size }
    }
}

/// What an expression can see besides its focus. Its methods may evaluate other expressions.
pub trait Environment<'t> {
    /// For an expression that was parsed without a [`Scope`]. A prefixed name arrives as `{namespace}local`.
    fn variable(&self, name: &str) -> Result<Value<'t>> {
        Err(EvalError::new(format!("${name} is not set")))
    }

    fn slot(&self, _slot: Slot) -> Result<Value<'t>> {
        Err(EvalError::new("there are no variables here"))
    }

    /// `context` is the node of `focus`, whose position and size hold only for [`Reads::Everything`].
    fn call(
        &self,
        _id: usize,
        _arguments: &[Value<'t>],
        _context: NodeRef<'t>,
        _focus: &Focus<'t>,
    ) -> Result<Value<'t>> {
        Err(EvalError::new("there are only XPath's own functions here"))
    }

    /// The exact dialect's clock.
    fn now_milliseconds(&self) -> i64 {
        0
    }

    /// Lets evaluations profit from those before them.
    fn cache(&self) -> Option<&Cache<'t>> {
        None
    }

    /// What one evaluation may cost. Visiting a node costs 1.
    fn work_limit(&self) -> u64 {
        MAX_WORK
    }

    /// Is asked again and again during a long evaluation, which an error ends.
    fn check_progress(&self) -> Result<()> {
        Ok(())
    }

    /// Is told what an evaluation has cost, whether or not it succeeded.
    fn charge(&self, _work: u64) {}
}
