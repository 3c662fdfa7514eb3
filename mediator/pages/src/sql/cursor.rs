//! Oracle's `CURSOR(select …) AS lines`, in one statement and so in one snapshot.
//!
//! A cursor becomes a subquery that packs its rows into one value. Packing loses the columns' types, so for each of
//! them the statement also selects a NULL of that type, after the query's own columns.

use std::collections::HashMap;
use std::ops::Range;

use mediator_sources::nested::{Field, Packed};
use mediator_sources::{Column, Family, Rows, Source, SourceError};

use super::Sql;
use super::render::Renderer;
use super::select::{Cursor, Item, Label, Select};
use crate::parameter::Parameters;
use crate::run::{Connection, PageError};

/// What a column of a result stands for.
#[derive(PartialEq, Eq)]
pub(crate) enum Selected {
    Field(Field),
    /// Records end to end, or NULL for none.
    Rows {
        label: String,
        columns: Vec<Selected>,
    },
}

impl Selected {
    pub async fn all(source: &Source, columns: &[Column]) -> Result<Vec<Self>, SourceError> {
        let mut all = Vec::with_capacity(columns.len());
        for column in columns {
            all.push(Self::Field(source.field(column).await?));
        }
        Ok(all)
    }

    pub fn label(&self) -> &str {
        match self {
            Self::Field(field) => &field.column.name,
            Self::Rows { label, .. } => label,
        }
    }
}

pub(super) async fn run<'c>(
    sql: &Sql,
    select: &Select,
    connection: &'c mut Connection<'_>,
    parameters: &Parameters<'_>,
    limit: Option<i64>,
) -> Result<(Rows<'c>, Vec<Selected>), PageError> {
    let source = connection.source()?.clone();
    let mut plan = Plan { family: source.dialect().family(), stars: HashMap::new() };
    for (star, enclosing) in select.cursors().flat_map(|cursor| stars(&cursor.select, &[select])) {
        let mut renderer = Renderer::new(&sql.pieces, &source, parameters);
        let text = star_query(&mut renderer, star.clone(), &enclosing)?;
        let rows = connection.stream(renderer.statement(text)).await?;
        plan.stars.insert(star.start, rows.columns().iter().map(|column| column.name.clone()).collect());
    }
    let mut renderer = Renderer::new(&sql.pieces, &source, parameters);
    let (text, typed_nulls) = plan.statement(&mut renderer, &source, select)?;
    let rows = connection.stream(sql.finish(renderer, text, limit)).await?;
    let mut selected = Selected::all(&source, rows.columns()).await?;
    let mut types = selected.split_off(selected.len().saturating_sub(typed_nulls)).into_iter();
    for cursor in select.cursors() {
        if let Some(column) = selected.iter_mut().find(|column| column.label().starts_with(&marker(cursor))) {
            *column = plan.describe(cursor, &mut types);
        }
    }
    Ok((rows, selected))
}

/// Starts the name of a cursor's column, whose position a `*` before it would hide.
fn marker(cursor: &Cursor) -> String {
    format!("cursor {}: ", cursor.whole.start)
}

/// Each `*` in or below `select`, with the queries around it from the outside in.
fn stars<'s>(select: &'s Select, enclosing: &[&'s Select]) -> Vec<(Range<usize>, Vec<&'s Select>)> {
    let enclosing = [enclosing, &[select]].concat();
    let of_item = |item: &'s Item| match item {
        Item::Value(_) => Vec::new(),
        Item::Star(star) => vec![(star.clone(), enclosing.clone())],
        Item::Cursor(cursor) => stars(&cursor.select, &enclosing),
    };
    select.items.iter().flat_map(of_item).collect()
}

/// A query without rows that has the columns of the star.
fn star_query(renderer: &mut Renderer, star: Range<usize>, enclosing: &[&Select]) -> Result<String, PageError> {
    let from = enclosing.last().map_or(0..0, |select| select.from.clone());
    let mut sql = format!("SELECT {} {} WHERE 1 = 0", renderer.text(star)?, renderer.text(from)?);
    for (level, select) in enclosing.iter().rev().filter(|select| !select.with.is_empty()).enumerate() {
        let with = renderer.text(select.with.clone())?;
        sql = if level == 0 { format!("{with} {sql}") } else { format!("{with} SELECT * FROM ({sql}) AS star") };
    }
    Ok(sql)
}

struct Plan {
    family: Family,
    /// The names of the columns of each star, by its first token.
    stars: HashMap<usize, Vec<String>>,
}

enum Inner<'s> {
    Value(String),
    Cursor(&'s Cursor),
}

impl Plan {
    /// The SQL, and the number of typed NULLs that it selects.
    fn statement(
        &self,
        renderer: &mut Renderer,
        source: &Source,
        select: &Select,
    ) -> Result<(String, usize), PageError> {
        let mut sql = replacing_cursors(renderer, select, select.from.start, |renderer, cursor| {
            let alias = source.dialect().quote(&(marker(cursor) + &cursor.label.name));
            Ok(format!("{} AS {alias}", self.packed(renderer, cursor)?))
        })?;
        let mut count = 0;
        for cursor in select.cursors() {
            for null in self.typed_nulls(renderer, cursor)? {
                count += 1;
                sql.push_str(&format!(", {null} AS \"type {count}\""));
            }
        }
        Ok((sql + " " + &renderer.text(select.from.start..select.whole.end)?, count))
    }

    fn columns<'s>(&self, cursor: &'s Cursor) -> Vec<Inner<'s>> {
        let of_item = |item: &'s Item| match item {
            Item::Value(label) => label.iter().map(|label| Inner::Value(self.name(label))).collect(),
            Item::Star(star) => self.stars[&star.start].iter().cloned().map(Inner::Value).collect(),
            Item::Cursor(cursor) => vec![Inner::Cursor(cursor)],
        };
        cursor.select.items.iter().flat_map(of_item).collect()
    }

    fn name(&self, Label { name, is_quoted }: &Label) -> String {
        if self.family == Family::Postgres && !is_quoted { name.to_ascii_lowercase() } else { name.clone() }
    }

    fn packed(&self, renderer: &mut Renderer, cursor: &Cursor) -> Result<String, PageError> {
        let packed = |(index, column): (usize, &Inner)| Packed {
            name: column_name(index),
            holds_rows: matches!(column, Inner::Cursor(_)),
        };
        let columns: Vec<_> = self.columns(cursor).iter().enumerate().map(packed).collect();
        let aggregate = self
            .family
            .pack(&columns)
            .ok_or_else(|| PageError::Failed("CURSOR needs SQLite or PostgreSQL".to_owned()))?;
        let rows = replacing_cursors(renderer, &cursor.select, cursor.select.whole.end, |renderer, inner| {
            self.packed(renderer, inner)
        })?;
        Ok(subquery(cursor, columns.len(), &rows, &aggregate, ""))
    }

    /// One for each value in or below the cursor, in the order of the text.
    fn typed_nulls(&self, renderer: &mut Renderer, cursor: &Cursor) -> Result<Vec<String>, PageError> {
        let (columns, mut nulls) = (self.columns(cursor), Vec::new());
        for (index, column) in columns.iter().enumerate() {
            let (replaced, replacements) = match column {
                Inner::Value(_) => (None, vec![String::new()]),
                Inner::Cursor(inner) => (Some(&inner.whole), self.typed_nulls(renderer, inner)?),
            };
            for null in replacements {
                let rows = replacing_cursors(renderer, &cursor.select, cursor.select.whole.end, |_, inner| {
                    Ok(if Some(&inner.whole) == replaced { &null } else { "NULL" }.to_owned())
                })?;
                nulls.push(subquery(cursor, columns.len(), &rows, &column_name(index), " WHERE 1 = 0"));
            }
        }
        Ok(nulls)
    }

    fn describe(&self, cursor: &Cursor, types: &mut impl Iterator<Item = Selected>) -> Selected {
        let describe = |column| match column {
            Inner::Cursor(inner) => Some(self.describe(inner, types)),
            Inner::Value(name) => match types.next()? {
                Selected::Field(field) => {
                    Some(Selected::Field(Field { column: Column { name, ..field.column }, ..field }))
                }
                Selected::Rows { .. } => None,
            },
        };
        Selected::Rows {
            label: self.name(&cursor.label),
            columns: self.columns(cursor).into_iter().filter_map(describe).collect(),
        }
    }
}

fn column_name(index: usize) -> String {
    format!("column_{index}")
}

fn subquery(cursor: &Cursor, width: usize, rows: &str, selected: &str, filter: &str) -> String {
    let table = format!("mediator_cursor_{}", cursor.whole.start);
    let columns: Vec<_> = (0..width).map(column_name).collect();
    format!("(WITH {table} ({}) AS ({rows}) SELECT {selected} FROM {table}{filter})", columns.join(", "))
}

/// The text of `select` up to the token `end`.
fn replacing_cursors(
    renderer: &mut Renderer,
    select: &Select,
    end: usize,
    mut replace: impl FnMut(&mut Renderer, &Cursor) -> Result<String, PageError>,
) -> Result<String, PageError> {
    let (mut sql, mut copied) = (String::new(), select.whole.start);
    for cursor in select.cursors() {
        sql.extend([&renderer.text(copied..cursor.whole.start)?, " ", &replace(renderer, cursor)?, " "]);
        copied = cursor.whole.end;
    }
    Ok(sql + &renderer.text(copied..end)?)
}
