//! A reader's place in the history of all instances.
//!
//! PostgreSQL numbers a step before its commit, so a step can appear after others with higher ids. The ids that were
//! passed over are therefore looked for again, until every transaction that could be holding them has ended.

use std::collections::BTreeSet;
use std::time::Duration;

use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Bool;
use futures_util::FutureExt;
use tokio::time::sleep;

use crate::error::Result;
use crate::fragments::AtMost;
use crate::schema::history;
use crate::session::{Reply, Session, in_order};
use crate::{Repository, columns};

const WRITERS_POLL: Duration = Duration::from_millis(5);

table! {
    pg_locks (virtualtransaction) {
        virtualtransaction -> Text,
    }
}

pub(super) struct Feed {
    /// The one with the highest id so far. It is read again each time, to notice a database that has gone back.
    last: Option<Step>,
    gaps: Vec<Gap>,
}

/// The ids between two steps.
struct Gap {
    after: i64,
    before: i64,
    /// The transactions that may still fill it. `None` until they have been asked for.
    writers: Option<Writers>,
}

type Writers = BTreeSet<String>;

#[derive(Clone, PartialEq, Queryable)]
pub(crate) struct Step {
    id: i64,
    instance: i64,
    at: i64,
    pids: Option<String>,
}

pub(super) struct News {
    /// The instance and pid of each activity that the steps have changed.
    pub changed: BTreeSet<(i64, i64)>,
    pub rest: Feed,
}

const STEP: (history::id, history::instance, history::at, history::pids) =
    (history::id, history::instance, history::at, history::pids);

pub(crate) fn last_step<'c>(session: &mut Session<'c>) -> Reply<'c, Option<Step>> {
    session.row(history::table.order(history::id.desc()).select(STEP).at_most(1))
}

pub(crate) fn steps_between<'c>(
    session: &mut Session<'c>,
    (after, before): (i64, i64),
    limit: usize,
) -> Reply<'c, Vec<Step>> {
    let between = history::table.filter(history::id.gt(after).and(history::id.lt(before)));
    session.rows(between.order(history::id).select(STEP).at_most(limit as i64))
}

/// A transaction takes this lock before it draws an id, and gives it up only once its commit is visible.
async fn writers(repository: &Repository) -> Result<Writers> {
    if repository.is_exclusive() {
        return Ok(Writers::new());
    }
    let is_writing = sql::<Bool>(
        "relation = 'mediator_history'::regclass AND mode = 'RowExclusiveLock' \
         AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
    );
    let locks = pg_locks::table.filter(is_writing).select(pg_locks::virtualtransaction);
    Ok(repository.read(|session| session.rows::<String, _>(locks)).await?.into_iter().collect())
}

impl Feed {
    /// Waits for the commits that are under way, so that every step is either visible by now or still to come.
    pub async fn begin(repository: &Repository) -> Result<Self> {
        let last = repository.read(last_step).await?;
        let mut under_way = writers(repository).await?;
        while !under_way.is_empty() {
            sleep(WRITERS_POLL).await;
            under_way = &under_way & &writers(repository).await?;
        }
        Ok(Self { last, gaps: Vec::new() })
    }

    /// `None` if there are too many steps to follow, or if the database has lost some that were read before.
    pub async fn read(&self, repository: &Repository, limit: usize) -> Result<Option<News>> {
        // Before the steps: what a writer that has ended by now has committed is then among them.
        let writers = if self.gaps.is_empty() { Writers::new() } else { writers(repository).await? };
        let last_id = self.last.as_ref().map_or(0, |last| last.id);
        let ranges = self.gaps.iter().map(|gap| (gap.after, gap.before)).chain([(last_id - 1, i64::MAX)]);
        let ranges: Vec<_> = ranges.collect();
        let found = repository.read(move |session| {
            in_order(ranges.into_iter().map(|range| steps_between(session, range, limit)).collect()).boxed()
        });
        let mut late = found.await?;
        let is_cut = late.iter().any(|steps| steps.len() >= limit);
        let latest = late.pop().unwrap_or_default();
        let Some(new) = latest.strip_prefix(self.last.as_slice()).filter(|_| !is_cut) else { return Ok(None) };

        let mut gaps = Vec::new();
        for (gap, steps) in self.gaps.iter().zip(&late) {
            let writers = gap.writers.as_ref().map_or_else(|| writers.clone(), |earlier| earlier & &writers);
            if !writers.is_empty() {
                gaps.extend(Gap { writers: Some(writers), ..*gap }.around(steps));
            }
        }
        let last = latest.last().cloned();
        gaps.extend(Gap { after: last_id, before: last.as_ref().map_or(0, |last| last.id), writers: None }.around(new));
        let changed = late.iter().flatten().chain(new).flat_map(Step::activities).collect();
        Ok(Some(News { changed, rest: Self { last, gaps } }))
    }
}

impl Step {
    fn activities(&self) -> impl Iterator<Item = (i64, i64)> {
        columns::parse_pids(self.pids.as_deref().unwrap_or_default()).map(|pid| (self.instance, pid))
    }
}

impl Gap {
    /// What is left of it.
    fn around(self, steps: &[Step]) -> impl Iterator<Item = Self> {
        let ids = || steps.iter().map(|step| step.id);
        let ranges = [self.after].into_iter().chain(ids()).zip(ids().chain([self.before]));
        let left = ranges.filter(|(after, before)| after + 1 < *before);
        left.map(move |(after, before)| Self { after, before, writers: self.writers.clone() })
    }
}
