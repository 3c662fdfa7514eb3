mod exact;
mod host;
mod limits;
mod plain;
mod random;
mod shortcuts;
mod standard;
mod syntax;
mod trees;

use crate::{Dialect, Environment, EvalError, Expression, MAX_WORK, NodeKind, NodeRef, Tree, Value};

struct Variables<'t> {
    values: Vec<(&'static str, Value<'t>)>,
    work_limit: u64,
}

impl<'t> Variables<'t> {
    fn new(values: impl IntoIterator<Item = (&'static str, Value<'t>)>) -> Self {
        Self { values: values.into_iter().collect(), work_limit: MAX_WORK }
    }

    fn evaluate(&self, text: &str, dialect: Dialect, context: Option<NodeRef<'t>>) -> Result<Value<'t>, EvalError> {
        Expression::parse_with_namespaces(text, dialect, &[("q", "urn:p"), ("d", "urn:d")])
            .unwrap_or_else(|error| panic!("{text}: {error}"))
            .evaluate(context, self)
    }

    /// The value as a string, with nodes as a list of names, or else `error: ` and the message.
    fn show(&self, text: &str, dialect: Dialect, context: Option<NodeRef<'t>>) -> String {
        match self.evaluate(text, dialect, context) {
            Ok(Value::Nodes(nodes)) => nodes.into_iter().map(label).collect::<Vec<_>>().join(" "),
            Ok(atom) => atom.into_text().to_string(),
            Err(error) => format!("error: {error}"),
        }
    }

    /// Each line of the table is `expression => answer`.
    fn check(&self, dialect: Dialect, context: Option<NodeRef<'t>>, table: &str) {
        let mut wrong = Vec::new();
        for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (text, expected) = line.split_once(" =>").unwrap();
            let found = self.show(text, dialect, context);
            if found != expected.trim_start() {
                wrong.push(format!("{line}\n    but found {found}"));
            }
        }
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }
}

impl<'t> Environment<'t> for Variables<'t> {
    fn variable(&self, name: &str) -> Result<Value<'t>, EvalError> {
        let found = self.values.iter().find(|(known, _)| *known == name);
        found.map(|(_, value)| value.clone()).ok_or_else(|| EvalError::new(format!("${name} was never set")))
    }

    /// 2027-01-02T23:30:00.250Z
    fn now_milliseconds(&self) -> i64 {
        1_798_932_600_250
    }

    fn work_limit(&self) -> u64 {
        self.work_limit
    }
}

fn pick<T: Copy>(rng: &mut fastrand::Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn label(node: NodeRef<'_>) -> String {
    match node.kind() {
        NodeKind::Root => "/".to_owned(),
        NodeKind::Element => node.qualified_name().to_owned(),
        NodeKind::Attribute => format!("@{}", node.qualified_name()),
        NodeKind::Text => format!("'{}'", node.text()),
        NodeKind::Comment => format!("!{}", node.text()),
        NodeKind::ProcessingInstruction => format!("?{}", node.local_name()),
        NodeKind::Namespace => format!("xmlns:{}", node.local_name()),
    }
}

fn document(tree: &Tree) -> Value<'_> {
    Value::Nodes(tree.document_element().into())
}
