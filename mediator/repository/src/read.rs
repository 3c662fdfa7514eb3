//! The statements that read, apart from the worklist. Each goes by an index, unless it says otherwise.

use diesel::expression::SqlLiteral;
use diesel::prelude::*;
use diesel::sql_types::Text;
use futures_util::future::try_join;
use futures_util::{FutureExt, TryFutureExt};

use crate::fragments::{AtMost, of_instance};
use crate::schema::{activities, definitions, history, incidents, instances, keys, parts};
use crate::session::{Reply, Session};
use crate::{ActivityRecord, Held, HistoryStep, Hold, Incident, Outcome, Status, Stored, columns};

pub(crate) fn definition<'c>(session: &mut Session<'c>, version: &str) -> Reply<'c, Option<Vec<u8>>> {
    session.row(definitions::table.find(version).select(definitions::body))
}

pub(crate) fn key<'c>(session: &mut Session<'c>, name: &str) -> Reply<'c, Option<Vec<u8>>> {
    session.row(keys::table.find(name).select(keys::secret))
}

#[diesel::dsl::auto_type]
fn named<'a>(wftype: &'a str, wfid: &'a str) -> _ {
    instances::wftype.eq(wftype).and(instances::wfid.eq(wfid))
}

/// The revision of an instance that has no hold.
pub(crate) fn free_revision<'c>(session: &mut Session<'c>, wftype: &str, wfid: &str) -> Reply<'c, Option<i64>> {
    let free = instances::table.filter(named(wftype, wfid)).filter(instances::hold_token.is_null());
    session.row(free.select(instances::revision))
}

pub(crate) fn instance<'c>(session: &mut Session<'c>, wftype: &str, wfid: &str) -> Reply<'c, Option<Stored>> {
    type Row = (i64, String, i64, Vec<u8>, Option<Hold>);
    let hold = (
        instances::hold_token.assume_not_null(),
        instances::hold_marked.assume_not_null(),
        instances::hold_since.assume_not_null(),
        instances::hold_body.assume_not_null(),
    );
    let columns = (instances::id, instances::definition, instances::revision, instances::state, hold.nullable());
    let row = instances::table.filter(named(wftype, wfid)).select(columns);
    let id = instances::table.filter(named(wftype, wfid)).select(instances::id);
    let parts = parts::table.filter(parts::instance.eq_any(id)).select((parts::key, parts::body));
    session
        .snapshot(|session| try_join(session.row(row), session.rows(parts)).boxed())
        .map_ok(|(row, mut parts): (Option<Row>, Vec<(String, Vec<u8>)>)| {
            let (id, definition, revision, state, hold) = row?;
            parts.sort_unstable();
            Some(Stored { id, definition, revision, state, parts, hold })
        })
        .boxed()
}

pub(crate) fn held<'c>(session: &mut Session<'c>) -> Reply<'c, Vec<Held>> {
    let held = instances::table.filter(instances::hold_since.is_not_null()).order(instances::hold_since);
    let (since, marked) = (instances::hold_since.assume_not_null(), instances::hold_marked.assume_not_null());
    session.rows(held.select((instances::wftype, instances::wfid, since, marked)))
}

/// Reads every instance. It is too rare to be worth an index that each step would have to keep up.
pub(crate) fn definitions_in_use<'c>(session: &mut Session<'c>) -> Reply<'c, Vec<(String, i64)>> {
    let is = |status: Status| instances::status.eq(status.name());
    let unfinished = instances::table.filter(is(Status::Running).or(is(Status::Suspended)));
    session.rows(unfinished.group_by(instances::definition).select((instances::definition, diesel::dsl::count_star())))
}

pub(crate) fn due<'c>(session: &mut Session<'c>, now: i64, limit: i64) -> Reply<'c, Vec<(String, String)>> {
    let due = instances::table.filter(instances::wake_at.le(now)).order(instances::wake_at);
    session.rows(due.select((instances::wftype, instances::wfid)).at_most(limit))
}

pub(crate) fn next_wake<'c>(session: &mut Session<'c>, after: i64) -> Reply<'c, Option<i64>> {
    let later = instances::table.filter(instances::wake_at.gt(after)).order(instances::wake_at);
    session.row(later.select(instances::wake_at.assume_not_null()).at_most(1))
}

pub(crate) fn last_change_at<'c>(session: &mut Session<'c>) -> Reply<'c, Option<i64>> {
    session.row(history::table.order(history::id.desc()).select(history::at).at_most(1))
}

type ActivityRow = (String, String, bool, Option<String>, Option<String>, Option<Vec<u8>>);

pub(crate) fn activity<'c>(session: &mut Session<'c>, id: i64, pid: i64) -> Reply<'c, Option<ActivityRecord>> {
    let row = session.row(activities::table.find((id, pid)).select((
        activities::name,
        activities::assignee,
        activities::is_open,
        activities::performer,
        activities::digest,
        activities::answer,
    )));
    row.map(|row| row?.map(activity_record).transpose()).boxed()
}

fn activity_record((name, assignee, is_open, performer, digest, answer): ActivityRow) -> QueryResult<ActivityRecord> {
    let assignee = columns::parse_assignee(&assignee)?;
    let outcome = match performer.zip(digest) {
        Some((performer, digest)) => Outcome::Completed { performer, digest, answer },
        None if is_open => Outcome::Open,
        None => Outcome::Withdrawn,
    };
    Ok(ActivityRecord { name, assignee, outcome })
}

#[diesel::dsl::auto_type]
fn all_incidents() -> _ {
    let wftype: SqlLiteral<Text> = of_instance(instances::wftype);
    let wfid: SqlLiteral<Text> = of_instance(instances::wfid);
    incidents::table.select((
        incidents::id,
        wftype,
        wfid,
        incidents::branch,
        incidents::exception,
        incidents::message,
        incidents::place,
        incidents::raised_at,
    ))
}

pub(crate) fn incident_page<'c>(
    session: &mut Session<'c>,
    instance: Option<i64>,
    after: i64,
    limit: i64,
) -> Reply<'c, Vec<Incident>> {
    let later = all_incidents().filter(incidents::id.gt(after)).order(incidents::id);
    match instance {
        Some(id) => session.rows(later.filter(incidents::instance.eq(id)).at_most(limit)),
        None => session.rows(later.at_most(limit)),
    }
}

pub(crate) fn incident<'c>(session: &mut Session<'c>, id: i64) -> Reply<'c, Option<Incident>> {
    session.row(all_incidents().filter(incidents::id.eq(id)))
}

pub(crate) fn history_page<'c>(
    session: &mut Session<'c>,
    id: i64,
    after_revision: i64,
    limit: i64,
) -> Reply<'c, Vec<HistoryStep>> {
    let later = history::table.filter(history::instance.eq(id).and(history::revision.gt(after_revision)));
    session.rows(later.order(history::revision).select((history::revision, history::at, history::body)).at_most(limit))
}
