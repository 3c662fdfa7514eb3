//! The statements for one row. Each row has its own, because the failure of one that held several would not tell
//! which was at fault.

use super::Change;
use super::matching::Builder;
use super::target::{Role, Target, Value};
use crate::row::insert_sql;
use crate::{Family, Outcome, Statement};

pub(super) struct RowStatements {
    pub statements: Vec<Statement>,
    pub reading: Reading,
}

/// How to read the outcomes of a row's statements.
pub(super) struct Reading {
    count: Count,
    /// The generated columns for which a value was posted.
    checked: Vec<usize>,
}

enum Count {
    One,
    Affected,
    /// The first statement is a census.
    Counted,
}

pub(super) fn for_row(target: &Target, values: &[Value]) -> RowStatements {
    let checked: Vec<_> = with_role(values, Role::Checked).map(|value| value.column).collect();
    let change = match target.write.change {
        Change::Insert => {
            return RowStatements {
                statements: vec![insert(target, values)],
                reading: Reading { count: Count::One, checked },
            };
        }
        Change::Update => update(target, values),
        Change::Delete => Some(delete(target, values)),
    };
    // SQLite does not count what the trigger of a view changes.
    let (statements, count) = match change {
        Some(change) if checked.is_empty() && target.family() != Family::Sqlite => (vec![change], Count::Affected),
        change => {
            let before = census(target, values);
            let after = (!checked.is_empty()).then(|| before.clone());
            ([Some(before), change, after].into_iter().flatten().collect(), Count::Counted)
        }
    };
    RowStatements { statements, reading: Reading { count, checked } }
}

impl Reading {
    pub fn count(&self, outcomes: &[Outcome]) -> u64 {
        match (&self.count, outcomes.first()) {
            (Count::One, _) => 1,
            (Count::Affected, Some(change)) => change.affected,
            (Count::Counted, Some(census)) => census.rows.value(0, 0).and_then(|it| it.parse().ok()).unwrap_or(0),
            (_, None) => 0,
        }
    }

    /// A generated column whose posted value is neither what it had nor what it has now.
    pub fn contradicted(&self, outcomes: &[Outcome]) -> Option<usize> {
        let agrees = |at: usize, outcome: Option<&Outcome>| {
            outcome.is_some_and(|outcome| outcome.rows.value(0, at + 1) == outcome.rows.value(0, 0))
        };
        let at = (0..self.checked.len()).find(|at| !agrees(*at, outcomes.first()) && !agrees(*at, outcomes.last()))?;
        Some(self.checked[at])
    }
}

fn with_role<'v, 'r>(values: &'v [Value<'r>], role: Role) -> impl Iterator<Item = &'v Value<'r>> {
    values.iter().filter(move |value| value.role == role)
}

/// With generated columns it returns the census of the new row.
fn insert(target: &Target, values: &[Value]) -> Statement {
    let mut builder = Builder::new(target);
    let mut columns = Vec::with_capacity(values.len());
    for value in with_role(values, Role::Written) {
        builder.bind(value.param.clone());
        columns.push(value.column);
    }
    let overriding =
        if columns.iter().any(|column| target.is_identity(*column)) { " OVERRIDING SYSTEM VALUE" } else { "" };
    let mut sql = insert_sql(target.source.dialect(), &target.table, &columns, overriding);
    let checks: String = with_role(values, Role::Checked)
        .map(|value| format!(", CASE WHEN {} THEN 1 END", builder.holds(value)))
        .collect();
    if !checks.is_empty() {
        sql.extend([" RETURNING 1", &checks]);
    }
    builder.finish(sql)
}

/// `None` if the row has nothing to set.
fn update(target: &Target, values: &[Value]) -> Option<Statement> {
    let mut builder = Builder::new(target);
    let set = values.iter().filter(|value| value.role != Role::Key && !target.table.columns[value.column].generated);
    let set: Vec<_> =
        set.map(|value| format!("{} = {}", target.quoted(value.column), builder.new_value(value))).collect();
    let sql = format!("UPDATE {} SET {} WHERE {}", target.table.sql_name, set.join(", "), builder.has_keys(values));
    (!set.is_empty()).then(|| builder.finish(sql))
}

fn delete(target: &Target, values: &[Value]) -> Statement {
    let mut builder = Builder::new(target);
    let sql = format!("DELETE FROM {} WHERE {}", target.table.sql_name, builder.has_keys(values));
    builder.finish(sql)
}

/// Counts the rows that have the keys, and then for each generated column those of them that have its posted value.
fn census(target: &Target, values: &[Value]) -> Statement {
    let mut builder = Builder::new(target);
    let checks: String = with_role(values, Role::Checked)
        .map(|value| format!(", count(CASE WHEN {} THEN 1 END)", builder.holds(value)))
        .collect();
    let sql = format!("SELECT count(*){checks} FROM {} WHERE {}", target.table.sql_name, builder.has_keys(values));
    builder.finish(sql)
}
