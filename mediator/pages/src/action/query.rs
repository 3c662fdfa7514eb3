//! `xsql:query`: streams the rows of one query.

use mediator_sources::{ErrorKind, Rows, SourceError};
use mediator_xml::roxmltree::Node;

use super::refuse_as_root;
use crate::compile::{Compiler, Unsupported, is_root, plain_attribute};
use crate::needs::Needs;
use crate::output::Chunks;
use crate::parameter::{Parameters, Template};
use crate::rowset::{Format, RowsetWriter};
use crate::run::{PageError, Run};
use crate::sql::Sql;

const UNSUPPORTED: &[Unsupported] =
    &[Unsupported { name: "include-schema", except: Some("no"), hint: "remove it: no inline schema is written" }];

#[derive(Debug)]
pub(crate) struct Query {
    sql: Sql,
    format: Format,
    skip_rows: Count,
    max_rows: Count,
    /// The row's element is the root of the output, so there must be exactly one.
    row_is_root: bool,
}

impl Query {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        compiler.refuse_reserved(element, &[]);
        compiler.refuse_unsupported(element, UNSUPPORTED);
        let format = Format::compile(compiler, element);
        if format.rowset.is_none() && format.row.is_none() {
            refuse_as_root(compiler, element, "it has neither a rowset nor a row element");
        }
        Self {
            sql: Sql::of_action(compiler, element),
            skip_rows: Count::compile(compiler, element, "skip-rows"),
            max_rows: Count::compile(compiler, element, "max-rows"),
            row_is_root: is_root(element) && format.rowset.is_none(),
            format,
        }
    }

    pub fn attributes(&self) -> &'static [&'static str] {
        &[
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
        ]
    }

    pub fn needs(&self) -> Needs {
        Needs { statements: 1, ..Needs::default() }
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        let skip = self.skip_rows.value(&run.parameters)?.unwrap_or(0);
        let last = self.max_rows.value(&run.parameters)?.map(|max| skip.saturating_add(max));
        let source = run.connection.source()?.clone();
        let rows = self.sql.stream(&mut run.connection, &run.parameters, last).await?;
        let writer = RowsetWriter::new(&self.format, rows.columns())
            .map_err(|message| SourceError::new(ErrorKind::Other, source.name(), message))?;
        self.write(rows, writer, skip, last.unwrap_or(i64::MAX), &mut run.out).await
    }

    /// Writes the rows numbered from `skip + 1` to `last`.
    async fn write(
        &self,
        mut rows: Rows<'_>,
        mut writer: RowsetWriter<'_>,
        skip: i64,
        last: i64,
        out: &mut Chunks<'_>,
    ) -> Result<(), PageError> {
        let mut number = 0;
        while number < last
            && let Some(batch) = rows.next().await?
        {
            for row in 0..batch.len() {
                number += 1;
                if number <= skip || number > last {
                    continue;
                }
                if self.row_is_root && writer.has_rows() {
                    return Err(not_one_row("several rows"));
                }
                out.send_if_full().await?;
                writer.row(&mut out.text, &batch, row, number);
            }
        }
        if self.row_is_root && !writer.has_rows() {
            return Err(not_one_row("no row"));
        }
        writer.finish(&mut out.text);
        Ok(())
    }
}

fn not_one_row(found: &str) -> PageError {
    PageError::Invalid(format!("this page answers with exactly one row, but its query found {found}"))
}

/// An attribute that counts rows. It may hold parameters, and is absent when it comes out empty.
#[derive(Debug)]
struct Count {
    name: &'static str,
    template: Option<Template>,
}

impl Count {
    fn compile(compiler: &mut Compiler, query: Node, name: &'static str) -> Self {
        let template = plain_attribute(query, name).and_then(|attribute| {
            let (text, offset) = (attribute.value(), attribute.range().start);
            if !text.contains("{@")
                && let Err(message) = Self::parse(name, text)
            {
                compiler.error(offset, message, "write a number or a {@parameter}");
            }
            Template::compile(text, query).map_err(|mistake| compiler.error(offset, mistake.message, mistake.hint)).ok()
        });
        Self { name, template }
    }

    fn value(&self, parameters: &Parameters) -> Result<Option<i64>, PageError> {
        let Some(template) = &self.template else { return Ok(None) };
        Self::parse(self.name, &template.expand(parameters)).map_err(PageError::Invalid)
    }

    fn parse(name: &str, text: &str) -> Result<Option<i64>, String> {
        match text.trim().parse() {
            Ok(count) if count >= 0 => Ok(Some(count)),
            _ if text.trim().is_empty() => Ok(None),
            _ => Err(format!("{name} must be a whole number from 0 up, not `{text:.40}`")),
        }
    }
}
