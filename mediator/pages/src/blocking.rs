//! Long work that must not hold up the threads that serve requests.

use std::num::NonZero;
use std::sync::LazyLock;
use std::thread::available_parallelism;

use tokio::sync::Semaphore;

use crate::run::PageError;

/// Each job builds a tree of its input, so their number bounds memory. A few for each core let quick ones pass slow ones.
static PLACES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(4 * available_parallelism().map_or(1, NonZero::get)));

pub async fn blocking<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, PageError> {
    let place = PLACES.acquire().await;
    let running = tokio::task::spawn_blocking(move || {
        // Kept to the end of the job, even if the request is dropped.
        let _place = place;
        job()
    });
    running.await.map_err(|_| PageError::Failed("the server has met a fault; its log has the cause".to_owned()))
}
