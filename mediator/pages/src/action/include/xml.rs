//! `xsql:include-xml`: a document from a file of the app, or from a query.

use mediator_xml::Flattened;
use mediator_xml::roxmltree::Node;

use crate::compile::{Compiler, has_content, is_root, plain_attribute};
use crate::embed::Embedding;
use crate::needs::Needs;
use crate::parameter::Choice;
use crate::run::{PageError, Run};
use crate::sql::Sql;

#[derive(Debug)]
pub(crate) struct IncludeXml {
    origin: Origin,
    embedding: Embedding,
    is_root: bool,
}

#[derive(Debug)]
enum Origin {
    /// The root element of a file, ready to copy.
    File(Choice<String>),
    Query(Box<Sql>),
}

impl IncludeXml {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        let embedding = Embedding::compile(element);
        let origin = match (plain_attribute(element, "href"), has_content(element)) {
            (None, true) => Origin::Query(Box::new(Sql::of_action(compiler, element))),
            (Some(href), false) => {
                let at = href.range().start;
                let find = |compiler: &mut Compiler, href: &str| read(compiler, at, href, embedding);
                Origin::File(Choice::compile(compiler, element, href, find).transpose())
            }
            _ => {
                let message = "xsql:include-xml needs either `href` or a query";
                compiler.error(element.range().start, message, "name a file, or select one text that holds a document");
                Origin::Query(Box::default())
            }
        };
        Self { origin, embedding, is_root: is_root(element) }
    }

    pub fn needs(&self) -> Needs {
        Needs { statements: usize::from(matches!(self.origin, Origin::Query(_))), ..Needs::default() }
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        let sql = match &self.origin {
            Origin::Query(sql) => sql,
            Origin::File(roots) => {
                run.out.text.push_str(roots.get(&run.parameters));
                return Ok(());
            }
        };
        match only_value(sql, run).await? {
            Some(xml) => self.embedding.push(&mut run.out.text, &xml).map_err(|error| {
                PageError::Failed(format!("the text that xsql:include-xml selects is no XML document: {error}"))
            }),
            None if self.is_root => Err(PageError::Invalid("the page's query found no document".to_owned())),
            None => Ok(()),
        }
    }
}

async fn only_value(sql: &Sql, run: &mut Run<'_>) -> Result<Option<String>, PageError> {
    let mut rows = sql.stream(&mut run.connection, &run.parameters, Some(2)).await?;
    let several = |what| PageError::Failed(format!("the query of xsql:include-xml gives several {what}"));
    if rows.columns().len() != 1 {
        return Err(several("columns"));
    }
    let Some(batch) = rows.next().await? else { return Ok(None) };
    if batch.len() > 1 || rows.next().await?.is_some() {
        return Err(several("rows"));
    }
    Ok(batch.value(0, 0).map(str::to_owned))
}

fn read(compiler: &mut Compiler, offset: usize, href: &str, embedding: Embedding) -> Option<String> {
    let location = compiler.file(offset, href)?;
    let mut root = String::new();
    let copied = Flattened::read(&location, &*compiler.site.surroundings.files).and_then(|file| {
        compiler.site.report(file.warnings().iter().cloned());
        file.parse().map(|document| embedding.push_element(&mut root, document.root_element()))
    });
    let copied = copied.map_err(|error| compiler.site.report([error]));
    compiler.depend_on(copied.ok().map(|()| root))
}
