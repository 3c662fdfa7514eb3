//! A query's latest layout. Making one takes a tenth of the time of a one-row page, and it seldom changes.

use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use super::format::{Naming, Style};
use super::layout::Row;
use crate::sql::Selected;

#[derive(Default)]
pub(crate) struct LastLayout(RwLock<Option<Made>>);

struct Made {
    naming: Naming<String>,
    columns: Vec<Selected>,
    row: Arc<Row>,
}

impl LastLayout {
    pub(super) fn of(&self, style: &Style, columns: Vec<Selected>) -> Result<Arc<Row>, String> {
        let naming = style.naming();
        if let Some(made) = &*self.0.read().unwrap_or_else(PoisonError::into_inner)
            && made.naming.map(String::as_str) == naming
            && made.columns == columns
        {
            return Ok(made.row.clone());
        }
        let row = Arc::new(Row::outermost(style, &columns)?);
        let made = Made { naming: naming.map(|name| (*name).to_owned()), columns, row: row.clone() };
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = Some(made);
        Ok(row)
    }
}

impl fmt::Debug for LastLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LastLayout")
    }
}
