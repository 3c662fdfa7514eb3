//! Setting passwords and issuing tokens, for somebody who has the app's folder. It works beside a running server.

use std::time::Duration;

use mediator_app::{Agents, Config};
use mediator_credentials::{password, secret};
use mediator_repository::{CredentialChange, IssuedToken, Repository, StoredPassword};

use super::TOKEN_PREFIX;
use crate::{milliseconds, now};

/// An error is for the operator.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A token is called by the start of its digest.
const ID_LENGTH: usize = 12;

pub struct Accounts {
    agents: Agents,
    repository: Repository,
}

pub struct TokenSummary {
    pub id: String,
    pub agent: String,
    pub label: String,
    pub issued_at: i64,
    pub expires_at: Option<i64>,
}

impl From<&IssuedToken> for TokenSummary {
    fn from(token: &IssuedToken) -> Self {
        Self {
            id: token.digest.chars().take(ID_LENGTH).collect(),
            agent: token.agent.clone(),
            label: token.label.clone(),
            issued_at: token.issued_at,
            expires_at: token.expires_at,
        }
    }
}

impl Accounts {
    pub async fn open(config: &Config) -> Result<Self> {
        Ok(Self {
            agents: config.agents.clone(),
            repository: Repository::open_beside_server(&config.repository).await?,
        })
    }

    /// Sets the password unless the agent has one. Gives whether it is theirs now.
    pub async fn offer_password(&self, agent: &str, password: &str) -> Result<bool> {
        match self.repository.password(agent).await? {
            Some(stored) => Ok(password::is_right(password, Some(&stored.hash))),
            None => self.set_password(agent, password).await.map(|()| true),
        }
    }

    /// Also signs the agent out everywhere. Blocks while it hashes.
    pub async fn set_password(&self, agent: &str, password: &str) -> Result<()> {
        let (agent, hash) = (self.agents.named(agent)?.name.clone(), password::hash(password)?);
        let stored = StoredPassword { agent: agent.clone(), hash, set_at: now() };
        self.change(CredentialChange::SetPassword(stored)).await?;
        self.change(CredentialChange::SignOutEverywhere { agent }).await
    }

    /// The agent need not be configured any longer.
    pub async fn remove_password(&self, agent: &str) -> Result<()> {
        if self.repository.password(agent).await?.is_none() {
            return Err(format!("`{agent}` has no password").into());
        }
        self.change(CredentialChange::RemovePassword { agent: agent.to_owned() }).await?;
        self.change(CredentialChange::SignOutEverywhere { agent: agent.to_owned() }).await
    }

    /// The token itself cannot be had again.
    pub async fn issue_token(
        &self,
        agent: &str,
        label: &str,
        life: Option<Duration>,
    ) -> Result<(String, TokenSummary)> {
        if label.contains(char::is_control) {
            return Err("a label cannot hold a line break or another control character".into());
        }
        let (token, issued_at) = (format!("{TOKEN_PREFIX}{}", secret::random()), now());
        let issued = IssuedToken {
            digest: secret::digest(&token),
            agent: self.agents.named(agent)?.name.clone(),
            label: label.to_owned(),
            issued_at,
            expires_at: life.map(|life| issued_at.saturating_add(milliseconds(life))),
        };
        let summary = TokenSummary::from(&issued);
        self.change(CredentialChange::IssueToken(issued)).await?;
        Ok((token, summary))
    }

    /// Oldest first, with those that have expired.
    pub async fn tokens(&self) -> Result<Vec<TokenSummary>> {
        Ok(self.repository.tokens().await?.iter().map(TokenSummary::from).collect())
    }

    pub async fn revoke_token(&self, id: &str) -> Result<TokenSummary> {
        let found = self.repository.tokens().await?.into_iter().find(|token| token.digest.get(..ID_LENGTH) == Some(id));
        // What was given may be a token, which must not be shown.
        let token = found.ok_or("no issued token has this id; `mediator token list` shows them")?;
        let summary = TokenSummary::from(&token);
        self.change(CredentialChange::RevokeToken { digest: token.digest }).await?;
        Ok(summary)
    }

    async fn change(&self, change: CredentialChange) -> Result<()> {
        Ok(self.repository.change_credentials(change).await?)
    }
}
