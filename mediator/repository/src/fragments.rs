//! Additions to diesel's query builder that keep statements prepared and their plans good.

use diesel::backend::Backend;
use diesel::dsl::sql;
use diesel::expression::SqlLiteral;
use diesel::query_builder::{AstPass, Query, QueryFragment, QueryId};
use diesel::serialize::ToSql;
use diesel::sql_types::{BigInt, HasSqlType, Text, Untyped};
use diesel::{Column, QueryResult};

use crate::schema::instances;

/// Keeps a query in the connection's cache of prepared statements. Left alone, diesel prepares every UPDATE, upsert
/// and literal anew, because their text can vary without bound. No query in this crate does. It has to be passed by
/// value: behind a reference, diesel does not see the override.
pub(crate) struct Cached<Q>(pub Q);

impl<Q: QueryFragment<DB>, DB: Backend> QueryFragment<DB> for Cached<Q> {
    fn walk_ast<'b>(&'b self, pass: AstPass<'_, 'b, DB>) -> QueryResult<()> {
        self.0.walk_ast(pass)
    }

    fn is_safe_to_cache_prepared(&self, _: &DB) -> QueryResult<bool> {
        Ok(true)
    }
}

impl<Q: QueryId> QueryId for Cached<Q> {
    type QueryId = Cached<Q::QueryId>;
    const HAS_STATIC_QUERY_ID: bool = Q::HAS_STATIC_QUERY_ID;
}

impl<Q> Query for Cached<Q> {
    type SqlType = Untyped;
}

/// A query with a LIMIT. SQLite plans a statement again whenever a bare `LIMIT ?` is bound; the cast prevents that.
pub(crate) struct Limited<Q> {
    query: Q,
    rows: i64,
}

pub(crate) trait AtMost: Query + Sized {
    fn at_most(self, rows: i64) -> Limited<Self> {
        // SQLite would take a negative limit as none.
        Limited { query: self, rows: rows.max(0) }
    }
}

impl<Q: Query> AtMost for Q {}

impl<Q: QueryFragment<DB>, DB: Backend + HasSqlType<BigInt>> QueryFragment<DB> for Limited<Q>
where
    i64: ToSql<BigInt, DB>,
{
    fn walk_ast<'b>(&'b self, mut pass: AstPass<'_, 'b, DB>) -> QueryResult<()> {
        self.query.walk_ast(pass.reborrow())?;
        pass.push_sql(" LIMIT CAST(");
        pass.push_bind_param::<BigInt, _>(&self.rows)?;
        pass.push_sql(" AS BIGINT)");
        Ok(())
    }
}

impl<Q: QueryId> QueryId for Limited<Q> {
    type QueryId = Limited<Q::QueryId>;
    const HAS_STATIC_QUERY_ID: bool = Q::HAS_STATIC_QUERY_ID;
}

impl<Q: Query> Query for Limited<Q> {
    type SqlType = Q::SqlType;
}

/// A column of the instance that the current row belongs to. Unlike a join, this stays a look-up by key even where
/// PostgreSQL last saw the table nearly empty.
pub(crate) fn of_instance<C: Column<Table = instances::table, SqlType = Text>>(_: C) -> SqlLiteral<Text> {
    sql(&format!("(SELECT {} FROM mediator_instances WHERE id = instance)", C::NAME))
}
