//! chromedriver, with one session of headless Chromium.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{PATIENCE, eventually};

const TESTS_WITH_BROWSERS_AT_ONCE: usize = 2;

const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/// The shell ends its own process group once its input closes, which happens however the test ends.
const GUARDED_DRIVER: &str = "(chromedriver --port=0 || echo chromedriver failed) & read -r _; kill -KILL 0";

pub(super) struct Driver {
    agent: ureq::Agent,
    session: String,
    _processes: Processes,
    _seat: Seat,
}

impl Driver {
    pub fn start() -> Self {
        let seat = Seat::take();
        let (processes, url) = eventually("chromedriver to find a port", || {
            let processes = Processes::spawn();
            processes.url().map(|url| (processes, url))
        });
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(3 * PATIENCE)).build().into();
        let (session, capabilities) = (format!("{url}/session"), processes.capabilities());
        let mut driver = Self { agent, session, _processes: processes, _seat: seat };
        let created = driver.post("", json!({ "capabilities": { "alwaysMatch": capabilities } }));
        driver.session = format!("{}/{}", driver.session, created["sessionId"].as_str().unwrap());
        driver
    }

    /// A WebDriver command, by its path under the session.
    #[track_caller]
    pub fn post(&self, command: &str, parameters: Value) -> Value {
        match self.try_post(command, parameters) {
            Ok(value) => value,
            Err(message) => panic!("WebDriver {command}: {message}"),
        }
    }

    pub fn try_post(&self, command: &str, parameters: Value) -> Result<Value, String> {
        let request = self.agent.post(format!("{}{command}", self.session)).content_type("application/json");
        let response = request.send(parameters.to_string()).map_err(|error| error.to_string())?;
        let succeeded = response.status().is_success();
        let mut answer: Value = serde_json::from_reader(response.into_body().into_reader()).unwrap();
        let value = answer["value"].take();
        if succeeded { Ok(value) } else { Err(value["message"].to_string()) }
    }

    /// A command of Chromium's DevTools protocol, for what WebDriver lacks.
    #[track_caller]
    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.post("/goog/cdp/execute", json!({ "cmd": command, "params": parameters }))
    }
}

struct Processes {
    guard: Child,
    /// Holds the profile, temporary files and the driver's output.
    folder: TempDir,
}

impl Processes {
    fn spawn() -> Self {
        let folder = TempDir::new().unwrap();
        let output = File::create(folder.path().join("output")).unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", GUARDED_DRIVER]).process_group(0);
        command.envs(["TMPDIR", "XDG_CONFIG_HOME"].map(|name| (name, folder.path())));
        command.stdin(Stdio::piped()).stdout(output.try_clone().unwrap()).stderr(output);
        Self { guard: command.spawn().unwrap(), folder }
    }

    /// `None` if it gave up: it takes a port that is free for IPv6, and then needs the same one for IPv4.
    fn url(&self) -> Option<String> {
        eventually("chromedriver to listen", || {
            let output = fs::read_to_string(self.folder.path().join("output")).unwrap();
            if output.contains("port not available") {
                return Some(None);
            }
            assert!(!output.contains("chromedriver failed"), "{output}");
            let (port, _) = output.split_once("started successfully on port ")?.1.split_once('.')?;
            Some(Some(format!("http://127.0.0.1:{port}")))
        })
    }

    fn capabilities(&self) -> Value {
        let mut flags = FLAGS.to_vec();
        // Chromium refuses to run as root with its sandbox.
        if self.folder.path().metadata().unwrap().uid() == 0 {
            flags.push("--no-sandbox");
        }
        let patience = PATIENCE.as_millis();
        let preferences = json!({ "credentials_enable_service": false, "intl.accept_languages": "en-US" });
        json!({
            "goog:chromeOptions": { "args": flags, "prefs": preferences },
            "goog:loggingPrefs": { "browser": "SEVERE" },
            "timeouts": { "script": 2 * patience, "pageLoad": 2 * patience },
        })
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        // This closes the guard's input.
        self.guard.wait().ok();
    }
}

/// One entry for each browser. A test that has a browser gets further ones at once, so two cannot block each other.
static SEATED: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());
static VACATED: Condvar = Condvar::new();

struct Seat(ThreadId);

impl Seat {
    fn take() -> Self {
        let test = thread::current().id();
        let must_wait = |seated: &mut Vec<_>| seated.len() >= TESTS_WITH_BROWSERS_AT_ONCE && !seated.contains(&test);
        VACATED.wait_while(SEATED.lock().unwrap(), must_wait).unwrap().push(test);
        Self(test)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut seated = SEATED.lock().unwrap();
        let place = seated.iter().position(|test| *test == self.0).unwrap();
        seated.swap_remove(place);
        VACATED.notify_all();
    }
}
