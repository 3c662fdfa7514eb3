//! Attachments. Their content lies in the repository, and an instance holds a small document that refers to it.
//!
//! An upload is answered with a [`reference`] that only its uploader can use, and only where it was uploaded to. A
//! start or result exchanges that for one that is good within its instance alone, and keeps the content in the same
//! commit. A download goes by a parameter's name, never by an id.

mod allowance;
mod download;
mod intake;
mod reference;
mod upload;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

pub use self::download::Download;
pub(crate) use self::intake::Intake;
pub use self::reference::FileDocument;
pub use self::upload::{Destination, Upload, UploadPermit};
use crate::error::Error;
use crate::{Runtime, milliseconds, now};

/// How long a file is safe from removal while it arrives, or while a step that takes it commits.
const LEASE: Duration = Duration::from_secs(3600);

const SWEEP_EVERY: Duration = Duration::from_secs(300);

fn after(duration: Duration) -> i64 {
    now().saturating_add(milliseconds(duration))
}

impl Runtime {
    pub(crate) async fn sweep_uploads(self: Arc<Self>) {
        loop {
            // Failures are logged where they become errors, and the next round makes up for them.
            self.remove_expired_uploads().await.ok();
            sleep(SWEEP_EVERY.min(self.config.limits.keep_uploads)).await;
        }
    }

    async fn remove_expired_uploads(&self) -> Result<(), Error> {
        // An intent may take a file whose lease ran when it was recorded, however long ago that is.
        let before = now();
        let oldest_hold = self.repository.held().await?.first().map_or(before, |held| held.since);
        Ok(self.repository.remove_files_expired(before.min(oldest_hold)).await?)
    }
}
