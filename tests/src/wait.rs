use std::thread;
use std::time::{Duration, Instant};

/// How long a test waits for anything. Only a failing test waits this long, so it can allow for a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Asks `probe` until it has an answer. `what` completes "gave up waiting for …".
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(answer) = probe() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
