//! `include-schema`: an XML Schema by which every result of the query is valid.

use mediator_sources::{Column, ColumnKind, Family};
use mediator_xml::Writer;

use super::format::Style;
use super::layout::{Cell, Content, Row};
use super::values::is_dated;

/// PostgreSQL's numbers and times that XML Schema's types have no room for.
const ODD_NUMBERS: &str = "NaN|-?INF";
const ODD_TIMES: &str = r"-?infinity|.* BC|.*[+\-](\d\d:\d\d:\d\d|1[45]:\d\d)";

struct Schema<'a> {
    out: Writer,
    style: &'a Style<'a>,
    family: Family,
}

pub(super) fn of(style: &Style, family: Family, row: &Row) -> String {
    let mut schema = Schema { out: Writer::new(), style, family };
    schema.out.start("xs:schema").attribute("xmlns:xs", "http://www.w3.org/2001/XMLSchema");
    if !style.namespace.is_empty() {
        schema.out.attribute("targetNamespace", style.namespace).attribute("elementFormDefault", "qualified");
    }
    match (style.rowset, &row.name) {
        (Some(rowset), _) => {
            schema.out.start("xs:element").attribute("name", rowset);
            schema.rows(row);
        }
        (None, Some(name)) => {
            schema.out.start("xs:element").attribute("name", name);
            schema.row(row);
        }
        (None, None) => schema.elements(&row.cells, false),
    }
    schema.out.finish()
}

impl Schema<'_> {
    /// The type of the element that holds the rows.
    fn rows(&mut self, row: &Row) {
        self.out.start("xs:complexType");
        if let Some(name) = &row.name {
            self.out.start("xs:sequence");
            any_number(self.out.start("xs:element").attribute("name", name));
            self.row(row);
            self.out.end().end();
        } else {
            self.choice(&row.cells);
        }
        self.out.end();
    }

    fn row(&mut self, row: &Row) {
        self.out.start("xs:complexType");
        self.children(&row.cells);
        if let Some(counter) = &row.counter {
            self.out.start("xs:attribute").attribute("name", counter).attribute("type", "xs:positiveInteger").end();
        }
        for attribute in &row.attributes {
            self.out.start("xs:attribute").attribute("name", &attribute.name);
            self.simple_type(&attribute.column);
            self.out.end();
        }
        self.out.end();
    }

    /// A sequence cannot hold two optional elements of one name.
    fn children(&mut self, cells: &[Cell]) {
        if cells.iter().any(|cell| is_repeated(cell, cells)) {
            return self.choice(cells);
        }
        self.out.start("xs:sequence");
        self.elements(cells, true);
        self.out.end();
    }

    fn choice(&mut self, cells: &[Cell]) {
        any_number(self.out.start("xs:choice"));
        self.elements(cells, false);
        self.out.end();
    }

    /// Columns that share a name may differ in type, so their element is of any type.
    fn elements(&mut self, cells: &[Cell], are_optional: bool) {
        for (position, cell) in cells.iter().enumerate() {
            if cells[..position].iter().any(|earlier| earlier.name == cell.name) {
                continue;
            }
            self.out.start("xs:element").attribute("name", &cell.name);
            if are_optional {
                self.out.attribute("minOccurs", "0");
            }
            if !is_repeated(cell, cells) {
                self.type_of(cell);
            }
            self.out.end();
        }
    }

    fn type_of(&mut self, cell: &Cell) {
        match &cell.content {
            Content::Rows(row) => return self.rows(row),
            Content::Scalar(column) if !self.style.marks_nulls => return self.simple_type(column),
            Content::Scalar(column) => return self.nullable_scalar(column),
            Content::Record(cells) | Content::Group(cells) => {
                self.out.start("xs:complexType");
                self.children(cells);
            }
            Content::Xml => {
                self.out.start("xs:complexType").attribute("mixed", "true").start("xs:sequence");
                any_number(self.out.start("xs:any").attribute("processContents", "skip")).end().end();
            }
            // An array's type does not say how many dimensions it has.
            Content::Array { item, .. } => {
                self.out.start("xs:complexType").attribute("mixed", "true").start("xs:sequence");
                any_number(self.out.start("xs:element").attribute("name", &item.name)).end().end();
            }
        }
        self.null_attribute();
        self.out.end();
    }

    /// Only a restriction can give simple content a type that has no name.
    fn nullable_scalar(&mut self, column: &Column) {
        self.out
            .start("xs:complexType")
            .start("xs:simpleContent")
            .start("xs:restriction")
            .attribute("base", "xs:anyType");
        self.union(column, true);
        self.null_attribute();
        self.out.end().end().end();
    }

    fn null_attribute(&mut self) {
        if self.style.marks_nulls {
            self.out.start("xs:attribute").attribute("name", "NULL").attribute("fixed", "Y").end();
        }
    }

    fn simple_type(&mut self, column: &Column) {
        match self.types_of(column) {
            (name, None) => _ = self.out.attribute("type", name),
            _ => self.union(column, false),
        }
    }

    fn union(&mut self, column: &Column, may_be_empty: bool) {
        let (name, others) = self.types_of(column);
        self.out.start("xs:simpleType").start("xs:union").attribute("memberTypes", name);
        self.out.start("xs:simpleType").start("xs:restriction").attribute("base", "xs:string");
        for pattern in others.into_iter().chain(may_be_empty.then_some("")) {
            self.out.start("xs:pattern").attribute("value", pattern).end();
        }
        self.out.end().end().end().end();
    }

    /// The column's type, and a pattern for the values that it can have beyond those.
    fn types_of(&self, column: &Column) -> (&'static str, Option<&'static str>) {
        let (name, others) = match column.kind {
            _ if self.style.dates.is_some() && is_dated(column) => return ("xs:string", None),
            ColumnKind::Text | ColumnKind::Other => return ("xs:string", None),
            ColumnKind::Integer => ("xs:integer", None),
            ColumnKind::Decimal => ("xs:decimal", Some(ODD_NUMBERS)),
            ColumnKind::Float => ("xs:double", None),
            ColumnKind::Boolean => ("xs:boolean", None),
            ColumnKind::Date => ("xs:date", Some(ODD_TIMES)),
            ColumnKind::DateTime => ("xs:dateTime", Some(ODD_TIMES)),
            ColumnKind::Time => ("xs:time", Some(ODD_TIMES)),
            ColumnKind::Binary => ("xs:hexBinary", None),
        };
        // SQLite stores any value in any column.
        (name, if self.family == Family::Sqlite { Some(r"[\s\S]*") } else { others })
    }
}

fn is_repeated(cell: &Cell, cells: &[Cell]) -> bool {
    cells.iter().filter(|other| other.name == cell.name).count() > 1
}

fn any_number(particle: &mut Writer) -> &mut Writer {
    particle.attribute("minOccurs", "0").attribute("maxOccurs", "unbounded")
}
