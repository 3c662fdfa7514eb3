//! One way to run a diesel query on either database.
//!
//! A query is handed over at once and its [`Reply`] awaited later. SQLite has run it by then, on the calling thread.
//! PostgreSQL gets it when the reply is first polled, so replies that are awaited [`in_order`] share a round trip.

use diesel::connection::{DefaultLoadingMode, LoadConnection, SimpleConnection};
use diesel::deserialize::FromSqlRow;
use diesel::pg::Pg;
use diesel::query_builder::{Query, QueryFragment, QueryId};
use diesel::result::Error;
use diesel::sqlite::Sqlite;
use diesel::{QueryResult, SqliteConnection, sql_query};
use diesel_async::{AsyncConnectionCore, AsyncPgConnection, SimpleAsyncConnection};
use futures_util::future::{BoxFuture, join_all, join3, ready};
use futures_util::{FutureExt, TryFutureExt, TryStreamExt};
use tokio::task::coop::unconstrained;

use crate::fragments::Cached;

pub(crate) type Reply<'c, T> = BoxFuture<'c, QueryResult<T>>;

/// A query that both databases understand.
pub(crate) trait Portable: QueryFragment<Sqlite> + QueryFragment<Pg> + QueryId {}

impl<Q: QueryFragment<Sqlite> + QueryFragment<Pg> + QueryId> Portable for Q {}

pub(crate) enum Session<'c> {
    Sqlite(SqliteSession<'c>),
    Postgres(&'c AsyncPgConnection),
}

pub(crate) struct SqliteSession<'c> {
    connection: &'c mut SqliteConnection,
    aborted: bool,
}

impl<'c> SqliteSession<'c> {
    /// Runs nothing between a failure and the rollback, as PostgreSQL does. Some failures end SQLite's transaction,
    /// and each later statement would commit by itself.
    fn run<T: Send + 'c>(&mut self, statement: impl FnOnce(&mut SqliteConnection) -> QueryResult<T>) -> Reply<'c, T> {
        let result = if self.aborted { Err(Error::RollbackTransaction) } else { statement(self.connection) };
        self.aborted = result.is_err();
        ready(result).boxed()
    }
}

impl<'c> Session<'c> {
    pub fn sqlite(connection: &'c mut SqliteConnection) -> Self {
        Self::Sqlite(SqliteSession { connection, aborted: false })
    }

    /// Picks one of two things that differ by database.
    pub fn choose<T>(&self, sqlite: T, postgres: T) -> T {
        match self {
            Self::Sqlite(_) => sqlite,
            Self::Postgres(_) => postgres,
        }
    }

    pub fn execute(&mut self, query: impl Portable) -> Reply<'c, ()> {
        match self {
            Self::Sqlite(session) => session.run(|connection| execute_cached(connection, query)),
            Self::Postgres(connection) => {
                AsyncConnectionCore::execute_returning_count(connection, Cached(query)).map_ok(drop).boxed()
            }
        }
    }

    pub fn rows<R, Q>(&mut self, query: Q) -> Reply<'c, Vec<R>>
    where
        Q: Portable + Query,
        R: FromSqlRow<Q::SqlType, Sqlite> + FromSqlRow<Q::SqlType, Pg> + Send + 'static,
    {
        match self {
            Self::Sqlite(session) => session.run(|connection| {
                let decode = <R as FromSqlRow<Q::SqlType, Sqlite>>::build_from_row;
                LoadConnection::<DefaultLoadingMode>::load(connection, Cached(query))?
                    .map(|row| decode(&row?).map_err(Error::DeserializationError))
                    .collect()
            }),
            Self::Postgres(connection) => {
                let decode: fn(&_) -> _ = |row| <R as FromSqlRow<Q::SqlType, Pg>>::build_from_row(row);
                AsyncConnectionCore::load(connection, Cached(query))
                    .try_flatten_stream()
                    .and_then(move |row| ready(decode(&row).map_err(Error::DeserializationError)))
                    .try_collect()
                    .boxed()
            }
        }
    }

    /// For a query that finds one row at most.
    pub fn row<R, Q>(&mut self, query: Q) -> Reply<'c, Option<R>>
    where
        Q: Portable + Query,
        R: FromSqlRow<Q::SqlType, Sqlite> + FromSqlRow<Q::SqlType, Pg> + Send + 'static,
    {
        self.rows(query).map_ok(|mut rows: Vec<R>| rows.pop()).boxed()
    }

    /// Runs several statements without preparing them. Await it before handing over anything else.
    pub fn script(&mut self, sql: &'c str) -> Reply<'c, ()> {
        match *self {
            Self::Sqlite(ref mut session) => session.run(|connection| connection.batch_execute(sql)),
            Self::Postgres(mut connection) => async move { connection.batch_execute(sql).await }.boxed(),
        }
    }

    pub fn begin(&mut self) -> Reply<'c, ()> {
        self.execute(sql_query(self.choose("BEGIN IMMEDIATE", "BEGIN ISOLATION LEVEL READ COMMITTED")))
    }

    pub fn commit(&mut self) -> Reply<'c, ()> {
        self.execute(sql_query("COMMIT"))
    }

    pub fn rollback(&mut self) -> Reply<'c, ()> {
        let Self::Sqlite(session) = self else { return self.execute(sql_query("ROLLBACK")) };
        session.aborted = false;
        // This fails when SQLite has rolled back by itself. Were the transaction still open, the next BEGIN would fail.
        ready(execute_cached(session.connection, sql_query("ROLLBACK")).or(Ok(()))).boxed()
    }

    /// Runs reads that must all see the same moment. They have to be polled in the order they were handed over.
    pub fn snapshot<T: Send + 'c>(&mut self, reads: impl FnOnce(&mut Self) -> Reply<'c, T>) -> Reply<'c, T> {
        let begin = self.execute(sql_query(self.choose("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")));
        let all = join3(begin, reads(self), self.rollback());
        unconstrained(all).map(|(begun, read, ended)| begun.and(read).and_then(|value| ended.and(Ok(value)))).boxed()
    }
}

/// Goes through `load`, the one method of the connection that takes a query by value.
fn execute_cached(connection: &mut SqliteConnection, query: impl Portable) -> QueryResult<()> {
    LoadConnection::<DefaultLoadingMode>::load(connection, Cached(query))?.try_for_each(|row| row.map(drop))
}

/// Awaits replies so that PostgreSQL gets their queries in this order, pipelined. Gives the first error, if any.
pub(crate) async fn in_order<T>(replies: Vec<Reply<'_, T>>) -> QueryResult<Vec<T>> {
    // Each query takes its turn at a fair lock on its first poll. Tokio's task budget could put that poll off.
    unconstrained(join_all(replies)).await.into_iter().collect()
}
