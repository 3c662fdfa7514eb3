//! Putting a new version of the app in place while the server runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use mediator_app::{App, named_by_activities};
use tokio::time::sleep;

use crate::error::Error;
use crate::startup::RETRY_PAUSE;
use crate::{Runtime, lock};

impl Runtime {
    /// Makes `app`, which must have the same configuration, what new requests see. Waits while the repository is
    /// down. The error is for the operator, and leaves the app as it was.
    pub async fn reload(&self, mut app: App) -> Result<(), String> {
        while let Err(error) = self.prepare_repository(&mut app).await {
            tracing::warn!("the reload waits for the repository: {error}");
            sleep(RETRY_PAUSE).await;
        }
        for name in app.written_sources() {
            match self.sources.writable(&name).await {
                Ok(_) => {}
                // The first step that writes there tries again.
                Err(error) if error.is_transient() => tracing::warn!("{}", error.for_log()),
                Err(error) => return Err(error.for_log()),
            }
        }
        let mut definitions = lock(&self.definitions);
        // One that nobody holds is read from the repository again if it is needed.
        definitions.retain(|_, definition| Arc::strong_count(definition) > 1);
        definitions.entry(app.definition.version().to_owned()).or_insert_with(|| app.definition.clone());
        drop(definitions);
        let _freed_outside_the_lock = std::mem::replace(&mut *lock(&self.app), Arc::new(app));
        Ok(())
    }

    async fn prepare_repository(&self, app: &mut App) -> Result<(), Error> {
        let current = self.app();
        if app.definition.version() != current.definition.version() {
            self.repository.save_definition(app.definition.version(), app.definition.encoded()).await?;
        }
        self.keep_needed_pages(&current, app).await
    }

    /// A page that is removed lives on for the results of instances whose scripts name it.
    async fn keep_needed_pages(&self, current: &App, next: &mut App) -> Result<(), Error> {
        let removed: Vec<_> = current.pages.iter().filter(|(path, _)| !next.pages.contains_key(*path)).collect();
        if removed.is_empty() {
            return Ok(());
        }
        let in_use = self.pages_in_use().await?;
        // An instance of the outgoing scripts may be starting right now.
        let about_to_be = named_by_activities(current.definition.graph());
        for (path, page) in
            removed.into_iter().filter(|(path, _)| in_use.contains_key(*path) || about_to_be.contains(*path))
        {
            next.pages.insert(path.clone(), page.clone());
            next.activity_pages.insert(path.clone());
            if let Some(count) = in_use.get(path) {
                tracing::warn!(
                    "pages/{path} is gone, but unfinished instances name it ({count}). It goes on taking their results \
                     until the server stops; put it back before a restart, or finish or cancel them"
                );
            }
        }
        Ok(())
    }

    /// For a start, which has no earlier version of the app to keep such a page from.
    pub(crate) async fn warn_of_missing_pages(self: Arc<Self>) {
        let (app, in_use) = (self.app(), self.pages_in_use().await);
        let in_use = in_use.inspect_err(|error| tracing::warn!("cannot tell which pages instances need: {error}"));
        for (path, count) in in_use.into_iter().flatten().filter(|(path, _)| !app.pages.contains_key(path)) {
            tracing::warn!(
                "pages/{path} is missing, but unfinished instances name it ({count}). The results that it would take \
                 fail until it is put back"
            );
        }
    }

    /// The pages that the scripts of unfinished instances name, each with the number of those instances.
    async fn pages_in_use(&self) -> Result<BTreeMap<String, i64>, Error> {
        let mut pages = BTreeMap::new();
        for (version, instances) in self.repository.definitions_in_use().await? {
            for page in named_by_activities(self.definition(&version).await?.graph()) {
                *pages.entry(page).or_default() += instances;
            }
        }
        Ok(pages)
    }
}
