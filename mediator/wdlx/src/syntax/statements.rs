//! Statements, other than declarations, activities and calls.

use super::*;

pub const KEYWORDS: [&str; 23] = [
    "activity",
    "append",
    "await",
    "call",
    "deleteDocument",
    "documents",
    "end",
    "for",
    "forcePush",
    "forceRefresh",
    "goto",
    "if",
    "openDocument",
    "parallel",
    "raise",
    "remove",
    "repeat",
    "set",
    "states",
    "try",
    "variables",
    "wait",
    "while",
];

impl<'s> Parser<'s, '_> {
    pub(super) fn block(&mut self) -> Parsed<Block<'s>> {
        self.braced(Self::statement)
    }

    fn statement(&mut self) -> Parsed<Statement<'s>> {
        let word = self.scanner.peek_word();
        if !KEYWORDS.contains(&word) {
            return self.no_statement(word);
        }
        let at = self.scanner.token().at;
        let kind = match word {
            "variables" => self.variables(),
            "documents" => self.documents(),
            "activity" => self.activity(),
            "call" => self.call(),
            "if" => self.conditional(),
            "while" => self.while_loop(),
            "repeat" => self.repeat_loop(),
            "for" => self.for_loop().map(Kind::For),
            "parallel" => self.parallel(at),
            "states" => self.states(at),
            "try" => self.try_block(),
            _ => self.simple_statement(word),
        }?;
        Ok(Statement { at, kind })
    }

    fn no_statement<T>(&self, word: &str) -> Parsed<T> {
        let advice = match word {
            "exception" => "declare it outside the process",
            "else" => "it must follow the block of an `if`",
            "elif" | "elsif" | "elseif" | "elseIf" => "write `else if`",
            "catch" => "it must follow the block of a `try`",
            "branch" => "it must stand directly inside `parallel { … }`",
            "state" => "it must stand directly inside `states { … }`",
            _ if self.scanner.peek() == Some('$') => "to assign, write `set $name = value;`",
            _ => {
                let advice = "statements start with a word such as `activity`, `set` or `if`; comments with `#`";
                return self.scanner.expected("a statement", &KEYWORDS, advice);
            }
        };
        self.scanner.expected("a statement", &[], advice)
    }

    fn simple_statement(&mut self, keyword: &str) -> Parsed<Kind<'s>> {
        let scanner = &mut self.scanner;
        let kind = match keyword {
            "set" => {
                let target = scanner.target()?;
                scanner.expect('=', "write `set $name = value;` or `set $document/field = value;`")?;
                Kind::Set(target, scanner.expression()?)
            }
            "append" => Kind::Append(scanner.target()?, scanner.eat('=').then(|| scanner.expression()).transpose()?),
            "remove" => Kind::Remove(scanner.target()?),
            "openDocument" => self.open_document()?,
            "forceRefresh" => Kind::ForceRefresh(self.command_argument(keyword)?),
            "forcePush" => Kind::ForcePush(self.command_argument(keyword)?),
            "deleteDocument" => Kind::Delete(self.command_argument(keyword)?),
            "goto" => {
                Kind::Goto(scanner.name("a state")?, scanner.eat_word("if").then(|| scanner.expression()).transpose()?)
            }
            "raise" => Kind::Raise(scanner.name("an exception")?),
            "wait" => Kind::Wait(scanner.duration()?),
            "await" => Kind::Await(scanner.expression()?),
            _ => Kind::End,
        };
        self.semicolon(&[])?;
        Ok(kind)
    }

    fn open_document(&mut self) -> Parsed<Kind<'s>> {
        let advice = "write `openDocument(document, key);`";
        self.scanner.expect('(', advice)?;
        let document = self.scanner.name("a document")?;
        self.scanner.expect(',', advice)?;
        let key = self.scanner.expression()?;
        self.scanner.expect(')', advice)?;
        Ok(Kind::Open(document, key))
    }

    fn command_argument(&mut self, command: &str) -> Parsed<Name<'s>> {
        let advice = format!("write `{command}(document);`");
        self.scanner.expect('(', &advice)?;
        let document = self.scanner.name("a document")?;
        self.scanner.expect(')', &advice)?;
        Ok(document)
    }

    /// A chain of `else if` is a list, so its length does not count as nesting.
    fn conditional(&mut self) -> Parsed<Kind<'s>> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.scanner.expression()?, self.block()?));
            if !self.scanner.eat_word("else") {
                return Ok(Kind::If { arms, otherwise: Block::new() });
            }
            if !self.scanner.eat_word("if") {
                return Ok(Kind::If { arms, otherwise: self.block()? });
            }
        }
    }

    fn while_loop(&mut self) -> Parsed<Kind<'s>> {
        Ok(Kind::While(self.scanner.expression()?, self.block()?))
    }

    fn repeat_loop(&mut self) -> Parsed<Kind<'s>> {
        let body = self.block()?;
        self.scanner.expect_word("until", "write `repeat { … } until condition;`")?;
        let condition = self.scanner.expression()?;
        self.semicolon(&[])?;
        Ok(Kind::Repeat(body, condition))
    }

    fn for_loop(&mut self) -> Parsed<Loop<'s>> {
        let item = self.scanner.reference()?;
        self.scanner.expect_word("in", "write `for $item in $document/field { … }`")?;
        let mut as_path = self.scanner;
        let list = self.scanner.expression()?;
        let path = as_path.path().ok().filter(|_| as_path.at == self.scanner.at);
        Ok(Loop { item, list, path, body: self.block()? })
    }

    fn parallel(&mut self, at: At) -> Parsed<Kind<'s>> {
        if self.scanner.eat_word("for") {
            return self.for_loop().map(Kind::ParallelFor);
        }
        let advice = "write `parallel { branch { … } branch { … } }`";
        let branches = self.braced(|parser| {
            parser.scanner.expect_word("branch", advice)?;
            parser.block()
        })?;
        if branches.is_empty() && !self.skipped {
            self.report.error(at, "`parallel` has no branch", advice);
        }
        Ok(Kind::Parallel(branches))
    }

    fn states(&mut self, at: At) -> Parsed<Kind<'s>> {
        let advice = "write `states { state First { … } state Second { … } }`";
        let states = self.braced(|parser| {
            parser.scanner.expect_word("state", advice)?;
            Ok((parser.scanner.name("the state's name")?, parser.block()?))
        })?;
        if states.is_empty() && !self.skipped {
            self.report.error(at, "`states` has no state", advice);
        }
        Ok(Kind::States(states))
    }

    fn try_block(&mut self) -> Parsed<Kind<'s>> {
        let body = self.block()?;
        self.scanner.expect_word("catch", "write `try { … } catch Name { … }`")?;
        let mut catches = Vec::new();
        loop {
            if matches!(self.scanner.peek(), Some('{' | '(')) {
                let advice = "write `catch Name { … }`, or `catch Exception { … }` to catch them all";
                return self.scanner.expected("an exception", &[], advice);
            }
            catches.push((self.list(|parser| parser.scanner.name("an exception"))?, self.block()?));
            if !self.scanner.eat_word("catch") {
                return Ok(Kind::Try { body, catches });
            }
        }
    }
}
