//! Signing in with a name and a password.

use std::net::IpAddr;

use super::sign_ins::Proof;
use super::throttle::Guesser;
use super::{SignInFailure, SignedIn};
use crate::Runtime;
use crate::seal::{seal, unseal};

const FAMILIAR: &str = "familiar browser";

pub struct PasswordAttempt<'a> {
    pub name: &'a str,
    pub password: &'a str,
    pub address: IpAddr,
    /// What [`Runtime::familiar_mark`] gave this browser after an earlier sign-in.
    pub familiar_mark: Option<&'a str>,
}

impl Runtime {
    pub async fn sign_in_with_password(&self, attempt: PasswordAttempt<'_>) -> Result<SignedIn, SignInFailure> {
        let PasswordAttempt { name, password, address, familiar_mark } = attempt;
        let familiar_as = familiar_mark.and_then(|mark| unseal(&self.seal_secret, FAMILIAR, mark));
        let is_familiar = familiar_as.as_deref() == Some(name.as_bytes());
        // Somebody who knew an earlier password has a familiar browser too, and may have used up its turns.
        let mut guesser = Guesser::Familiar { name };
        if !is_familiar || self.gate.throttle.admit(guesser).is_err() {
            guesser = Guesser::Stranger { name, address };
            self.gate.throttle.admit(guesser).map_err(SignInFailure::TooManyAttempts)?;
        }
        let proof = self.check_password(name, password).await;
        if let Err(SignInFailure::WrongNameOrPassword) = proof {
            // An unknown name may be a password that was typed into the wrong field.
            let known = self.config.agents.by_name(name).map_or("an unknown name", |agent| &agent.name);
            tracing::warn!("a wrong password for {known} from {address}");
        } else {
            self.gate.throttle.forgive(guesser);
        }
        self.begin_sign_in(proof?, address).await
    }

    /// Text for a browser to keep, by which it stays clear of the throttle that strangers' guesses have tripped.
    pub fn familiar_mark(&self, name: &str) -> String {
        seal(&self.seal_secret, FAMILIAR, name.as_bytes())
    }

    /// Takes the same steps whether or not the name is known.
    async fn check_password(&self, name: &str, password: &str) -> Result<Proof, SignInFailure> {
        let agent = self.config.agents.by_name(name);
        let stored = self.repository.password(agent.map_or("", |agent| &agent.name)).await?;
        let hash = stored.as_ref().map(|stored| stored.hash.clone());
        let is_right = self.gate.checker.is_right(password, hash).await.map_err(|_| SignInFailure::Busy)?;
        let stored = stored.filter(|_| is_right).ok_or(SignInFailure::WrongNameOrPassword)?;
        Ok(Proof::Password { agent: stored.agent, set_at: stored.set_at })
    }
}
