//! The people and services that may sign in.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use mediator_engine::{Holder, is_guest};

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
    all: Vec<Arc<Agent>>,
    /// Keyed by hash, so the time that a lookup takes says nothing about any token.
    by_token: HashMap<blake3::Hash, Arc<Agent>>,
}

impl Agents {
    pub fn by_token(&self, token: &str) -> Option<&Arc<Agent>> {
        self.by_token.get(&blake3::hash(token.as_bytes()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Agent>> {
        self.all.iter()
    }

    pub(crate) fn names(&self) -> BTreeSet<String> {
        self.iter().map(|agent| agent.name.clone()).collect()
    }

    /// The built-in role and every role that an agent has.
    pub(crate) fn roles(&self) -> BTreeSet<String> {
        self.iter().flat_map(|agent| agent.roles.iter().cloned()).chain([ADMIN.to_owned()]).collect()
    }

    /// An agent whose token was refused has none, and still declares its name and roles.
    pub(crate) fn add(&mut self, agent: Agent, token: Option<&str>) {
        let agent = Arc::new(agent);
        self.by_token.extend(token.map(|token| (blake3::hash(token.as_bytes()), Arc::clone(&agent))));
        self.all.push(agent);
    }
}
