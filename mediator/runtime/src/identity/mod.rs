//! Who a caller is: by a token, or by a browser's sign-in, which a password or an OpenID provider begins.

mod accounts;
mod passwords;
mod providers;
mod removal;
mod sign_ins;
mod throttle;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use mediator_app::{Agent, Config};
use mediator_credentials::{openid, password, secret};
use mediator_repository::Roster;

pub use self::accounts::{Accounts, TokenSummary};
pub use self::passwords::PasswordAttempt;
pub use self::providers::{Departure, Return};
pub use self::sign_ins::SignedIn;
use crate::{Error, Runtime, now};

/// Tells an issued token from a configured one, also to programs that look for leaked secrets.
const TOKEN_PREFIX: &str = "mediator_";

/// Why nobody was signed in.
pub enum SignInFailure {
    WrongNameOrPassword,
    /// With the time until the next attempt.
    TooManyAttempts(Duration),
    Busy,
    /// The log has the cause.
    ProviderFailed,
    ProviderRefused,
    /// The browser has not left for the provider in the last minutes, or not with this state.
    NotExpected,
    /// The provider knows the person, who has no name or no role here.
    NoAccess,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for SignInFailure {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// What a node keeps in memory for signing in.
pub(crate) struct Gate {
    checker: password::Checker,
    throttle: throttle::Throttle,
    providers: BTreeMap<String, openid::Provider>,
    /// This node's, if others may share its repository.
    roster: OnceLock<Roster>,
}

impl Gate {
    pub fn new(config: &Config) -> Self {
        let providers = config.providers.iter().map(|(name, settings)| (name.clone(), providers::client(settings)));
        let (checker, throttle, roster) = Default::default();
        Self { checker, throttle, providers: providers.collect(), roster }
    }
}

impl Runtime {
    /// Only an issued token is looked up in the repository, and it is each time, so revoking it works at once.
    pub async fn agent_with_token(&self, token: &str) -> Result<Option<Arc<Agent>>, Error> {
        let configured = self.config.agents.by_token(token);
        if configured.is_some() || !token.starts_with(TOKEN_PREFIX) {
            return Ok(configured.cloned());
        }
        let issued = Box::pin(self.repository.token(secret::digest(token))).await?;
        let valid = issued.filter(|token| token.expires_at.is_none_or(|expiry| now() < expiry));
        Ok(valid.and_then(|token| self.config.agents.by_name(&token.agent).cloned()))
    }
}
