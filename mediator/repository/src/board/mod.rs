//! The board: the open activities of the assignees whose lists are being sorted, filtered or searched, in memory.
//!
//! No index finds text inside a subject, and either database takes over 20 ms to read 100,000 rows. So an assignee's
//! [`Queue`] is read once, and then kept up from the history, which names the activities that each step has changed.
//! Every use catches up first, so the board shows each commit that came before, whichever node made it.

pub(crate) mod feed;
mod queue;
mod select;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::timeout;

use self::feed::{Feed, News};
use self::queue::Queue;
pub use self::select::{Ownership, WorkFilter, WorkOrder, WorkPage};
use self::select::{Place, Selection};
use crate::Repository;
use crate::error::{RepositoryError, Result};
use crate::session::in_order;
use crate::worklist::{self, Cursor, Worklist};

/// A queue that nobody has looked at for this long is forgotten.
const KEEP: Duration = Duration::from_secs(3600);
/// Further behind than this many steps or activities, reading the queues again is quicker than catching up.
const MAX_BACKLOG: usize = 20_000;
const BATCH: usize = 5_000;
/// While the database is silent, those who wait for the board must not time out one after the other.
const WAIT: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Board(Mutex<State>);

#[derive(Default)]
struct State {
    /// Begins before the first queue is read.
    feed: Option<Feed>,
    /// When the latest catching up began.
    fresh_at: Option<Instant>,
    /// By assignee.
    queues: HashMap<String, Queue>,
}

impl Repository {
    /// Like [`Repository::worklist`], with any filter and order. The cost is a pass over the agent's queues in memory.
    pub async fn search_work(
        &self,
        agent: &str,
        roles: &[String],
        filter: &WorkFilter,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Option<WorkPage>> {
        let Some(after) = after.map_or(Some(None), |after| Place::parse(filter.order, after).map(Some)) else {
            return Ok(None);
        };
        let worklist = Worklist::of(agent, roles);
        let board = self.board_for(&worklist).await?;
        Ok(Some(Selection::new(&worklist.agent, filter).page(board.queues_of(&worklist), after, limit)))
    }

    /// A number that changes when the agent's worklist may have. It is the same on every node, and cheap.
    pub async fn work_stamp(&self, agent: &str, roles: &[String]) -> Result<u64> {
        let worklist = Worklist::of(agent, roles);
        let board = self.board_for(&worklist).await?;
        let mut stamp = DefaultHasher::new();
        board.queues_of(&worklist).for_each(|queue| queue.stamp().hash(&mut stamp));
        Ok(stamp.finish())
    }

    /// Keeps small what the next reader has to catch up on, and forgets unused queues. Without any, it does nothing.
    pub async fn tend_board(&self) -> Result<()> {
        let mut board = self.board().0.lock().await;
        board.queues.retain(|_, queue| queue.used_at.elapsed() < KEEP);
        if board.queues.is_empty() {
            board.feed = None;
        }
        board.catch_up(self).await
    }

    async fn board_for(&self, worklist: &Worklist) -> Result<MutexGuard<'_, State>> {
        let (asked_at, too_slow) = (Instant::now(), |_| RepositoryError::failed("the worklists were not read in time"));
        let mut board = timeout(WAIT, self.board().0.lock()).await.map_err(too_slow)?;
        // Those who have waited together share one catching up.
        if board.fresh_at <= Some(asked_at) {
            board.catch_up(self).await?;
        }
        if board.feed.is_none() {
            board.feed = Some(timeout(WAIT, Feed::begin(self)).await.map_err(too_slow)??);
        }
        for assignee in &worklist.assignees {
            if let Some(queue) = board.queues.get_mut(assignee) {
                queue.used_at = Instant::now();
            } else {
                let queue = self.read_queue(assignee).await?;
                board.queues.insert(assignee.clone(), queue);
            }
        }
        Ok(board)
    }

    /// The batches need no common snapshot: what changes meanwhile is still ahead in the feed.
    async fn read_queue(&self, assignee: &str) -> Result<Queue> {
        let (mut queue, mut after) = (Queue::new(), Some(Cursor::START));
        while let Some(cursor) = after {
            let assignee = assignee.to_owned();
            let rows = self.read(move |session| worklist::assigned(session, &assignee, None, cursor, BATCH)).await?;
            after = rows.get(BATCH - 1).map(|last| last.cursor);
            rows.into_iter().for_each(|row| queue.put(row));
        }
        Ok(queue)
    }
}

impl State {
    fn queues_of<'b>(&'b self, worklist: &Worklist) -> impl Iterator<Item = &'b Queue> {
        worklist.assignees.iter().filter_map(|assignee| self.queues.get(assignee))
    }

    /// Changes nothing before its last wait, so a caller may give up at any point.
    async fn catch_up(&mut self, repository: &Repository) -> Result<()> {
        let (Some(feed), began_at) = (&self.feed, Instant::now()) else { return Ok(()) };
        let news = feed.read(repository, MAX_BACKLOG).await?;
        let Some(News { changed, rest }) = news.filter(|news| news.changed.len() <= MAX_BACKLOG) else {
            *self = Self::default();
            return Ok(());
        };
        if !changed.is_empty() {
            let rows = repository.read(move |session| {
                in_order(changed.iter().map(|&(id, pid)| worklist::activity(session, id, pid)).collect()).boxed()
            });
            for (row, is_listed) in rows.await?.into_iter().flatten() {
                match self.queues.get_mut(&row.assignee) {
                    Some(queue) if is_listed => queue.put(row),
                    Some(queue) => queue.remove(row.cursor),
                    None => {}
                }
            }
        }
        (self.feed, self.fresh_at) = (Some(rest), Some(began_at));
        Ok(())
    }
}
