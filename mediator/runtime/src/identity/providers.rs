//! Signing in at an OpenID Connect provider, and who that makes a person here.

use std::net::IpAddr;
use std::sync::Arc;

use mediator_app::{Agent, Config, ProviderSettings, is_plain_name};
use mediator_credentials::openid::{Claims, Failure, Pending, Provider, Registration};
use serde::{Deserialize, Serialize};

use super::sign_ins::Proof;
use super::{SignInFailure, SignedIn};
use crate::seal::{seal, unseal};
use crate::{Code, Error, Runtime, now};

/// How long a person may take at the provider.
const TRIP_MILLISECONDS: i64 = 15 * 60 * 1000;
/// OpenID Connect's limit for a subject.
const LONGEST_NAME: usize = 255;

pub struct Departure {
    /// At the provider.
    pub address: String,
    /// For the browser to keep until it returns.
    pub ticket: String,
}

/// What a browser brings back from a provider.
pub struct Return<'a> {
    pub provider: &'a str,
    pub address: IpAddr,
    pub ticket: &'a str,
    pub state: &'a str,
    /// The code, or else the provider's word for its refusal.
    pub outcome: Result<&'a str, &'a str>,
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    expires_at: i64,
    pending: Pending,
    next: String,
}

/// What a provider said of somebody when they signed in.
#[derive(Serialize, Deserialize)]
pub(super) struct Person {
    provider: String,
    issuer: String,
    subject: String,
    name: Option<String>,
    groups: Vec<String>,
}

pub(super) fn client(settings: &ProviderSettings) -> Provider {
    Provider::new(Registration {
        issuer: settings.issuer.clone(),
        client_id: settings.client_id.clone(),
        client_secret: settings.client_secret.clone(),
        scopes: settings.scopes.clone(),
        needed_claims: vec![settings.name_claim.clone(), settings.roles_claim.clone()],
    })
}

impl Runtime {
    /// The provider will send the browser to `callback`. `next` is given back once it has signed in.
    pub async fn leave_for_provider(
        &self,
        name: &str,
        address: IpAddr,
        callback: String,
        next: &str,
    ) -> Result<Departure, SignInFailure> {
        let (address, pending) = self.provider(name, address)?.begin(callback).await.map_err(failed(name))?;
        let ticket = Ticket { expires_at: now() + TRIP_MILLISECONDS, pending, next: next.to_owned() };
        let ticket = rmp_serde::to_vec(&ticket).map_err(Error::internal)?;
        Ok(Departure { address, ticket: seal(&self.seal_secret, &purpose(name), &ticket) })
    }

    pub async fn return_from_provider(&self, back: Return<'_>) -> Result<(SignedIn, String), SignInFailure> {
        let (name, provider) = (back.provider, self.provider(back.provider, back.address)?);
        // A refusal changes nothing here, and not every provider sends the state with one.
        let code = back.outcome.map_err(|refusal| {
            tracing::info!("provider `{name}` refused a sign-in: {:.100}", refusal.escape_debug().to_string());
            SignInFailure::ProviderRefused
        })?;
        let ticket = unseal(&self.seal_secret, &purpose(name), back.ticket)
            .and_then(|bytes| rmp_serde::from_slice::<Ticket>(&bytes).ok())
            .filter(|ticket| now() < ticket.expires_at && ticket.pending.has_state(back.state))
            .ok_or(SignInFailure::NotExpected)?;
        let claims = provider.finish(ticket.pending, code.to_owned()).await.map_err(failed(name))?;
        let person = Person::new(name, &self.config.providers[name], &claims);
        if person.agent(&self.config).is_none() {
            person.log_refusal(&self.config.providers[name]);
        }
        Ok((self.begin_sign_in(Proof::Provider(person), back.address).await?, ticket.next))
    }

    fn provider(&self, name: &str, visitor: IpAddr) -> Result<&Provider, SignInFailure> {
        let provider = self.gate.providers.get(name);
        let provider = provider.ok_or_else(|| Error::new(Code::NotFound, "there is no such provider"))?;
        self.gate.throttle.provider_visits.take(&visitor).map_err(SignInFailure::TooManyAttempts)?;
        Ok(provider)
    }
}

/// One provider's answer is no good at another's address.
fn purpose(provider: &str) -> String {
    format!("trip to {provider}")
}

fn failed(provider: &str) -> impl FnOnce(Failure) -> SignInFailure {
    move |failure| {
        tracing::warn!("provider `{provider}`: {}", failure.to_string().escape_debug());
        SignInFailure::ProviderFailed
    }
}

impl Person {
    fn new(provider: &str, settings: &ProviderSettings, claims: &Claims) -> Self {
        let name = claims.text(&settings.name_claim).filter(|name| name.len() <= LONGEST_NAME && is_plain_name(name));
        Self {
            provider: provider.to_owned(),
            issuer: settings.issuer.clone(),
            subject: claims.text("sub").unwrap_or_default().to_owned(),
            name: name.map(str::to_owned),
            groups: claims.texts(&settings.roles_claim),
        }
    }

    /// Somebody without a role stays out: a provider may know the whole world, and some pages ask only for a sign-in.
    pub fn agent(&self, config: &Config) -> Option<Arc<Agent>> {
        let settings = config.providers.get(&self.provider).filter(|settings| settings.issuer == self.issuer)?;
        if let Some(name) = settings.agents.get(&self.subject) {
            return config.agents.by_name(name).cloned();
        }
        let (name, roles) = (format!("{}:{}", self.provider, self.name.as_ref()?), settings.roles_for(&self.groups));
        (!roles.is_empty()).then(|| Arc::new(Agent { name, roles }))
    }

    fn log_refusal(&self, settings: &ProviderSettings) {
        let lack = match self.name {
            None => format!("the claim `{}` is missing, unverified or no plain name", settings.name_claim),
            Some(_) => format!("no role is mapped to the claim `{}`, {:?}", settings.roles_claim, self.groups),
        };
        tracing::warn!("provider `{}`: the subject {:?} has no access: {lack}", self.provider, self.subject);
    }
}
