//! `activity` and `call`.

use std::num::NonZeroU32;

use mediator_engine::graph::Retry;

use super::*;

const CLAUSES: [&str; 7] = ["except", "page", "form", "subject", "priority", "within", "retry"];

impl<'s> Parser<'s, '_> {
    pub(super) fn call(&mut self) -> Parsed<Kind<'s>> {
        let name = self.scanner.name("a process")?;
        let arguments = self.parenthesized(Self::argument)?;
        self.semicolon(&[])?;
        Ok(Kind::Call(name, arguments))
    }

    fn argument(&mut self) -> Parsed<Argument<'s>> {
        let mode = self.mode()?;
        Ok(Argument { mode, name: self.scanner.name("a variable or document")?, optional: false, fields: None })
    }

    fn activity_argument(&mut self) -> Parsed<Argument<'s>> {
        let mut argument = self.argument()?;
        if self.scanner.peek() == Some('(') {
            argument.fields = Some(self.parenthesized(|parser| parser.scanner.name("a field"))?);
        }
        argument.optional = self.scanner.eat('?');
        Ok(argument)
    }

    pub(super) fn activity(&mut self) -> Parsed<Kind<'s>> {
        let name = self.scanner.name("the activity's name")?;
        let arguments = self.parenthesized(Self::activity_argument)?;
        self.scanner.expect_word("by", "say who performs it: `by role R`, `by agent A`, `by starter` or `by guest`")?;
        let who = self.performer()?;
        let mut activity = Activity {
            name,
            arguments,
            who,
            except: Vec::new(),
            page: None,
            form: None,
            subject: None,
            priority: None,
            within: None,
            retry: None,
        };
        let mut retry_at = None;
        while CLAUSES.contains(&self.scanner.peek_word()) {
            let keyword = self.scanner.token();
            self.clause(keyword, &mut activity)?;
            retry_at = retry_at.or(activity.retry.map(|_| keyword.at));
        }
        self.semicolon(&CLAUSES)?;
        if let (Some(at), None) = (retry_at, activity.within) {
            self.report.error(
                at,
                "`retry` needs `within`",
                "it offers the activity again after a time-out, so set one",
            );
        }
        Ok(Kind::Activity(Box::new(activity)))
    }

    fn performer(&mut self) -> Parsed<Who<'s>> {
        let at = self.scanner.at;
        if self.scanner.eat_word("program") {
            self.scanner.outside_name("a program")?;
            self.unsupported(at, "by program", "let the program sign in as an agent, and write `by agent NAME`");
        } else if self.scanner.eat_word("guest") {
            return Ok(Who::Guest);
        } else if !self.scanner.eat_word("starter") {
            let advice = "write `role Name`, `agent name`, `starter` or, for whoever is given its link, `guest`";
            return self.role_or_agent(&["role", "agent", "starter", "guest"], advice);
        }
        Ok(Who::Starter)
    }

    fn clause(&mut self, keyword: Name<'s>, activity: &mut Activity<'s>) -> Parsed<()> {
        let repeated = match keyword.text {
            "page" => activity.page.replace(self.scanner.string("the page's path")?).is_some(),
            "within" => activity.within.replace(self.scanner.duration()?).is_some(),
            "retry" => activity.retry.replace(self.retry()?).is_some(),
            "form" => activity.form.replace(self.scanner.string("the form's path")?).is_some(),
            "subject" => activity.subject.replace(self.scanner.expression()?).is_some(),
            "priority" => activity.priority.replace(self.scanner.expression()?).is_some(),
            _ => {
                activity.except.extend(self.list(Self::performers)?.concat());
                false
            }
        };
        if repeated {
            self.report.error(keyword.at, format!("`{}` is given twice", keyword.text), "keep one");
        }
        Ok(())
    }

    fn performers(&mut self) -> Parsed<Vec<Name<'s>>> {
        let advice = "write `except performer(Activity)`";
        self.scanner.expect_word("performer", advice)?;
        self.scanner.expect('(', advice)?;
        let activities = self.list(|parser| parser.scanner.name("an activity"))?;
        self.scanner.expect(')', advice)?;
        Ok(activities)
    }

    fn retry(&mut self) -> Parsed<Retry> {
        let advice = "write `retry 3 every 10s`";
        let Ok(times) = self.scanner.peek_word().parse::<NonZeroU32>() else {
            return self.scanner.expected(&format!("a count from 1 to {}", u32::MAX), &[], advice);
        };
        self.scanner.token();
        self.scanner.expect_word("every", advice)?;
        Ok(Retry { times: times.get(), pause_milliseconds: self.scanner.duration()? })
    }
}
