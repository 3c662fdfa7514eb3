use std::thread;
use std::time::{Duration, Instant};

/// How long a test waits for anything. Only a failing test waits this long, so it can allow for a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Asks `probe` until it has an answer. `what` completes "gave up waiting for …".
#[track_caller]
pub fn eventually<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    let Some(answer) = within_patience(probe) else { panic!("gave up waiting for {what}") };
    answer
}

pub(crate) fn within_patience<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match probe() {
            None if Instant::now() < deadline => thread::sleep(Duration::from_millis(20)),
            answer => return answer,
        }
    }
}
