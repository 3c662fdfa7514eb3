//! Where a setter gets its value.

use std::sync::Arc;

use mediator_xml::roxmltree::Node;
use mediator_xpath::{Dialect, Environment, Expression, Tree};

use crate::blocking::blocking;
use crate::compile::{Compiler, has_content, plain_attribute};
use crate::needs::Needs;
use crate::parameter::{Choice, Parameters, Template};
use crate::run::{PageError, Posted, Run};
use crate::sql::Sql;

#[derive(Debug)]
pub(super) enum Value {
    Text(Template),
    Query(Box<Sql>),
    /// On the posted document.
    Path(Choice<Arc<Expression>>),
}

impl Value {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        match (plain_attribute(element, "value"), plain_attribute(element, "xpath"), has_content(element)) {
            (Some(value), None, false) => Self::Text(compiler.template(element, value)),
            (None, None, true) => Self::Query(Box::new(Sql::of_action(compiler, element))),
            (None, Some(xpath), false) => {
                let parse = |compiler: &mut Compiler, text: &str| parse(compiler, element, xpath.range().start, text);
                Self::Path(Choice::compile(compiler, element, xpath, parse).transpose())
            }
            _ => {
                let message = format!("xsql:{} needs its value from exactly one place", element.tag_name().name());
                compiler.error(element.range().start, message, "write `value`, or `xpath`, or a query as the content");
                Self::Text(Template::default())
            }
        }
    }

    pub fn needs(&self) -> Needs {
        let statements = usize::from(matches!(self, Self::Query(_)));
        Needs { statements, reads_posted: matches!(self, Self::Path(_)), ..Needs::default() }
    }

    /// The items of a value that is a list already. Splitting its text would break those with commas or spaces.
    pub fn items<'p>(&'p self, parameters: &'p Parameters) -> Option<Vec<&'p str>> {
        if let Self::Text(template) = self { template.items(parameters) } else { None }
    }

    /// One value for each of `count` names. `None` stands for NULL, no row, or nothing posted.
    pub async fn evaluate(&self, run: &mut Run<'_>, count: usize) -> Result<Vec<Option<String>>, PageError> {
        match self {
            Self::Text(template) => Ok(vec![Some(template.expand(&run.parameters)); count]),
            Self::Path(paths) => Ok(vec![select(paths.get(&run.parameters).clone(), run).await?; count]),
            Self::Query(sql) => {
                let mut rows = sql.stream(&mut run.connection, &run.parameters, Some(1)).await?;
                let columns = rows.columns().len();
                if columns < count || count > 1 && columns > count {
                    return Err(PageError::Failed(format!("a query with {columns} columns cannot set {count} names")));
                }
                let batch = rows.next().await?;
                Ok((0..count).map(|column| batch.as_ref()?.value(0, column).map(str::to_owned)).collect())
            }
        }
    }
}

fn parse(compiler: &mut Compiler, element: Node, offset: usize, text: &str) -> Option<Arc<Expression>> {
    let prefixes: Vec<_> = element.namespaces().filter_map(|bound| Some((bound.name()?, bound.uri()))).collect();
    let parsed = Expression::parse_with_namespaces(text, Dialect::Standard, &prefixes);
    let expression = parsed.map_err(|error| compiler.error(offset, error.message, error.hint)).ok()?;
    if let Some((name, _)) = expression.variables().first() {
        compiler.error(offset, format!("there is no variable `${name}`"), "`xpath` sees only the posted document");
    }
    Some(Arc::new(expression))
}

struct NoVariables;

impl Environment<'_> for NoVariables {}

async fn select(expression: Arc<Expression>, run: &mut Run<'_>) -> Result<Option<String>, PageError> {
    // A form's document holds the session, which can change from one action to the next.
    let tree = match run.posted_tree.take().filter(|_| !matches!(run.request.posted, Posted::Form)) {
        Some(tree) => tree,
        None => {
            let Some(text) = run.posted_xml().map(String::from) else { return Ok(None) };
            blocking(move || Tree::parse(&text)).await?.map_err(|error| PageError::Invalid(error.to_string()))?
        }
    };
    let evaluate = move || {
        let value = expression.evaluate(Some(tree.root()), &NoVariables).map(|value| value.to_text().into_owned());
        (value, tree)
    };
    let (value, tree) = blocking(evaluate).await?;
    run.posted_tree = Some(tree);
    value.map(Some).map_err(|error| PageError::Invalid(format!("xpath on the posted document: {}", error.message)))
}
