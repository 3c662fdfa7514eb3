//! A connection's prepared statements, of which the least recently used make room for new ones.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use hashlink::LruCache;
use mediator_plugin_sdk::{Column, Kind, Param, Result, Statement};
use postgres_protocol::Oid;

use crate::inference::ParamTypes;
use crate::{types, zones};

const CAPACITY: usize = 256;

/// A statement of the host's or of the plugin's own.
pub(crate) struct Query<'a> {
    pub sql: &'a str,
    pub params: Vec<Param<'a>>,
}

impl<'a> From<Statement<'a>> for Query<'a> {
    fn from(statement: Statement<'a>) -> Query<'a> {
        Query { sql: statement.sql, params: statement.params().collect() }
    }
}

impl Query<'_> {
    /// For each parameter that is a number, the type that it would have as a literal.
    pub fn literal_types(&self) -> impl Iterator<Item = Oid> {
        self.params.iter().map(|param| match param {
            Param::Number(text) => types::of_number(text),
            _ => types::UNSPECIFIED,
        })
    }

    /// The same SQL is prepared differently for different kinds of number.
    fn key(&self) -> Cow<'_, str> {
        if self.params.iter().any(|param| matches!(param, Param::Number(_))) {
            format!("{}\0{:?}", self.sql, self.literal_types().collect::<Vec<_>>()).into()
        } else {
            self.sql.into()
        }
    }
}

pub(crate) struct Prepared {
    key: Arc<str>,
    pub name: String,
    pub param_types: ParamTypes,
    /// Its Parse message has been queued.
    pub sent: AtomicBool,
    /// Set once the server has accepted and described it.
    pub columns: OnceLock<Columns>,
}

#[derive(Clone, Default)]
pub(crate) struct Columns {
    pub named: Arc<[Column]>,
    pub types: Arc<[Oid]>,
}

/// A parameter as it is sent. `None` is NULL.
pub(crate) type Value<'a> = Option<Cow<'a, str>>;

impl Prepared {
    pub fn values<'a>(&self, params: &[Param<'a>]) -> Result<Vec<Value<'a>>> {
        let value = |(index, param): (usize, &Param<'a>)| {
            let oid = self.param_types.inferred.get(index).copied().unwrap_or(types::UNSPECIFIED);
            Ok(match *param {
                Param::Null => None,
                Param::Column(hex, Kind::Binary) => Some(format!("\\x{hex}").into()),
                Param::Column(text, kind) => Some(zones::keep_instant(text, oid, Some(kind))?),
                Param::Text(text) | Param::Number(text) => Some(zones::keep_instant(text, oid, None)?),
            })
        };
        params.iter().enumerate().map(value).collect()
    }
}

pub(crate) struct Statements {
    cache: LruCache<Arc<str>, Arc<Prepared>>,
    made: u64,
    schema_changes: u64,
    /// The server is yet to be told to close these.
    pub dropped: Vec<Arc<Prepared>>,
}

impl Statements {
    pub fn new() -> Statements {
        Statements { cache: LruCache::new_unbounded(), made: 0, schema_changes: 0, dropped: Vec::new() }
    }

    pub fn get(&mut self, query: &Query<'_>) -> Option<Arc<Prepared>> {
        self.cache.get(&*query.key()).cloned()
    }

    pub fn add(&mut self, query: &Query<'_>, param_types: ParamTypes) -> Arc<Prepared> {
        self.made += 1;
        let (key, name) = (Arc::<str>::from(query.key()), format!("m{}", self.made));
        let prepared = Prepared { key: key.clone(), name, param_types, sent: false.into(), columns: OnceLock::new() };
        let prepared = Arc::new(prepared);
        self.cache.insert(key, prepared.clone());
        prepared
    }

    pub fn remove(&mut self, prepared: &Prepared) {
        self.dropped.extend(self.cache.remove(&prepared.key));
    }

    /// Called between requests, so that none loses a statement that it is about to use.
    pub fn trim(&mut self, schema_changes: u64) {
        let capacity = if self.schema_changes == schema_changes { CAPACITY } else { 0 };
        self.schema_changes = schema_changes;
        while self.cache.len() > capacity {
            self.dropped.extend(self.cache.remove_lru().map(|(_, prepared)| prepared));
        }
    }
}
