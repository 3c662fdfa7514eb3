//! `xsql:query` and `xsql:ref-cursor-function`: stream the rows of the first query that finds any.

mod ref_cursor;

use std::ops::Range;

use mediator_sources::Rows;
use mediator_xml::roxmltree::Node;

use super::{check_shared, refuse_as_root};
use crate::XSQL;
use crate::compile::{Compiler, is_content, is_root, plain_attribute};
use crate::needs::Needs;
use crate::output::Chunks;
use crate::parsed::Parsed;
use crate::rowset::{Format, LastLayout, RowsetWriter};
use crate::run::{PageError, Run};
use crate::sql::Sql;

const NO_ROWS_QUERY: (&str, &str) = (XSQL, "no-rows-query");
const ATTRIBUTES: &[&str] = &[
    "rowset-element",
    "row-element",
    "id-attribute",
    "id-attribute-column",
    "skip-rows",
    "max-rows",
    "null-indicator",
    "tag-case",
    "bind-params",
    "include-schema",
    "date-format",
    "fetch-size",
];

#[derive(Debug)]
pub(crate) struct Query {
    /// The action's own, then each `no-rows-query` within.
    attempts: Vec<Attempt>,
    is_root: bool,
}

#[derive(Debug)]
struct Attempt {
    sql: Sql,
    /// The SQL gives a cursor that has the rows.
    is_call: bool,
    format: Format,
    layout: LastLayout,
    skip_rows: Parsed<i64>,
    max_rows: Parsed<i64>,
}

impl Query {
    pub fn compile(compiler: &mut Compiler, action: Node) -> Self {
        let mut attempts = Vec::new();
        for element in std::iter::successors(Some(action), |query| fallback(*query)) {
            check_children(compiler, element, action);
            let attempt = Attempt::compile(compiler, element);
            if attempt.format.may_be_bare() {
                refuse_as_root(compiler, action, "it has neither a rowset nor a row element");
            }
            attempts.push(attempt);
        }
        Self { attempts, is_root: is_root(action) }
    }

    pub fn attributes(&self) -> &'static [&'static str] {
        ATTRIBUTES
    }

    pub fn needs(&self) -> Needs {
        Needs { statements: self.attempts.iter().map(|it| 1 + usize::from(it.is_call)).sum(), ..Needs::default() }
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        for (index, attempt) in self.attempts.iter().enumerate() {
            if attempt.run(run, self.is_root, index + 1 == self.attempts.len()).await? {
                break;
            }
        }
        Ok(())
    }
}

fn fallback<'a, 'input>(query: Node<'a, 'input>) -> Option<Node<'a, 'input>> {
    query.children().find(|child| child.has_tag_name(NO_ROWS_QUERY))
}

/// The actions that stand in a query, before its SQL and after it. They run before and after the query.
pub(crate) fn strays<'a, 'input>(action: Node<'a, 'input>) -> [Vec<Node<'a, 'input>>; 2] {
    let is_query = ["query", "ref-cursor-function"].contains(&action.tag_name().name());
    let is_sql = |node: Node| node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty());
    let strays = action.children().filter(|child| is_query && is_stray(*child));
    strays.partition(|stray| !stray.prev_siblings().any(is_sql)).into()
}

fn is_stray(node: Node) -> bool {
    node.tag_name().namespace() == Some(XSQL) && !node.has_tag_name(NO_ROWS_QUERY)
}

/// Checks what stands in `query`, which is `action` or a `no-rows-query` below it.
fn check_children(compiler: &mut Compiler, query: Node, action: Node) {
    for child in query.children().filter(|child| is_content(*child)) {
        let name = child.tag_name().name();
        if Some(child) == fallback(query) {
            check_shared(compiler, child, ATTRIBUTES);
            let of_action = plain_attribute(action, "error-param").map(|attribute| attribute.value());
            if let Some(own) = plain_attribute(child, "error-param").filter(|own| Some(own.value()) != of_action) {
                compiler.error(
                    own.range().start,
                    "a query and its no-rows-query share one error-param",
                    "put it on the query",
                );
            }
        } else if !is_stray(child) || query != action {
            let message = format!("`{name}` inside xsql:{} is not supported", query.tag_name().name());
            compiler.error(child.range().start, message, "it holds SQL, and one xsql:no-rows-query");
        } else if is_root(action) && !name.starts_with("set-") && name != "mlite-set-page-param" {
            let message = format!("what xsql:{name} yields cannot stand beside the root");
            compiler.error(child.range().start, message, "put both actions inside an element of your own");
        }
    }
}

impl Attempt {
    fn compile(compiler: &mut Compiler, element: Node) -> Self {
        compiler.refuse_reserved(element, &["nest"]);
        // Rows are fetched by size, not by number.
        Parsed::count(compiler, element, "fetch-size");
        let is_call = element.tag_name().name() == "ref-cursor-function";
        Self {
            sql: if is_call { Sql::of_call(compiler, element) } else { Sql::of_query(compiler, element) },
            is_call,
            format: Format::compile(compiler, element),
            layout: LastLayout::default(),
            skip_rows: Parsed::count(compiler, element, "skip-rows"),
            max_rows: Parsed::count(compiler, element, "max-rows"),
        }
    }

    /// False if it found no rows. It has then written nothing, unless it `is_last`.
    async fn run(&self, run: &mut Run<'_>, is_root: bool, is_last: bool) -> Result<bool, PageError> {
        let skip = self.skip_rows.get(&run.parameters)?.map_or(0, |skip| *skip);
        let limit = self.max_rows.get(&run.parameters)?.map(|max| skip.saturating_add(*max));
        let source = run.connection.source()?.clone();
        let style = self.format.style(&run.parameters, source.upper_cases_names().then_some(&self.sql))?;
        let row_is_root = is_root && style.rowset.is_none() && !style.has_schema;
        let mut cursor = None;
        let (rows, columns) = if self.is_call {
            let opened =
                cursor.insert(Box::pin(ref_cursor::open(&self.sql, &mut run.connection, &run.parameters)).await?);
            Box::pin(opened.fetch(&mut run.connection, limit)).await?
        } else {
            self.sql.select(&mut run.connection, &run.parameters, limit).await?
        };
        let mut writer = RowsetWriter::new(&style, &source, columns, &self.layout)?;
        write_rows(rows, skip..limit.unwrap_or(i64::MAX), &mut writer, row_is_root, &mut run.out).await?;
        if let Some(cursor) = cursor {
            Box::pin(cursor.close(&mut run.connection)).await?;
        }
        let found = writer.has_rows();
        match (found, is_last) {
            (false, true) if row_is_root => return Err(not_one_row("no row")),
            (false, false) => {}
            _ => writer.finish(&mut run.out.text),
        }
        Ok(found)
    }
}

/// Writes the rows at the `wanted` positions, which count from 0.
async fn write_rows(
    mut rows: Rows<'_>,
    wanted: Range<i64>,
    writer: &mut RowsetWriter<'_>,
    row_is_root: bool,
    out: &mut Chunks<'_>,
) -> Result<(), PageError> {
    let mut position = 0;
    while position < wanted.end
        && let Some(batch) = rows.next().await?
    {
        for row in 0..batch.len() {
            if wanted.contains(&position) {
                if row_is_root && writer.has_rows() {
                    return Err(not_one_row("several rows"));
                }
                out.send_if_full().await?;
                writer.row(&mut out.text, &batch, row, position + 1)?;
            }
            position += 1;
        }
    }
    Ok(())
}

fn not_one_row(found: &str) -> PageError {
    PageError::Invalid(format!("this page answers with exactly one row, but its query found {found}"))
}
