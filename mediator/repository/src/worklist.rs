//! The open activities that an agent may perform: a page from each of its assignees' index ranges, merged.

use std::collections::BTreeSet;
use std::fmt;

use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Bool, Text};
use futures_util::{FutureExt, TryFutureExt};

use crate::fragments::{AtMost, of_instance};
use crate::schema::{activities, instances};
use crate::session::{Reply, Session, in_order};
use crate::{Assignee, Status, WorkItem, columns};

diesel::define_sql_function!(fn replace(text: Text, from: Text, to: Text) -> Text);

/// An activity's place in the order of every worklist.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Queryable)]
pub(crate) struct Cursor {
    opened_at: i64,
    instance: i64,
    pid: i64,
}

impl Cursor {
    pub const START: Self = Self { opened_at: i64::MIN, instance: i64::MIN, pid: i64::MIN };

    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.splitn(3, '.').map(str::parse);
        let mut next = || numbers.next()?.ok();
        Some(Self { opened_at: next()?, instance: next()?, pid: next()? })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.opened_at, self.instance, self.pid)
    }
}

#[derive(Queryable)]
struct Row {
    cursor: Cursor,
    name: String,
    wftype: String,
    wfid: String,
    due_at: Option<i64>,
}

impl From<Row> for WorkItem {
    fn from(Row { cursor, name, wftype, wfid, due_at }: Row) -> Self {
        Self { cursor: cursor.to_string(), name, wftype, wfid, pid: cursor.pid, opened_at: cursor.opened_at, due_at }
    }
}

pub(crate) struct Worklist {
    assignees: BTreeSet<String>,
    listed_agent: String,
}

impl Worklist {
    pub fn of(agent: &str, roles: &[String]) -> Self {
        let assignees = roles.iter().cloned().map(Assignee::Role).chain([Assignee::Agent(agent.to_owned())]);
        Self {
            assignees: assignees.map(|who| columns::assignee(&who)).filter(|who| columns::is_storable(who)).collect(),
            listed_agent: columns::listed_agent(agent),
        }
    }

    pub fn page<'c>(&self, session: &mut Session<'c>, after: Cursor, limit: usize) -> Reply<'c, Vec<WorkItem>> {
        let pages = self.assignees.iter().map(|assignee| self.assigned(session, assignee, after, limit)).collect();
        in_order(pages).map_ok(move |pages| merge(pages, limit)).boxed()
    }

    fn assigned<'c>(&self, session: &mut Session<'c>, who: &str, after: Cursor, limit: usize) -> Reply<'c, Vec<Row>> {
        let cursor = (activities::opened_at, activities::instance, activities::pid);
        // Both databases seek to a row value in the index; diesel has no way to write one.
        let later = sql::<Bool>("(opened_at, instance, pid) > (")
            .bind::<BigInt, _>(after.opened_at)
            .sql(", ")
            .bind::<BigInt, _>(after.instance)
            .sql(", ")
            .bind::<BigInt, _>(after.pid)
            .sql(")");
        // `replace` is the one exact substring test that the two have in common.
        let not_excluded = replace(activities::excluded, &self.listed_agent, "").eq(activities::excluded);
        let open = activities::table
            // Compared with a bound `true`, this would not match the partial index.
            .filter(activities::is_open)
            .filter(activities::assignee.eq(who).and(later).and(not_excluded))
            .filter(of_instance(instances::status).eq(columns::status(Status::Running)))
            .order(cursor)
            .select((
                cursor,
                activities::name,
                of_instance(instances::wftype),
                of_instance(instances::wfid),
                activities::due_at,
            ));
        session.rows(open.at_most(i64::try_from(limit).unwrap_or(i64::MAX)))
    }
}

fn merge(pages: Vec<Vec<Row>>, limit: usize) -> Vec<WorkItem> {
    let mut rows: Vec<Row> = pages.into_iter().flatten().collect();
    rows.sort_by_key(|row| row.cursor);
    rows.into_iter().take(limit).map(WorkItem::from).collect()
}
