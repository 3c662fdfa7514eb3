//! `xsql:insert-request`: inserts the posted rows into a table.

use mediator_sources::{find_name, insert_rows};
use mediator_xml::{Element, roxmltree::Node, unescape_name};

use crate::MEDIATOR;
use crate::action::push_status;
use crate::compile::{Compiler, Unsupported};
use crate::needs::Needs;
use crate::rowset::TagCase;
use crate::run::{PageError, Run, is_activity};

const ACTION: &str = "xsql:insert-request";
const ONE_TRANSACTION: &str = "remove it: a page is one transaction, committed at its end";

const UNSUPPORTED: &[Unsupported] = &[
    Unsupported { name: "transform", except: None, hint: "post <row> elements with one child for each column" },
    Unsupported { name: "commit", except: Some("yes"), hint: ONE_TRANSACTION },
    Unsupported { name: "commit-batch-size", except: Some("0"), hint: ONE_TRANSACTION },
];

#[derive(Debug)]
pub(crate) struct InsertRequest {
    table: String,
    columns: Option<Vec<String>>,
    /// The only child of `business-data` that rows are taken from.
    from: Option<String>,
}

impl InsertRequest {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        compiler.require_connection(element);
        compiler.refuse_content(element);
        compiler.refuse_reserved(element, &["from"]);
        compiler.refuse_unsupported(element, UNSUPPORTED);
        // Checked, but it changes nothing: elements match columns in any case.
        TagCase::compile(compiler, element);
        let columns = compiler
            .optional(element, "columns")
            .map(|list| list.split([' ', ',']).filter(|name| !name.is_empty()).map(str::to_owned).collect::<Vec<_>>());
        if columns.as_ref().is_some_and(Vec::is_empty) {
            compiler.error(element.range().start, "`columns` names no column", "remove it to allow every column");
        }
        let from = element.attribute_node((MEDIATOR, "from")).map(|from| compiler.fixed(from));
        Self { table: compiler.required(element, "table"), columns, from }
    }

    pub fn attributes(&self) -> &'static [&'static str] {
        &["table", "columns", "tag-case", "transform", "commit", "commit-batch-size", "date-format"]
    }

    pub fn needs(&self) -> Needs {
        Needs { writes: true, ..Needs::default() }
    }

    /// Whether `m:from` asks for this very element.
    pub fn names(&self, element: &Element) -> bool {
        self.from.as_ref() == Some(&element.name.local)
    }

    /// Whether `columns` lets this child of a row through.
    pub fn writes(&self, cell: &Element) -> bool {
        let name = unescape_name(&cell.name.local);
        self.columns.as_ref().is_none_or(|columns| find_name(&name, columns.iter().map(String::as_str)).is_some())
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        let Some(posted) = run.posted() else {
            push_status(&mut run.out.text, ACTION, "result", "No posted document to process");
            return Ok(());
        };
        let rows = self.rows(&posted);
        if !rows.is_empty() {
            insert_rows(run.writing()?, &self.table, &rows, self.columns.as_deref()).await?;
        }
        push_status(&mut run.out.text, ACTION, "rows", &rows.len().to_string());
        Ok(())
    }

    /// A plain document counts as the one child of `business-data`.
    fn rows<'a>(&self, posted: &'a Element) -> Vec<&'a Element> {
        let mut rows = Vec::new();
        let mut take = |element: &'a Element| match (self.takes_from(element), is_row(element)) {
            (true, true) => rows.push(element),
            (true, false) => rows.extend(element.elements().filter(|child| is_row(child))),
            (false, _) => {}
        };
        if is_activity(posted) {
            posted.child("business-data").into_iter().flat_map(Element::elements).for_each(take);
        } else {
            take(posted);
        }
        rows
    }

    pub fn takes_from(&self, element: &Element) -> bool {
        self.from.is_none() || self.names(element)
    }
}

pub(crate) fn is_row(element: &Element) -> bool {
    element.name.local.eq_ignore_ascii_case("row")
}
