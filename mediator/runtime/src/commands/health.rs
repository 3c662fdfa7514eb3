//! Whether the repository and each source answer right now.

use std::time::{Duration, Instant};

use futures_util::future::{join, join_all};
use mediator_app::Agent;
use tokio::time::timeout;

use super::require_admin;
use crate::Runtime;
use crate::error::Error;

const PROBE_WAIT: Duration = Duration::from_secs(3);

pub struct Health {
    pub repository: Probe,
    /// By name.
    pub sources: Vec<(String, Probe)>,
}

pub struct Probe {
    pub took: Duration,
    /// Holds no secret, host or path.
    pub failure: Option<String>,
}

async fn probe(request: impl Future<Output = Result<(), String>>) -> Probe {
    let started = Instant::now();
    let outcome = timeout(PROBE_WAIT, request).await;
    let failure = outcome.unwrap_or_else(|_| Err(format!("it gave no answer within {PROBE_WAIT:?}"))).err();
    Probe { took: started.elapsed(), failure }
}

impl Runtime {
    /// Asks all of them at once.
    pub async fn health(&self, agent: &Agent) -> Result<Health, Error> {
        require_admin(agent, "see the health of the sources")?;
        let sources = self.config.sources.keys().map(async |name| (name.clone(), probe(self.ask_source(name)).await));
        let (repository, sources) = join(probe(self.ask_repository()), join_all(sources)).await;
        Ok(Health { repository, sources })
    }

    async fn ask_source(&self, name: &str) -> Result<(), String> {
        let answer = async { self.sources.get(name)?.probe().await };
        answer.await.map_err(|error| {
            tracing::warn!("{}", error.for_log());
            error.message
        })
    }

    async fn ask_repository(&self) -> Result<(), String> {
        self.repository.last_change_at().await.map(drop).map_err(|error| {
            tracing::warn!("repository: {error}");
            "it cannot be read; the server's log has the cause".to_owned()
        })
    }
}
