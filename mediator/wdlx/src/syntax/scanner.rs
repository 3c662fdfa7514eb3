//! Words, symbols, strings, paths and expressions. There is no token list, since XPath has tokens of its own.

use mediator_diagnostic::suggest;
use mediator_xml::{is_name_char, is_name_start};
use mediator_xpath::{Dialect, Expression, SyntaxError};

use super::tree::{Expr, Name, Path, Step, Target};
use crate::duration::{MAX_DAYS, parse_duration};
use crate::report::At;

const MAX_NAME_CHARACTERS: usize = 200;

pub struct Failure {
    pub at: At,
    pub message: String,
    pub hint: String,
}

pub type Parsed<T> = Result<T, Failure>;

pub fn fail<T>(at: At, message: impl Into<String>, hint: impl Into<String>) -> Parsed<T> {
    Err(Failure { at, message: message.into(), hint: hint.into() })
}

/// Always rests on the start of a token, past spaces and comments.
#[derive(Clone, Copy)]
pub struct Scanner<'s> {
    text: &'s str,
    pub at: At,
    /// The end of the last token.
    pub after_last: At,
}

impl<'s> Scanner<'s> {
    pub fn new(text: &'s str, file: usize) -> Self {
        let at = At { file, offset: 0 };
        let mut scanner = Self { text, at, after_last: at };
        scanner.advance(0);
        scanner
    }

    fn rest(&self) -> &'s str {
        &self.text[self.at.offset..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// The spaces and comments since the last token.
    pub fn gap(&self) -> &'s str {
        &self.text[self.after_last.offset..self.at.offset]
    }

    fn advance(&mut self, bytes: usize) -> Name<'s> {
        let token = Name { text: &self.rest()[..bytes], at: self.at };
        self.after_last = self.at.plus(bytes);
        let mut rest = self.rest()[bytes..].trim_start();
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        self.at.offset = self.text.len() - rest.len();
        token
    }

    /// The name or number that comes next, else nothing.
    pub fn peek_word(&self) -> &'s str {
        leading_word(self.rest())
    }

    fn string_length(&self) -> Option<usize> {
        let quote = self.peek().filter(|c| matches!(c, '"' | '\''))?;
        Some(self.rest()[1..].find(quote)? + 2)
    }

    /// Takes a word, a string or one character.
    pub fn token(&mut self) -> Name<'s> {
        let one_character = self.peek().map_or(0, char::len_utf8);
        self.advance(self.string_length().unwrap_or_else(|| self.peek_word().len().max(one_character)))
    }

    pub fn eat(&mut self, symbol: char) -> bool {
        let found = self.peek() == Some(symbol);
        if found {
            self.advance(1);
        }
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.peek_word() == word;
        if found {
            self.advance(word.len());
        }
        found
    }

    /// Takes one of the keywords, if one comes next.
    pub fn eat_one_of<T: Copy>(&mut self, keywords: &[(&str, T)]) -> Option<T> {
        keywords.iter().find(|(word, _)| self.eat_word(word)).map(|(_, value)| *value)
    }

    pub fn one_of<T: Copy>(&mut self, keywords: &[(&str, T)], advice: &str) -> Parsed<T> {
        match self.eat_one_of(keywords) {
            Some(value) => Ok(value),
            None => self.expected_word(&keywords.iter().map(|(word, _)| *word).collect::<Vec<_>>(), advice),
        }
    }

    pub fn expect(&mut self, symbol: char, advice: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`"), &[], advice) }
    }

    pub fn expect_word(&mut self, word: &str, advice: &str) -> Parsed<()> {
        self.one_of(&[(word, ())], advice)
    }

    pub fn expected_word<T>(&self, words: &[&str], advice: &str) -> Parsed<T> {
        let quoted: Vec<_> = words.iter().map(|word| format!("`{word}`")).collect();
        self.expected(&quoted.join(" or "), words, advice)
    }

    /// Fails here, and suggests the one of `keywords` that the next word resembles.
    pub fn expected<T>(&self, what: &str, keywords: &[&str], advice: &str) -> Parsed<T> {
        let found = match (self.peek(), self.peek_word()) {
            (None, _) => "the end of the file".to_owned(),
            (Some('"' | '\''), _) => "a quote".to_owned(),
            (Some(symbol), "") => format!("`{}`", symbol.escape_debug()),
            (_, word) => format!("`{}`", &word[..word.floor_char_boundary(MAX_NAME_CHARACTERS)]),
        };
        let others = keywords.iter().copied().filter(|keyword| *keyword != self.peek_word());
        fail(self.at, format!("expected {what}, found {found}"), suggest(self.peek_word(), others, advice))
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name<'s>> {
        match self.peek() {
            Some(first) if is_name_start(first) => within_limit(self.token()),
            Some('$') => self.expected(what, &[], "leave out the `$` here; it belongs in expressions and targets"),
            _ => self.expected(what, &[], "a name starts with a letter or `_`"),
        }
    }

    /// The text between quotes, placed at the opening one.
    pub fn string(&mut self, what: &str) -> Parsed<Name<'s>> {
        let Some(length) = self.string_length() else {
            return self.expected(what, &[], "write it between a pair of quotes");
        };
        let quoted = self.advance(length);
        Ok(Name { text: &quoted.text[1..length - 1], ..quoted })
    }

    /// A name from the configuration, which needs quotes if it is not a word.
    pub fn outside_name(&mut self, what: &str) -> Parsed<Name<'s>> {
        if matches!(self.peek(), Some('"' | '\'')) { self.string(what) } else { self.name(what) }
    }

    /// `$name`, placed at the `$`.
    pub fn reference(&mut self) -> Parsed<Name<'s>> {
        let at = self.at;
        if self.peek() != Some('$') || !self.rest()[1..].starts_with(is_name_start) {
            return self.expected("`$` and a name", &[], "write the name as `$name`");
        }
        self.advance(1);
        Ok(Name { at, ..self.name("a name")? })
    }

    pub fn duration(&mut self) -> Parsed<i64> {
        let Some(milliseconds) = parse_duration(self.peek_word()) else {
            let advice = format!("write a whole number and ms, s, m, h or d, such as `90m`; at most `{MAX_DAYS}d`");
            return self.expected("a duration", &[], &advice);
        };
        self.token();
        Ok(milliseconds)
    }

    pub fn expression(&mut self) -> Parsed<Expr<'s>> {
        let (parsed, length) = Expression::parse_prefix(self.rest(), Dialect::Exact).or_else(failing_at(self.at))?;
        let Name { text, at } = self.advance(length);
        with_quoted_dates(Expr { text, at, parsed })
    }

    /// Read here rather than as XPath, which would take the `=` after it for a comparison.
    pub fn target(&mut self) -> Parsed<Target<'s>> {
        let path = self.path()?;
        let at = path.root.at;
        let anchor = path.steps.iter().rfind(|step| !step.is_plain).map(|step| {
            let text = &self.text[at.offset..step.end];
            with_quoted_dates(Expr {
                text,
                at,
                parsed: Expression::parse(text, Dialect::Exact).or_else(failing_at(at))?,
            })
        });
        Ok(Target { anchor: anchor.transpose()?, path })
    }

    pub fn path(&mut self) -> Parsed<Path<'s>> {
        let mut path = Path { root: self.reference()?, steps: Vec::new() };
        while self.eat('/') {
            let at = self.at;
            if self.eat('@') {
                self.name("an attribute's name")?;
                let end = self.after_last.offset;
                let text = &self.text[at.offset..end];
                if !text[1..].starts_with(is_name_start) {
                    return fail(at, "`@` stands apart from its name", "write `@name`");
                }
                path.steps.push(Step { name: Name { text, at }, is_plain: true, end });
                break;
            }
            let name = if self.peek() == Some('*') { self.token() } else { self.name("a field's name")? };
            let is_plain = name.text != "*" && self.peek() != Some('[');
            self.skip_predicates()?;
            path.steps.push(Step { name, is_plain, end: self.after_last.offset });
        }
        Ok(path)
    }

    fn skip_predicates(&mut self) -> Parsed<()> {
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                Some('[') => depth += 1,
                _ if depth == 0 => return Ok(()),
                Some(']') => depth -= 1,
                None | Some(';' | '{' | '}') => return self.expected("`]`", &[], "close the predicate"),
                Some(_) => {}
            }
            self.token();
        }
    }

    /// The names in the script's `# allow NAME` comments, those inside expressions included.
    pub fn allowances(mut self) -> Vec<Name<'s>> {
        let mut names = Vec::new();
        loop {
            let mut line_end = self.after_last;
            for line in self.gap().split_inclusive('\n') {
                line_end = line_end.plus(line.len());
                names.extend(allowance(line, line_end));
            }
            if self.token().text.is_empty() {
                return names;
            }
        }
    }
}

fn allowance(line: &str, line_end: At) -> Option<Name<'_>> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("allow")?;
    let rest = rest.strip_prefix([' ', '\t'])?.trim_start();
    let text = leading_word(rest).trim_end_matches('.');
    (!text.is_empty()).then_some(Name { text, at: At { offset: line_end.offset - rest.len(), ..line_end } })
}

fn leading_word(text: &str) -> &str {
    &text[..text.find(|c| !is_name_char(c)).unwrap_or(text.len())]
}

fn within_limit(name: Name) -> Parsed<Name> {
    if name.text.chars().count() > MAX_NAME_CHARACTERS {
        return fail(name.at, format!("a name has more than {MAX_NAME_CHARACTERS} characters"), "shorten it");
    }
    Ok(name)
}

/// Checked this early because a time after the date would give a syntax error that hides the cause.
fn with_quoted_dates(expression: Expr) -> Parsed<Expr> {
    match expression.parsed.unquoted_date() {
        Some(error) => failing_at(expression.at)(error),
        None => Ok(expression),
    }
}

fn failing_at<T>(start: At) -> impl Fn(SyntaxError) -> Parsed<T> {
    move |error| fail(start.plus(error.offset), error.message, error.hint)
}
