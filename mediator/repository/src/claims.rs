//! Who holds which open activities.

use diesel::prelude::*;
use futures_util::FutureExt;

use crate::error::Result;
use crate::fragments::of_instance;
use crate::schema::{activities, instances};
use crate::session::{Reply, Session};
use crate::{Assignee, Repository, columns};

/// An agent who has claimed some of an assignee's activities.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holder {
    pub agent: String,
    pub assignee: Assignee,
}

impl Repository {
    pub async fn holders(&self) -> Result<Vec<Holder>> {
        self.read(holders).await
    }

    /// The wftype, wfid and pid of each activity.
    pub async fn claims(&self, holder: Holder) -> Result<Vec<(String, String, i64)>> {
        self.read(move |session| claims(session, &holder)).await
    }
}

pub(crate) fn holders<'c>(session: &mut Session<'c>) -> Reply<'c, Vec<Holder>> {
    let claimed = activities::table.filter(activities::is_open).filter(activities::holder.is_not_null());
    let ordered = claimed.order((activities::holder, activities::assignee));
    let holder = |(agent, assignee): (_, String)| Ok(Holder { agent, assignee: columns::parse_assignee(&assignee)? });
    let rows = session.rows(ordered.select((activities::holder.assume_not_null(), activities::assignee)).distinct());
    rows.map(move |rows| rows?.into_iter().map(holder).collect()).boxed()
}

pub(crate) fn claims<'c>(session: &mut Session<'c>, holder: &Holder) -> Reply<'c, Vec<(String, String, i64)>> {
    let held = activities::holder.eq(&holder.agent).and(activities::assignee.eq(columns::assignee(&holder.assignee)));
    let claimed = activities::table.filter(activities::is_open).filter(held);
    session.rows(claimed.select((of_instance(instances::wftype), of_instance(instances::wfid), activities::pid)))
}
