//! The grammar of patterns, from section 5.2 of XSLT 1.0.

use super::parser::{Parsed, Parser};
use super::paths::starts_step;
use super::{Start, Step};
use crate::Axis;
use crate::error::SyntaxError;

const FORM: &str = "a pattern is a path of children and attributes, which may start with `/`, `id(…)` or `key(…)`";

impl Parser<'_> {
    /// Each alternative: where it starts, and its steps, in segments that `//` separates.
    pub fn pattern(mut self) -> Parsed<Vec<(Start, Vec<Vec<Step>>)>> {
        let mut alternatives = vec![self.alternative()?];
        while self.scanner.eat("|") {
            alternatives.push(self.alternative()?);
        }
        if !self.scanner.rest().is_empty() {
            return Err(self.scanner.expected("`/`, `|` or the end of the pattern", FORM));
        }
        Ok(alternatives)
    }

    fn alternative(&mut self) -> Parsed<(Start, Vec<Vec<Step>>)> {
        self.count_term()?;
        let (mut segments, mut segment) = (Vec::new(), Vec::new());
        let start = if self.scanner.at("/") {
            Start::Root
        } else if starts_step(self.scanner) {
            segment.push(self.pattern_step()?);
            Start::Context
        } else {
            self.pattern_call()?
        };
        while self.scanner.at("/") {
            if self.scanner.eat("//") || !self.scanner.eat("/") {
                segments.push(std::mem::take(&mut segment));
            }
            let may_end = matches!(start, Start::Root) && segments.is_empty() && segment.is_empty();
            if may_end && !starts_step(self.scanner) {
                break;
            }
            segment.push(self.pattern_step()?);
        }
        segments.push(segment);
        Ok((start, segments))
    }

    fn pattern_call(&mut self) -> Parsed<Start> {
        let mut ahead = self.scanner;
        if !((ahead.eat("id") || ahead.eat("key")) && ahead.at("(")) {
            return Err(self.scanner.expected("a pattern", FORM));
        }
        Ok(Start::Nodes(self.primary()?.into()))
    }

    fn pattern_step(&mut self) -> Parsed<Step> {
        let offset = self.scanner.start;
        let step = self.step()?;
        if !matches!(step.axis, Axis::Child | Axis::Attribute) {
            let hint = "other axes can stand in a predicate, as in `a[ancestor::b]`";
            return Err(SyntaxError::new(offset, "a pattern can use only the child and attribute axes", hint));
        }
        Ok(step)
    }
}
