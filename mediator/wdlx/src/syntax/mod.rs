//! The parser: recursive descent that reports a broken statement and goes on at the next.

mod activity;
mod declarations;
mod scanner;
mod statements;
mod tree;

pub use scanner::Scanner;
use scanner::{Failure, Parsed, fail};
pub use tree::*;

use crate::Script;
use crate::report::{At, Report};

/// Bounds the recursion of the parser and of everything that walks its tree.
const MAX_NESTING: usize = 64;

pub fn parse<'s>(scripts: &'s [Script], report: &mut Report<'s>) -> Program<'s> {
    let mut program = Program::default();
    for (file, script) in scripts.iter().enumerate() {
        let scanner = Scanner::new(&script.text, file);
        for name in scanner.allowances() {
            report.allow(name);
        }
        Parser { scanner, report, nesting: 0, skipped: false }.script(&mut program);
    }
    program
}

struct Parser<'s, 'r> {
    scanner: Scanner<'s>,
    report: &'r mut Report<'s>,
    nesting: usize,
    /// Part of the current process was skipped after an error.
    skipped: bool,
}

impl Parser<'_, '_> {
    /// The items between a pair of braces.
    fn braced<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.nesting == MAX_NESTING {
            let message = format!("blocks are nested more than {MAX_NESTING} deep");
            return fail(self.scanner.at, message, "move the inner ones into a process, and call it");
        }
        self.scanner.expect('{', "a block stands in braces, even if it has one statement")?;
        self.nesting += 1;
        let mut items = Vec::new();
        while self.scanner.peek() != Some('}') && !self.is_past_process() {
            match item(self) {
                Ok(item) => items.push(item),
                Err(failure) => self.recover(failure),
            }
        }
        self.nesting -= 1;
        self.scanner.expect('}', "a block before this is never closed")?;
        Ok(items)
    }

    fn is_past_process(&self) -> bool {
        self.scanner.peek().is_none() || self.scanner.peek_word() == "process"
    }

    /// One or more items with commas between them.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.scanner.eat(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses, which may be empty or left out.
    fn parenthesized<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.scanner.eat('(') || self.scanner.eat(')') {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.scanner.expect(')', "put `,` between the entries and `)` after the last")?;
        Ok(items)
    }

    /// Ends a statement at which one of `keywords` could also stand.
    fn semicolon(&mut self, keywords: &[&str]) -> Parsed<()> {
        if self.scanner.eat(';') {
            return Ok(());
        }
        let next = self.scanner.peek_word();
        let ends_here = self.scanner.gap().contains('\n') && statements::KEYWORDS.contains(&next);
        if ends_here || matches!(self.scanner.peek(), None | Some('}')) {
            self.report.error(self.scanner.after_last, "`;` is missing", "end the statement with `;`");
            return Ok(());
        }
        self.scanner.expected("`;`", keywords, "end the statement with `;`")
    }

    fn unsupported(&mut self, at: At, what: &str, advice: &str) {
        self.report.error(at, format!("this version does not support `{what}`"), advice);
    }

    fn recover(&mut self, failure: Failure) {
        self.report.error(failure.at, failure.message, failure.hint);
        self.skipped = true;
        self.skip_statement();
    }

    /// Stops after the statement's `;` or last block, or before the `}` of the block that holds it.
    fn skip_statement(&mut self) {
        let mut depth = 0_usize;
        while let Some(next) = self.scanner.peek() {
            if depth == 0 && (next == '}' || self.starts_process()) {
                return;
            }
            self.scanner.token();
            match next {
                '{' => depth += 1,
                '}' => depth -= 1,
                _ => {}
            }
            let goes_on = next == '}' && matches!(self.scanner.peek_word(), "else" | "catch" | "until");
            if depth == 0 && matches!(next, ';' | '}') && !goes_on {
                return;
            }
        }
    }

    /// Inside a statement, `process` could also be a name.
    fn starts_process(&self) -> bool {
        self.scanner.peek_word() == "process" && self.scanner.gap().ends_with('\n')
    }
}
