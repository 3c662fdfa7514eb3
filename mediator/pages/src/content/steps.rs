//! Runs a page's content, and decides what becomes of an action that fails.

use std::ops::Range;

use mediator_xml::escape_text;

use super::{Act, Content, Step, push_attribute};
use crate::action::{Action, push_status};
use crate::parameter::Setting;
use crate::run::{PageError, Run};
use crate::stylesheet::Style;

impl Content {
    /// With `may_release`, the output is let go as soon as no later action can change the head.
    pub async fn run<'a>(
        &'a self,
        run: &mut Run<'a>,
        style: Option<&Style>,
        mut may_release: bool,
    ) -> Result<(), PageError> {
        let shows_errors = style.is_some_and(Style::shows_errors);
        let mut claims = Vec::new();
        let mut next = 0;
        while let Some(step) = self.steps.get(next) {
            if may_release && next >= self.settled {
                may_release = false;
                run.out.release(run.head());
            }
            next += 1;
            match step {
                Step::Text(text) => run.out.text.push_str(text),
                Step::If { condition, end } if !condition.holds(&run.parameters) => next = *end,
                Step::If { .. } => {}
                Step::Act(act) => claims.extend(act.run(run, shows_errors).await?.map(|output| (act, output))),
            }
        }
        if run.is_rolled_back {
            for (act, output) in claims.into_iter().rev() {
                let mut status = String::new();
                push_status(&mut status, &act.name, "result", "Rolled back");
                run.out.text.replace_range(output, &status);
            }
        }
        Ok(())
    }
}

impl Act {
    /// If the action wrote, returns where its output is. That is true only if the page commits.
    async fn run<'a>(&'a self, run: &mut Run<'a>, shows_errors: bool) -> Result<Option<Range<usize>>, PageError> {
        if run.request.posted.root().is_some() {
            run.uptake.add_action(&self.action);
        }
        if run.is_rolled_back && self.needs.writes && !matches!(self.action, Action::IncludePage(_)) {
            let result = if run.has_failed() { "Skipped after an error" } else { "Skipped after ROLLBACK" };
            push_status(&mut run.out.text, &self.name, "result", result);
            return Ok(None);
        }
        let (start, writes, failures) = (run.out.text.len(), run.writes, run.failures.len());
        let outcome = match self.action.run(run).await {
            Ok(()) => run.out.send_if_full().await,
            failed => failed,
        };
        match outcome {
            Ok(()) => {}
            Err(error)
                if run.may_show_errors && (shows_errors || self.error_param.is_some()) && error.can_be_shown() =>
            {
                run.out.text.truncate(start);
                self.push_error(&mut run.out.text, &error);
                run.fail(error);
            }
            Err(error) => return Err(error),
        }
        // An included page may have shown a failure of its own.
        if run.failures.len() > failures {
            run.roll_back();
            if let Some(name) = &self.error_param {
                run.parameters.set(name, Setting::Values(vec!["Error".to_owned()]))?;
            }
        }
        Ok((run.writes > writes && !run.is_rolled_back).then_some(start..run.out.text.len()))
    }

    fn push_error(&self, out: &mut String, error: &PageError) {
        out.push_str("<xsql-error");
        push_attribute(out, "action", &self.name);
        out.push_str("><message>");
        escape_text(out, &error.to_string());
        out.push_str("</message></xsql-error>");
    }
}
