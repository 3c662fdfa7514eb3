//! A configured source: reads outside transactions, and descriptions of its tables.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::nested::Structure;
use crate::plugin::{OpenSource, Operation, Reply, Request, Scope};
use crate::pool::{self, Lease, Pool, Purpose, lock};
use crate::weights::{Weight, Weights};
use crate::{Dialect, ErrorKind, Family, Outcome, Rows, SourceError, SourceSettings, Statement, Table, Transaction};

#[derive(Clone)]
pub struct Source(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    pub plugin: Arc<OpenSource>,
    pub pool: Pool,
    settings: SourceSettings,
    weights: Weights,
    tables: Mutex<HashMap<String, Arc<Table>>>,
    pub types: Mutex<HashMap<u32, Structure>>,
}

impl Source {
    /// Loads the plugin and lets it check its settings. Connections are made when they are needed.
    pub fn open(settings: &SourceSettings) -> Result<Source, SourceError> {
        let plugin = Arc::new(OpenSource::new(settings)?);
        if settings.pool_size < pool::MIN_SIZE {
            return Err(plugin.error(ErrorKind::Other, format_args!("pool_size must be at least {}", pool::MIN_SIZE)));
        }
        let pool = Pool::new(&plugin, settings.pool_size);
        let (weights, tables, types) = Default::default();
        Ok(Source(Arc::new(Inner { plugin, pool, settings: settings.clone(), weights, tables, types })))
    }

    pub fn name(&self) -> &str {
        &self.0.plugin.name
    }

    pub fn dialect(&self) -> &Dialect {
        self.0.plugin.dialect()
    }

    pub fn uses_receipts(&self) -> bool {
        self.0.settings.receipts
    }

    pub fn upper_cases_names(&self) -> bool {
        self.0.settings.upper_cases_names
    }

    pub fn empty_is_null(&self) -> bool {
        self.0.settings.empty_is_null
    }

    /// Runs a query that is expected to be quick and small. It cannot write.
    pub async fn read(&self, statement: Statement) -> Result<Outcome, SourceError> {
        let (reply, _) = self.query(statement, false).await?;
        Ok(reply.into_last())
    }

    /// Runs a query of any size. It cannot write.
    pub async fn stream(&self, statement: Statement) -> Result<Rows<'static>, SourceError> {
        let (reply, lease) = self.query(statement, true).await?;
        Ok(Rows::on_lease(reply, lease))
    }

    /// Uses a shared connection where that should hold nobody up, and otherwise a lease, which it returns.
    async fn query(&self, statement: Statement, stream: bool) -> Result<(Reply, Option<Lease>), SourceError> {
        let Inner { pool, weights, .. } = &*self.0;
        let request = Arc::new(Request { scope: Scope::Read, stream, statements: vec![statement] });
        let sql = request.statements[0].sql.as_str();
        let weight = weights.of(sql);
        let share = match weight {
            Weight::Light => true,
            Weight::New => !stream || !pool.has_room_for_reader(),
            Weight::Unproven => !stream,
            // The caller's own transaction may hold the connection that a read would wait for.
            Weight::Heavy { .. } => !stream && !pool.has_room_for_reader(),
        };
        if share {
            let started = Instant::now();
            match pool.share(Operation::Execute(request.clone())).await {
                Ok(reply) => {
                    weights.record_shared_run(sql, weight, started.elapsed());
                    return Ok((reply, None));
                }
                Err(failure) if failure.too_heavy => weights.record_heavy(sql),
                Err(failure) => return Err(failure.into()),
            }
        }
        let mut lease = pool.lease(Purpose::Reading).await?;
        let reply = lease.first_call(Operation::Execute(request.clone())).await?;
        let small = !reply.more && reply.outcomes.iter().all(|outcome| outcome.rows.is_small());
        weights.record_run(sql, lease.last_call_took(), small);
        Ok((reply, Some(lease)))
    }

    /// Makes a round trip that proves the source to be there.
    pub async fn probe(&self) -> Result<(), SourceError> {
        let sql = match self.dialect().family() {
            Family::Postgres => "SELECT 1",
            // A query without a table would not touch the file.
            Family::Sqlite => "SELECT 1 FROM sqlite_schema LIMIT 1",
            // Connecting is the one call that every plugin takes.
            Family::Other => return Ok(self.0.pool.lease(Purpose::Reading).await?.connect().await?),
        };
        self.read(Statement::new(sql, Vec::new())).await.map(drop)
    }

    /// Describes a table or view, named as a user types it: exactly, or else in any case; perhaps `schema.table`.
    pub async fn table(&self, name: &str) -> Result<Arc<Table>, SourceError> {
        if let Some(table) = lock(&self.0.tables).get(name) {
            return Ok(table.clone());
        }
        let table = Box::pin(self.describe(name)).await?;
        lock(&self.0.tables).insert(name.to_owned(), table.clone());
        Ok(table)
    }

    async fn describe(&self, name: &str) -> Result<Arc<Table>, SourceError> {
        let (pool, describe) = (&self.0.pool, Operation::Describe(name.into()));
        let reply = match pool.share(describe.clone()).await {
            Err(failure) if failure.too_heavy => pool.lease(Purpose::Reading).await?.first_call(describe).await?,
            result => result?,
        };
        self.described(reply)
    }

    pub(crate) fn described(&self, reply: Reply) -> Result<Arc<Table>, SourceError> {
        reply.table.ok_or_else(|| self.0.plugin.error(ErrorKind::Other, "its plugin described no table"))
    }

    /// Makes the next [`Source::table`] ask the source again.
    pub fn forget_table(&self, name: &str) {
        lock(&self.0.tables).remove(name);
    }

    pub(crate) fn forget_tables(&self) {
        lock(&self.0.tables).clear();
    }

    /// The connection and BEGIN go with the transaction's first call.
    pub fn begin(&self) -> Transaction {
        Transaction::new(self.clone(), Purpose::Writing)
    }

    pub fn begin_read_only(&self) -> Transaction {
        Transaction::new(self.clone(), Purpose::Reading)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}
