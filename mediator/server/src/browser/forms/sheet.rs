//! A form on its screen, with whatever stood in the way of its last post.

use axum::http::StatusCode;
use mediator_forms::{Form, label};
use mediator_runtime::{Code, Error};
use mediator_xml::Writer;

use super::Visit;
use crate::http::{Outcome, Problem, render};

pub struct Sheet {
    pub form: Form,
    /// Fields that must come back as they are.
    pub hidden: Vec<(&'static str, String)>,
    has_all_answers: bool,
    /// What no change to a field would mend.
    setback: Option<Problem>,
}

impl Sheet {
    pub fn refuse(&mut self, error: Error) {
        match error.code {
            Code::SourceRefused => self.form.refuse(&at_only_field(&error.message).unwrap_or(error.message)),
            Code::Invalid => self.form.refuse(&error.message),
            _ => self.setback = Some(error.into()),
        }
    }

    fn status(&self) -> StatusCode {
        match &self.setback {
            Some(problem) => problem.status(),
            None if self.form.has_faults() => StatusCode::UNPROCESSABLE_ENTITY,
            None => StatusCode::OK,
        }
    }

    fn write(&self, xml: &mut Writer, address: &str, file_limit: usize) {
        xml.start("post").attribute("action", address).attribute("file-limit", file_limit.to_string());
        for (name, value) in &self.hidden {
            xml.start("hidden").attribute("name", name).attribute("value", value).end();
        }
        xml.end();
        if let Some(problem) = &self.setback {
            write_setback(xml, problem);
        }
        if !self.has_all_answers {
            xml.start("look-up-failed").end();
        }
        self.form.write(xml);
    }
}

/// The refusal of an update that changed a single field, worded as that field's fault.
fn at_only_field(message: &str) -> Option<String> {
    let (document, rest) = message.split_once("`: updating `")?.1.split_once("` (")?;
    let (field, reason) = rest.split_once("): ")?;
    (!field.contains(',')).then(|| format!("{document}/{field}: the database refused this: {reason}"))
}

pub fn write_setback(xml: &mut Writer, problem: &Problem) {
    xml.start("setback").attribute("code", problem.code());
    render::flag(xml, "passing", problem.status() == StatusCode::SERVICE_UNAVAILABLE);
    xml.text(problem.detail()).end();
}

impl Visit<'_> {
    /// `flow` is for look-ups in pages that read the activity's variables.
    pub(super) async fn sheet(
        &self,
        mut form: Form,
        hidden: Vec<(&'static str, String)>,
        flow: &[(String, String)],
    ) -> Sheet {
        let has_all_answers = self.look_up(&mut form, flow).await;
        Sheet { form, hidden, has_all_answers, setback: None }
    }

    /// `about` writes what the form is for.
    pub(super) async fn show(
        &self,
        sheet: &Sheet,
        name: &str,
        stylesheet: Option<&str>,
        about: impl FnOnce(&mut Writer),
    ) -> Outcome {
        let shown = self.screen.show("form", &label(name), |xml| {
            about(xml);
            sheet.write(xml, self.address, self.runtime.config().limits.file_bytes);
        });
        match stylesheet {
            Some(file) => shown.styled_by(file).status(sheet.status()).await,
            None => shown.status(sheet.status()).await,
        }
    }
}
