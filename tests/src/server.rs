//! The running binary.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::thread::{self, JoinHandle};

use crate::{App, Client, Database, PATIENCE, eventually, run, token};

/// `http://HOST:PORT` while the server runs. Clients share it, and so follow a restart.
pub(crate) type Address = Arc<RwLock<Option<String>>>;

/// Killed when it is dropped. If the test has failed, its log is printed then.
pub struct Server {
    app: Option<App>,
    address: Address,
    process: Mutex<Process>,
}

impl Server {
    /// Runs a command that serves, such as `mediator demo`, on a free port.
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let server = Self { app: None, address: Address::default(), process: Mutex::new(Process::spawn(command)) };
        server.await_address();
        server
    }

    #[track_caller]
    pub(crate) fn of(app: App, environment: &[(&str, &str)]) -> Self {
        let mut server = Self::start(app.command("serve").envs(environment.iter().copied()));
        server.app = Some(app);
        server
    }

    pub fn app(&self) -> &App {
        self.app.as_ref().expect("this server was not started from an App")
    }

    /// The app's source.
    pub fn db(&self) -> &Database {
        self.app().db()
    }

    /// `http://HOST:PORT`, which a restart changes.
    pub fn url(&self) -> String {
        self.address.read().unwrap().clone().expect("the server is not running")
    }

    pub fn client(&self, agent: &str) -> Client {
        self.client_with_token(&token(agent))
    }

    pub fn client_with_token(&self, token: &str) -> Client {
        Client::new(self.address.clone(), Some(token))
    }

    pub fn admin(&self) -> Client {
        self.client("admin")
    }

    pub fn anonymous(&self) -> Client {
        Client::new(self.address.clone(), None)
    }

    /// For what no ordinary client would do.
    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.url().strip_prefix("http://").unwrap()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    pub fn pid(&self) -> u32 {
        self.process().child.id()
    }

    /// Standard output since the last start.
    pub fn output(&self) -> String {
        self.process().stdout.text()
    }

    /// Standard error since the last start.
    pub fn log(&self) -> String {
        self.process().stderr.text()
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        eventually(&format!("`{text}` in the log"), || self.log().contains(text).then_some(()));
    }

    /// SIGKILL. Returns once the process has gone; from then on clients get a transport error.
    pub fn kill(&self) {
        // First, because another test's server may get the port next.
        *self.address.write().unwrap() = None;
        self.process().kill();
    }

    /// SIGTERM. Returns the exit status.
    #[track_caller]
    pub fn stop(&self) -> Option<i32> {
        *self.address.write().unwrap() = None;
        run(Command::new("sh").args(["-c", &format!("kill -TERM {}", self.pid())])).expect(0);
        eventually("the server to stop", || self.process().child.try_wait().unwrap()).code()
    }

    /// Kills the server if it runs, and serves the app as it is now.
    #[track_caller]
    pub fn restart(&self) {
        self.restart_with(&[]);
    }

    #[track_caller]
    pub fn restart_with(&self, environment: &[(&str, &str)]) {
        self.kill();
        *self.process() = Process::spawn(self.app().command("serve").envs(environment.iter().copied()));
        self.await_address();
    }

    #[track_caller]
    fn await_address(&self) {
        let url = eventually("the server to listen", || {
            if self.process().child.try_wait().unwrap().is_some() {
                return Some(None);
            }
            Some(Some(self.output().lines().next()?.strip_prefix("Listening on ")?.to_owned()))
        });
        *self.address.write().unwrap() = Some(url.expect("the server ended before it listened"));
    }

    fn process(&self) -> MutexGuard<'_, Process> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Process {
    child: Child,
    stdout: Transcript,
    stderr: Transcript,
}

impl Process {
    fn spawn(command: &mut Command) -> Self {
        command.args(["--listen", "127.0.0.1:0"]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        Self { child, stdout: Transcript::of(stdout), stderr: Transcript::of(stderr) }
    }

    fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        self.stdout.finish();
        self.stderr.finish();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        let log = self.stderr.text();
        if thread::panicking() {
            eprintln!("The server's log:\n{log}");
        } else {
            assert!(!log.contains("panicked at"), "the server panicked:\n{log}");
        }
    }
}

/// The whole lines that have come through a pipe.
struct Transcript {
    text: Arc<Mutex<String>>,
    reader: Option<JoinHandle<()>>,
}

impl Transcript {
    fn of(pipe: impl Read + Send + 'static) -> Self {
        let text = Arc::new(Mutex::new(String::new()));
        let shared = text.clone();
        let reader = thread::spawn(move || {
            for line in BufReader::new(pipe).lines().map_while(Result::ok) {
                shared.lock().unwrap().extend([&line, "\n"]);
            }
        });
        Self { text, reader: Some(reader) }
    }

    fn text(&self) -> String {
        self.text.lock().unwrap().clone()
    }

    fn finish(&mut self) {
        if let Some(reader) = self.reader.take() {
            reader.join().ok();
        }
    }
}
