//! A blocking HTTP client for one agent.

use ureq::http;

use crate::server::Address;
use crate::{Message, PATIENCE, Reply};

/// No answer came, or it broke off.
pub type TransportError = ureq::Error;

/// Keeps its connections alive, and may be shared between threads.
#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    address: Address,
    authorization: Option<String>,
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
        Self { agent: config.build().into(), address, authorization: token.map(|token| format!("Bearer {token}")) }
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
        let head = self.head.uri(url + &self.path);
        let response = match self.body {
            Some(body) => self.client.agent.run(head.body(body).unwrap())?,
            None => self.client.agent.run(head.body(()).unwrap())?,
        };
        let (head, body) = response.into_parts();
        let body = String::from_utf8(body.into_with_config().limit(u64::MAX).read_to_vec()?).unwrap();
        Ok(Reply::new(&self.path, head, body))
    }
}
