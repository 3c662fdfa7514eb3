//! Ending what a removed agent could get in with, so that a later agent of that name inherits nothing.
//!
//! Among several nodes, one that lacks an agent may just have an older configuration. So each keeps a roster of its
//! agents in the repository, and an agent is removed once every roster with them is both stopped and superseded.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use mediator_credentials::secret;
use mediator_repository::{CredentialChange, RepositoryError, Roster};

use crate::{Runtime, milliseconds, now};

const ROLL_CALL_EVERY: Duration = Duration::from_secs(30);
/// How long a node that has gone silent counts as running.
const LEASE: Duration = Duration::from_secs(120);

type Result<T> = std::result::Result<T, RepositoryError>;

impl Runtime {
    pub(crate) async fn end_removed_agents(self: &Arc<Self>) -> Result<()> {
        let is_missing = |name: &String| self.config.agents.by_name(name).is_none();
        for agent in self.repository.signed_in_agents().await?.into_iter().filter(is_missing) {
            self.repository.change_credentials(CredentialChange::SignOutEverywhere { agent }).await?;
        }
        if self.repository.is_exclusive() {
            return self.end_credentials(is_missing).await;
        }
        let agents = self.config.agents.iter().map(|agent| agent.name.as_str()).collect::<Vec<_>>().join("\n");
        let rosters = self.repository.rosters().await?;
        // A node that merely restarts must not make its configuration look newer.
        let known_since = rosters.iter().filter(|roster| roster.agents == agents).map(|roster| roster.since).min();
        let own = Roster { node: secret::random(), agents, since: known_since.unwrap_or_else(now), expires_at: 0 };
        let own = self.gate.roster.get_or_init(|| own);
        self.renew_roster(own).await?;
        self.call_roll(own, known_since.is_none()).await?;
        tokio::spawn(self.clone().keep_calling_roll(own.clone()));
        Ok(())
    }

    /// Spares the other nodes the wait for this one's lease, which runs out anyway if this fails.
    pub(crate) async fn retire_roster(&self) {
        if let Some(own) = self.gate.roster.get() {
            let retired = Roster { expires_at: 0, ..own.clone() };
            self.repository.change_credentials(CredentialChange::SetRoster(retired)).await.ok();
        }
    }

    async fn keep_calling_roll(self: Arc<Self>, own: Roster) {
        loop {
            tokio::time::sleep(ROLL_CALL_EVERY).await;
            if let Err(error) = self.call_roll(&own, false).await.and(self.renew_roster(&own).await) {
                tracing::warn!("cannot compare this node's agents with the other nodes': {error}");
            }
        }
    }

    async fn renew_roster(&self, own: &Roster) -> Result<()> {
        let renewed = Roster { expires_at: now() + milliseconds(LEASE), ..own.clone() };
        self.repository.change_credentials(CredentialChange::SetRoster(renewed)).await
    }

    /// An agent whom no roster has had may be about to arrive, unless this configuration `is_new` and lacks them too.
    async fn call_roll(&self, own: &Roster, is_new: bool) -> Result<()> {
        let rosters = self.repository.rosters().await?;
        let (past, present) = past_and_present(&rosters, own, now());
        if past.is_empty() && !is_new {
            return Ok(());
        }
        let (former, current) = (names(&past), names(&present));
        self.end_credentials(|name| !current.contains(&**name) && (is_new || former.contains(&**name))).await?;
        for Roster { node, .. } in past {
            self.repository.change_credentials(CredentialChange::ForgetRoster { node: node.clone() }).await?;
        }
        Ok(())
    }

    async fn end_credentials(&self, is_removed: impl Fn(&String) -> bool) -> Result<()> {
        let mut holders = BTreeSet::from_iter(self.repository.agents_with_passwords().await?);
        holders.extend(self.repository.tokens().await?.into_iter().map(|token| token.agent));
        holders.extend(self.repository.signed_in_agents().await?);
        for agent in holders.into_iter().filter(is_removed) {
            for change in [
                CredentialChange::RemovePassword { agent: agent.clone() },
                CredentialChange::RevokeTokensOf { agent: agent.clone() },
                CredentialChange::SignOutEverywhere { agent: agent.clone() },
            ] {
                self.repository.change_credentials(change).await?;
            }
            tracing::info!("`{agent}` is no longer an agent, so their password and issued tokens have been deleted");
        }
        Ok(())
    }
}

/// The rosters that are stopped and no newer than `own`, and the others.
fn past_and_present<'r>(rosters: &'r [Roster], own: &Roster, now: i64) -> (Vec<&'r Roster>, Vec<&'r Roster>) {
    // After an outage of the repository every lease has run out, and says nothing about its node.
    let is_in_touch = rosters.iter().any(|roster| roster.node == own.node && now < roster.expires_at);
    rosters.iter().partition(|roster| is_in_touch && roster.expires_at <= now && roster.since <= own.since)
}

fn names<'r>(rosters: &[&'r Roster]) -> BTreeSet<&'r str> {
    rosters.iter().flat_map(|roster| roster.agents.lines()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_roster_is_past_once_it_is_stopped_and_superseded_unless_all_have_lapsed() {
        let rosters = [("own", 2, 20), ("running", 1, 20), ("stopped", 1, 5), ("newer", 3, 5)]
            .map(|(node, since, expires_at)| Roster { node: node.into(), agents: node.into(), since, expires_at });
        let past = |now| Vec::from_iter(names(&past_and_present(&rosters, &rosters[0], now).0));
        assert_eq!([past(4), past(10), past(30)], [vec![], vec!["stopped"], vec![]]);
    }
}
