/// Lets tests stop the server at each point of the commit, and kill it there. Release builds have no such points.
///
/// With `MEDIATOR_PAUSE_AT=POINT`, whatever reaches that point says so on standard error and goes no further.
pub(super) async fn pause_point(point: &str) {
    if cfg!(debug_assertions) && std::env::var("MEDIATOR_PAUSE_AT").is_ok_and(|wanted| wanted == point) {
        tracing::error!("paused at {point}");
        std::future::pending().await
    }
}
