//! A reader's place in the history of all instances.
//!
//! PostgreSQL numbers a step before its commit, so a step can appear after others with higher ids. The ids that were
//! passed over are therefore looked for again, until no transaction could still be holding them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use diesel::prelude::*;
use futures_util::{FutureExt, TryFutureExt};

use crate::columns;
use crate::fragments::AtMost;
use crate::schema::history;
use crate::session::{Reply, Session, in_order};

/// Twice the longest that a write may take.
const GAP_LIFE: Duration = Duration::from_secs(60);
/// Where several write at once, a new feed starts this many steps back, to find the gaps of commits under way.
const LOOK_BACK: i64 = 10_000;

/// The steps that have not been seen.
#[derive(Clone)]
pub(crate) struct Feed(Vec<Unseen>);

/// The ids between two others.
#[derive(Clone, Copy)]
struct Unseen {
    after: i64,
    before: i64,
    /// When they were first passed over. `None` for the ids after the last step.
    missed_at: Option<Instant>,
}

#[derive(Queryable)]
struct Step {
    id: i64,
    instance: i64,
    pids: Option<String>,
}

pub(crate) struct News {
    /// The instance and pid of each activity that the steps have changed.
    pub changed: BTreeSet<(i64, i64)>,
    /// There may be more steps than were read.
    pub is_cut: bool,
    pub rest: Feed,
}

pub(crate) fn last_step<'c>(session: &mut Session<'c>) -> Reply<'c, Option<i64>> {
    session.row(history::table.order(history::id.desc()).select(history::id).at_most(1))
}

impl Feed {
    pub fn starting_at(last: i64, has_one_writer: bool) -> Self {
        let after = if has_one_writer { last } else { (last - LOOK_BACK).max(0) };
        Self(vec![Unseen { after, before: i64::MAX, missed_at: None }])
    }

    pub fn read<'c>(self, session: &mut Session<'c>, limit: usize) -> Reply<'c, News> {
        let asked_at = Instant::now();
        let steps = self.0.iter().map(|unseen| {
            let between = history::table.filter(history::id.gt(unseen.after).and(history::id.lt(unseen.before)));
            let steps = between.order(history::id).select((history::id, history::instance, history::pids));
            session.rows::<Step, _>(steps.at_most(limit as i64))
        });
        let news = move |unseen: Vec<Unseen>, steps: Vec<Vec<Step>>| News {
            changed: steps.iter().flatten().flat_map(Step::activities).collect(),
            is_cut: steps.iter().any(|steps| steps.len() >= limit),
            rest: Self(unseen.iter().zip(&steps).flat_map(|(unseen, steps)| unseen.without(steps, asked_at)).collect()),
        };
        in_order(steps.collect()).map_ok(move |steps| news(self.0, steps)).boxed()
    }
}

impl Step {
    fn activities(&self) -> impl Iterator<Item = (i64, i64)> {
        columns::parse_pids(self.pids.as_deref().unwrap_or_default()).map(|pid| (self.instance, pid))
    }
}

impl Unseen {
    /// What is left to look for, once `steps` have been found here by a query that began at `asked_at`.
    fn without(self, steps: &[Step], asked_at: Instant) -> Vec<Self> {
        if self.missed_at.is_some_and(|missed_at| asked_at.duration_since(missed_at) > GAP_LIFE) {
            return Vec::new();
        }
        let missed_at = Some(self.missed_at.unwrap_or_else(Instant::now));
        let (mut rest, mut after) = (Vec::new(), self.after);
        for step in steps {
            rest.push(Self { after, before: step.id, missed_at });
            after = step.id;
        }
        rest.push(Self { after, ..self });
        rest.retain(|unseen| unseen.after + 1 < unseen.before);
        rest
    }
}
