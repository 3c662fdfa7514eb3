//! A post whose form cannot be shown again. What was typed is not lost: it is shown, and can be sent once more.

use std::sync::Arc;

use axum::extract::Request;
use mediator_forms::label;
use mediator_runtime::Runtime;

use super::sheet::write_setback;
use super::{Sent, Visit};
use crate::browser::{Fields, OpenScreen};
use crate::http::files::read_form;
use crate::http::{Outcome, Problem, render};

pub async fn signed_out(runtime: &Arc<Runtime>, screen: &OpenScreen, address: &str, request: Request) -> Outcome {
    let fields = &read_form(runtime, None, request).await?.fields;
    show(screen, address, Problem::unauthenticated("your session has ended"), fields).await
}

impl Visit<'_> {
    pub(super) async fn unsent(&self, problem: Problem, fields: &Fields) -> Result<Sent, Problem> {
        show(self.screen, self.address, problem, fields).await.map(Sent::Again)
    }
}

async fn show(screen: &OpenScreen, address: &str, problem: Problem, fields: &Fields) -> Outcome {
    let shown = screen.show("form-unsent", "Not saved", |xml| {
        write_setback(xml, &problem);
        xml.start("post").attribute("action", address);
        for (name, value) in &fields.0 {
            xml.start("hidden").attribute("name", name).attribute("value", value);
            render::optional(xml, "label", (!name.starts_with("m:")).then(|| path_label(name)));
            xml.end();
        }
        xml.end();
    });
    let mut response = shown.await?;
    problem.set_status(&mut response);
    Ok(response)
}

/// `order/row[2]/count` gives "Order, Row 2, Count".
fn path_label(name: &str) -> String {
    let step = |step: &str| label(&step.replace('[', "_").replace([']', '@'], ""));
    name.split('/').map(step).collect::<Vec<_>>().join(", ")
}
