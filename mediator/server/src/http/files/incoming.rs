//! A body that may be too large to arrive within the time for an ordinary one.

use std::time::Duration;

use axum::body::{Body, Bytes};
use futures_util::stream::try_unfold;
use futures_util::{Stream, TryStreamExt};
use tokio::time::{Instant, timeout_at};

use crate::http::Problem;

/// A client has the whole of its time again after each so many bytes.
const STRIDE_BYTES: usize = 64 << 10;

pub fn paced(body: Body, patience: Duration) -> impl Stream<Item = Result<Bytes, Problem>> + Send {
    let start = (body.into_data_stream(), None, 0);
    try_unfold(start, move |(mut body, deadline, received): (_, Option<Instant>, usize)| async move {
        let deadline = deadline.unwrap_or_else(|| Instant::now() + patience);
        let arrived = timeout_at(deadline, body.try_next()).await.map_err(|_| Problem::too_slow())?;
        let Some(bytes) = arrived.map_err(|_| Problem::bad_request("the body broke off"))? else { return Ok(None) };
        let received = received + bytes.len();
        Ok(Some((bytes, if received < STRIDE_BYTES { (body, Some(deadline), received) } else { (body, None, 0) })))
    })
}
