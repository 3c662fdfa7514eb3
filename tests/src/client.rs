//! A blocking HTTP client for one agent.

use ureq::http;

use crate::server::Address;
use crate::sign_in::CookieJar;
use crate::{Message, PATIENCE, Reply};

/// No answer came, or it broke off.
pub type TransportError = ureq::Error;

/// Keeps its connections alive, and may be shared between threads.
#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    address: Address,
    authorization: Option<String>,
    /// Only a browser has one.
    jar: Option<CookieJar>,
}

impl Client {
    pub(crate) fn new(address: Address, token: Option<&str>) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(64)
            .max_idle_connections_per_host(64)
            .timeout_recv_response(Some(PATIENCE))
            .timeout_recv_body(Some(PATIENCE));
        Self {
            agent: config.build().into(),
            address,
            authorization: token.map(|token| format!("Bearer {token}")),
            jar: None,
        }
    }

    pub(crate) fn into_browser(self) -> Self {
        Self { jar: Some(CookieJar::default()), ..self }
    }

    /// What a browser would send as `Cookie`.
    pub fn cookies(&self) -> String {
        self.jar.as_ref().map(CookieJar::header).unwrap_or_default()
    }

    #[track_caller]
    pub fn post_form(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.request("POST", path).form(fields).send()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.request("GET", path).send()
    }

    #[track_caller]
    pub fn post(&self, path: &str, xml: &str) -> Reply {
        self.request("POST", path).xml(xml).send()
    }

    pub fn try_get(&self, path: &str) -> Result<Reply, TransportError> {
        self.request("GET", path).try_send()
    }

    pub fn try_post(&self, path: &str, xml: &str) -> Result<Reply, TransportError> {
        self.request("POST", path).xml(xml).try_send()
    }

    /// Posts a start.
    #[track_caller]
    pub fn start(&self, wftype: &str, wfid: &str, input: &Message) -> Reply {
        self.post(&format!("/workflows/{wftype}"), &input.to_start(wfid))
    }

    /// Posts a result to an activity's address.
    #[track_caller]
    pub fn complete(&self, href: &str, result: &Message) -> Reply {
        self.post(href, &result.to_result())
    }

    pub fn request(&self, method: &str, path: &str) -> Request<'_> {
        let request =
            Request { client: self, head: http::Request::builder().method(method), path: path.into(), body: None };
        match &self.authorization {
            Some(credentials) => request.header("Authorization", credentials),
            None => request,
        }
    }
}

pub struct Request<'c> {
    client: &'c Client,
    head: http::request::Builder,
    path: String,
    body: Option<Vec<u8>>,
}

impl Request<'_> {
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { head: self.head.header(name, value), ..self }
    }

    pub fn body(self, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Some(body.into()), ..self.header("Content-Type", media_type) }
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        let encoded = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.body("application/x-www-form-urlencoded", encoded)
    }

    pub fn xml(self, xml: &str) -> Self {
        self.body("application/xml", xml)
    }

    #[track_caller]
    pub fn send(self) -> Reply {
        let path = self.path.clone();
        match self.try_send() {
            Ok(reply) => reply,
            Err(error) => panic!("{path}: {error}"),
        }
    }

    pub fn try_send(self) -> Result<Reply, TransportError> {
        let url = self.client.address.read().unwrap().clone().ok_or(TransportError::ConnectionFailed)?;
        let mut head = self.head.uri(format!("{url}{}", self.path));
        if let (Some(jar), Some(headers)) = (&self.client.jar, head.headers_mut()) {
            for (name, value) in [("accept", "text/html"), ("origin", &url), ("cookie", &jar.header())] {
                headers.entry(name).or_insert(value.parse().unwrap());
            }
        }
        let response = match self.body {
            Some(body) => self.client.agent.run(head.body(body).unwrap())?,
            None => self.client.agent.run(head.body(()).unwrap())?,
        };
        let (head, body) = response.into_parts();
        self.client.jar.iter().for_each(|jar| jar.take_from(&head.headers));
        let body = String::from_utf8(body.into_with_config().limit(u64::MAX).read_to_vec()?).unwrap();
        Ok(Reply::new(&self.path, head, body))
    }
}
