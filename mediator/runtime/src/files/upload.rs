//! Receiving a file, a chunk at a time.

use std::mem;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mediator_app::Agent;
use mediator_engine::{ParameterDescription, ParameterKind};
use mediator_repository::{ActivityRecord, Outcome};
use ring::hmac;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::reference::{FileDocument, Reference, Scope};
use super::{LEASE, after, allowance};
use crate::commands::finished;
use crate::error::{Code, Error};
use crate::{ActivityKey, Runtime};

const CHUNK_BYTES: usize = 256 << 10;
const MAX_NAME_CHARACTERS: usize = 255;

/// Anybody can be a guest, so what they leave unused must go soon.
const KEEP_FOR_GUESTS: Duration = Duration::from_secs(3600);

/// However many uploads there are, a commit waits behind only this many chunks.
static CHUNKS_IN_FLIGHT: Semaphore = Semaphore::const_new(2);

/// What a file is uploaded for.
#[derive(Clone, Debug)]
pub enum Destination {
    /// Of this wftype.
    Start(String),
    Activity(ActivityKey),
}

impl Destination {
    pub(super) fn scope<'a>(&'a self, agent: &'a str) -> Scope<'a> {
        match self {
            Self::Start(wftype) => Scope::Start { agent, wftype },
            Self::Activity(key) => key.scope(agent),
        }
    }
}

/// Proof that an agent may upload to a destination.
pub struct UploadPermit<'a> {
    runtime: &'a Arc<Runtime>,
    agent: &'a Agent,
    destination: &'a Destination,
    uploader: String,
}

impl Runtime {
    pub async fn permit_upload<'a>(
        self: &'a Arc<Self>,
        agent: &'a Agent,
        destination: &'a Destination,
        client: IpAddr,
    ) -> Result<UploadPermit<'a>, Error> {
        let is_file = |parameter: &ParameterDescription| matches!(parameter.kind, ParameterKind::File);
        let takes_files = match destination {
            Destination::Start(wftype) => self.describe_start(agent, wftype)?.parameters.iter().any(is_file),
            Destination::Activity(key) => match self.turn(&key.instance).await?.find_activity(agent, key.pid).await? {
                Ok(open) => open.arguments().iter().any(|argument| is_file(argument) && argument.mode.writes()),
                // A result that is sent again may bring its files again.
                Err(ActivityRecord { outcome: Outcome::Completed { performer, .. }, .. })
                    if performer == agent.name =>
                {
                    true
                }
                Err(record) => return Err(finished(&record, agent)),
            },
        };
        let uploader = allowance::uploader(agent, destination, client);
        let permit = takes_files.then_some(UploadPermit { runtime: self, agent, destination, uploader });
        permit.ok_or_else(|| Error::new(Code::Invalid, "no file is asked for here"))
    }

    /// What the agent has uploaded to this destination under this id.
    pub fn uploaded(&self, agent: &Agent, destination: &Destination, id: &str) -> Option<FileDocument> {
        let (signer, scope) = (self.signer(), destination.scope(&agent.name));
        Some(signer.sign(scope, signer.verify(scope, id)?))
    }
}

impl UploadPermit<'_> {
    /// A file whose size is announced is refused now if it will not fit.
    pub async fn begin(&self, name: &str, media_type: &str, announced_bytes: u64) -> Result<Upload<'_>, Error> {
        check_name(name)?;
        self.check_size(announced_bytes)?;
        self.runtime.check_allowance(&self.uploader, 1, announced_bytes).await?;
        let id = self.runtime.repository.begin_file(&self.uploader, after(LEASE)).await?;
        let reference = Reference { digest: String::new(), name: name.into(), media_type: media_type.into(), size: 0 };
        Ok(Upload { permit: self, id, reference, hasher: self.runtime.content_hasher(), pending: Vec::new() })
    }

    fn check_size(&self, bytes: u64) -> Result<(), Error> {
        let limit = self.runtime.config.limits.file_bytes as u64;
        if bytes > limit {
            return Err(Error::new(Code::TooLarge, format!("the file is over the limit of {}", size_in_words(limit))));
        }
        Ok(())
    }
}

/// A file that is arriving. Unless it is finished and new, it is removed when this is dropped.
pub struct Upload<'a> {
    permit: &'a UploadPermit<'a>,
    id: i64,
    /// Its size is what has been stored.
    reference: Reference,
    hasher: hmac::Context,
    pending: Vec<u8>,
}

impl Upload<'_> {
    pub async fn write(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        self.permit.check_size(self.reference.size + (self.pending.len() + bytes.len()) as u64)?;
        while let Some((filling, rest)) = bytes.split_at_checked(CHUNK_BYTES - self.pending.len()) {
            self.pending.extend(filling);
            self.store_pending().await?;
            bytes = rest;
        }
        self.pending.extend(bytes);
        Ok(())
    }

    /// Returns once the file is on disk.
    pub async fn finish(mut self) -> Result<FileDocument, Error> {
        if !self.pending.is_empty() {
            self.store_pending().await?;
        }
        let UploadPermit { runtime, agent, destination, .. } = self.permit;
        let keep = runtime.config.limits.keep_uploads;
        let until = after(if agent.is_guest() { keep.min(KEEP_FOR_GUESTS) } else { keep });
        let digest = URL_SAFE_NO_PAD.encode(self.hasher.clone().sign());
        runtime.repository.publish_file(self.id, &digest, until).await?;
        Ok(runtime.signer().sign(destination.scope(&agent.name), Reference { digest, ..self.reference.clone() }))
    }

    async fn store_pending(&mut self) -> Result<(), Error> {
        let (chunk, start) = (mem::take(&mut self.pending), self.reference.size);
        let _in_flight = CHUNKS_IN_FLIGHT.acquire().await.map_err(Error::internal)?;
        self.permit.runtime.check_allowance(&self.permit.uploader, 0, chunk.len() as u64).await?;
        self.hasher.update(&chunk);
        self.reference.size += chunk.len() as u64;
        Ok(self.permit.runtime.repository.append_to_file(self.id, start.cast_signed(), chunk, after(LEASE)).await?)
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        let (repository, id) = (self.permit.runtime.repository.clone(), self.id);
        if let Ok(tasks) = Handle::try_current() {
            // If this fails, the file expires.
            tasks.spawn(async move { repository.abandon_file(id).await });
        }
    }
}

fn check_name(name: &str) -> Result<(), Error> {
    // These reorder the text around them, and so can disguise a file's extension.
    let is_override = |character| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let fault = if name.trim().is_empty() {
        "cannot be empty".to_owned()
    } else if name.chars().count() > MAX_NAME_CHARACTERS {
        format!("has at most {MAX_NAME_CHARACTERS} characters")
    } else if name.contains(char::is_control) || name.contains(is_override) || mediator_xml::legal_text(name) != name {
        "cannot hold control characters".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::new(Code::Invalid, format!("a file's name {fault}")))
}

fn size_in_words(bytes: u64) -> String {
    let units = [(1 << 30, "GB"), (1 << 20, "MB"), (1 << 10, "KB")];
    let (factor, unit) = units.into_iter().find(|(factor, _)| bytes.is_multiple_of(*factor)).unwrap_or((1, "bytes"));
    format!("{} {unit}", bytes / factor)
}
