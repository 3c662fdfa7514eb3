//! The content of attachments, in chunks so that no statement is large.
//!
//! A file arrives, is published under its digest, and is then either kept by a [`Change`](crate::Change) or expires.
//! Every step is guarded on the file's row, so none can act on a file that another node has begun to remove.

use std::ops::Range;

use diesel::dsl::{case_when, count_star, sql};
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Nullable};
use diesel::{delete, insert_into, update};
use futures_util::{FutureExt, TryFutureExt};

use crate::error::{RepositoryError, Result};
use crate::fragments::AtMost;
use crate::schema::{file_chunks, files};
use crate::session::{Reply, Session};
use crate::write::{Started, Write};
use crate::{Repository, columns};

/// The time to expire of a file that is being removed.
const CONDEMNED: i64 = 0;

const BYTES_REMOVED_AT_ONCE: usize = 2 << 20;

pub(crate) enum FileWrite {
    Begin { uploader: String, until: i64 },
    Append { id: i64, start: i64, body: Vec<u8>, until: i64 },
    Publish { id: i64, digest: String, until: i64 },
    Prolong { digest: String, until: i64 },
    Abandon { id: i64 },
    Expire { id: i64, before: i64 },
    RemoveChunks { id: i64, before: i64 },
    Remove { id: i64 },
}

impl FileWrite {
    pub fn start<'c>(&self, session: &mut Session<'c>) -> Reply<'c, Started> {
        let arriving = |id: &i64| files::table.find(*id).filter(files::expires_at.gt(CONDEMNED));
        let condemn = (files::digest.eq(None::<&str>), files::expires_at.eq(CONDEMNED));
        match self {
            Self::Begin { uploader, until } => {
                let row = (files::uploader.eq(uploader), files::size.eq(0), files::expires_at.eq(until));
                session.row(insert_into(files::table).values(row).returning(files::id))
            }
            Self::Append { id, start, body, until } => {
                let grown = (files::size.eq(start + body.len() as i64), files::expires_at.eq(until));
                session.row(update(arriving(id)).set(grown).returning(files::id))
            }
            Self::Publish { id, digest, until } => {
                let published = (files::digest.eq(digest), files::expires_at.eq(until));
                session.row(update(arriving(id)).set(published).returning(files::id))
            }
            Self::Prolong { digest, until } => {
                let later = case_when::<_, _, Nullable<BigInt>>(files::expires_at.lt(until), until);
                let prolonged = files::expires_at.eq(later.otherwise(files::expires_at));
                session.row(update(files::table.filter(files::digest.eq(digest))).set(prolonged).returning(files::id))
            }
            Self::Abandon { id } => {
                let unpublished = files::table.find(id).filter(files::digest.is_null());
                session.row(update(unpublished).set(condemn).returning(files::size))
            }
            Self::Expire { id, before } => {
                let expired = files::table.find(id).filter(files::expires_at.lt(before));
                session.row(update(expired).set(condemn).returning(files::size))
            }
            Self::RemoveChunks { id, before } => {
                let chunks = file_chunks::table.filter(file_chunks::file.eq(id).and(file_chunks::start.lt(before)));
                session.execute(delete(chunks)).map_ok(|()| None).boxed()
            }
            Self::Remove { id } => session.execute(delete(files::table.find(id))).map_ok(|()| None).boxed(),
        }
    }

    pub fn finish<'c>(&self, session: &mut Session<'c>) -> Option<Reply<'c, ()>> {
        let Self::Append { id, start, body, .. } = self else { return None };
        let chunk = (file_chunks::file.eq(id), file_chunks::start.eq(start), file_chunks::body.eq(body));
        Some(session.execute(insert_into(file_chunks::table).values(chunk)))
    }

    pub fn is_storable(&self) -> bool {
        match self {
            Self::Begin { uploader: name, .. }
            | Self::Publish { digest: name, .. }
            | Self::Prolong { digest: name, .. } => columns::is_storable(name),
            _ => true,
        }
    }
}

pub(crate) fn keep<'c>(session: &mut Session<'c>, digest: &str) -> Reply<'c, ()> {
    // The uploader, who may be known by a client's address, no longer matters.
    let kept = (files::expires_at.eq(None::<i64>), files::uploader.eq(""));
    session.execute(update(files::table.filter(files::digest.eq(digest))).set(kept))
}

impl Repository {
    /// Returns the id of an empty file. Like each later step, it says when the file expires if nothing follows.
    pub async fn begin_file(&self, uploader: &str, until: i64) -> Result<i64> {
        self.write_file(FileWrite::Begin { uploader: uploader.to_owned(), until }).await?.ok_or_else(expired)
    }

    /// `start` is the file's size so far.
    pub async fn append_to_file(&self, id: i64, start: i64, body: Vec<u8>, until: i64) -> Result<()> {
        self.write_file(FileWrite::Append { id, start, body, until }).await?.map(drop).ok_or_else(expired)
    }

    /// Afterwards a whole file has this digest. If that is another one, [`Self::abandon_file`] removes this one.
    pub async fn publish_file(&self, id: i64, digest: &str, until: i64) -> Result<()> {
        if self.prolong_file(digest, until).await? {
            return Ok(());
        }
        match self.write_file(FileWrite::Publish { id, digest: digest.to_owned(), until }).await {
            Ok(published) => published.map(drop).ok_or_else(expired),
            // The same content may have been published meanwhile.
            Err(error) => self.prolong_file(digest, until).await?.then_some(()).ok_or(error),
        }
    }

    /// Whether the file is there. If so, it does not expire before `until`.
    pub async fn prolong_file(&self, digest: &str, until: i64) -> Result<bool> {
        Ok(self.write_file(FileWrite::Prolong { digest: digest.to_owned(), until }).await?.is_some())
    }

    /// Removes a file, unless it was published.
    pub async fn abandon_file(&self, id: i64) -> Result<()> {
        self.remove_file(id, FileWrite::Abandon { id }).await
    }

    pub async fn remove_files_expired(&self, before: i64) -> Result<()> {
        let first = files::table.filter(files::expires_at.lt(before)).order(files::expires_at).select(files::id);
        while let Some(id) = self.read(move |session| session.row(first.at_most(1))).await? {
            self.remove_file(id, FileWrite::Expire { id, before }).await?;
        }
        Ok(())
    }

    /// The number and the total size of these uploaders' files that no instance has taken.
    pub async fn unused_files(&self, uploaders: Range<String>) -> Result<(i64, i64)> {
        let theirs = files::uploader.ge(uploaders.start).and(files::uploader.lt(uploaders.end));
        let unused = files::table.filter(theirs.and(files::expires_at.is_not_null()));
        let totals = unused.select((count_star(), sql::<BigInt>("CAST(coalesce(sum(size), 0) AS BIGINT)")));
        Ok(self.read(move |session| session.row(totals)).await?.unwrap_or_default())
    }

    pub async fn find_file(&self, digest: &str) -> Result<Option<i64>> {
        let file = files::table.filter(files::digest.eq(digest.to_owned())).select(files::id);
        self.read(move |session| session.row(file)).await
    }

    /// The chunk that begins at this byte.
    pub async fn file_chunk(&self, id: i64, start: i64) -> Result<Option<Vec<u8>>> {
        self.read(move |session| session.row(file_chunks::table.find((id, start)).select(file_chunks::body))).await
    }

    /// The row goes last, so that an interrupted removal is taken up again.
    async fn remove_file(&self, id: i64, condemnation: FileWrite) -> Result<()> {
        let Some(size) = self.write_file(condemnation).await? else { return Ok(()) };
        for start in (0..size).step_by(BYTES_REMOVED_AT_ONCE) {
            self.write_file(FileWrite::RemoveChunks { id, before: start + BYTES_REMOVED_AT_ONCE as i64 }).await?;
        }
        self.write_file(FileWrite::Remove { id }).await.map(drop)
    }

    async fn write_file(&self, write: FileWrite) -> Result<Started> {
        self.submit(Write::File(write)).await
    }
}

fn expired() -> RepositoryError {
    RepositoryError::new("an upload expired while it was arriving")
}
