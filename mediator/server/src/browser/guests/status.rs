//! The pages of a link that holds no form.

use axum::http::StatusCode;
use mediator_forms::{display, display_file, label};
use mediator_runtime::{Code, Error, GuestPass, Workflow};
use mediator_xml::Element;

use crate::browser::OpenScreen;
use crate::http::{Outcome, render, workflows};

const VIEW: &str = "guest";

pub async fn instance(screen: &OpenScreen, pass: &GuestPass, workflow: &Workflow) -> Outcome {
    let shown = screen.show(VIEW, &label(&pass.process), |xml| {
        xml.start("instance").attribute("wfid", &workflow.key.wfid);
        xml.attribute("state", workflows::state_name(workflow.status));
        render::optional(xml, "expires", pass.expires.map(render::time));
        for link in &workflow.links {
            xml.start("activity").attribute("label", label(&link.name));
            xml.attribute("link", render::guest_href(&link.token));
            render::optional(xml, "subject", link.subject.as_ref());
            render::optional(xml, "due", link.due.map(render::time));
            xml.end();
        }
        xml.start("results");
        for (name, value) in &workflow.data.variables {
            display(xml, name, &Element::with_text(name.as_str(), value), None);
        }
        for (name, document) in &workflow.data.documents {
            if workflow.files.contains(name) {
                display_file(xml, name, document.root());
            } else {
                display(xml, name, document.root(), None);
            }
        }
        xml.end().end();
    });
    shown.await
}

pub async fn completed(screen: &OpenScreen) -> Outcome {
    screen.show(VIEW, "Thank you", |xml| _ = xml.start("completed").end()).await
}

pub async fn lapsed(screen: &OpenScreen, home: Option<&str>) -> Outcome {
    let shown = screen.show(VIEW, "This link has expired", |xml| {
        render::optional(xml.start("lapsed"), "home", home.map(render::guest_href));
        xml.end();
    });
    shown.status(StatusCode::GONE).await
}

/// For a link that could not be followed.
pub async fn refused(screen: &OpenScreen, error: Error) -> Outcome {
    let (element, title, status) = match error.code {
        Code::NotFound => ("unknown", "This link does not work", StatusCode::NOT_FOUND),
        Code::InstanceEnded => ("expired", "This link has expired", StatusCode::GONE),
        _ => return Err(error.into()),
    };
    screen.show(VIEW, title, |xml| _ = xml.start(element).end()).status(status).await
}
