//! Keeps an update from replacing a stored value with the poorer copy that XML could carry: text in which U+FFFD
//! stands for a character that XML does not allow, or `xml` without its comments and prefixes.

use mediator_xml::{Element, legal_text};

use super::literal::markup;
use super::matching::Builder;
use super::target::{Role, Target, Value};
use super::{Change, blame};
use crate::catalog::Type;
use crate::{ColumnKind, Family, Param, SourceError, Transaction};

const STAND_IN: char = char::REPLACEMENT_CHARACTER;

pub(super) fn are_at_risk(target: &Target, values: &[Value]) -> bool {
    target.write.change == Change::Update && values.iter().any(|value| is_at_risk(target, value))
}

fn is_at_risk(target: &Target, value: &Value) -> bool {
    value.role != Role::Key && (posted(value).contains(STAND_IN) || is_markup(target, value))
}

fn is_markup(target: &Target, value: &Value) -> bool {
    matches!(target.type_of(value.column), Some(Type::Xml)) && value.param != Param::Null
}

fn posted<'v>(value: &'v Value) -> &'v str {
    match &value.param {
        Param::Null => "",
        Param::Text(text) | Param::Number(text) | Param::Column(text, _) => text,
    }
}

/// Reads and locks what the row would replace. A value that was not edited is kept; one that was, but still has a
/// stand-in for a stored character, is refused.
pub(super) async fn keep(
    tx: &mut Transaction,
    target: &Target<'_>,
    (index, row): (usize, &Element),
    values: &mut [Value<'_>],
) -> Result<(), SourceError> {
    let at_risk: Vec<_> = (0..values.len()).filter(|at| is_at_risk(target, &values[*at])).collect();
    let list: Vec<_> = at_risk.iter().map(|at| as_text(target, values[*at].column)).collect();
    let mut builder = Builder::new(target);
    let (table, keys, lock) = (&target.table.sql_name, builder.has_keys(values), target.source.dialect().row_lock());
    let select = builder.finish(format!("SELECT {} FROM {table} WHERE {keys}{lock}", list.join(", ")));
    let stored = match tx.execute(vec![select]).await {
        Ok(mut outcomes) => outcomes.pop().unwrap_or_default().rows,
        Err(error) => return Err(blame::explain(tx, target, Some((index, row)), error).await),
    };
    for (column, at) in at_risk.into_iter().enumerate() {
        let value = &mut values[at];
        let originals = || (0..stored.len()).map(|row| stored.value(row, column));
        if originals().all(|original| original.is_some_and(|original| prints_as(target, original, value))) {
            value.role = Role::Kept;
        } else if posted(value).contains(STAND_IN) && originals().flatten().any(|it| legal_text(it) != it) {
            let message = format!(
                "column {} has U+FFFD where the stored text has a character that XML cannot hold; remove it, or leave the \
                 value unchanged",
                target.name(value.column)
            );
            return Err(target.refusal(index, message));
        }
    }
    Ok(())
}

fn as_text(target: &Target, column: usize) -> String {
    match (target.family(), target.table.columns[column].kind) {
        (Family::Postgres, ColumnKind::Other) => format!("CAST({} AS text)", target.quoted(column)),
        _ => target.quoted(column),
    }
}

fn prints_as(target: &Target, original: &str, value: &Value) -> bool {
    if !is_markup(target, value) {
        return legal_text(original) == posted(value);
    }
    let content = Element::parse(original).map(|root| root.to_xml());
    let content = content.or_else(|_| Element::parse(&format!("<x>{original}</x>")).map(|it| markup(&it.children)));
    content.is_ok_and(|content| content == posted(value))
}
