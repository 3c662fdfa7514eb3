use mediator_xpath::EvalError;

use crate::program::{Program, Site};
use crate::{Failure, TransformError};

pub type Result<T = (), E = Fault> = std::result::Result<T, E>;

/// An error on its way up. It is boxed so that success is returned in a register.
pub struct Fault(Box<Details>);

struct Details {
    site: Option<Site>,
    message: String,
    kind: Failure,
}

impl Fault {
    #[cold]
    pub fn new(kind: Failure, message: String) -> Self {
        Self(Box::new(Details { site: None, message, kind }))
    }

    pub fn limit(message: String) -> Self {
        Self::new(Failure::Limit, message)
    }

    /// The innermost site stays.
    pub fn at(mut self, site: Site) -> Self {
        self.0.site.get_or_insert(site);
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn into_error(self, program: &Program) -> TransformError {
        let Details { site, message, kind } = *self.0;
        TransformError { place: program.place(site.unwrap_or(program.output_site)), message, kind }
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::new(Failure::Other, message)
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<EvalError> for Fault {
    fn from(error: EvalError) -> Self {
        error.message.into()
    }
}
