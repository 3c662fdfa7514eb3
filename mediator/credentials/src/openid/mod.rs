//! A client of an OpenID Connect provider: the authorization code flow, with PKCE, a state and a nonce.

mod claims;
mod transport;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreIdToken, CoreProviderMetadata, CoreTokenResponse,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet,
    IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

pub use self::claims::Claims;
use self::transport::Transport;

/// A key that the provider has withdrawn is believed for no longer than this.
const DISCOVERY_LIFETIME: Duration = Duration::from_secs(5 * 60);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

/// For the operator's log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);

trait During<T> {
    fn during(self, step: &str) -> Result<T, Failure>;
}

impl<T, E: std::error::Error> During<T> for Result<T, E> {
    fn during(self, step: &str) -> Result<T, Failure> {
        self.map_err(|error| {
            let causes = std::iter::successors(error.source(), |cause| cause.source());
            Failure(causes.fold(format!("{step}: {error}"), |text, cause| format!("{text}: {cause}")))
        })
    }
}

/// How this server is known to the provider.
pub struct Registration {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// Besides `openid`.
    pub scopes: Vec<String>,
    /// If the ID token lacks one of these, the provider's UserInfo is asked too.
    pub needed_claims: Vec<String>,
}

/// The secrets of one sign-in, which its browser has to keep until it comes back.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    redirect: RedirectUrl,
}

impl Pending {
    pub fn has_state(&self, state: &str) -> bool {
        blake3::hash(self.state.secret().as_bytes()) == blake3::hash(state.as_bytes())
    }
}

/// Does not reach for the provider until somebody signs in.
pub struct Provider {
    registration: Registration,
    discovered: Mutex<Option<Arc<Discovered>>>,
}

struct Discovered {
    at: Instant,
    client: Client,
    transport: Transport,
}

impl Provider {
    pub fn new(registration: Registration) -> Self {
        Self { registration, discovered: Mutex::default() }
    }

    /// The address to send the browser to. It will come back to `redirect`.
    pub fn begin(&self, redirect: String) -> BoxFuture<'_, Result<(String, Pending), Failure>> {
        async move {
            let redirect = RedirectUrl::new(redirect).during("this server's address")?;
            let (provider, (challenge, verifier)) = (self.known().await?, PkceCodeChallenge::new_random_sha256());
            let (address, state, nonce) = provider
                .client
                .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
                .add_scopes(self.registration.scopes.iter().cloned().map(Scope::new))
                .set_redirect_uri(Cow::Borrowed(&redirect))
                .set_pkce_challenge(challenge)
                .url();
            Ok((address.into(), Pending { state, nonce, verifier, redirect }))
        }
        .boxed()
    }

    /// Trades the code that the browser has brought for what the provider says of the person.
    pub fn finish(&self, pending: Pending, code: String) -> BoxFuture<'_, Result<Claims, Failure>> {
        async move {
            let provider = self.known().await?;
            let request = provider.client.exchange_code(AuthorizationCode::new(code)).during("discovery")?;
            let request = request.set_pkce_verifier(pending.verifier).set_redirect_uri(Cow::Owned(pending.redirect));
            let tokens = request.request_async(&provider.transport).await.during("trading the code")?;
            let id_token = tokens.extra_fields().id_token().ok_or_else(|| Failure("it sent no ID token".into()))?;
            if provider.verify(id_token, &pending.nonce).is_err() {
                // It may have changed its keys since.
                self.discover().await?.verify(id_token, &pending.nonce)?;
            }
            self.claims(&provider, id_token, &tokens).await
        }
        .boxed()
    }

    async fn claims(&self, from: &Discovered, id: &CoreIdToken, tokens: &CoreTokenResponse) -> Result<Claims, Failure> {
        let mut claims = Claims::of_verified_token(&id.to_string())?;
        if let Some(address) = from.client.user_info_url()
            && !self.registration.needed_claims.iter().all(|name| claims.has(name))
        {
            claims.add_user_info(&from.transport.user_info(address, tokens.access_token()).await?)?;
        }
        Ok(claims)
    }

    async fn known(&self) -> Result<Arc<Discovered>, Failure> {
        let known = self.discovered.lock().await.clone();
        match known.filter(|known| known.at.elapsed() < DISCOVERY_LIFETIME) {
            Some(known) => Ok(known),
            None => self.discover().await,
        }
    }

    async fn discover(&self) -> Result<Arc<Discovered>, Failure> {
        let Registration { issuer, client_id, client_secret, .. } = &self.registration;
        let (issuer, transport) = (IssuerUrl::new(issuer.clone()).during("its issuer")?, Transport::new().await?);
        let metadata = CoreProviderMetadata::discover_async(issuer, &transport).await.during("discovery")?;
        let takes_basic = metadata
            .token_endpoint_auth_methods_supported()
            .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let (id, secret) = (ClientId::new(client_id.clone()), client_secret.clone().map(ClientSecret::new));
        let client = CoreClient::from_provider_metadata(metadata, id, secret);
        let client = client.set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody });
        let discovered = Arc::new(Discovered { at: Instant::now(), client, transport });
        Ok(self.discovered.lock().await.insert(discovered).clone())
    }
}

impl Discovered {
    /// The signature, the issuer, the audience, the expiry and the nonce.
    fn verify(&self, token: &CoreIdToken, nonce: &Nonce) -> Result<(), Failure> {
        token.claims(&self.client.id_token_verifier(), nonce).map(drop).during("checking the ID token")
    }
}
