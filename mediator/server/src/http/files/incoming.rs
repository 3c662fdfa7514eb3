//! A body that may be too large to arrive within the time for an ordinary one.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes};
use futures_util::stream::{Fuse, try_unfold};
use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio::time::timeout;

use crate::http::Problem;

/// The multipart parser searches all that it holds for each piece, so pieces must not be tiny.
const STRIDE_BYTES: usize = 64 << 10;

/// The body in strides, each of which must arrive within `patience`.
pub fn paced(body: Body, patience: Duration) -> impl Stream<Item = Result<Bytes, Problem>> + Send {
    try_unfold(body.into_data_stream().fuse(), move |mut body| async move {
        let stride = timeout(patience, next_stride(&mut body)).await.map_err(|_| Problem::too_slow())??;
        Ok((!stride.is_empty()).then(|| (stride.into(), body)))
    })
}

async fn next_stride(body: &mut Fuse<BodyDataStream>) -> Result<Vec<u8>, Problem> {
    let mut stride = Vec::new();
    while stride.len() < STRIDE_BYTES
        && let Some(bytes) = body.try_next().await.map_err(|_| Problem::bad_request("the body broke off"))?
    {
        stride.extend_from_slice(&bytes);
    }
    Ok(stride)
}
