//! The open activities that an agent may perform, oldest first: a page from each of its assignees' index ranges,
//! merged. The `board` serves every other order, and filters.

use std::collections::BTreeSet;
use std::fmt;

use diesel::dsl::sql;
use diesel::expression::SqlLiteral;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Bool, Nullable, Text};
use futures_util::{FutureExt, TryFutureExt};

use crate::fragments::{AtMost, of_instance};
use crate::schema::{activities, instances};
use crate::session::{Reply, Session, in_order};
use crate::{Assignee, WorkItem, columns};

diesel::define_sql_function!(fn replace(text: Text, from: Text, to: Text) -> Text);

/// An activity's place among the others by age.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Queryable)]
pub(crate) struct Cursor {
    pub opened_at: i64,
    pub instance: i64,
    pub pid: i64,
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
pub(crate) struct Row {
    pub cursor: Cursor,
    pub name: String,
    pub wftype: String,
    pub wfid: String,
    pub subject: Option<String>,
    pub priority: i64,
    pub due_at: Option<i64>,
    pub assignee: String,
    pub excluded: String,
    pub holder: Option<String>,
}

#[diesel::dsl::auto_type]
fn row() -> _ {
    let wftype: SqlLiteral<Text> = of_instance(instances::wftype);
    let wfid: SqlLiteral<Text> = of_instance(instances::wfid);
    (
        (activities::opened_at, activities::instance, activities::pid),
        activities::name,
        wftype,
        wfid,
        activities::subject,
        activities::priority,
        activities::due_at,
        activities::assignee,
        activities::excluded,
        activities::holder,
    )
}

/// Whether an activity is on the worklists. Compared with a bound `true`, `is_open` would not match the partial index.
fn is_listed() -> SqlLiteral<Bool> {
    sql("(is_open AND (SELECT status FROM mediator_instances WHERE id = instance) = 'running')")
}

impl From<Row> for WorkItem {
    fn from(Row { cursor, name, wftype, wfid, subject, priority, due_at, assignee, holder, .. }: Row) -> Self {
        let (Cursor { opened_at, pid, .. }, is_shared) = (cursor, columns::is_role(&assignee));
        Self {
            cursor: cursor.to_string(),
            name,
            wftype,
            wfid,
            pid,
            subject,
            priority,
            opened_at,
            due_at,
            is_shared,
            holder,
        }
    }
}

/// Whose list it is.
pub(crate) struct Worklist {
    pub agent: String,
    pub assignees: BTreeSet<String>,
}

impl Worklist {
    pub fn of(agent: &str, roles: &[String]) -> Self {
        let assignees = roles.iter().cloned().map(Assignee::Role).chain([Assignee::Agent(agent.to_owned())]);
        Self {
            agent: columns::prose(agent),
            assignees: assignees.map(|who| columns::assignee(&who)).filter(|who| columns::is_storable(who)).collect(),
        }
    }

    pub fn page<'c>(&self, session: &mut Session<'c>, after: Cursor, limit: usize) -> Reply<'c, Vec<WorkItem>> {
        let pages = self.assignees.iter().map(|who| assigned(session, who, Some(&self.agent), after, limit)).collect();
        in_order(pages).map_ok(move |pages| merge(pages, limit)).boxed()
    }
}

/// The assignee's listed activities: all of them, or those that `agent` is not kept from.
pub(crate) fn assigned<'c>(
    session: &mut Session<'c>,
    assignee: &str,
    agent: Option<&str>,
    after: Cursor,
    limit: usize,
) -> Reply<'c, Vec<Row>> {
    // Both databases seek to a row value in the index; diesel has no way to write one.
    let later = sql::<Bool>("(opened_at, instance, pid) > (")
        .bind::<BigInt, _>(after.opened_at)
        .sql(", ")
        .bind::<BigInt, _>(after.instance)
        .sql(", ")
        .bind::<BigInt, _>(after.pid)
        .sql(")");
    // `replace` is the one exact substring test that the two have in common.
    let listed_agent = agent.map(columns::listed_agent).unwrap_or_default();
    let not_excluded = replace(activities::excluded, listed_agent, "").eq(activities::excluded);
    let not_taken = sql::<Bool>("coalesce(holder = ").bind::<Nullable<Text>, _>(agent).sql(", TRUE)");
    let open = activities::table
        .filter(activities::assignee.eq(assignee).and(later).and(not_excluded).and(not_taken))
        .filter(is_listed())
        .order((activities::opened_at, activities::instance, activities::pid));
    session.rows(open.select(row()).at_most(i64::try_from(limit).unwrap_or(i64::MAX)))
}

/// An activity, and whether it is on the worklists.
pub(crate) fn activity<'c>(session: &mut Session<'c>, instance: i64, pid: i64) -> Reply<'c, Option<(Row, bool)>> {
    session.row(activities::table.find((instance, pid)).select((row(), is_listed())))
}

fn merge(pages: Vec<Vec<Row>>, limit: usize) -> Vec<WorkItem> {
    let mut rows: Vec<Row> = pages.into_iter().flatten().collect();
    rows.sort_by_key(|row| row.cursor);
    rows.into_iter().take(limit).map(WorkItem::from).collect()
}
