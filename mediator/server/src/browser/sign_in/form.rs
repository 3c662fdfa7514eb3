//! The sign-in screen, and the words for each way to fail.

use axum::http::StatusCode;
use mediator_app::Config;
use mediator_runtime::{Runtime, SignInFailure};

use crate::browser::OpenScreen;
use crate::http::{Outcome, Problem, render};

/// How much of a name is shown again.
const NAME_CHARACTERS: usize = 256;

pub struct Form<'a> {
    config: &'a Config,
    screen: &'a OpenScreen,
    next: &'a str,
    name: &'a str,
    error: Option<&'a str>,
}

impl<'a> Form<'a> {
    pub fn new(runtime: &'a Runtime, screen: &'a OpenScreen, next: &'a str) -> Self {
        Self { config: runtime.config(), screen, next, name: "", error: None }
    }

    pub fn with_name(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    pub async fn show(self) -> Outcome {
        let shown = self.screen.show("sign-in", "Sign in", |xml| {
            xml.start("sign-in").attribute("next", self.next);
            xml.attribute("name", format!("{:.NAME_CHARACTERS$}", self.name));
            if let Some(error) = self.error {
                xml.start("error").text(error).end();
            }
            for (name, provider) in &self.config.providers {
                xml.start("provider").attribute("name", name).attribute("label", &provider.label);
                xml.attribute("href", render::with_query(&format!("/sign-in/{name}/start"), [("next", self.next)]))
                    .end();
            }
            xml.end();
        });
        shown.await
    }

    pub async fn refuse(self, failure: SignInFailure) -> Outcome {
        let (status, words) = match failure {
            SignInFailure::Failed(error) => return Err(error.into()),
            SignInFailure::TooManyAttempts(wait) => {
                let mut response = self.with_error("Too many attempts. Wait a minute, and try again.").await?;
                Problem::too_many_requests(wait).set_status(&mut response);
                return Ok(response);
            }
            SignInFailure::WrongNameOrPassword => {
                (StatusCode::UNPROCESSABLE_ENTITY, "The name or the password is wrong.")
            }
            SignInFailure::Busy => (StatusCode::SERVICE_UNAVAILABLE, "The server is busy. Try again in a moment."),
            SignInFailure::ProviderFailed => {
                (StatusCode::BAD_GATEWAY, "Signing in with your provider does not work at the moment. Try again later.")
            }
            SignInFailure::ProviderRefused => (StatusCode::FORBIDDEN, "Your provider did not sign you in."),
            SignInFailure::NotExpected => {
                (StatusCode::BAD_REQUEST, "That sign-in took too long, or began somewhere else. Try again.")
            }
            SignInFailure::NoAccess => {
                (StatusCode::FORBIDDEN, "Your account has no access here. Ask an administrator for it.")
            }
        };
        let mut response = self.with_error(words).await?;
        *response.status_mut() = status;
        Ok(response)
    }

    async fn with_error(self, words: &'a str) -> Outcome {
        Self { error: Some(words), ..self }.show().await
    }
}
