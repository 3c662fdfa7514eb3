//! Business data and flow-control data as they enter and leave an instance.

use std::collections::BTreeSet;

use mediator_document::{Conflict, Document};
use mediator_xml::{Element, Invalid};
use mediator_xpath::Value;

use crate::graph::Variable;
use crate::state::Status;

/// What a start or a result brings.
#[derive(Default)]
pub struct Input<'a> {
    pub documents: Vec<&'a Element>,
    pub variables: &'a [(String, String)],
    /// Documents, each with the fields that are [literal](mediator_document::overlay) in it.
    pub literal: &'a [(String, BTreeSet<String>)],
}

/// What an instance shows.
#[derive(Debug, Default)]
pub struct Data {
    pub documents: Vec<(String, Document)>,
    pub variables: Vec<(String, String)>,
}

/// Why an instance did not take an event.
#[derive(Debug)]
pub enum Refusal {
    /// Against a schema or a declaration.
    Invalid(String),
    /// The instance is not in a state to take it.
    Status(Status),
    /// The activity's time has run out.
    Overdue,
    UnknownVersion,
    /// Posting again with `version` overwrites the listed fields.
    Conflict {
        document: String,
        fields: Vec<Conflict>,
        version: String,
    },
}

impl From<Invalid> for Refusal {
    fn from(invalid: Invalid) -> Self {
        Refusal::Invalid(invalid.to_string())
    }
}

impl<'a> Input<'a> {
    /// Refuses what is sent twice or is not among the names that `owner` takes.
    pub(crate) fn check_names(&self, owner: &str, documents: &[&str], variables: &[&str]) -> Result<(), Refusal> {
        check_names(owner, "document", self.documents.iter().map(|root| root.name.local.as_str()), documents)?;
        check_names(owner, "variable", self.variables.iter().map(|(name, _)| name.as_str()), variables)
    }

    pub(crate) fn document(&self, name: &str) -> Result<Option<&'a Element>, Refusal> {
        match self.documents.iter().find(|root| root.name.local == name) {
            Some(root) if root.is_nil() => {
                Err(Refusal::Invalid(format!("the document `{name}` cannot be nil; xsi:nil clears a single field")))
            }
            found => Ok(found.copied()),
        }
    }

    pub(crate) fn literal_fields(&self, document: &str) -> &'a BTreeSet<String> {
        static NONE: BTreeSet<String> = BTreeSet::new();
        self.literal.iter().find(|(name, _)| name == document).map_or(&NONE, |(_, fields)| fields)
    }

    /// The variable's value in its canonical spelling.
    pub(crate) fn variable(&self, variable: &Variable) -> Result<Option<String>, Refusal> {
        let Some((_, text)) = self.variables.iter().find(|(name, _)| *name == variable.name) else { return Ok(None) };
        Value::parse(variable.scalar_type, text)
            .and_then(|value| value.to_lexical(variable.scalar_type))
            .map(Some)
            .map_err(|error| Refusal::Invalid(format!("variable `{}`: {error}", variable.name)))
    }
}

fn check_names<'n>(
    owner: &str,
    kind: &str,
    sent: impl Iterator<Item = &'n str>,
    taken: &[&str],
) -> Result<(), Refusal> {
    let mut met = Vec::new();
    for name in sent {
        if !taken.contains(&name) {
            let list = if taken.is_empty() { "none".to_owned() } else { taken.join(", ") };
            return Err(Refusal::Invalid(format!(
                "{owner} takes no {kind} `{name}`; the {kind}s that it takes: {list}"
            )));
        }
        if met.contains(&name) {
            return Err(Refusal::Invalid(format!("the {kind} `{name}` is sent twice")));
        }
        met.push(name);
    }
    Ok(())
}

pub(crate) fn missing(owner: &str, kind: &str, name: &str) -> Refusal {
    Refusal::Invalid(format!("{owner} needs the {kind} `{name}`, which was not sent"))
}
