//! Lists of instances, newest first, and the columns that serve them.

use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::result::Error;
use diesel::sql_types::{BigInt, Bool, Nullable, Text};
use futures_util::{FutureExt, TryFutureExt};

use crate::error::Result;
use crate::fragments::AtMost;
use crate::schema::{activities, instances};
use crate::session::{Reply, Session, in_order};
use crate::write::{Started, Write};
use crate::{Assignee, Repository, Status, columns};

/// Open activities that a summary names.
const MAX_WAITING: i64 = 6;

#[derive(Clone, Debug, Default)]
pub struct InstanceFilter {
    pub wftype: Option<String>,
    pub status: Option<Status>,
    pub starter: Option<String>,
    /// Occurs in the wfid, ignoring case.
    pub text: Option<String>,
    pub with_incidents: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstanceSummary {
    /// Asks for the instances after this one.
    pub id: i64,
    pub wftype: String,
    pub wfid: String,
    pub status: Status,
    pub starter: String,
    pub started_at: i64,
    pub wake_at: Option<i64>,
    pub has_incidents: bool,
    /// The first few open ones, by pid.
    pub activities: Vec<Waiting>,
}

/// An open activity, as the summary of its instance names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiting {
    pub pid: i64,
    pub name: String,
    pub assignee: Assignee,
    pub holder: Option<String>,
    pub due_at: Option<i64>,
}

/// An instance that an earlier format has stored without its starter.
#[derive(Debug, Queryable)]
pub struct Unlisted {
    pub id: i64,
    pub wfid: String,
    pub state: Vec<u8>,
}

impl Repository {
    /// Goes by an index for a starter or for incidents. Otherwise it reads instances until the page is full.
    pub async fn instances(
        &self,
        filter: InstanceFilter,
        after: Option<i64>,
        limit: i64,
    ) -> Result<Vec<InstanceSummary>> {
        if ![&filter.wftype, &filter.starter, &filter.text].into_iter().flatten().all(|text| columns::is_storable(text))
        {
            return Ok(Vec::new());
        }
        let mut summaries = self.read(move |session| page(session, &filter, after.unwrap_or(i64::MAX), limit)).await?;
        let is_unfinished = |summary: &InstanceSummary| matches!(summary.status, Status::Running | Status::Suspended);
        let ids: Vec<_> = summaries.iter().filter(|summary| is_unfinished(summary)).map(|summary| summary.id).collect();
        let open = self.read(move |session| in_order(ids.iter().map(|id| waiting(session, *id)).collect()).boxed());
        for (summary, open) in summaries.iter_mut().filter(|summary| is_unfinished(summary)).zip(open.await?) {
            summary.activities = open;
        }
        Ok(summaries)
    }

    /// Newest first, from below the id `after`.
    pub async fn unlisted(&self, after: i64, limit: i64) -> Result<Vec<Unlisted>> {
        self.read(move |session| unlisted(session, after, limit)).await
    }

    /// Fills in what the lists need. It is no step, so the revision stays as it is.
    pub async fn list(&self, instance: Unlisted, starter: String) -> Result<()> {
        self.write(Write::Listing { id: instance.id, wfid: instance.wfid, starter }).await.map(drop)
    }
}

type Row = (i64, String, String, String, Option<String>, Option<i64>, Option<i64>, bool);

const HAS_INCIDENTS: &str =
    "(SELECT 1 FROM mediator_incidents WHERE instance = mediator_instances.id LIMIT 1) IS NOT NULL";
const STARTED_AT: &str = "(SELECT at FROM mediator_history WHERE instance = mediator_instances.id AND revision = 1)";

pub(crate) fn page<'c>(
    session: &mut Session<'c>,
    filter: &InstanceFilter,
    after: i64,
    limit: i64,
) -> Reply<'c, Vec<InstanceSummary>> {
    // A plan is made once for each text, so only conditions that choose an index differ in text. The arrays hold
    // PostgreSQL to those indexes: where one agent starts nearly everything, it would read all instances instead.
    let ((before_starter, after_starter), order) = match filter.starter {
        Some(_) => (session.choose(("starter = ", ""), ("starter = ANY (ARRAY[", "])")), "starter DESC, id DESC"),
        None => (("'' = ", ""), "id DESC"),
    };
    let with_incidents = session.choose(
        "id IN (SELECT instance FROM mediator_incidents)",
        "id = ANY (ARRAY(SELECT DISTINCT instance FROM mediator_incidents))",
    );
    let matches = sql::<Bool>(before_starter)
        .bind::<Text, _>(filter.starter.as_deref().unwrap_or_default())
        .sql(after_starter)
        .sql(" AND wftype = coalesce(")
        .bind::<Nullable<Text>, _>(filter.wftype.as_deref())
        .sql(", wftype) AND status = coalesce(")
        .bind::<Nullable<Text>, _>(filter.status.map(Status::name))
        .sql(session.choose(", status) AND instr", ", status) AND strpos"))
        .sql("(coalesce(folded_wfid, lower(wfid)), ")
        .bind::<Text, _>(columns::folded(filter.text.as_deref().unwrap_or_default()))
        .sql(") > 0 AND ")
        .sql(if filter.with_incidents { with_incidents } else { "TRUE" });
    let found = instances::table.filter(instances::id.lt(after)).filter(matches).order(sql::<Text>(order)).select((
        instances::id,
        instances::wftype,
        instances::wfid,
        instances::status,
        instances::starter,
        sql::<Nullable<BigInt>>(STARTED_AT),
        instances::wake_at,
        sql::<Bool>(HAS_INCIDENTS),
    ));
    session.rows(found.at_most(limit)).map(|rows| rows?.into_iter().map(summary).collect()).boxed()
}

fn summary(
    (id, wftype, wfid, status, starter, started_at, wake_at, has_incidents): Row,
) -> QueryResult<InstanceSummary> {
    let status =
        Status::named(&status).ok_or_else(|| Error::DeserializationError(format!("`{status}` is no status").into()))?;
    let (starter, started_at) = (starter.unwrap_or_default(), started_at.unwrap_or_default());
    Ok(InstanceSummary { id, wftype, wfid, status, starter, started_at, wake_at, has_incidents, activities: vec![] })
}

pub(crate) fn waiting<'c>(session: &mut Session<'c>, id: i64) -> Reply<'c, Vec<Waiting>> {
    let open = activities::table.filter(activities::instance.eq(id)).filter(activities::is_open).order(activities::pid);
    let columns = (activities::pid, activities::name, activities::assignee, activities::holder, activities::due_at);
    let waiting = |(pid, name, assignee, holder, due_at): (_, _, String, _, _)| {
        Ok(Waiting { pid, name, assignee: columns::parse_assignee(&assignee)?, holder, due_at })
    };
    session
        .rows(open.select(columns).at_most(MAX_WAITING))
        .map(move |rows| rows?.into_iter().map(waiting).collect())
        .boxed()
}

pub(crate) fn unlisted<'c>(session: &mut Session<'c>, after: i64, limit: i64) -> Reply<'c, Vec<Unlisted>> {
    let unlisted = instances::table.filter(instances::starter.is_null()).filter(instances::id.lt(after));
    // Ordered as the index is, or PostgreSQL would walk the whole primary key at every start.
    let newest_first = unlisted.order((instances::starter.desc(), instances::id.desc()));
    session.rows(newest_first.select((instances::id, instances::wfid, instances::state)).at_most(limit))
}

pub(crate) fn write_listing<'c>(session: &mut Session<'c>, id: i64, wfid: &str, starter: &str) -> Reply<'c, Started> {
    let listing = (instances::starter.eq(starter), instances::folded_wfid.eq(columns::folded_beyond_ascii(wfid)));
    session.execute(diesel::update(instances::table.find(id)).set(listing)).map_ok(|()| None).boxed()
}
