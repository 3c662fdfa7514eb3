//! The form that starts an instance.

use axum::extract::Request;
use mediator_forms::Form;
use mediator_runtime::{Code, Destination, StartDescription, new_wfid};

use super::posted::{self, WFID};
use super::sheet::Sheet;
use super::{Done, Sent, Visit, parameters};
use crate::http::files::read_form;
use crate::http::{Outcome, Problem, detached};

impl Visit<'_> {
    pub async fn show_start(&self, wftype: &str) -> Outcome {
        let start = self.runtime.describe_start(self.agent, wftype)?;
        let form = Form::new(&start.schemas, &parameters::of_start(&start.parameters));
        self.show_start_sheet(&start, &self.sheet(form, vec![(WFID, new_wfid())], &[]).await).await
    }

    pub async fn post_start(&self, wftype: &str, request: Request) -> Result<Sent, Problem> {
        let start = self.runtime.describe_start(self.agent, wftype)?;
        let destination = &Destination::Start(wftype.to_owned());
        let post = &read_form(self.runtime, Some((self.agent, destination)), request).await?;
        let wfid = posted::hidden(&post.fields, WFID)?;
        let form = match self.fill(destination, &start.schemas, parameters::of_start(&start.parameters), post, &[WFID])
        {
            Ok(form) => form,
            // The app may have changed since the form was shown.
            Err(bad) => return self.unsent(bad.into(), &post.fields).await,
        };
        let message = form.result().map(|filled| posted::start(wfid, filled));
        let mut sheet = self.sheet(form, vec![(WFID, wfid.to_owned())], &[]).await;
        // A look-up may no longer offer what this very start has taken when it was first sent.
        if let Some(message) = message.transpose()?
            && (!sheet.form.has_faults() || self.runtime.has_started(self.agent, wftype, &message).await)
        {
            let (runtime, agent, wftype) = (self.runtime.clone(), self.agent.clone(), wftype.to_owned());
            match detached(async move { runtime.start_instance(&agent, &wftype, &message).await }).await {
                Ok((workflow, _)) => return Ok(Sent::Done(Done { name: start.name, workflow })),
                Err(error) => {
                    // Somebody went back to a form that they had sent, and changed it. They may want a second instance.
                    if error.code == Code::AlreadyStarted {
                        sheet.hidden = vec![(WFID, new_wfid())];
                    }
                    sheet.refuse(error);
                }
            }
        }
        self.show_start_sheet(&start, &sheet).await.map(Sent::Again)
    }

    async fn show_start_sheet(&self, start: &StartDescription, sheet: &Sheet) -> Outcome {
        self.show(sheet, &start.name, None, |xml| {
            xml.start("start").attribute("name", &start.name).attribute("wftype", &start.wftype).end();
        })
        .await
    }
}
