//! XSQL's canonical form of a result: `<ROWSET><ROW num="1"><CITY>Oslo</CITY></ROW></ROWSET>`.

use std::collections::HashSet;
use std::fmt::Write;

use mediator_sources::{Batch, Column, find_name};
use mediator_xml::roxmltree::Node;
use mediator_xml::{escape_name, escape_text, is_name};

use crate::compile::{Compiler, plain_attribute};
use crate::content::push_attribute;

#[derive(Clone, Copy, Debug)]
pub(crate) enum TagCase {
    Unchanged,
    Upper,
    Lower,
}

impl TagCase {
    pub fn compile(compiler: &mut Compiler, action: Node) -> Self {
        match plain_attribute(action, "tag-case").map(|case| compiler.either(case, "upper", "lower")) {
            None => Self::Unchanged,
            Some(true) => Self::Upper,
            Some(false) => Self::Lower,
        }
    }

    fn apply(self, name: &str) -> String {
        match self {
            Self::Unchanged => name.to_owned(),
            Self::Upper => name.to_uppercase(),
            Self::Lower => name.to_lowercase(),
        }
    }
}

/// What a query's attributes say about its output. A name is `None` where that part is left out.
#[derive(Debug)]
pub(crate) struct Format {
    pub rowset: Option<String>,
    pub row: Option<String>,
    id_attribute: Option<String>,
    id_column: Option<String>,
    marks_nulls: bool,
    case: TagCase,
}

impl Format {
    pub fn compile(compiler: &mut Compiler, query: Node) -> Self {
        let case = TagCase::compile(compiler, query);
        Self {
            rowset: xml_name(compiler, query, "rowset-element", case.apply("ROWSET")),
            row: xml_name(compiler, query, "row-element", case.apply("ROW")),
            id_attribute: xml_name(compiler, query, "id-attribute", "num".to_owned()),
            id_column: compiler.optional(query, "id-attribute-column"),
            marks_nulls: plain_attribute(query, "null-indicator").is_some_and(|marks| compiler.yes_or_no(marks)),
            case,
        }
    }

    fn name_of(&self, label: &str) -> String {
        escape_name(&self.case.apply(label)).into_owned()
    }
}

fn xml_name(compiler: &mut Compiler, query: Node, attribute: &str, default: String) -> Option<String> {
    let Some(attribute) = plain_attribute(query, attribute) else { return Some(default) };
    let name = Some(compiler.fixed(attribute)).filter(|name| !name.is_empty())?;
    if (!is_name(&name) || name == "xmlns") && !name.contains("{@") {
        let hint = "write an XML name without a prefix, or nothing to leave it out";
        compiler.error(attribute.range().start, format!("`{name}` cannot be the {}", attribute.name()), hint);
    }
    Some(name)
}

/// A column that becomes a child of the row, with its tags spelt out in advance.
struct Cell {
    column: usize,
    start: String,
    end: String,
}

/// Writes one result without allocating for its rows.
pub(crate) struct RowsetWriter<'a> {
    format: &'a Format,
    /// The name of the attribute that holds the row's number.
    counter: Option<&'a str>,
    attributes: Vec<(usize, String)>,
    cells: Vec<Cell>,
    has_rows: bool,
}

impl<'a> RowsetWriter<'a> {
    /// Fails with a message if the page asks for something that these columns cannot give.
    pub fn new(format: &'a Format, columns: &[Column]) -> Result<Self, String> {
        let mut writer = Self { format, counter: None, attributes: Vec::new(), cells: Vec::new(), has_rows: false };
        match (&format.id_attribute, &format.id_column) {
            (Some(id), Some(name)) if format.row.is_some() => {
                let column = find_name(name, columns.iter().map(|column| column.name.as_str()))
                    .ok_or_else(|| format!("the page's query has no column `{name}` for id-attribute-column"))?;
                writer.attributes.push((column, id.clone()));
            }
            (id, _) => writer.counter = id.as_deref(),
        }
        for (column, Column { name, .. }) in columns.iter().enumerate() {
            if let Some(attribute) = name.strip_prefix('@') {
                writer.attributes.push((column, format.name_of(attribute)));
            } else {
                let name = format.name_of(name);
                writer.cells.push(Cell { column, start: ["<", &name, ">"].concat(), end: ["</", &name, ">"].concat() });
            }
        }
        writer.check_attributes()?;
        Ok(writer)
    }

    fn check_attributes(&self) -> Result<(), String> {
        let mut seen = HashSet::new();
        for (_, name) in &self.attributes {
            if self.format.row.is_none() {
                return Err(format!("the column `@{name}` of the page's query needs a row element to go on"));
            }
            if name == "xmlns" {
                return Err("the page's query cannot declare a namespace with the column `@xmlns`".to_owned());
            }
            if self.counter == Some(name) || !seen.insert(name) {
                return Err(format!("the page's query gives each row the attribute `{name}` twice"));
            }
        }
        Ok(())
    }

    pub fn has_rows(&self) -> bool {
        self.has_rows
    }

    pub fn row(&mut self, out: &mut String, batch: &Batch, row: usize, number: i64) {
        if let Some(rowset) = self.format.rowset.as_deref().filter(|_| !self.has_rows) {
            out.extend(["<", rowset, ">"]);
        }
        self.has_rows = true;
        let Some(name) = self.format.row.as_deref() else { return self.cells(out, batch, row) };
        out.extend(["<", name]);
        if let Some(counter) = self.counter {
            // Writing to a String cannot fail.
            let _ = write!(out, " {counter}=\"{number}\"");
        }
        for (column, name) in &self.attributes {
            if let Some(value) = batch.value(row, *column) {
                push_attribute(out, name, value);
            }
        }
        out.push('>');
        self.cells(out, batch, row);
        out.extend(["</", name, ">"]);
    }

    fn cells(&self, out: &mut String, batch: &Batch, row: usize) {
        for cell in &self.cells {
            match batch.value(row, cell.column) {
                Some(value) => {
                    out.push_str(&cell.start);
                    escape_text(out, value);
                    out.push_str(&cell.end);
                }
                None if self.format.marks_nulls => out.extend([cell.start.trim_end_matches('>'), " NULL=\"Y\"/>"]),
                None => {}
            }
        }
    }

    pub fn finish(self, out: &mut String) {
        if let Some(rowset) = self.format.rowset.as_deref() {
            out.extend(if self.has_rows { ["</", rowset, ">"] } else { ["<", rowset, "/>"] });
        }
    }
}
