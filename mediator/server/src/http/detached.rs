//! A client that hangs up must not interrupt a commit.

use std::pin::Pin;

use tokio::runtime::Handle;

/// Runs a command in the request's own task, and in a new one only if the request is dropped first. Spawning every
/// command would cost each of them a trip to another thread.
pub async fn detached<T: Send + 'static>(command: impl Future<Output = T> + Send + 'static) -> T {
    let mut unfinished = Unfinished(None);
    let outcome = unfinished.0.insert(Box::pin(command)).await;
    unfinished.0 = None;
    outcome
}

struct Unfinished<T: Send + 'static>(Option<Pin<Box<dyn Future<Output = T> + Send>>>);

impl<T: Send + 'static> Drop for Unfinished<T> {
    fn drop(&mut self) {
        if let (Some(command), Ok(runtime), false) = (self.0.take(), Handle::try_current(), std::thread::panicking()) {
            runtime.spawn(command);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::sync::oneshot::channel;

    #[tokio::test]
    async fn a_command_runs_to_its_end_after_its_request_is_dropped() {
        let ((go, may_go), (done, is_done)) = (channel(), channel());
        let request = super::detached(async move { done.send(may_go.await.unwrap()) });
        assert!(request.now_or_never().is_none());
        go.send(7).unwrap();
        assert_eq!(is_done.await, Ok(7));
    }
}
