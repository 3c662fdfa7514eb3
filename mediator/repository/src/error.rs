/// The repository could not do what was asked. A write may or may not have happened.
///
/// The text is for the operator: it has no secrets, but may name a file or quote the database.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct RepositoryError(String);

pub(crate) type Result<T> = std::result::Result<T, RepositoryError>;

impl RepositoryError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn failed(cause: impl std::fmt::Display) -> Self {
        Self(format!("the repository failed: {cause}"))
    }
}

impl From<diesel::result::Error> for RepositoryError {
    fn from(error: diesel::result::Error) -> Self {
        Self::failed(error)
    }
}
