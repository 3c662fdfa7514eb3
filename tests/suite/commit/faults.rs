//! Ways to interrupt a server.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::thread;

use mediator_tests::*;

pub const PAUSE_AT: &str = "MEDIATOR_PAUSE_AT";

/// Lets `request` get as far as `point`, runs `meanwhile`, and kills the server there. It stays down.
#[track_caller]
pub fn kill_at_after(
    server: &Server,
    point: &str,
    request: impl FnOnce() -> Result<Reply, TransportError> + Send,
    meanwhile: impl FnOnce(),
) {
    server.restart_with(&[(PAUSE_AT, point)]);
    thread::scope(|scope| {
        let answer = scope.spawn(request);
        server.wait_for_log(&format!("paused at {point}"));
        meanwhile();
        server.kill();
        drop(answer.join().unwrap());
    });
}

#[track_caller]
pub fn kill_at(server: &Server, point: &str, request: impl FnOnce() -> Result<Reply, TransportError> + Send) {
    kill_at_after(server, point, request, || ());
}

/// Starts the app and kills it at a point of recovery, without waiting for it to listen.
#[track_caller]
pub fn kill_recovery_at(app: &App, point: &str) {
    struct Killed(Child);
    impl Drop for Killed {
        fn drop(&mut self) {
            self.0.kill().and_then(|()| self.0.wait()).unwrap();
        }
    }
    let mut command = app.command("serve");
    command.args(["--listen", "127.0.0.1:0"]).env(PAUSE_AT, point).stdout(Stdio::null());
    let _server = Killed(command.stderr(File::create(app.path().join(".log")).unwrap()).spawn().unwrap());
    let paused = format!("paused at {point}");
    eventually(&paused, || app.read(".log").contains(&paused).then_some(()));
}

/// Sends a signal such as `STOP`.
#[track_caller]
pub fn signal(server: &Server, name: &str) {
    run(Command::new("sh").args(["-c", &format!("kill -{name} {}", server.pid())])).expect(0);
}
