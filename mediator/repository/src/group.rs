//! Group commit: the writes that are waiting share one transaction, and so one flush to disk.

use std::time::Duration;

use diesel::QueryResult;
use tokio::sync::{mpsc, oneshot};

use crate::error::{RepositoryError, Result};
use crate::session::{Session, in_order};
use crate::write::{Started, Write};

/// The most writes in one transaction.
pub(crate) const GROUP_SIZE: usize = 256;
const QUEUE_LENGTH: usize = 4096;
/// How long a write waits for room in a full queue.
const QUEUE_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Job {
    write: Write,
    answer: oneshot::Sender<Result<Started>>,
}

impl Job {
    fn answer(self, result: Result<Started>) {
        // The caller may have stopped waiting.
        let _ = self.answer.send(result);
    }
}

/// The way to the writer. A write that is queued runs to its end whatever becomes of the caller.
pub(crate) struct Queue(mpsc::Sender<Job>);

impl Queue {
    pub fn new() -> (Self, mpsc::Receiver<Job>) {
        let (sender, receiver) = mpsc::channel(QUEUE_LENGTH);
        (Self(sender), receiver)
    }

    pub async fn submit(&self, write: Write) -> Result<Started> {
        if !write.is_storable() {
            return Err(RepositoryError::new("the repository cannot store a name that contains a NUL character"));
        }
        let (answer, answered) = oneshot::channel();
        let queued = self.0.send_timeout(Job { write, answer }, QUEUE_WAIT).await;
        queued.map_err(|_| RepositoryError::new("the repository is not keeping up with its writes"))?;
        answered.await.map_err(|_| RepositoryError::new("the repository did not finish a write in time"))?
    }
}

/// Writes the jobs and answers each after its commit. An error means that the session should not be used again.
pub(crate) async fn write_group(session: &mut Session<'_>, mut jobs: Vec<Job>) -> Result<()> {
    jobs.sort_by(|a, b| a.write.lock_order().cmp(&b.write.lock_order()));
    let mut groups = vec![jobs];
    while let Some(mut group) = groups.pop() {
        match transact(session, &group).await {
            Ok(Attempt::Committed(results)) => {
                group.into_iter().zip(results).for_each(|(job, started)| job.answer(Ok(started)));
            }
            Ok(Attempt::RolledBack(error)) if group.len() == 1 => refuse(group, &error),
            // Halving finds the write at fault, and lets its neighbours through.
            Ok(Attempt::RolledBack(_)) => groups.extend([group.split_off(group.len() / 2), group]),
            // No second try: after a commit in doubt, a guard could fail on the write's own first attempt.
            Err(error) => {
                refuse(groups.into_iter().flatten().chain(group), &error);
                // SQLite can leave the transaction open when COMMIT fails.
                session.rollback().await?;
                return Err(error);
            }
        }
    }
    Ok(())
}

pub(crate) fn refuse(jobs: impl IntoIterator<Item = Job>, error: &RepositoryError) {
    jobs.into_iter().for_each(|job| job.answer(Err(error.clone())));
}

enum Attempt {
    Committed(Vec<Started>),
    RolledBack(RepositoryError),
}

async fn transact(session: &mut Session<'_>, jobs: &[Job]) -> Result<Attempt> {
    session.begin().await?;
    match apply(session, jobs).await {
        Ok(results) => {
            session.commit().await?;
            Ok(Attempt::Committed(results))
        }
        Err(error) => match session.rollback().await {
            Ok(()) => Ok(Attempt::RolledBack(error.into())),
            Err(_) => Err(error.into()),
        },
    }
}

/// Two round trips, however many jobs there are.
async fn apply(session: &mut Session<'_>, jobs: &[Job]) -> QueryResult<Vec<Started>> {
    let starts = jobs.iter().map(|job| job.write.start(session)).collect();
    let results = in_order(starts).await?;
    let mut rest = Vec::new();
    for (job, started) in jobs.iter().zip(&results) {
        if let Some(started) = started {
            job.write.finish(*started, session, &mut rest);
        }
    }
    in_order(rest).await?;
    Ok(results)
}
