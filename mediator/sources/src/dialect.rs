//! The differences between the SQL of sources, as their plugins declare them.

/// Databases whose types and catalogs the host knows more of than a plugin can declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Postgres,
    Sqlite,
    Other,
}

#[derive(Clone, Debug)]
pub struct Dialect {
    pub(crate) family: Family,
    /// With `#` for the parameter's number.
    pub(crate) placeholder: String,
    pub(crate) quote: String,
    pub(crate) row_lock: String,
}

impl Dialect {
    pub fn family(&self) -> Family {
        self.family
    }

    /// Refers to the `n`th parameter, counted from 1.
    pub fn placeholder(&self, n: usize) -> String {
        match self.placeholder.split_once('#') {
            Some((before, after)) => format!("{before}{n}{after}"),
            None => self.placeholder.clone(),
        }
    }

    pub fn quote(&self, identifier: &str) -> String {
        let quote = self.quote.as_str();
        [quote, &identifier.replace(quote, &quote.repeat(2)), quote].concat()
    }

    /// What a SELECT ends with to lock its rows; empty where writers take turns anyway.
    pub fn row_lock(&self) -> &str {
        &self.row_lock
    }
}
