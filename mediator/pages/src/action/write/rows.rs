//! `xsql:insert-request`, `update-request`, `delete-request` and `insert-param`: rows from XML or a form into a table.

use std::borrow::Cow;

use mediator_sources::{Change, ColumnKind, DateReader, RowWrite, find_name, write_rows};
use mediator_xml::roxmltree::Node;
use mediator_xml::{Element, unescape_name};
use mediator_xslt::format::DatePattern;

use super::attributes::{Origin, column_list, dates, keys, table};
use super::layout::Layout;
use crate::action::push_status;
use crate::compile::Compiler;
use crate::parameter::{Choice, Parameter, Parameters};
use crate::rowset::TagCase;
use crate::run::{PageError, Posted, Run};
use crate::transform::Transform;
use crate::uptake::business_data;
use crate::{MEDIATOR, posted};

pub(super) const ATTRIBUTES: &[&str] = &[
    "table",
    "name",
    "columns",
    "key-columns",
    "transform",
    "date-format",
    "row-element",
    "id-attribute",
    "tag-case",
    "commit",
    "commit-batch-size",
];

#[derive(Debug)]
pub(crate) struct Rows {
    /// As its status names it.
    action: String,
    change: Change,
    table: Choice<String>,
    keys: Choice<Vec<String>>,
    columns: Option<Choice<Vec<String>>>,
    origin: Origin,
    transform: Option<Transform>,
    dates: Option<Choice<Option<DatePattern>>>,
    loose: bool,
    pub layout: Layout,
}

impl Rows {
    pub fn compile(compiler: &mut Compiler, action: Node) -> Self {
        let name = action.tag_name().name();
        let change = match name {
            "update-request" => Change::Update,
            "delete-request" => Change::Delete,
            _ => Change::Insert,
        };
        compiler.refuse_content(action);
        let is_posted = name != "insert-param";
        compiler.refuse_reserved(action, if is_posted { &["from", "nest", "loose"] } else { &["nest", "loose"] });
        // Checked, but it changes nothing: elements match columns in any case.
        TagCase::compile(compiler, action);
        Self {
            action: format!("xsql:{name}"),
            change,
            table: table(compiler, action),
            keys: keys(compiler, action, change),
            columns: column_list(compiler, action, "columns"),
            origin: if is_posted { Origin::posted(compiler, action) } else { Origin::parameter(compiler, action) },
            transform: Transform::compile(compiler, action),
            dates: dates(compiler, action),
            loose: action.attribute_node((MEDIATOR, "loose")).is_some_and(|loose| compiler.yes_or_no(loose)),
            layout: Layout::compile(compiler, action),
        }
    }

    /// Whether `m:from` asks for this very element.
    pub fn names(&self, element: &Element) -> bool {
        matches!(&self.origin, Origin::Posted { from: Some(from), .. } if *from == element.name.local)
    }

    /// Whether it is given this plain document or child of `business-data`.
    pub fn takes_from(&self, element: &Element) -> bool {
        matches!(self.origin, Origin::Posted { from: None, .. }) || self.names(element)
    }

    pub fn transforms(&self) -> bool {
        self.transform.is_some()
    }

    /// Whether it takes the value that has this XML name, under some list of columns that a request can choose, or
    /// with `parameters` under the one that it chose.
    pub fn takes(&self, name: &str, parameters: Option<&Parameters>) -> bool {
        let Some(columns) = &self.columns else { return true };
        let name = unescape_name(name);
        let has =
            |list: &Vec<String>| list.iter().any(|column| find_name(&name, [column.as_str()].into_iter()).is_some());
        match parameters {
            Some(parameters) => has(columns.get(parameters)) || has(self.keys.get(parameters)),
            None => columns.all().iter().chain(self.keys.all()).any(has),
        }
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        let Some(documents) = self.documents(run).await? else {
            push_status(&mut run.out.text, &self.action, "result", "No posted document to process");
            return Ok(());
        };
        let rows: Vec<_> = documents.iter().flat_map(|document| self.layout.rows(document)).collect();
        self.refuse_unchosen(&rows, &run.parameters)?;
        let flat = self.layout.flatten_all(&rows)?;
        let count = self.write(run, &flat.iter().map(|row| &**row).collect::<Vec<_>>()).await?;
        push_status(&mut run.out.text, &self.action, "rows", &count.to_string());
        Ok(())
    }

    /// What holds the rows. `None` if nothing was posted.
    async fn documents<'a>(&self, run: &mut Run<'a>) -> Result<Option<Vec<Cow<'a, Element>>>, PageError> {
        let (from, form) = match &self.origin {
            Origin::Posted { from, form } => (from, form),
            Origin::Parameter(parameter) => return self.of_parameter(run, parameter).await,
        };
        if let (Posted::Form, Some(from)) = (run.request.posted, from) {
            return Err(PageError::Invalid(format!(
                "this page takes its rows from a posted <{from}>, not from a form"
            )));
        }
        let documents = match (run.request.posted, &self.transform) {
            (Posted::Nothing, _) => return Ok(None),
            (Posted::Form, None) => vec![Cow::Owned(form.rows(self, run).await?)],
            (Posted::Xml { root, .. }, None) => self.sections(root).map(Cow::Borrowed).collect(),
            (Posted::Xml { root, .. }, Some(transform)) if from.is_some() => {
                let mut documents = Vec::new();
                for section in self.sections(root) {
                    documents.push(self.transformed(run, transform, section.to_xml()).await?);
                }
                documents
            }
            (_, Some(transform)) => {
                let posted = run.posted_xml().unwrap_or_default().into_owned();
                vec![self.transformed(run, transform, posted).await?]
            }
        };
        Ok(Some(documents))
    }

    fn sections<'e>(&self, posted: &'e Element) -> impl Iterator<Item = &'e Element> {
        business_data(posted).into_iter().filter(|it| self.takes_from(it))
    }

    async fn of_parameter<'a>(
        &self,
        run: &mut Run<'a>,
        parameter: &Parameter,
    ) -> Result<Option<Vec<Cow<'a, Element>>>, PageError> {
        let Some(text) = run.parameters.get(parameter).filter(|text| !text.trim().is_empty()) else { return Ok(None) };
        let (name, text) = (parameter.name(), text.trim_start().to_owned());
        run.writing()?;
        let document = Element::parse(&text)
            .map_err(|error| PageError::Invalid(format!("the parameter `{name}` is not well-formed XML: {error}")))?;
        match &self.transform {
            Some(transform) => Ok(Some(vec![self.transformed(run, transform, text).await?])),
            None => {
                self.layout.require_rows(&document, &format!("the parameter `{name}`"))?;
                self.layout.refuse_outer_attributes(&document)?;
                posted::refuse_untaken(&[self], self.layout.rows(&document), Some(&run.parameters))?;
                Ok(Some(vec![Cow::Owned(document)]))
            }
        }
    }

    async fn transformed<'a>(
        &self,
        run: &mut Run<'_>,
        transform: &Transform,
        xml: String,
    ) -> Result<Cow<'a, Element>, PageError> {
        let document = transform.apply(run, xml).await?;
        self.layout.require_rows(&document, "the result of the page's transform")?;
        Ok(Cow::Owned(document))
    }

    /// The page was checked to take what is posted, but without knowing which of its lists a request would choose.
    fn refuse_unchosen(&self, rows: &[&Element], parameters: &Parameters) -> Result<(), PageError> {
        let has_choices = self.columns.as_ref().is_some_and(|it| it.all().len() > 1 || self.keys.all().len() > 1);
        if !has_choices || self.transforms() {
            return Ok(());
        }
        posted::refuse_untaken(&[self], rows.iter().copied(), Some(parameters))
    }

    pub(super) fn table<'s>(&'s self, parameters: &Parameters) -> &'s str {
        self.table.get(parameters)
    }

    async fn write(&self, run: &mut Run<'_>, rows: &[&Element]) -> Result<u64, PageError> {
        let parameters = &run.parameters;
        let pattern = self.dates.as_ref().and_then(|dates| dates.get(parameters).as_ref());
        let dates = pattern.map(|pattern| {
            move |text: &str, kind| {
                if kind == ColumnKind::Date { pattern.parse_date(text) } else { pattern.parse(text) }
            }
        });
        let write = RowWrite {
            change: self.change,
            table: self.table(parameters),
            keys: self.keys.get(parameters),
            columns: self.columns.as_ref().map(|columns| columns.get(parameters).as_slice()),
            dates: dates.as_ref().map(|dates| dates as &DateReader),
            loose: self.loose,
            from_form: matches!((&self.origin, run.request.posted), (Origin::Posted { .. }, Posted::Form)),
        };
        Ok(write_rows(run.writing()?, &write, rows).await?)
    }
}
