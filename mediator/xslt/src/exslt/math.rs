//! Extremes, powers and trigonometry.

use std::f64::consts;

use mediator_xpath::{NodeRef, Reads, Type, Value, parse_double};

use super::{Function, Outcome, node_set, nodes};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("min", 1..=1, Type::Number, |_, arguments| extreme(&arguments[0], f64::min).map(Value::Double)),
    Function::new("max", 1..=1, Type::Number, |_, arguments| extreme(&arguments[0], f64::max).map(Value::Double)),
    Function::new("lowest", 1..=1, Type::Nodes, |_, arguments| extreme_nodes(&arguments[0], f64::min)),
    Function::new("highest", 1..=1, Type::Nodes, |_, arguments| extreme_nodes(&arguments[0], f64::max)),
    Function::new("abs", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::abs)),
    Function::new("sqrt", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::sqrt)),
    Function::new("exp", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::exp)),
    Function::new("log", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::ln)),
    Function::new("sin", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::sin)),
    Function::new("cos", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::cos)),
    Function::new("tan", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::tan)),
    Function::new("asin", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::asin)),
    Function::new("acos", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::acos)),
    Function::new("atan", 1..=1, Type::Number, |_, arguments| unary(arguments, f64::atan)),
    Function::new("atan2", 2..=2, Type::Number, |_, arguments| binary(arguments, f64::atan2)),
    Function::new("power", 2..=2, Type::Number, |_, arguments| binary(arguments, f64::powf)),
    Function::new("constant", 2..=2, Type::Number, |_, arguments| {
        constant(&arguments[0].to_text(), arguments[1].to_double()).map(Value::Double)
    }),
    Function {
        reads: Reads::Anything,
        ..Function::new("random", 0..=0, Type::Number, |_, _| Ok(Value::Double(fastrand::f64())))
    },
];

/// `SQRRT2` is EXSLT's own spelling.
const CONSTANTS: [(&str, f64); 7] = [
    ("PI", consts::PI),
    ("E", consts::E),
    ("SQRRT2", consts::SQRT_2),
    ("LN2", consts::LN_2),
    ("LN10", consts::LN_10),
    ("LOG2E", consts::LOG2_E),
    ("SQRT1_2", consts::FRAC_1_SQRT_2),
];

fn unary<'t>(arguments: &[Value], operation: fn(f64) -> f64) -> Outcome<'t> {
    Ok(Value::Double(operation(arguments[0].to_double())))
}

fn binary<'t>(arguments: &[Value], operation: fn(f64, f64) -> f64) -> Outcome<'t> {
    Ok(Value::Double(without_nan(operation, arguments[0].to_double(), arguments[1].to_double())))
}

/// Rust's `min`, `max` and `powf` can make a number of NaN, which would hide a missing value.
fn without_nan(operation: fn(f64, f64) -> f64, left: f64, right: f64) -> f64 {
    if left.is_nan() || right.is_nan() { f64::NAN } else { operation(left, right) }
}

fn number_of(node: &NodeRef) -> f64 {
    parse_double(node.text())
}

fn extreme(value: &Value, choose: fn(f64, f64) -> f64) -> Result<f64, String> {
    Ok(nodes(value)?.iter().map(number_of).reduce(|best, next| without_nan(choose, best, next)).unwrap_or(f64::NAN))
}

fn extreme_nodes<'t>(value: &Value<'t>, choose: fn(f64, f64) -> f64) -> Outcome<'t> {
    let wanted = extreme(value, choose)?;
    node_set(nodes(value)?.iter().copied().filter(|node| number_of(node) == wanted))
}

/// EXSLT leaves open what the precision counts. As in libxslt it is characters, the point among them.
fn constant(name: &str, precision: f64) -> Result<f64, String> {
    let Some((_, value)) = CONSTANTS.iter().find(|(known, _)| *known == name) else {
        return Err(format!("`{name:.80}` is none of the constants {}", CONSTANTS.map(|(known, _)| known).join(", ")));
    };
    let mut digits = value.to_string();
    digits.truncate(precision as usize);
    Ok(parse_double(&digits))
}
