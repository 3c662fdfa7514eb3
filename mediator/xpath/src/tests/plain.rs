//! XPath's definitions, followed without any shortcut.

use std::cmp::Ordering;

use super::host::{GLOBALS, Host, LOCALS};
use crate::syntax::{Arithmetic, Comparison, Expr, Kind, Predicate, Start, Step};
use crate::{Focus, NodeRef, Value};

/// The expression was parsed without a scope, and has `$current` for `current()`.
pub fn value<'t>(expr: &Expr, focus: &Focus<'t>, host: &Host<'t>) -> Value<'t> {
    let of = |expr| value(expr, focus, host);
    let nodes = |expr| of(expr).as_nodes().unwrap().to_vec();
    match &expr.kind {
        Kind::Literal(literal) => literal.clone(),
        Kind::Variable(name) => variable(name, host),
        Kind::Invariant(_, inner) => of(inner),
        Kind::Call(function, arguments) => call(function.name, arguments.first().map(of), focus),
        Kind::Or(all) => Value::Boolean(all.iter().any(|operand| of(operand).to_boolean())),
        Kind::And(all) => Value::Boolean(all.iter().all(|operand| of(operand).to_boolean())),
        Kind::Compare(first, rest) => {
            rest.iter().fold(of(first), |left, (operator, right)| Value::Boolean(compare(*operator, &left, &of(right))))
        }
        Kind::Calculate(first, rest) => {
            Value::Double(rest.iter().fold(of(first).to_double(), |left, (operator, right)| match operator {
                Arithmetic::Subtract => left - of(right).to_double(),
                Arithmetic::Divide => left / of(right).to_double(),
                Arithmetic::Modulo => left % of(right).to_double(),
                _ => unreachable!(),
            }))
        }
        Kind::Union(all) => Value::Nodes(all.iter().flat_map(nodes).collect()),
        Kind::Filter(primary, predicates) => Value::Nodes(filter(nodes(primary), predicates, host).into()),
        Kind::Path(path) => {
            let origins = match &path.start {
                Start::Context => vec![focus.node.unwrap()],
                Start::Root => vec![focus.node.unwrap().tree().root()],
                Start::Nodes(expr) => nodes(expr),
            };
            Value::Nodes(path.steps.iter().fold(origins.into(), |origins, next| {
                origins.into_iter().flat_map(|origin| step(next, origin, host)).collect()
            }))
        }
        other => unreachable!("{other:?}"),
    }
}

fn variable<'t>(name: &str, host: &Host<'t>) -> Value<'t> {
    let (locals, current) = (host.locals.borrow(), [Value::Nodes(host.current.get().into())]);
    let values = host.globals.iter().chain(&*locals).chain(&current);
    GLOBALS.iter().chain(&LOCALS).chain(&["current"]).zip(values).find(|(known, _)| **known == name).unwrap().1.clone()
}

fn call<'t>(name: &str, argument: Option<Value<'t>>, focus: &Focus<'t>) -> Value<'t> {
    let argument = argument.unwrap_or(Value::Nodes(focus.node.into()));
    let nodes = || argument.as_nodes().unwrap().iter();
    match name {
        "position" => Value::Double(focus.position as f64),
        "last" => Value::Double(focus.size as f64),
        "count" => Value::Double(nodes().count() as f64),
        "sum" => Value::Double(nodes().fold(0.0, |sum, node| sum + Value::String(node.text().into()).to_double())),
        "name" => Value::String(nodes().next().map_or("", |node| node.qualified_name()).into()),
        "not" => Value::Boolean(!argument.to_boolean()),
        "number" => Value::Double(argument.to_double()),
        "string" => Value::String(argument.into_text()),
        other => unreachable!("{other}"),
    }
}

fn step<'t>(step: &Step, origin: NodeRef<'t>, host: &Host<'t>) -> Vec<NodeRef<'t>> {
    filter(origin.axis(step.axis).filter(|&node| step.test.matches(node)).collect(), &step.predicates, host)
}

fn filter<'t>(nodes: Vec<NodeRef<'t>>, predicates: &[Predicate], host: &Host<'t>) -> Vec<NodeRef<'t>> {
    predicates.iter().fold(nodes, |nodes, predicate| {
        let size = nodes.len();
        let passes = |&(node, at): &_| match value(&predicate.condition, &Focus::new(node, at, size), host) {
            Value::Double(number) => number == at as f64,
            other => other.to_boolean(),
        };
        nodes.into_iter().zip(1..).filter(passes).map(|(node, _)| node).collect()
    })
}

fn compare(operator: Comparison, left: &Value<'_>, right: &Value<'_>) -> bool {
    let texts = |side: &Value<'_>| match side {
        Value::Nodes(nodes) => Some(nodes.iter().map(|node| node.text().to_owned()).collect()),
        Value::Fragment(fragment) => Some(vec![fragment.text().to_owned()]),
        _ => None,
    };
    let string = |text: String| Value::String(text.into());
    let order = match (left, texts(left), right, texts(right)) {
        (_, Some(_), Value::Boolean(_), _) | (Value::Boolean(_), _, _, Some(_)) => {
            Some(left.to_boolean().cmp(&right.to_boolean()))
        }
        (_, Some(all), _, _) => return all.into_iter().any(|text| compare(operator, &string(text), right)),
        (_, _, _, Some(all)) => return all.into_iter().any(|text| compare(operator, left, &string(text))),
        _ if operator.is_ordering() => left.to_double().partial_cmp(&right.to_double()),
        (Value::Boolean(_), ..) | (_, _, Value::Boolean(_), _) => Some(left.to_boolean().cmp(&right.to_boolean())),
        (Value::String(left), _, Value::String(right), _) => Some(left.cmp(right)),
        _ => left.to_double().partial_cmp(&right.to_double()),
    };
    match operator {
        Comparison::Equal => order == Some(Ordering::Equal),
        Comparison::NotEqual => order != Some(Ordering::Equal),
        Comparison::Less => order == Some(Ordering::Less),
        Comparison::LessOrEqual => matches!(order, Some(Ordering::Less | Ordering::Equal)),
        Comparison::Greater => order == Some(Ordering::Greater),
        Comparison::GreaterOrEqual => matches!(order, Some(Ordering::Greater | Ordering::Equal)),
    }
}
