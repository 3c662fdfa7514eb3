//! Location paths, steps and predicates.

use super::parser::{Parsed, Parser};
use super::scanner::{Scanner, WrittenName};
use super::{Id, Kind, Predicate, Start, Step, Test};
use crate::error::{SyntaxError, excerpt};
use crate::{Axis, Dialect, NodeKind, name_hash};

const NODE_TYPES: [(&str, Option<NodeKind>); 4] = [
    ("node", None),
    ("text", Some(NodeKind::Text)),
    ("comment", Some(NodeKind::Comment)),
    ("processing-instruction", Some(NodeKind::ProcessingInstruction)),
];

impl<'s> Parser<'s> {
    /// A location path, or a primary expression with any predicates and steps after it.
    pub(super) fn path(&mut self) -> Parsed {
        let offset = self.scanner.start;
        let mut steps = Vec::new();
        let start = if self.scanner.at("/") {
            let mut ahead = self.scanner;
            if !ahead.eat("//") && ahead.eat("/") && !starts_step(ahead) {
                self.count_term()?;
                self.scanner = ahead;
                return Ok(self.planned_path(offset, Start::Root, steps));
            }
            Start::Root
        } else if starts_step(self.scanner) {
            self.refuse_bare_boolean()?;
            steps.push(self.step()?);
            Start::Context
        } else {
            let filter = self.filter()?;
            if !self.scanner.at("/") {
                return Ok(filter);
            }
            Start::Nodes(filter.into())
        };
        while self.scanner.at("/") {
            self.further_step(&mut steps)?;
        }
        Ok(self.planned_path(offset, start, steps))
    }

    /// `[active = true]` would compare with a child named `true`, and quietly select nothing.
    fn refuse_bare_boolean(&self) -> Parsed<()> {
        match self.scanner.word() {
            word @ ("true" | "false") if self.dialect == Dialect::Exact => {
                let hint = format!("write `{word}()`; an element of that name is `./{word}`");
                Err(self.scanner.error(format!("`{word}` needs parentheses"), hint))
            }
            _ => Ok(()),
        }
    }

    fn filter(&mut self) -> Parsed {
        let offset = self.scanner.start;
        let primary = self.primary()?;
        let predicates = self.predicates()?;
        Ok(if predicates.is_empty() {
            primary
        } else {
            self.kept(self.spanning(offset, Kind::Filter(primary.into(), predicates)))
        })
    }

    fn further_step(&mut self, steps: &mut Vec<Step>) -> Parsed<()> {
        let offset = self.scanner.start;
        let descends = self.scanner.eat("//") || !self.scanner.eat("/");
        if !starts_step(self.scanner) {
            let error = self.scanner.expected("a name after `/`", "`/` selects children; to divide, write `div`");
            return Err(SyntaxError { offset, ..error });
        }
        let mut step = self.step()?;
        if descends && step.axis == Axis::Child && !step.is_positional() {
            // The same nodes in one walk, and already in order.
            step.axis = Axis::Descendant;
        } else if descends {
            steps.push(any_node(Axis::DescendantOrSelf, offset));
        }
        steps.push(step);
        Ok(())
    }

    pub(super) fn step(&mut self) -> Parsed<Step> {
        self.count_term()?;
        let offset = self.scanner.start;
        if self.scanner.eat("..") {
            return Ok(any_node(Axis::Parent, offset));
        }
        if self.scanner.eat(".") {
            return Ok(any_node(Axis::Itself, offset));
        }
        let axis = self.axis()?;
        let offset = self.scanner.start;
        Ok(Step { axis, test: self.test(axis)?, predicates: self.predicates()?, offset, id: Id::new() })
    }

    fn axis(&mut self) -> Parsed<Axis> {
        if self.scanner.eat("@") {
            return Ok(Axis::Attribute);
        }
        let (word, mut ahead) = (self.scanner.word(), self.scanner);
        if !(ahead.eat(word) && ahead.eat("::")) {
            return Ok(Axis::Child);
        }
        let Some((_, axis)) = Axis::NAMED.into_iter().find(|(name, _)| *name == word) else {
            let names = Axis::NAMED.map(|(name, _)| name);
            let hint = mediator_diagnostic::suggest(word, names, &format!("the axes are {}", names.join(", ")));
            return Err(self.scanner.error(format!("there is no axis `{}`", excerpt(word)), hint));
        };
        self.scanner = ahead;
        Ok(axis)
    }

    fn test(&mut self, axis: Axis) -> Parsed<Test> {
        let kind = Some(axis.principal_kind());
        if self.scanner.eat("*") {
            return Ok(Test { kind, ..Test::default() });
        }
        let Some(name) = self.scanner.name() else {
            return Err(self.scanner.expected("a name", "write a name, `*`, `text()` or `node()`"));
        };
        if let Some(kind) = node_type(name)
            && self.scanner.eat("(")
        {
            let target = if kind == Some(NodeKind::ProcessingInstruction) { self.scanner.string()? } else { None };
            self.scanner.expect(")", "only `processing-instruction` takes an argument, which is a string")?;
            return Ok(Test { kind, local: target.map(with_hash), namespace: None });
        }
        let namespace = self.namespace_of(name)?.or((self.dialect == Dialect::Standard).then(Box::default));
        let local = (name.local != "*").then(|| with_hash(name.local));
        Ok(Test { kind, local, namespace })
    }

    fn predicates(&mut self) -> Parsed<Vec<Predicate>> {
        let mut predicates = Vec::new();
        let was_in_predicate = std::mem::replace(&mut self.in_predicate, true);
        while self.scanner.eat("[") {
            let condition = self.inner()?;
            predicates.extend(self.planned_predicates(condition));
            self.scanner.expect("]", "close the predicate")?;
        }
        self.in_predicate = was_in_predicate;
        Ok(predicates)
    }
}

/// A name before `(` starts a call, unless it is a node type.
pub(super) fn starts_step(mut ahead: Scanner<'_>) -> bool {
    match ahead.name() {
        Some(name) => !ahead.at("(") || node_type(name).is_some(),
        None => ahead.rest().starts_with(['@', '*', '.']) && !ahead.at_number(),
    }
}

/// The kind that a test such as `text()` asks for.
fn node_type(name: WrittenName<'_>) -> Option<Option<NodeKind>> {
    NODE_TYPES.into_iter().find(|(known, _)| name.prefix.is_none() && *known == name.local).map(|(_, kind)| kind)
}

pub(super) fn any_node(axis: Axis, offset: usize) -> Step {
    Step { axis, test: Test::default(), predicates: Vec::new(), offset, id: Id::new() }
}

fn with_hash(local: &str) -> (Box<str>, u32) {
    (local.into(), name_hash(local))
}
