//! Literals that cannot work where they stand.
//!
//! The parser accepts them, since it also reads the scripts of instances that are already running.

use mediator_xml::{ScalarType, Shape};

use super::{Comparison, Expr, Kind, Predicate, Start, Step};
use crate::error::{SyntaxError, excerpt};
use crate::tree::Axis;
use crate::{Moment, Value};

/// What is known of a value before the expression runs.
#[derive(Clone)]
pub enum Declared {
    Scalar(ScalarType),
    Nodes(Shape),
}

impl Declared {
    fn scalar(&self) -> Option<ScalarType> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            Self::Nodes(shape) => shape.scalar(),
        }
    }

    fn after(self, step: &Step) -> Option<Self> {
        let Self::Nodes(shape) = &self else { return None };
        let field = match (step.axis, &step.test.local) {
            (Axis::Itself, _) => return Some(self),
            (Axis::Attribute, Some((name, _))) => shape.attribute(name),
            _ => shape.field(step.child_name()?),
        };
        field.map(|field| Self::Nodes(field.shape))
    }
}

/// How a literal of the type is written, for hints.
pub fn literal_example(scalar: ScalarType) -> &'static str {
    match scalar {
        ScalarType::Boolean => "`true()` or `false()`",
        ScalarType::Integer => "a whole number, such as `3`",
        ScalarType::Decimal => "a number, such as `2.50`",
        ScalarType::String => "text in quotes",
        ScalarType::Date => "a date, such as `'2030-01-31'`",
        ScalarType::DateTime => "a time, such as `'2030-01-31T09:00:00Z'`",
    }
}

/// `2027-01-31` is a subtraction to XPath.
pub(crate) fn unquoted_date(source: &str, expr: &Expr) -> Option<SyntaxError> {
    const FORM: &str = "0000-00-00";
    let fits = |(byte, form): (u8, u8)| if form == b'0' { byte.is_ascii_digit() } else { byte == form };
    let text = source[expr.span.start..].get(..FORM.len())?;
    (matches!(expr.kind, Kind::Literal(_)) && text.bytes().zip(FORM.bytes()).all(fits)).then(|| {
        let hint = format!("put a date or time in quotes, as in `'{text}'`; to subtract, put spaces around each minus");
        SyntaxError::new(expr.span.start, format!("`{text}` is a subtraction, not a date"), hint)
    })
}

pub(crate) struct Literals<'a> {
    pub source: &'a str,
    pub variables: &'a dyn Fn(&str) -> Option<Declared>,
    pub misfits: Vec<SyntaxError>,
}

impl Literals<'_> {
    /// Checks the literals in `expr`, and gives its type if it is a variable or field whose type is known.
    pub fn check(&mut self, expr: &Expr, context: Option<&Declared>) -> Option<Declared> {
        match &expr.kind {
            Kind::Variable(name) => return (self.variables)(name),
            Kind::Path(path) => return self.path(&path.start, &path.steps, context),
            Kind::Filter(primary, predicates) => {
                let declared = self.check(primary, context);
                return self.filtered(declared, predicates);
            }
            Kind::Compare(first, rest) => self.comparisons(first, rest, context),
            _ => {
                for operand in expr.operands() {
                    self.check(operand, context);
                    if matches!(expr.kind, Kind::Calculate(..) | Kind::Negate(_)) {
                        self.require_quantity(operand, "arithmetic needs one; to join text, use `concat(a, b)`");
                    }
                }
            }
        }
        None
    }

    fn path(&mut self, start: &Start, steps: &[Step], context: Option<&Declared>) -> Option<Declared> {
        let mut declared = match start {
            Start::Context => context.cloned(),
            Start::Root => None,
            Start::Nodes(nodes) => self.check(nodes, context),
        };
        for step in steps {
            declared = self.filtered(declared.and_then(|declared| declared.after(step)), &step.predicates);
        }
        declared
    }

    fn filtered(&mut self, declared: Option<Declared>, predicates: &[Predicate]) -> Option<Declared> {
        for predicate in predicates {
            self.check(&predicate.condition, declared.as_ref());
        }
        declared
    }

    /// Only the first comparison of a chain is between two operands as they are written.
    fn comparisons(&mut self, first: &Expr, rest: &[(Comparison, Expr)], context: Option<&Declared>) {
        let left = self.check(first, context);
        for (position, (comparison, operand)) in rest.iter().enumerate() {
            let right = self.check(operand, context);
            if position == 0 {
                self.compared(first, *comparison, right.as_ref());
                self.compared(operand, *comparison, left.as_ref());
            }
        }
    }

    fn compared(&mut self, side: &Expr, comparison: Comparison, other: Option<&Declared>) {
        let Some(scalar) = other.and_then(Declared::scalar).filter(|scalar| *scalar != ScalarType::String) else {
            if comparison.is_ordering() {
                self.require_quantity(side, "only those have an order; a date is written `'2030-01-31'`");
            }
            return;
        };
        let is_moment = matches!(scalar, ScalarType::Date | ScalarType::DateTime);
        let fits = match side.string() {
            // This holds for every value that is there, as its author expects.
            Some("") => comparison == Comparison::NotEqual,
            Some(text) if is_moment => Moment::parse(text).is_some(),
            Some(text) if scalar == ScalarType::Boolean => Value::parse(scalar, text).is_ok(),
            Some(text) => Value::parse(ScalarType::Decimal, text).is_ok(),
            None => !(is_moment && side.is_plain_number()),
        };
        if !fits {
            let hint = match side.string() {
                Some("") => "to test for an absent value, use `empty(…)`".to_owned(),
                _ => format!("write {}", literal_example(scalar)),
            };
            self.refuse(side, &format!("is compared with a value of type {scalar}, and is not one"), hint);
        }
    }

    fn require_quantity(&mut self, operand: &Expr, hint: &str) {
        if operand.string().is_some_and(|text| Value::String(text.into()).interpreted().is_err()) {
            self.refuse(operand, "is not a number, date or duration", hint.to_owned());
        }
    }

    fn refuse(&mut self, literal: &Expr, reason: &str, hint: String) {
        let message = format!("`{}` {reason}", excerpt(&self.source[literal.span.clone()]));
        self.misfits.push(SyntaxError::new(literal.span.start, message, hint));
    }
}

impl Expr {
    pub(super) fn string(&self) -> Option<&str> {
        if let Kind::Literal(Value::String(text)) = &self.kind { Some(text) } else { None }
    }

    /// A number literal, or arithmetic on nothing else.
    fn is_plain_number(&self) -> bool {
        match &self.kind {
            Kind::Calculate(..) | Kind::Negate(_) => self.operands().into_iter().all(Self::is_plain_number),
            kind => matches!(kind, Kind::Literal(Value::Decimal(_))),
        }
    }
}
