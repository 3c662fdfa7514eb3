//! The names and fields in expressions.

use std::collections::BTreeSet;

use mediator_engine::graph::{Formula, Slot};
use mediator_xml::{ScalarType, Schemas, Shape, is_name};
use mediator_xpath::{Declared, Environment, EvalError, Value, literal_example};

use super::{Lowering, Symbol, slips};
use crate::facts::{AccessKind, Action};
use crate::syntax::{Expr, Name, Scanner};

const ADD_IT: &str = "add it to the type's schema, or correct the name";

impl Lowering<'_, '_> {
    /// An expression that the next node evaluates.
    pub(super) fn formula(&mut self, expression: &Expr) -> Formula {
        self.formula_in_target(expression, None)
    }

    /// Naming the `target` of an edit is not a read of it.
    pub(super) fn formula_in_target(&mut self, expression: &Expr, target: Option<Slot>) -> Formula {
        let mut reads = BTreeSet::new();
        for (text, offset) in expression.parsed.variables() {
            let at = expression.at.plus(offset);
            if let Some(Symbol { slot, .. }) = self.resolve(Name { text, at })
                && reads.insert(slot)
                && Some(slot) != target
            {
                self.access(slot, at, AccessKind::Direct(Action::Read));
            }
        }
        for (root, steps) in expression.parsed.child_paths() {
            if let Some(symbol) = self.visible.get(root).cloned() {
                self.follow(&symbol, steps.iter().map(|&(text, at)| Name { text, at: expression.at.plus(at) }));
            }
        }
        for misfit in expression.parsed.misfits(&|name| self.declared_type(name)) {
            self.report.error(expression.at.plus(misfit.offset), misfit.message, misfit.hint);
        }
        if expression.parsed.needs_context() {
            self.report_bare_path(expression);
        }
        self.expressions.push(expression.text.to_owned());
        Formula { expression: self.expressions.len() - 1, reads: reads.into_iter().collect() }
    }

    fn declared_type(&self, name: &str) -> Option<Declared> {
        let symbol = self.visible.get(name).filter(|symbol| !symbol.is_broken)?;
        match symbol.slot {
            Slot::Variable(variable) => Some(Declared::Scalar(self.process.variables[variable].scalar_type)),
            _ => symbol.shape.clone().map(Declared::Nodes),
        }
    }

    fn report_bare_path(&mut self, expression: &Expr) {
        let (at, hint) = match bare_words(expression.text).into_iter().find(|word| self.visible.contains_key(word.text))
        {
            Some(Name { text, at }) => (at.offset, format!("did you mean `${text}`?")),
            None => (0, "start each path at a document, as in `$order/total`, and put text in quotes".to_owned()),
        };
        self.report.error(expression.at.plus(at), "a path does not start with `$`", hint);
    }

    /// Checks that each step is a field of the one before, and gives the last one's shape if that is known.
    pub(super) fn follow<'n>(&mut self, root: &Symbol, steps: impl IntoIterator<Item = Name<'n>>) -> Option<Shape> {
        let mut steps = steps.into_iter().peekable();
        let root_name = self.process.name_of(root.slot).to_owned();
        if let (Slot::Variable(_), Some(step), false) = (root.slot, steps.peek(), root.is_broken) {
            let message = format!("`{root_name}` is a variable, so it has no field `{}`", step.text);
            self.report.error(step.at, message, "only documents have fields; to divide, write `div`");
        }
        let mut owner = root_name.as_str();
        let mut shape = root.shape.clone()?;
        let is_unknown = |step: &Name| !shape.is_open() && is_name(step.text) && shape.field(step.text).is_none();
        if let Some(first) = steps.next_if(is_unknown) {
            let hint = format!("`${owner}` is the root element already, so leave out `/{}`", first.text);
            let fits_without = steps.peek().is_some_and(|second| shape.field(second.text).is_some());
            if self.is_root_name(&shape, owner, first.text) {
                self.report.error(first.at, no_field(owner, first), hint);
            } else {
                self.unknown_field(&shape, owner, first, if fits_without { &hint } else { ADD_IT });
            }
            return None;
        }
        for step in steps {
            shape = self.field(&shape, owner, step)?;
            owner = step.text;
        }
        Some(shape)
    }

    /// Whether a document's root element is likely to be called `name`.
    fn is_root_name(&self, shape: &Shape, document: &str, name: &str) -> bool {
        let is_its_type = |schemas: &Schemas| {
            let mut namesakes = schemas.names().filter(|known| known.eq_ignore_ascii_case(name));
            namesakes.any(|known| schemas.shape(known).as_ref() == Some(shape))
        };
        document.eq_ignore_ascii_case(name) || self.globals.surroundings.schemas.is_some_and(is_its_type)
    }

    fn field(&mut self, shape: &Shape, owner: &str, step: Name) -> Option<Shape> {
        let attribute = step.text.strip_prefix('@');
        let field = attribute.map_or_else(|| shape.field(step.text), |attribute| shape.attribute(attribute));
        if field.is_none() && step.text != "*" && !shape.is_open() {
            match attribute {
                Some(name) => self.report.error(step.at, format!("`{owner}` has no attribute `{name}`"), ADD_IT),
                None => self.unknown_field(shape, owner, step, ADD_IT),
            }
        }
        field.map(|field| field.shape)
    }

    fn unknown_field(&mut self, shape: &Shape, owner: &str, step: Name, advice: &str) {
        let message = no_field(owner, step);
        if let Some(hint) = slips::run_together(step.text, |part| shape.field(part).is_some()) {
            return self.report.error(step.at, message, hint);
        }
        let names: Vec<_> = shape.fields().map(|field| field.name.local).collect();
        self.report.unknown(step, message, names.iter().map(String::as_str), advice);
    }

    /// Converts a literal as the engine will, so that the two cannot disagree.
    pub(super) fn check_literal(&mut self, value: &Expr, scalar: ScalarType) {
        let convert = || value.parsed.evaluate(None, &Nothing)?.to_lexical(scalar);
        if is_literal(value.text) && convert().is_err() {
            let hint = format!("write {}", literal_example(scalar));
            self.report.error(value.at, format!("`{}` is not of type {scalar}", value.text), hint);
        }
    }
}

fn no_field(owner: &str, step: Name) -> String {
    format!("`{owner}` has no field `{}`", step.text)
}

fn is_literal(text: &str) -> bool {
    let is_string = text.starts_with(['"', '\'']) && Scanner::new(text, 0).token().text == text;
    let is_number = text.chars().all(|c| c.is_ascii_digit() || c == '.' || c == '-');
    is_string || is_number || matches!(text, "true()" | "false()")
}

/// The words that start a path: no variable, later step, function or part of a predicate. Offsets are into `text`.
fn bare_words(text: &str) -> Vec<Name<'_>> {
    let mut scanner = Scanner::new(text, 0);
    let (mut words, mut previous, mut predicates) = (Vec::new(), "", 0);
    while scanner.peek().is_some() {
        let token = scanner.token();
        predicates += i64::from(token.text == "[") - i64::from(token.text == "]");
        let starts_path = !matches!(previous, "$" | "/" | "@" | ":") && scanner.peek() != Some('(');
        if predicates == 0 && starts_path && is_name(token.text) {
            words.push(token);
        }
        previous = token.text;
    }
    words
}

/// A literal reads no variable and no clock.
struct Nothing;

impl<'t> Environment<'t> for Nothing {
    fn variable(&self, name: &str) -> Result<Value<'t>, EvalError> {
        Err(EvalError::new(format!("`{name}` has no value yet")))
    }

    fn now_milliseconds(&self) -> i64 {
        0
    }
}
