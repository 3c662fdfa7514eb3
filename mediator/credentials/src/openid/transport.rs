//! HTTP to a provider, within limits.

use std::io;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use openidconnect::{AccessToken, AsyncHttpClient, HttpRequest, HttpResponse, UserInfoUrl};
use reqwest::redirect::Policy;

use super::{During, Failure};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MOST_BYTES: usize = 1 << 20;

pub(super) struct Transport(reqwest::Client);

impl Transport {
    pub async fn new() -> Result<Self, Failure> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but it is small and quick to build")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if it has been done already.
        provider.install_default().ok();
        // A redirect could lead the client's secret anywhere.
        let builder = reqwest::Client::builder().redirect(Policy::none()).timeout(TIME_LIMIT).user_agent("Mediator");
        // Building reads the system's certificates from disk.
        let built = tokio::task::spawn_blocking(|| builder.build()).await.during("preparing TLS")?;
        built.map(Self).during("preparing TLS")
    }

    pub async fn user_info(&self, address: &UserInfoUrl, token: &AccessToken) -> Result<Vec<u8>, Failure> {
        let answer = self.0.get(address.as_str()).bearer_auth(token.secret()).send().await;
        body(answer.and_then(reqwest::Response::error_for_status).during("UserInfo")?).await.during("UserInfo")
    }

    async fn exchange(&self, request: HttpRequest) -> io::Result<HttpResponse> {
        let answer = self.0.execute(request.try_into().map_err(io::Error::other)?).await.map_err(io::Error::other)?;
        let mut response = HttpResponse::default();
        (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
        *response.body_mut() = body(answer).await?;
        Ok(response)
    }
}

impl<'c> AsyncHttpClient<'c> for Transport {
    type Error = io::Error;
    type Future = BoxFuture<'c, io::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        self.exchange(request).boxed()
    }
}

async fn body(mut answer: reqwest::Response) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await.map_err(io::Error::other)? {
        body.extend_from_slice(&chunk);
        if body.len() > MOST_BYTES {
            return Err(io::Error::other(format!("the answer is over {MOST_BYTES} bytes")));
        }
    }
    Ok(body)
}
