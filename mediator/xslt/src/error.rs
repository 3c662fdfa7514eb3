use mediator_diagnostic::Place;

/// Why a transformation gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {message}")]
pub struct TransformError {
    pub place: Place,
    pub message: String,
    pub kind: Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// By `<xsl:message terminate="yes">`, whose text is the message.
    Terminated,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
    Other,
}
