//! The functions of EXSLT's modules Common, Strings, Sets, Math, and Dates and Times.

mod common;
mod dates;
mod math;
mod sets;
mod strings;
#[cfg(test)]
mod tests;
mod uri;

use std::ops::RangeInclusive;
use std::sync::Arc;

use mediator_xpath::{MAX_STRING_BYTES, NodeRef, NodeSet, Reads, Tree, Type, Value};

/// What the functions need of a running transformation.
pub trait Host<'t> {
    /// Keeps a tree until the transformation ends.
    fn keep(&self, tree: Arc<Tree>) -> Result<&'t Tree, String>;
    /// Since the Unix epoch, and the same throughout a transformation.
    fn now_milliseconds(&self) -> i64;
}

type Outcome<'t> = Result<Value<'t>, String>;
type Body = for<'t> fn(&dyn Host<'t>, &[Value<'t>]) -> Outcome<'t>;

pub struct Function {
    pub name: &'static str,
    pub arity: RangeInclusive<usize>,
    pub returns: Type,
    pub reads: Reads,
    /// The caller has checked the number of arguments.
    pub run: Body,
}

impl Function {
    const fn new(name: &'static str, arity: RangeInclusive<usize>, returns: Type, run: Body) -> Self {
        Self { name, arity, returns, reads: Reads::Nothing, run }
    }
}

pub fn find(namespace: &str, name: &str) -> Option<&'static Function> {
    let functions = match namespace.strip_prefix("http://exslt.org/")? {
        "common" => common::FUNCTIONS,
        "dates-and-times" => dates::FUNCTIONS,
        "math" => math::FUNCTIONS,
        "sets" => sets::FUNCTIONS,
        "strings" => strings::FUNCTIONS,
        _ => return None,
    };
    functions.iter().find(|function| function.name == name)
}

fn nodes<'v, 't>(value: &'v Value<'t>) -> Result<&'v NodeSet<'t>, String> {
    value.as_nodes().map_err(|error| error.message)
}

fn string<'t>(text: String) -> Outcome<'t> {
    check_length(text.len())?;
    Ok(Value::String(text.into()))
}

fn check_length(bytes: usize) -> Result<(), String> {
    if bytes > MAX_STRING_BYTES {
        return Err(format!("the result would be longer than {} MiB", MAX_STRING_BYTES >> 20));
    }
    Ok(())
}

fn node_set<'t>(members: impl Iterator<Item = NodeRef<'t>>) -> Outcome<'t> {
    Ok(Value::Nodes(members.collect()))
}
