//! A browser's sign-in. It is a row of the repository, so ending it ends it on every node, whoever has the cookie.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use mediator_app::Agent;
use mediator_credentials::secret;
use mediator_repository::{CredentialChange, StoredSignIn};
use serde::{Deserialize, Serialize};

use super::SignInFailure;
use super::providers::Person;
use crate::{Error, Runtime, milliseconds, now};

/// A sign-in's last use is written no more often than this, so that reading a screen seldom costs a commit.
const SEEN_INTERVAL: Duration = Duration::from_secs(60);
const PRUNING_INTERVAL: Duration = Duration::from_secs(60 * 60);

pub struct SignedIn {
    pub agent: Arc<Agent>,
    /// For the browser to keep.
    pub secret: String,
}

/// What somebody showed to get in. Who that makes them is worked out at each request, from the present configuration.
#[derive(Serialize, Deserialize)]
pub(super) enum Proof {
    Password { agent: String, set_at: i64 },
    Provider(Person),
}

impl Runtime {
    /// `None` if the sign-in has ended. A request that the person did not make themselves is no sign of `activity`.
    pub async fn signed_in_agent(&self, secret: &str, activity: bool) -> Result<Option<Arc<Agent>>, Error> {
        let Some((stored, password_set_at)) = self.repository.sign_in(secret::digest(secret)).await? else {
            return Ok(None);
        };
        let (settings, now) = (self.config.sign_in, now());
        let proof: Proof = rmp_serde::from_slice(&stored.proof).map_err(Error::internal)?;
        let has_ended = self.has_expired(&stored, now)
            || matches!(proof, Proof::Password { set_at, .. } if password_set_at != Some(set_at));
        if has_ended {
            return Ok(None);
        }
        if activity && now - stored.seen_at >= milliseconds(SEEN_INTERVAL.min(settings.idle / 20)) {
            self.repository.change_credentials(CredentialChange::Seen { digest: stored.digest, at: now }).await?;
        }
        Ok(self.agent_by(&proof).filter(|agent| self.configured_name(agent) == stored.agent))
    }

    fn has_expired(&self, stored: &StoredSignIn, now: i64) -> bool {
        let settings = self.config.sign_in;
        now - stored.started_at >= milliseconds(settings.lifetime)
            || now - stored.seen_at >= milliseconds(settings.idle)
    }

    /// Those who are signed in through a provider, and are not in the configuration.
    pub(crate) async fn present_people(&self) -> Result<Vec<Arc<Agent>>, Error> {
        let mut people = Vec::new();
        for stored in
            self.repository.provider_sign_ins().await?.iter().filter(|stored| !self.has_expired(stored, now()))
        {
            people.extend(self.agent_by(&rmp_serde::from_slice(&stored.proof).map_err(Error::internal)?));
        }
        Ok(people)
    }

    pub async fn sign_out(&self, secret: &str) -> Result<(), Error> {
        let digest = secret::digest(secret);
        if self.repository.sign_in(digest.clone()).await?.is_some() {
            self.repository.change_credentials(CredentialChange::SignOut { digest }).await?;
        }
        Ok(())
    }

    pub(super) async fn begin_sign_in(&self, proof: Proof, address: IpAddr) -> Result<SignedIn, SignInFailure> {
        let (agent, secret, now) = (self.agent_by(&proof).ok_or(SignInFailure::NoAccess)?, secret::random(), now());
        let stored = StoredSignIn {
            digest: secret::digest(&secret),
            agent: self.configured_name(&agent),
            started_at: now,
            seen_at: now,
            proof: rmp_serde::to_vec_named(&proof).map_err(Error::internal)?,
        };
        self.repository.change_credentials(CredentialChange::SignIn(stored)).await?;
        tracing::info!("{} signed in from {address}", agent.name);
        Ok(SignedIn { agent, secret })
    }

    fn agent_by(&self, proof: &Proof) -> Option<Arc<Agent>> {
        match proof {
            Proof::Password { agent, .. } => self.config.agents.by_name(agent).cloned(),
            Proof::Provider(person) => person.agent(&self.config),
        }
    }

    fn configured_name(&self, agent: &Agent) -> Option<String> {
        self.config.agents.by_name(&agent.name).map(|agent| agent.name.clone())
    }

    pub(crate) async fn prune_sign_ins(self: Arc<Self>) {
        loop {
            tokio::time::sleep(PRUNING_INTERVAL).await;
            let started_before = now() - milliseconds(self.config.sign_in.lifetime);
            if let Err(error) =
                self.repository.change_credentials(CredentialChange::ForgetSignIns { started_before }).await
            {
                tracing::warn!("cannot remove the sign-ins that have ended: {error}");
            }
        }
    }
}
