//! Working from a table's cached description, although its owners may alter it at any time.

use std::sync::Arc;

use crate::{ErrorKind, Source, SourceError, Table};

/// Calls `make` with the table's description, and once more with a fresh one before believing a refusal.
pub(crate) async fn plan<T>(
    source: &Source,
    name: &str,
    make: impl Fn(&Table) -> Result<T, SourceError>,
) -> Result<(Arc<Table>, T), SourceError> {
    let cached = source.table(name).await?;
    if let Ok(made) = make(&cached) {
        return Ok((cached, made));
    }
    source.forget_table(name);
    let fresh = source.table(name).await?;
    make(&fresh).map(|made| (fresh, made))
}

/// The error to report for statements made from `used`: one worth retrying if the table is no longer like that.
pub(crate) async fn after_failure(source: &Source, name: &str, used: &Table, error: SourceError) -> SourceError {
    if !matches!(error.kind, ErrorKind::InvalidValue | ErrorKind::NoSuchTable | ErrorKind::Other) {
        return error;
    }
    source.forget_table(name);
    match source.table(name).await {
        Ok(fresh) if *fresh != *used => {
            SourceError { kind: ErrorKind::Retry, message: format!("table {name} has just been altered"), ..error }
        }
        _ => error,
    }
}
