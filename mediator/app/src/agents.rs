//! The people and services that may sign in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use mediator_engine::{Holder, is_guest};

use mediator_diagnostic::suggest;

use crate::CONFIG_FILE;

const ADMIN: &str = "admin";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    pub name: String,
    pub roles: Vec<String>,
}

impl Agent {
    pub fn guest(holder: Holder) -> Arc<Self> {
        Arc::new(Self { name: holder.name().to_owned(), roles: Vec::new() })
    }

    pub fn guest_starter() -> Arc<Self> {
        Self::guest(Holder::Starter)
    }

    pub fn is_guest(&self) -> bool {
        is_guest(&self.name)
    }

    pub fn has_role(&self, role: &str) -> bool {
        self.roles.iter().any(|own| own == role)
    }

    pub fn is_admin(&self) -> bool {
        self.has_role(ADMIN)
    }
}

#[derive(Clone, Default)]
pub struct Agents {
    by_name: BTreeMap<String, Arc<Agent>>,
    /// Keyed by hash, so the time that a lookup takes says nothing about any token.
    by_token: HashMap<blake3::Hash, Arc<Agent>>,
}

impl Agents {
    pub fn by_token(&self, token: &str) -> Option<&Arc<Agent>> {
        self.by_token.get(&blake3::hash(token.as_bytes()))
    }

    pub fn by_name(&self, name: &str) -> Option<&Arc<Agent>> {
        self.by_name.get(name)
    }

    /// The error is for somebody at the command line.
    pub fn named(&self, name: &str) -> Result<&Arc<Agent>, String> {
        self.by_name(name).ok_or_else(|| {
            let hint = suggest(name, self.by_name.keys().map(String::as_str), "add it under `[agents]`");
            format!("{CONFIG_FILE} has no agent `{name}`; {hint}")
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Agent>> {
        self.by_name.values()
    }

    pub(crate) fn names(&self) -> BTreeSet<String> {
        self.iter().map(|agent| agent.name.clone()).collect()
    }

    /// The built-in role and every role that an agent has.
    pub(crate) fn roles(&self) -> BTreeSet<String> {
        self.iter().flat_map(|agent| agent.roles.iter().cloned()).chain([ADMIN.to_owned()]).collect()
    }

    pub(crate) fn add(&mut self, agent: Agent, token: Option<&str>) {
        let agent = Arc::new(agent);
        self.by_token.extend(token.map(|token| (blake3::hash(token.as_bytes()), Arc::clone(&agent))));
        self.by_name.insert(agent.name.clone(), agent);
    }
}
