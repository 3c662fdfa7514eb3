//! Which element or attribute each column of a result becomes. A failure's message says what the page asked amiss.

use std::collections::HashSet;

use mediator_sources::nested::{Field, Structure};
use mediator_sources::{Column, find_name};

use super::format::Style;
use crate::nest::{Group, Member};
use crate::sql::Selected;

pub(super) struct Row {
    pub name: Option<String>,
    /// The name of the attribute that holds the row's number.
    pub counter: Option<String>,
    pub attributes: Vec<Attribute>,
    pub cells: Vec<Cell>,
    /// The number of its columns.
    pub width: usize,
}

pub(super) struct Attribute {
    pub name: String,
    pub index: usize,
    pub column: Column,
}

/// An element, with its tags spelt out in advance.
pub(super) struct Cell {
    pub name: String,
    pub start: String,
    pub end: String,
    /// The position of its value in the row or record.
    pub index: usize,
    pub content: Content,
}

pub(super) enum Content {
    Scalar(Column),
    Xml,
    Array {
        item: Box<Cell>,
        delimiter: char,
    },
    Record(Vec<Cell>),
    Rows(Box<Row>),
    /// Further columns of the same row.
    Group(Vec<Cell>),
}

impl Row {
    pub fn outermost(style: &Style, columns: &[Selected]) -> Result<Self, String> {
        let mut row = Self::new(style, style.row.map(str::to_owned), columns)?;
        if let Some(label) = style.id_column.filter(|_| row.name.is_some())
            && let Some(name) = row.counter.take()
        {
            let index = position(label, columns, "id-attribute-column")?;
            row.attributes.insert(0, Attribute::new(name, index, columns)?);
        }
        for group in style.groups {
            let members = Cell::group(style, group, &mut row.cells, columns)?;
            let position = row.cells.partition_point(|cell| cell.index < members.index);
            row.cells.insert(position, members);
        }
        row.check_attributes().map(|()| row)
    }

    fn new(style: &Style, name: Option<String>, columns: &[Selected]) -> Result<Self, String> {
        let (mut attributes, mut cells) = (Vec::new(), Vec::with_capacity(columns.len()));
        for (index, column) in columns.iter().enumerate() {
            match (column.label().strip_prefix('@'), column) {
                (Some(label), _) => attributes.push(Attribute::new(style.name_of(label, ""), index, columns)?),
                (None, Selected::Field(field)) => {
                    cells.push(Cell::of_field(style, index, field, &field.column.name, ""))
                }
                (None, Selected::Rows { label, columns }) => {
                    let inner = Self::new(style, Some(style.name_of(label, "_ROW")), columns)?;
                    inner.check_attributes()?;
                    cells.push(Cell::new(style.name_of(label, ""), index, Content::Rows(Box::new(inner))));
                }
            }
        }
        Ok(Self { name, counter: style.id_attribute.map(str::to_owned), attributes, cells, width: columns.len() })
    }

    fn check_attributes(&self) -> Result<(), String> {
        let mut seen = HashSet::new();
        for Attribute { name, .. } in &self.attributes {
            if self.name.is_none() {
                return Err(format!("the column `@{name}` of the page's query needs a row element to go on"));
            }
            if self.counter.as_ref() == Some(name) || !seen.insert(name) {
                return Err(format!("the page's query gives each row the attribute `{name}` twice"));
            }
        }
        Ok(())
    }
}

fn position(label: &str, columns: &[Selected], wanted_by: &str) -> Result<usize, String> {
    find_name(label, columns.iter().map(Selected::label))
        .ok_or_else(|| format!("the page's query has no column `{label}` for {wanted_by}"))
}

impl Attribute {
    fn new(name: String, index: usize, columns: &[Selected]) -> Result<Self, String> {
        match &columns[index] {
            Selected::Field(field) => Ok(Self { name, index, column: field.column.clone() }),
            Selected::Rows { label, .. } => Err(format!("the CURSOR `{label}` cannot be an attribute")),
        }
    }
}

impl Cell {
    fn new(name: String, index: usize, content: Content) -> Self {
        Self { start: ["<", &name, ">"].concat(), end: ["</", &name, ">"].concat(), name, index, content }
    }

    fn of_field(style: &Style, index: usize, field: &Field, label: &str, suffix: &str) -> Self {
        let part = |(index, part): (usize, &Field)| Self::of_field(style, index, part, &part.column.name, "");
        let content = match &field.structure {
            Structure::Scalar => Content::Scalar(field.column.clone()),
            Structure::Xml => Content::Xml,
            Structure::Array { item, delimiter } => {
                let item = Self::of_field(style, 0, item, label, &[suffix, "_ITEM"].concat());
                Content::Array { item: Box::new(item), delimiter: *delimiter }
            }
            Structure::Record(parts) => Content::Record(parts.iter().enumerate().map(part).collect()),
        };
        Self::new(style.name_of(label, suffix), index, content)
    }

    /// Takes the members out of `cells`. The group stands where the earliest of them did.
    fn group(style: &Style, group: &Group, cells: &mut Vec<Self>, columns: &[Selected]) -> Result<Self, String> {
        let member = |member: &Member| match member {
            Member::Group(group) => Self::group(style, group, cells, columns),
            Member::Column(label) => {
                let index = position(label, columns, "m:nest")?;
                let free =
                    cells.iter().position(|cell| cell.index == index && !matches!(cell.content, Content::Group(_)));
                free.map(|at| cells.remove(at))
                    .ok_or_else(|| format!("m:nest cannot take `{label}`, which stands elsewhere"))
            }
        };
        let members = group.members.iter().map(member).collect::<Result<Vec<_>, _>>()?;
        let index = members.iter().map(|member| member.index).min().unwrap_or(0);
        Ok(Self::new(style.name_of(&group.name, ""), index, Content::Group(members)))
    }
}
