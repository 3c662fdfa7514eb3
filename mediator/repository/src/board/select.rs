//! Choosing a page of a worklist from the queues.

use std::collections::BTreeSet;

use memchr::memmem::Finder;

use super::queue::{Entry, Queue};
use crate::worklist::Cursor;
use crate::{WorkItem, columns};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkFilter {
    /// Each of its words occurs in the subject, the wfid, the activity's name or the wftype, ignoring case.
    pub text: Option<String>,
    pub wftype: Option<String>,
    pub activity: Option<String>,
    pub ownership: Option<Ownership>,
    /// It is due at this time or before.
    pub due_by: Option<i64>,
    pub order: WorkOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// Claimed by the agent, or assigned to it by name.
    Mine,
    /// Offered to a role, and claimed by nobody.
    Unclaimed,
}

/// Among equals, the oldest comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WorkOrder {
    #[default]
    Oldest,
    Newest,
    /// Highest first.
    Priority,
    /// Soonest first, and then those without a due time.
    Due,
}

#[derive(Debug)]
pub struct WorkPage {
    pub items: Vec<WorkItem>,
    /// How many match, on all pages.
    pub total: usize,
    /// The wftype and name of each kind of activity that waits for the agent's roles, whatever the filter.
    pub kinds: BTreeSet<(String, String)>,
}

/// An activity's place in one order. Nothing in it changes while the activity is open, so pages never shift.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    rank: i64,
    age: Cursor,
}

impl Place {
    fn of(order: WorkOrder, entry: &Entry) -> Self {
        // `!` reverses the order of integers, and unlike `-` cannot overflow.
        let (age @ Cursor { opened_at, instance, pid }, due_at) = (entry.cursor, entry.due_at);
        match order {
            WorkOrder::Oldest => Self { rank: 0, age },
            WorkOrder::Newest => {
                Self { rank: 0, age: Cursor { opened_at: !opened_at, instance: !instance, pid: !pid } }
            }
            WorkOrder::Priority => Self { rank: !entry.priority, age },
            WorkOrder::Due => Self { rank: due_at.unwrap_or(i64::MAX), age },
        }
    }

    /// The oldest-first list has the same cursors as in the database. The others say which order they belong to.
    fn cursor(self, order: WorkOrder) -> String {
        match order {
            WorkOrder::Oldest => self.age.to_string(),
            _ => format!("{}_{}_{}", order as u8, self.rank, self.age),
        }
    }

    pub fn parse(order: WorkOrder, cursor: &str) -> Option<Self> {
        let (rank, age) = match order {
            WorkOrder::Oldest => ("0", cursor),
            _ => cursor.strip_prefix(&format!("{}_", order as u8))?.split_once('_')?,
        };
        Some(Self { rank: rank.parse().ok()?, age: Cursor::parse(age)? })
    }
}

pub(super) struct Selection<'f> {
    agent: &'f str,
    listed_agent: String,
    filter: &'f WorkFilter,
    words: Vec<Finder<'static>>,
}

impl<'f> Selection<'f> {
    pub fn new(agent: &'f str, filter: &'f WorkFilter) -> Self {
        let words = filter.text.iter().flat_map(|text| text.split_whitespace()).map(columns::folded);
        let words = words.collect::<BTreeSet<_>>().iter().map(|word| Finder::new(word).into_owned()).collect();
        Self { agent, listed_agent: columns::listed_agent(agent), filter, words }
    }

    pub fn page<'b>(mut self, queues: impl Iterator<Item = &'b Queue>, after: Option<Place>, limit: usize) -> WorkPage {
        let order = self.filter.order;
        let (mut total, mut kinds, mut later) = (0, BTreeSet::new(), Vec::new());
        for queue in queues {
            kinds.extend(queue.kinds().map(|kind| (kind.wftype.clone(), kind.name.clone())));
            for entry in queue
                .entries()
                .iter()
                .filter(|entry| self.is_offered(entry) && self.matches(entry) && self.has_words(entry))
            {
                total += 1;
                let place = Place::of(order, entry);
                if Some(place) > after {
                    later.push((place, entry));
                }
            }
        }
        if later.len() > limit {
            later.select_nth_unstable_by_key(limit, |(place, _)| *place);
            later.truncate(limit);
        }
        later.sort_unstable_by_key(|(place, _)| *place);
        WorkPage { items: later.iter().map(|(place, entry)| entry.item(place.cursor(order))).collect(), total, kinds }
    }

    fn is_offered(&self, entry: &Entry) -> bool {
        entry.holder.as_deref().is_none_or(|holder| holder == self.agent)
            && !entry.excluded.contains(&self.listed_agent)
    }

    fn matches(&self, entry: &Entry) -> bool {
        let WorkFilter { wftype, activity, ownership, due_by, .. } = self.filter;
        let is_unclaimed = entry.kind.is_shared && entry.holder.is_none();
        ownership.is_none_or(|wanted| is_unclaimed == (wanted == Ownership::Unclaimed))
            && due_by.is_none_or(|due_by| entry.due_at.is_some_and(|due_at| due_at <= due_by))
            && wftype.as_ref().is_none_or(|wftype| *wftype == entry.kind.wftype)
            && activity.as_ref().is_none_or(|name| *name == entry.kind.name)
    }

    /// The word that is missing here is likely to be missing next time too, so it moves to the front.
    fn has_words(&mut self, entry: &Entry) -> bool {
        let missing = self.words.iter().position(|word| word.find(entry.text.as_bytes()).is_none());
        if let Some(index @ 1..) = missing {
            self.words.swap(0, index);
        }
        missing.is_none()
    }
}
