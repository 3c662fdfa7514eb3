//! Opening the repository and the sources, and catching up on what the last run left.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use mediator_app::App;
use mediator_repository::{Held, Repository};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::cache::InstanceKey;
use crate::commands::Admission;
use crate::identity::Gate;
use crate::sources::Sources;
use crate::{Runtime, seal};

/// How long a start waits for recovery. What takes longer goes on behind the first requests, which is as safe.
const CATCH_UP_WAIT: Duration = Duration::from_secs(5);

pub(crate) const RETRY_PAUSE: Duration = Duration::from_secs(5);

impl Runtime {
    /// The error is for the operator, and may name paths and show SQL.
    pub async fn start(app: App) -> Result<Arc<Self>, String> {
        let failed = |error| format!("repository: {error}");
        let sources = Sources::open(&app.config).map_err(|error| error.for_log())?;
        let repository = Repository::open(&app.config.repository).await.map_err(failed)?;
        repository.save_definition(app.definition.version(), app.definition.encoded()).await.map_err(failed)?;
        let last_change_at = repository.last_change_at().await.map_err(failed)?.unwrap_or(0);
        let held = repository.held().await.map_err(failed)?;
        let definitions = Mutex::new([(app.definition.version().to_owned(), app.definition.clone())].into());
        let (cache, alarm, committing) = Default::default();
        let seal_secret = repository.key(seal::KEY_NAME).await.map_err(failed)?;
        let (config, app) = (app.config.clone(), Mutex::new(Arc::new(app)));
        let admission = Admission::new(config.guests);
        let gate = Gate::new(&config);
        let runtime = Arc::new(Self {
            app,
            config,
            seal_secret,
            gate,
            admission,
            repository,
            sources,
            definitions,
            cache,
            alarm,
            committing,
        });

        let mut catching_up = JoinSet::new();
        for name in runtime.app().written_sources() {
            match runtime.sources.writable(&name).await {
                Ok(_) => drop(catching_up.spawn(runtime.clone().check_for_restore(name, last_change_at))),
                Err(error) if error.is_transient() => {
                    tracing::warn!("{}", error.for_log());
                    tokio::spawn(runtime.clone().check_for_restore(name, last_change_at));
                }
                Err(error) => return Err(error.for_log()),
            }
        }
        // Not before the sources have opened: a server that fails to start removes nobody.
        runtime.end_removed_agents().await.map_err(failed)?;
        catching_up.spawn(runtime.clone().warn_of_missing_pages());
        catching_up.spawn(runtime.clone().list_earlier_instances());
        for Held { wftype, wfid, .. } in held {
            let runtime = runtime.clone();
            catching_up.spawn(async move { drop(runtime.turn(&InstanceKey::new(wftype, wfid)).await) });
        }
        timeout(CATCH_UP_WAIT, async { while catching_up.join_next().await.is_some() {} }).await.ok();
        catching_up.detach_all();
        tokio::spawn(runtime.clone().schedule());
        tokio::spawn(runtime.clone().prune_receipts());
        tokio::spawn(runtime.clone().keep_tending_board());
        tokio::spawn(runtime.clone().keep_reviewing_claims());
        tokio::spawn(runtime.clone().prune_sign_ins());
        tokio::spawn(runtime.clone().sweep_uploads());
        Ok(runtime)
    }

    /// Goes on until the source has answered.
    async fn check_for_restore(self: Arc<Self>, name: String, last_change_at: i64) {
        loop {
            if let Ok(source) = self.sources.writable(&name).await
                && (!source.uses_receipts() || self.hold_forgotten_steps(source, last_change_at).await.is_ok())
            {
                return;
            }
            sleep(RETRY_PAUSE).await;
        }
    }
}
