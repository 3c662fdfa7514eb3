//! Clients that behave as a browser does: they ask for HTML, say where they post from, and keep cookies.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use ureq::http::HeaderMap;

use crate::{App, Client, Server};

/// What [`App::set_password`] gives an agent.
pub fn password(agent: &str) -> String {
    format!("password of {agent}")
}

impl App {
    /// Signs the agent out everywhere.
    #[track_caller]
    pub fn change_password(&self, agent: &str, password: &str) {
        let mut command = self.command("password");
        let mut child = command.arg(agent).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        writeln!(child.stdin.take().unwrap(), "{password}").unwrap();
        assert!(child.wait().unwrap().success(), "cannot set the password of {agent}");
    }

    /// Only the first call for an agent does anything, so their sign-ins go on.
    #[track_caller]
    pub fn set_password(&self, agent: &str) {
        let mut done = self.agents_with_passwords.lock().unwrap();
        if done.insert(agent.to_owned()) {
            self.change_password(agent, &password(agent));
        }
    }
}

impl Server {
    /// A browser in which the agent has signed in.
    #[track_caller]
    pub fn signed_in(&self, agent: &str) -> Client {
        self.app().set_password(agent);
        let browser = self.visitor();
        browser.post_form("/sign-in", &[("name", agent), ("password", &password(agent))]).expect(303);
        browser
    }

    /// A browser in which nobody has signed in.
    pub fn visitor(&self) -> Client {
        self.anonymous().into_browser()
    }
}

/// Clones share the cookies. Every cookie goes to every address.
#[derive(Clone, Default)]
pub(crate) struct CookieJar(Arc<Mutex<BTreeMap<String, String>>>);

impl CookieJar {
    pub fn header(&self) -> String {
        let pairs: Vec<_> = self.0.lock().unwrap().iter().map(|(name, value)| format!("{name}={value}")).collect();
        pairs.join("; ")
    }

    pub fn take_from(&self, headers: &HeaderMap) {
        let mut cookies = self.0.lock().unwrap();
        for line in headers.get_all("Set-Cookie").iter().map(|line| line.to_str().unwrap()) {
            let (name, value) = line.split(';').next().unwrap().split_once('=').unwrap();
            if line.contains("; Max-Age=0") {
                cookies.remove(name);
            } else {
                cookies.insert(name.to_owned(), value.to_owned());
            }
        }
    }
}
