//! How much somebody may have uploaded that no start or result has taken.

use std::net::IpAddr;

use mediator_app::Agent;
use mediator_engine::GUEST;

use super::Destination;
use crate::error::{Code, Error};
use crate::{ActivityKey, Runtime};

const MAX_FILES: u64 = 1_000;

/// All guests of one kind have this many allowances together. No single guest can shut out the others, and a crowd
/// cannot fill the disk.
const GUEST_ALLOWANCES: u64 = 20;

/// Whom an upload counts against: a name, and for a guest what tells them from the others of that name. Each part ends
/// in a line feed, which none can hold.
pub(super) fn uploader(agent: &Agent, destination: &Destination, client: IpAddr) -> String {
    match destination {
        Destination::Activity(ActivityKey { instance, pid }) if agent.name == GUEST => {
            format!("{GUEST}\n{}/{}/{pid}\n", instance.wftype, instance.wfid)
        }
        // Not by instance, since a starter can have as many of those as they like.
        _ if agent.is_guest() => format!("{}\n{client}\n", agent.name),
        _ => format!("{}\n", agent.name),
    }
}

impl Runtime {
    pub(super) async fn check_allowance(&self, uploader: &str, more_files: u64, more_bytes: u64) -> Result<(), Error> {
        let own = uploader.trim_end_matches('\n');
        let shared = own.split_once('\n').map(|(name, _)| (name, GUEST_ALLOWANCES));
        for (start, allowances) in [(own, 1)].into_iter().chain(shared) {
            let (files, bytes) = self.repository.unused_files(format!("{start}\n")..format!("{start}\x0b")).await?;
            if files.unsigned_abs() + more_files > allowances * MAX_FILES
                || bytes.unsigned_abs() + more_bytes > allowances * self.config.limits.unused_upload_bytes as u64
            {
                return Err(Error::new(Code::TooLarge, "too many uploads are waiting to be used; try again later"));
            }
        }
        Ok(())
    }
}
