//! A repository in PostgreSQL, which several nodes can share.
//!
//! Work on a connection runs in a task of its own, so a caller that gives up never leaves one in a transaction.

use std::sync::Arc;
use std::time::Duration;

use diesel::{ConnectionError, ConnectionResult};
use diesel_async::pooled_connection::deadpool::{Object, Pool, PoolError};
use diesel_async::pooled_connection::{self, AsyncDieselConnectionManager, ManagerConfig, RecyclingMethod};
use diesel_async::{AsyncPgConnection, SimpleAsyncConnection};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use mediator_postgres_connect::{Connector, explain};
use tokio::sync::{Semaphore, mpsc};
use tokio::time::timeout;

use crate::error::{RepositoryError, Result};
use crate::group::{GROUP_SIZE, Job, refuse, write_group};
use crate::migrate::migrate;
use crate::session::{Reply, Session};

const READERS: usize = 6;
/// Groups in flight at once. With more than one, a group that waits for a row does not stop the node.
const WRITERS: usize = 3;
/// The longest wait for a connection, free or new.
const CONNECTION_WAIT: Duration = Duration::from_secs(5);
/// Ends work on a server that has gone silent. One that is alive enforces its own, shorter, time-outs.
const DEADLINE: Duration = Duration::from_secs(30);

/// A frozen node loses its row locks before those who wait for them give up. Every query here has an index made for
/// it; the planner is held to those, or a plan cached while a table was small would go on scanning as it grows.
const SETTINGS: &str = "
    SET idle_in_transaction_session_timeout = '5s';
    SET statement_timeout = '10s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_hashjoin = off;
    SET enable_mergejoin = off;
    SET enable_sort = off;
    SET max_parallel_workers_per_gather = 0;
    SET jit = off";

type Connections = Pool<AsyncPgConnection>;

pub(crate) struct Postgres {
    readers: Connections,
}

impl Postgres {
    /// Also returns the repository's id.
    pub async fn open(url: &str, jobs: mpsc::Receiver<Job>) -> Result<(Self, String)> {
        let connector = Arc::new(Connector::new(url).map_err(cannot_connect)?);
        let writers = pool(&connector, WRITERS)?;
        let id =
            run(checkout(&writers).await?, |mut session| async move { migrate(&mut session).await }.boxed()).await?;
        tokio::spawn(write_all(writers, jobs));
        Ok((Self { readers: pool(&connector, READERS)? }, id))
    }

    pub async fn read<T: Send + 'static>(
        &self,
        query: impl for<'c> FnOnce(&mut Session<'c>) -> Reply<'c, T> + Send + 'static,
    ) -> Result<T> {
        let connection = checkout(&self.readers).await?;
        let read = run(connection, |mut session| query(&mut session).map(|result| Ok(result?)).boxed());
        tokio::spawn(read).await.map_err(RepositoryError::failed)?
    }
}

/// Whenever a connection is free, gives it whatever is waiting. Ends once the queue is dropped and drained.
async fn write_all(writers: Connections, mut jobs: mpsc::Receiver<Job>) {
    let idle_writers = Arc::new(Semaphore::new(WRITERS));
    while let Ok(permit) = Arc::clone(&idle_writers).acquire_owned().await {
        let mut group = Vec::new();
        if jobs.recv_many(&mut group, GROUP_SIZE).await == 0 {
            return;
        }
        tokio::spawn(write(writers.clone(), group).map(|()| drop(permit)));
    }
}

async fn write(writers: Connections, group: Vec<Job>) {
    let connection = match checkout(&writers).await {
        Ok(connection) => connection,
        Err(error) => return refuse(group, &error),
    };
    let written = run(connection, |mut session| async move { write_group(&mut session, group).await }.boxed());
    if let Err(error) = written.await {
        tracing::warn!("{error}");
    }
}

/// Returns the connection to its pool if the work succeeds, and closes it otherwise.
async fn run<T>(
    connection: Object<AsyncPgConnection>,
    work: impl for<'c> FnOnce(Session<'c>) -> BoxFuture<'c, Result<T>>,
) -> Result<T> {
    let result = timeout(DEADLINE, work(Session::Postgres(&connection))).await;
    let result = result.unwrap_or_else(|_| Err(RepositoryError::failed("its database did not answer in time")));
    if result.is_err() {
        drop(Object::take(connection));
    }
    result
}

async fn checkout(pool: &Connections) -> Result<Object<AsyncPgConnection>> {
    match timeout(CONNECTION_WAIT, pool.get()).await {
        Ok(Ok(connection)) => Ok(connection),
        Ok(Err(PoolError::Backend(pooled_connection::PoolError::ConnectionError(error)))) => Err(cannot_connect(error)),
        Ok(Err(error)) => Err(cannot_connect(error)),
        Err(_) => Err(cannot_connect("no connection became available in time")),
    }
}

fn pool(connector: &Arc<Connector>, size: usize) -> Result<Connections> {
    let connector = Arc::clone(connector);
    let mut config = ManagerConfig::default();
    // Drops connections that have closed, without a round trip to test the others.
    config.recycling_method = RecyclingMethod::Fast;
    config.custom_setup = Box::new(move |_| connect(Arc::clone(&connector)).boxed());
    let manager = AsyncDieselConnectionManager::new_with_config("", config);
    Pool::builder(manager).max_size(size).build().map_err(RepositoryError::failed)
}

pub(crate) async fn connect(connector: Arc<Connector>) -> ConnectionResult<AsyncPgConnection> {
    let client = connector.connect().await.map_err(|error| ConnectionError::BadConnection(explain(&error)))?;
    let mut connection = AsyncPgConnection::try_from(client).await?;
    connection.batch_execute(SETTINGS).await.map_err(ConnectionError::CouldntSetupConfiguration)?;
    Ok(connection)
}

fn cannot_connect(cause: impl std::fmt::Display) -> RepositoryError {
    RepositoryError::new(format!("cannot connect to the repository: {cause}"))
}
