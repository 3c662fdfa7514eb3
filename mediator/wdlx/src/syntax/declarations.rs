//! Processes, exceptions, variables and documents.

use std::mem;

use mediator_diagnostic::suggest;
use mediator_document::OnConflict;
use mediator_engine::graph::{Mode, Push, Refresh};

use super::*;

const MODES: [(&str, Mode); 3] = [("in", Mode::In), ("inout", Mode::InOut), ("out", Mode::Out)];
const REFRESH: [(&str, Refresh); 3] =
    [("refresh", Refresh::Always), ("refreshOnDemand", Refresh::OnDemand), ("doNotRefresh", Refresh::Never)];
const PUSH: [(&str, Push); 3] =
    [("immediatePush", Push::Immediate), ("pushOnDemand", Push::OnDemand), ("doNotPush", Push::Never)];
const ON_CONFLICT: [(&str, OnConflict); 3] =
    [("merge", OnConflict::Merge), ("fail", OnConflict::Fail), ("overwrite", OnConflict::Overwrite)];

impl<'s> Parser<'s, '_> {
    pub(super) fn script(&mut self, program: &mut Program<'s>) {
        while self.scanner.peek().is_some() {
            if let Err(failure) = self.declaration(program) {
                self.recover(failure);
                self.skip_to_declaration();
            }
        }
    }

    /// After a `}` too many, the rest of the process would be an error for each statement.
    fn skip_to_declaration(&mut self) {
        while !self.is_past_process() && self.scanner.peek_word() != "exception" {
            self.scanner.eat('}');
            self.skip_statement();
        }
    }

    fn declaration(&mut self, program: &mut Program<'s>) -> Parsed<()> {
        if self.scanner.eat_word("process") {
            let name = self.scanner.name("the process's name")?;
            let process = self.process(name).inspect_err(|_| program.unreadable.push(name))?;
            program.processes.push(process);
            Ok(())
        } else if self.scanner.eat_word("exception") {
            let name = self.scanner.name("the exception's name")?;
            let parent = self.scanner.eat_word("extends").then(|| self.scanner.name("an exception")).transpose()?;
            program.exceptions.push(Exception { name, parent });
            self.semicolon(&["extends"])
        } else {
            self.scanner.expected_word(&["process", "exception"], "statements stand inside a process")
        }
    }

    fn process(&mut self, name: Name<'s>) -> Parsed<Process<'s>> {
        let mut id = self.id()?;
        let parameters = self.parenthesized(Self::parameter)?;
        if id.is_none() {
            id = self.id()?;
        }
        let started_by = self.scanner.eat_word("startedBy").then(|| self.started_by()).transpose()?;
        if self.scanner.peek() != Some('{') {
            let advice = "write `process Name id \"5\" (in a : Type) startedBy role R { … }`";
            return self.scanner.expected("`{`", &["startedBy"], advice);
        }
        self.skipped = false;
        let mut body = self.block()?;
        if mem::take(&mut self.skipped) {
            body.clear();
        }
        let end = At { offset: self.scanner.after_last.offset - 1, ..name.at };
        Ok(Process { name, id, parameters, started_by, body, end })
    }

    fn id(&mut self) -> Parsed<Option<Name<'s>>> {
        self.scanner.eat_word("id").then(|| self.scanner.string("the wftype")).transpose()
    }

    fn started_by(&mut self) -> Parsed<Who<'s>> {
        if self.scanner.eat_word("anyone") {
            return Ok(Who::Anyone);
        }
        self.role_or_agent(&["role", "agent", "anyone"], "write `role Name`, `agent name` or `anyone`")
    }

    pub(super) fn role_or_agent(&mut self, expected: &[&str], advice: &str) -> Parsed<Who<'s>> {
        if self.scanner.eat_word("role") {
            self.scanner.outside_name("a role").map(Who::Role)
        } else if self.scanner.eat_word("agent") {
            self.scanner.outside_name("an agent").map(Who::Agent)
        } else {
            self.scanner.expected_word(expected, advice)
        }
    }

    pub(super) fn mode(&mut self) -> Parsed<Mode> {
        self.scanner.one_of(&MODES, "each parameter starts with its mode")
    }

    fn parameter(&mut self) -> Parsed<Parameter<'s>> {
        let mode = self.mode()?;
        let (name, type_name) = self.name_and_type()?;
        let at = self.scanner.at;
        if self.binding()?.is_some() {
            let advice = "a called process uses its caller's; or pass the key, and open a document declared here";
            self.report.error(at, "a parameter cannot have `accessedBy`", advice);
        }
        Ok(Parameter { mode, name, type_name })
    }

    fn name_and_type(&mut self) -> Parsed<(Name<'s>, Name<'s>)> {
        let name = self.scanner.name("a name")?;
        self.scanner.expect(':', "write `name : type`")?;
        Ok((name, self.scanner.name("a type")?))
    }

    pub(super) fn variables(&mut self) -> Parsed<Kind<'s>> {
        let variables = self.list(|parser| {
            let (name, type_name) = parser.name_and_type()?;
            let initial = parser.scanner.eat('=').then(|| parser.scanner.expression()).transpose()?;
            Ok(Variable { name, type_name, initial })
        })?;
        self.semicolon(&[])?;
        Ok(Kind::Variables(variables))
    }

    pub(super) fn documents(&mut self) -> Parsed<Kind<'s>> {
        let documents = self.list(|parser| {
            let (name, type_name) = parser.name_and_type()?;
            Ok(Document { name, type_name, binding: parser.binding()? })
        })?;
        self.semicolon(&clause_keywords())?;
        Ok(Kind::Documents(documents))
    }

    fn binding(&mut self) -> Parsed<Option<Binding<'s>>> {
        if !self.scanner.eat_word("accessedBy") {
            let word = self.scanner.peek_word();
            if clause_keywords().contains(&word) {
                let message = format!("`{word}` needs `accessedBy`");
                return fail(self.scanner.at, message, "write `accessedBy COLLECTION` before it");
            }
            return Ok(None);
        }
        let collection = self.scanner.outside_name("a collection")?;
        let policies = self.policies()?;
        let mut on_conflict = OnConflict::default();
        if self.scanner.eat_word("onConflict") {
            on_conflict = self.scanner.one_of(&ON_CONFLICT, "the default is `merge`")?;
        }
        Ok(Some(Binding { collection, policies, on_conflict }))
    }

    fn policies(&mut self) -> Parsed<Option<(Refresh, Push)>> {
        let at = self.scanner.at;
        match (self.scanner.eat_one_of(&REFRESH), self.scanner.eat_one_of(&PUSH)) {
            (Some(refresh), Some(push)) => Ok(Some((refresh, push))),
            (None, None) => Ok(None),
            (Some(_), None) => {
                let advice = "add `immediatePush`, `pushOnDemand` or `doNotPush`; or give neither, for direct access";
                let hint = suggest(self.scanner.peek_word(), PUSH.map(|(word, _)| word), advice);
                fail(at, "a refresh policy needs a push policy after it", hint)
            }
            (None, Some(_)) => {
                let advice = "add `refresh`, `refreshOnDemand` or `doNotRefresh`; or give neither, for direct access";
                fail(at, "a push policy needs a refresh policy before it", advice)
            }
        }
    }
}

fn clause_keywords() -> Vec<&'static str> {
    [&["accessedBy", "onConflict"][..], &REFRESH.map(|(word, _)| word), &PUSH.map(|(word, _)| word)].concat()
}
