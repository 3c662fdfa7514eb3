//! Why a command failed, in words that its caller may see.

use std::fmt;

use mediator_document::Conflict;
use mediator_engine::{Refusal, Status};
use mediator_pages::PageError;
use mediator_repository::RepositoryError;
use mediator_sources::SourceError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    NotFound,
    Forbidden,
    Invalid,
    TooLarge,
    /// A page that may only read has come to a write.
    NeedsPost,
    PageFailed,
    SourceRefused,
    AlreadyStarted,
    AlreadySent,
    ActivityFinished,
    /// Somebody else holds the activity.
    Claimed,
    Conflict,
    UnknownVersion,
    MissingOriginal,
    InstanceSuspended,
    InstanceEnded,
    InstanceHeld,
    SourceUnavailable,
    RepositoryUnavailable,
    /// Another node changed the instance first, or a commit's outcome is not known yet.
    Contended,
    SourceFailed,
    CommitInDoubt,
    Internal,
}

#[derive(Debug)]
pub struct Error {
    pub code: Code,
    /// Holds no SQL, secret or path.
    pub message: String,
    pub conflicts: Option<Box<FieldConflicts>>,
}

#[derive(Debug)]
pub struct FieldConflicts {
    pub document: String,
    pub fields: Vec<Conflict>,
    /// Posting again with this version overwrites the fields.
    pub version: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), conflicts: None }
    }

    /// The cause goes to the log only.
    pub fn internal(cause: impl fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new(Code::Internal, "the server has met a fault; its log has the cause")
    }

    pub(crate) fn conflict(document: &str, fields: &[Conflict]) -> Self {
        let names: Vec<_> = fields.iter().map(|conflict| conflict.field.as_str()).collect();
        Self::new(Code::Conflict, format!("somebody else has changed {} in `{document}` meanwhile", names.join(", ")))
    }

    pub(crate) fn contended() -> Self {
        Self::new(Code::Contended, "the instance is busy with another step; send the request again")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Invalid(message) => Self::new(Code::Invalid, message),
            Refusal::Status(Status::Suspended) => Self::new(Code::InstanceSuspended, "the instance is suspended"),
            Refusal::Status(Status::Cancelled) => Self::new(Code::InstanceEnded, "the instance has been cancelled"),
            Refusal::Status(_) => Self::new(Code::InstanceEnded, "the instance has completed"),
            Refusal::Overdue => Self::new(Code::ActivityFinished, "the activity's time has run out"),
            Refusal::UnknownVersion => {
                Self::new(Code::UnknownVersion, "this activity has no such version; fetch it and use the one it has")
            }
            Refusal::Conflict { document, fields, version } => {
                let error = Self::conflict(&document, &fields);
                Self { conflicts: Some(Box::new(FieldConflicts { document, fields, version })), ..error }
            }
        }
    }
}

impl From<RepositoryError> for Error {
    fn from(error: RepositoryError) -> Self {
        tracing::warn!("repository: {error}");
        Self::new(Code::RepositoryUnavailable, "the repository is not available; send the request again")
    }
}

impl From<SourceError> for Error {
    fn from(error: SourceError) -> Self {
        let code = if error.is_refusal() {
            Code::SourceRefused
        } else if error.is_transient() {
            Code::SourceUnavailable
        } else {
            Code::SourceFailed
        };
        if code != Code::SourceRefused {
            tracing::warn!("{}", error.for_log());
        }
        Self::new(code, format!("source `{}`: {}", error.source_name, error.message))
    }
}

impl From<PageError> for Error {
    fn from(error: PageError) -> Self {
        match error {
            PageError::Invalid(message) => Self::new(Code::Invalid, message),
            PageError::Failed(message) => {
                tracing::warn!("a page failed: {}", message.escape_debug());
                Self::new(Code::PageFailed, message)
            }
            PageError::Forbidden(_) => Self::new(Code::Forbidden, error.to_string()),
            PageError::NeedsPost => Self::new(Code::NeedsPost, error.to_string()),
            PageError::Source(error) => error.into(),
            PageError::Closed => Self::new(Code::Internal, "the reader of the page has gone"),
        }
    }
}
