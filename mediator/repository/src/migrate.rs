//! Brings a database to the format that this version writes.

use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Bool;

use crate::error::{RepositoryError, Result};
use crate::schema::repository;
use crate::session::Session;

const FORMAT: usize = 3;

/// The script at index n leads from format n to format n + 1.
type Migrations = [&'static str; FORMAT];
const SQLITE: Migrations = [
    include_str!("../migrations/sqlite/0001_initial.sql"),
    include_str!("../migrations/sqlite/0002_keys.sql"),
    include_str!("../migrations/sqlite/0003_people.sql"),
];
const POSTGRES: Migrations = [
    include_str!("../migrations/postgres/0001_initial.sql"),
    include_str!("../migrations/postgres/0002_keys.sql"),
    include_str!("../migrations/postgres/0003_people.sql"),
];

/// Makes nodes that start together take turns. The key is "mediator" in ASCII.
const POSTGRES_LOCK: &str = "SELECT pg_advisory_xact_lock(x'6d65646961746f72'::bigint)";

/// Migrates in one transaction and returns the repository's id. After an error, close the connection.
pub(crate) async fn migrate(session: &mut Session<'_>) -> Result<String> {
    session.begin().await?;
    if let Session::Postgres(_) = session {
        session.script(POSTGRES_LOCK).await?;
    }
    let (id, format) = match stored_identity(session).await? {
        Some(identity) => identity,
        None => (random_id()?, 0),
    };
    let migrations = session.choose(&SQLITE, &POSTGRES);
    let pending = usize::try_from(format).ok().and_then(|done| migrations.get(done..)).ok_or_else(|| newer(format))?;
    for migration in pending {
        session.script(migration).await?;
    }
    if !pending.is_empty() {
        let format = repository::format.eq(FORMAT as i64);
        let row = diesel::insert_into(repository::table).values((repository::id.eq(id.clone()), format));
        session.execute(row.on_conflict(repository::id).do_update().set(format)).await?;
    }
    session.commit().await?;
    Ok(id)
}

pub(crate) async fn is_current(session: &mut Session<'_>) -> Result<bool> {
    Ok(stored_identity(session).await?.is_some_and(|(_, format)| format == FORMAT as i64))
}

/// The id and the format, unless the database has no repository yet.
async fn stored_identity(session: &mut Session<'_>) -> QueryResult<Option<(String, i64)>> {
    let exists = session.choose(
        "EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'mediator_repository')",
        "EXISTS (SELECT 1 FROM pg_tables
                 WHERE tablename = 'mediator_repository' AND schemaname = ANY (current_schemas(false)))",
    );
    if session.row(diesel::select(sql::<Bool>(exists))).await? != Some(true) {
        return Ok(None);
    }
    session.row(repository::table.select((repository::id, repository::format))).await
}

fn random_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(RepositoryError::failed)?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}

fn newer(format: i64) -> RepositoryError {
    RepositoryError::new(format!(
        "the repository has format {format}, but this version of Mediator knows formats up to {FORMAT}; \
         run the newer version that wrote it"
    ))
}
