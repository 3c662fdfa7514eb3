//! Inserting, updating and deleting the rows that were posted to a page.

mod batch;
mod bind;
mod blame;
mod literal;
mod matching;
mod originals;
mod statements;
mod target;

use mediator_xml::Element;

use self::batch::Batch;
use self::target::Target;
use crate::{ColumnKind, SourceError, Transaction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Insert,
    Update,
    Delete,
}

/// Respells a date or time in ISO 8601 for a column of that kind. The error says why it cannot.
pub type DateReader<'a> = dyn Fn(&str, ColumnKind) -> Result<String, String> + Sync + 'a;

/// What to do with each row.
#[derive(Clone, Copy)]
pub struct RowWrite<'a> {
    pub change: Change,
    pub table: &'a str,
    /// The columns that find the rows to change. Without any, those that a posted row has must all match.
    pub keys: &'a [String],
    /// The only columns to take, besides the keys. Elements of other names are passed over.
    pub columns: Option<&'a [String]>,
    pub dates: Option<&'a DateReader<'a>>,
    /// Stores rather than refuses a value for an identity column, and on SQLite one that does not fit its column's type.
    pub loose: bool,
    /// The values are a form's, which has only an empty field for NULL and `on` for a ticked box.
    pub from_form: bool,
}

/// Writes the rows in order, and returns how many rows of the table that inserted or matched.
///
/// After an error the transaction must be dropped, since earlier rows may have been written.
pub async fn write_rows(tx: &mut Transaction, write: &RowWrite<'_>, rows: &[&Element]) -> Result<u64, SourceError> {
    if rows.is_empty() {
        return Ok(0);
    }
    let mut target = Target::describe(tx, write, rows).await?;
    let mut batch = Batch::new(rows);
    for (index, row) in rows.iter().enumerate() {
        let mut values = match target.values(row) {
            Ok(values) => values,
            // The table's owners may have altered it since it was described.
            Err(_) => {
                batch.run(tx, &target).await?;
                tx.source().forget_table(write.table);
                target = Target::describe(tx, write, rows).await?;
                target.values(row).map_err(|message| target.refusal(index, message))?
            }
        };
        if originals::are_at_risk(&target, &values) {
            batch.run(tx, &target).await?;
            originals::keep(tx, &target, (index, row), &mut values).await?;
        }
        batch.add(index, statements::for_row(&target, &values));
        if batch.is_full() {
            batch.run(tx, &target).await?;
        }
    }
    batch.run(tx, &target).await?;
    Ok(batch.total())
}
