//! A real OpenID provider on loopback, behind a relay that keeps its address while it is stopped or replaced.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::{env, fs, thread};

use mediator_tests::{App, eventually};
use serde_json::Value;
use tempfile::NamedTempFile;

pub struct Provider {
    pub issuer: String,
    running: Arc<Mutex<Option<Running>>>,
    heard: Arc<Mutex<Vec<u8>>>,
    http: ureq::Agent,
}

struct Running {
    process: Child,
    address: String,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

impl Provider {
    /// One that is down.
    pub fn stopped() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let http = ureq::Agent::config_builder().proxy(None).max_redirects(0).max_idle_connections(0).build().into();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let provider = Self { issuer, running: Arc::default(), heard: Arc::default(), http };
        let (running, heard) = (Arc::downgrade(&provider.running), provider.heard.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(running) = running.upgrade() else { return };
                if let Some(Running { address, .. }) = &*running.lock().unwrap() {
                    relay(client, TcpStream::connect(address).unwrap(), heard.clone());
                }
            }
        });
        provider
    }

    pub fn started() -> Self {
        let provider = Self::stopped();
        provider.start();
        provider
    }

    /// With a new signing key, and no users.
    pub fn start(&self) {
        let program = env::var_os("MEDIATOR_TEST_OPENID_PROVIDER").expect("run the tests with tests/run");
        let log = NamedTempFile::new().unwrap();
        let mut command = Command::new(program);
        command.args(["--port", "0", "--require-nonce", "true"]).env("NO_COLOR", "1");
        let process = command.stdout(log.reopen().unwrap()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut running = Running { process, address: String::new() };
        running.address = eventually("the provider to listen", || {
            let log = fs::read_to_string(&log).unwrap();
            Some(log.split_once("running on http://")?.1.split_once(' ')?.0.to_owned())
        });
        *self.running.lock().unwrap() = Some(running);
    }

    /// Makes this the app's provider `company`, whose group `office` gives the role `Clerk`.
    pub fn serving(&self, app: App) -> App {
        app.env("NO_PROXY", "127.0.0.1")
            .set("providers.company.issuer", self.issuer.as_str())
            .set("providers.company.client_id", "mediator")
            .set("providers.company.client_secret", "a secret")
            .set("providers.company.roles.office", vec!["Clerk"])
    }

    pub fn set_user(&self, subject: &str, claims: Value) {
        let request = self.http.put(format!("{}/users/{subject}", self.issuer));
        request.content_type("application/json").send(claims.to_string()).unwrap();
    }

    /// Fills in the provider's form at `address`, and gives the path on the server to which that leads.
    pub fn answer(&self, address: &str, field: (&str, &str)) -> String {
        assert!(address.starts_with(&self.issuer), "{address}");
        let answer = self.http.post(address).send_form([field]).unwrap();
        let location = answer.headers()["Location"].to_str().unwrap();
        location[location.find("/sign-in/").unwrap()..].to_owned()
    }

    /// All that has been sent to it.
    pub fn heard(&self) -> String {
        String::from_utf8_lossy(&self.heard.lock().unwrap()).into_owned()
    }
}

fn relay(mut client: TcpStream, mut provider: TcpStream, heard: Arc<Mutex<Vec<u8>>>) {
    let (mut answers, mut asker) = (provider.try_clone().unwrap(), client.try_clone().unwrap());
    thread::spawn(move || {
        io::copy(&mut answers, &mut asker).ok();
        asker.shutdown(Shutdown::Both).ok();
    });
    thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = client.read(&mut buffer) {
            heard.lock().unwrap().extend(&buffer[..length]);
            provider.write_all(&buffer[..length]).ok();
        }
        provider.shutdown(Shutdown::Both).ok();
    });
}
