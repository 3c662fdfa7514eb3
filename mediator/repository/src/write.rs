//! The statements that write.
//!
//! A write starts with one statement that tests its guard and changes the instance's row. The rest follows only if
//! that one took effect, so a failed guard leaves nothing to undo.

use diesel::prelude::*;
use diesel::upsert::excluded;
use diesel::{delete, insert_into, update};
use futures_util::future::ready;
use futures_util::{FutureExt, TryFutureExt};

use crate::credentials::CredentialChange;
use crate::files::{self, FileWrite};
use crate::instances::write_listing;
use crate::schema::{activities, definitions, history, incidents, instances, keys, parts};
use crate::session::{Reply, Session};
use crate::{ActivityChange, Assignee, Change, Guard, Hold, IncidentChange, NewInstance, Part, columns};

const FIRST_REVISION: i64 = 1;

pub(crate) enum Write {
    File(FileWrite),
    Definition { version: String, body: Vec<u8> },
    Key { name: &'static str, secret: Vec<u8> },
    Credential(CredentialChange),
    Create { new: NewInstance, change: Change },
    Listing { id: i64, wfid: String, starter: String },
    Commit { id: i64, guard: Guard, change: Change },
    Hold { id: i64, revision: i64, hold: Hold },
    Mark { id: i64, token: String, at: i64, wake_at: Option<i64>, incident: Option<IncidentChange> },
}

/// The reply to a write's first statement: the id of an instance that was created, or else the revision that the
/// instance has now. `None` if the guard failed, and for a definition or a key.
pub(crate) type Started = Option<i64>;

impl Write {
    pub fn start<'c>(&self, session: &mut Session<'c>) -> Reply<'c, Started> {
        match self {
            Self::File(write) => write.start(session),
            Self::Definition { version, body } => save_definition(session, version, body),
            Self::Key { name, secret } => save_key(session, name, secret),
            Self::Credential(change) => change.apply(session),
            Self::Create { new, change } => create(session, new, change),
            Self::Listing { id, wfid, starter } => write_listing(session, *id, wfid, starter),
            Self::Commit { id, guard, change } => commit(session, *id, guard, change),
            Self::Hold { id, revision, hold } => place_hold(session, *id, *revision, hold),
            Self::Mark { id, token, wake_at, .. } => mark(session, *id, token, *wake_at),
        }
    }

    /// Hands over the statements that follow a successful start.
    pub fn finish<'c>(&self, started: i64, session: &mut Session<'c>, replies: &mut Vec<Reply<'c, ()>>) {
        match self {
            Self::File(write) => replies.extend(write.finish(session)),
            Self::Create { change, .. } => record(session, started, FIRST_REVISION, change, replies),
            Self::Commit { id, change, .. } => record(session, *id, started, change, replies),
            Self::Mark { id, at, incident: Some(incident), .. } => {
                replies.extend(clear_other_exception(session, *id, incident));
                replies.push(write_incident(session, *id, *at, incident));
            }
            Self::Definition { .. }
            | Self::Key { .. }
            | Self::Credential(_)
            | Self::Listing { .. }
            | Self::Hold { .. }
            | Self::Mark { .. } => {}
        }
    }

    /// Transactions that take their rows in this order do not wait for each other in a circle.
    pub fn lock_order(&self) -> (i64, &str, &str) {
        match self {
            Self::File(_) => (i64::MAX, "", ""),
            Self::Definition { version, .. } => (i64::MIN, "", version),
            Self::Key { name, .. } => (i64::MIN, "", name),
            Self::Credential(change) => (i64::MIN, "", change.key()),
            Self::Create { new, .. } => (i64::MIN, &new.wftype, &new.wfid),
            Self::Listing { id, .. } | Self::Commit { id, .. } | Self::Hold { id, .. } | Self::Mark { id, .. } => {
                (*id, "", "")
            }
        }
    }

    pub fn is_storable(&self) -> bool {
        use columns::is_storable;
        match self {
            Self::File(write) => write.is_storable(),
            Self::Definition { version, .. } => is_storable(version),
            Self::Key { name, .. } => is_storable(name),
            Self::Credential(change) => is_storable(change.key()),
            Self::Create { new, change } => {
                [&new.wftype, &new.wfid, &new.definition, &new.starter].iter().all(|name| is_storable(name))
                    && change_is_storable(change)
            }
            Self::Listing { starter, .. } => is_storable(starter),
            Self::Commit { guard: Guard::Free { .. }, change, .. } => change_is_storable(change),
            Self::Commit { guard: Guard::Held { token, .. }, change, .. } => {
                is_storable(token) && change_is_storable(change)
            }
            Self::Hold { hold: Hold { token, .. }, .. } | Self::Mark { token, .. } => is_storable(token),
        }
    }
}

fn change_is_storable(change: &Change) -> bool {
    use columns::is_storable;
    change.parts.iter().all(|part| is_storable(&part.key))
        && change.activities.iter().all(|activity| match activity {
            ActivityChange::Opened { name, assignee: Assignee::Role(who) | Assignee::Agent(who), .. } => {
                is_storable(name) && is_storable(who)
            }
            ActivityChange::Completed { performer, digest, .. } => is_storable(performer) && is_storable(digest),
            ActivityChange::Claimed { holder, .. } => holder.as_deref().is_none_or(is_storable),
            ActivityChange::Excluded { .. } | ActivityChange::Relisted { .. } | ActivityChange::Withdrawn { .. } => {
                true
            }
        })
}

fn save_definition<'c>(session: &mut Session<'c>, version: &str, body: &[u8]) -> Reply<'c, Started> {
    let row = (definitions::version.eq(version), definitions::body.eq(body));
    session.execute(insert_into(definitions::table).values(row).on_conflict_do_nothing()).map_ok(|()| None).boxed()
}

fn save_key<'c>(session: &mut Session<'c>, name: &str, secret: &[u8]) -> Reply<'c, Started> {
    let row = (keys::name.eq(name), keys::secret.eq(secret));
    session.execute(insert_into(keys::table).values(row).on_conflict_do_nothing()).map_ok(|()| None).boxed()
}

fn create<'c>(session: &mut Session<'c>, new: &NewInstance, change: &Change) -> Reply<'c, Started> {
    let row = (
        instances::wftype.eq(&new.wftype),
        instances::wfid.eq(&new.wfid),
        instances::definition.eq(&new.definition),
        instances::starter.eq(&new.starter),
        instances::folded_wfid.eq(columns::folded_beyond_ascii(&new.wfid)),
        instances::revision.eq(FIRST_REVISION),
        instances::status.eq(change.status.name()),
        instances::wake_at.eq(change.wake_at),
        instances::state.eq(&change.state),
    );
    let insert = insert_into(instances::table).values(row).on_conflict((instances::wftype, instances::wfid));
    session.row(insert.do_nothing().returning(instances::id))
}

#[diesel::dsl::auto_type]
fn free_instance(id: i64, revision: i64) -> _ {
    instances::table.find(id).filter(instances::revision.eq(revision)).filter(instances::hold_token.is_null())
}

fn commit<'c>(session: &mut Session<'c>, id: i64, guard: &Guard, change: &Change) -> Reply<'c, Started> {
    let step = (
        instances::revision.eq(instances::revision + 1),
        instances::status.eq(change.status.name()),
        instances::wake_at.eq(change.wake_at),
        instances::state.eq(&change.state),
    );
    match guard {
        Guard::Free { revision } => {
            session.row(update(free_instance(id, *revision)).set(step).returning(instances::revision))
        }
        Guard::Held { token, marked } => {
            let held = instances::hold_token.eq(token).and(instances::hold_marked.eq(marked));
            let release = (
                instances::hold_since.eq(None::<i64>),
                instances::hold_token.eq(None::<&str>),
                instances::hold_marked.eq(None::<bool>),
                instances::hold_body.eq(None::<&[u8]>),
            );
            let update = update(instances::table.find(id).filter(held)).set((step, release));
            session.row(update.returning(instances::revision))
        }
    }
}

fn place_hold<'c>(session: &mut Session<'c>, id: i64, revision: i64, hold: &Hold) -> Reply<'c, Started> {
    let hold = (
        instances::hold_since.eq(hold.since),
        instances::hold_token.eq(&hold.token),
        instances::hold_marked.eq(hold.marked),
        instances::hold_body.eq(&hold.body),
    );
    session.row(update(free_instance(id, revision)).set(hold).returning(instances::revision))
}

fn mark<'c>(session: &mut Session<'c>, id: i64, token: &str, wake_at: Option<i64>) -> Reply<'c, Started> {
    let held = instances::table.find(id).filter(instances::hold_token.eq(token));
    let mark = (instances::hold_marked.eq(true), instances::wake_at.eq(wake_at));
    session.row(update(held).set(mark).returning(instances::revision))
}

/// Writes what a change holds besides the instance's own row.
fn record<'c>(session: &mut Session<'c>, id: i64, revision: i64, change: &Change, replies: &mut Vec<Reply<'c, ()>>) {
    replies.extend(change.files.iter().map(|digest| files::keep(session, digest)));
    replies.extend(change.parts.iter().map(|part| write_part(session, id, part)));
    replies.extend(change.activities.iter().map(|activity| write_activity(session, id, change.at, activity)));
    replies.extend(change.incidents.iter().map(|incident| write_incident(session, id, change.at, incident)));
    if let Some(body) = &change.history {
        let step = (
            history::instance.eq(id),
            history::revision.eq(revision),
            history::at.eq(change.at),
            history::body.eq(body),
            history::pids.eq(columns::pids(&change.activities)),
        );
        replies.push(session.execute(insert_into(history::table).values(step)));
    }
}

fn write_part<'c>(session: &mut Session<'c>, id: i64, part: &Part) -> Reply<'c, ()> {
    let Some(body) = &part.body else { return session.execute(delete(parts::table.find((id, &part.key)))) };
    let row = (parts::instance.eq(id), parts::key.eq(&part.key), parts::body.eq(body));
    let insert = insert_into(parts::table).values(row).on_conflict((parts::instance, parts::key));
    session.execute(insert.do_update().set(parts::body.eq(excluded(parts::body))))
}

fn write_activity<'c>(session: &mut Session<'c>, id: i64, at: i64, change: &ActivityChange) -> Reply<'c, ()> {
    let activity = |pid: &i64| update(activities::table.find((id, *pid)));
    let closed = activities::is_open.eq(false);
    match change {
        ActivityChange::Opened { pid, name, assignee, excluded, due_at, subject, priority } => {
            session.execute(insert_into(activities::table).values((
                activities::instance.eq(id),
                activities::pid.eq(pid),
                activities::name.eq(name),
                activities::assignee.eq(columns::assignee(assignee)),
                activities::excluded.eq(columns::agent_list(excluded)),
                activities::opened_at.eq(at),
                activities::due_at.eq(due_at),
                activities::is_open.eq(true),
                activities::subject.eq(subject.as_deref().map(columns::prose)),
                activities::priority.eq(priority),
            )))
        }
        ActivityChange::Claimed { pid, holder } => session.execute(activity(pid).set(activities::holder.eq(holder))),
        ActivityChange::Relisted { .. } => ready(Ok(())).boxed(),
        ActivityChange::Excluded { pid, excluded } => {
            session.execute(activity(pid).set(activities::excluded.eq(columns::agent_list(excluded))))
        }
        ActivityChange::Completed { pid, performer, digest, answer } => session.execute(activity(pid).set((
            closed,
            activities::performer.eq(performer),
            activities::digest.eq(digest),
            activities::answer.eq(answer),
        ))),
        ActivityChange::Withdrawn { pid } => session.execute(activity(pid).set(closed)),
    }
}

/// What a repair of a hold means depends on the exception, so one that is sent twice must not meet another.
fn clear_other_exception<'c>(session: &mut Session<'c>, id: i64, change: &IncidentChange) -> Option<Reply<'c, ()>> {
    let IncidentChange::Raised { branch, exception, .. } = change else { return None };
    let open = incidents::table.filter(incidents::instance.eq(id).and(incidents::branch.eq(branch)));
    Some(session.execute(delete(open.filter(incidents::exception.ne(columns::prose(exception))))))
}

fn write_incident<'c>(session: &mut Session<'c>, id: i64, at: i64, change: &IncidentChange) -> Reply<'c, ()> {
    match change {
        IncidentChange::Raised { branch, exception, message, place } => {
            let key = (incidents::instance.eq(id), incidents::branch.eq(branch));
            let report = (
                incidents::exception.eq(columns::prose(exception)),
                incidents::message.eq(columns::prose(message)),
                incidents::place.eq(columns::prose(place)),
                incidents::raised_at.eq(at),
            );
            let insert = insert_into(incidents::table).values((key, report.clone()));
            session.execute(insert.on_conflict((incidents::instance, incidents::branch)).do_update().set(report))
        }
        IncidentChange::Cleared { branch } => session
            .execute(delete(incidents::table.filter(incidents::instance.eq(id).and(incidents::branch.eq(branch))))),
    }
}
