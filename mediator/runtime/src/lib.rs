//! Carries out the engine's effects: the commit, recovery and timers.
//!
//! A binding such as HTTP turns each request into one of the commands of [`Runtime`]. A command takes a
//! [`turn::Turn`] on its instance, gives the engine the event, and commits what comes out. What the script then needs
//! of the sources is done by [`advance`], a step at a time.

mod advance;
mod cache;
mod commands;
mod commit;
mod error;
mod files;
mod identity;
mod link;
mod message;
mod reload;
mod scheduler;
mod seal;
mod session;
mod sources;
mod startup;
mod turn;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mediator_app::{App, Config};
use mediator_engine::Definition;
use mediator_repository::Repository;

pub use cache::InstanceKey;
pub use commands::{
    ActivityDescription, ActivityKey, Answer, Control, HistoryEntry, LocalVisit, PageCall, Repair, StartDescription,
    Submission, Workflow, may_start, new_wfid, run_page,
};
pub use commands::{Assignment, Comparison, Few, Health, InspectedActivity, Inspection, Internals, Original, Probe};
pub use commands::{GuestLink, GuestPass, Standing};
pub use error::{Code, Error, FieldConflicts};
pub use files::{Destination, Download, FileDocument, Upload, UploadPermit};
pub use identity::{Accounts, Departure, PasswordAttempt, Return, SignInFailure, SignedIn, TokenSummary};
pub use mediator_engine::{DocumentDescription, ParameterDescription, ParameterKind};
pub use mediator_repository::{
    Assignee, InstanceFilter, InstanceSummary, Ownership, Status as InstanceStatus, Waiting, WorkFilter, WorkItem,
    WorkOrder, WorkPage,
};
pub use message::Message;

pub struct Runtime {
    /// The version that new requests see.
    app: Mutex<Arc<App>>,
    /// The same in every version.
    config: Config,
    seal_secret: Vec<u8>,
    gate: identity::Gate,
    admission: commands::Admission,
    repository: Repository,
    sources: sources::Sources,
    /// The versions of the app that running instances started with.
    definitions: Mutex<HashMap<String, Arc<Definition>>>,
    cache: cache::Cache,
    alarm: scheduler::Alarm,
    /// Each commit to a source holds this for reading, so that a shutdown can wait for them.
    committing: tokio::sync::RwLock<()>,
}

impl Runtime {
    /// The app as it is now. A request keeps to one such snapshot, whatever is reloaded meanwhile.
    pub fn app(&self) -> Arc<App> {
        lock(&self.app).clone()
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Waits for the commits that are under way, and lets no further one begin.
    pub async fn stop(&self) {
        std::mem::forget(self.committing.write().await);
        self.retire_roster().await;
    }

    async fn definition(&self, version: &str) -> Result<Arc<Definition>, Error> {
        if let Some(known) = lock(&self.definitions).get(version) {
            return Ok(known.clone());
        }
        let encoded =
            self.repository.definition(version).await?.ok_or_else(|| Error::internal("a definition is missing"))?;
        let definition = Arc::new(Definition::decode(&encoded).map_err(Error::internal)?);
        Ok(lock(&self.definitions).entry(version.to_owned()).or_insert(definition).clone())
    }
}

/// Milliseconds since the Unix epoch.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn milliseconds(duration: std::time::Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

fn random_id() -> String {
    format!("{:016x}", getrandom::u64().expect("the system has a source of randomness"))
}

/// These locks guard plain maps, which a panic elsewhere leaves intact.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
