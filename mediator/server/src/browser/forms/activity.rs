//! An activity's form. A post is read against the version that the form was made from, and never a newer one: a field
//! that was left as shown must not undo what somebody has changed since.

use axum::extract::Request;
use mediator_app::App;
use mediator_forms::Form;
use mediator_runtime::{ActivityDescription, ActivityKey, Code, Destination, Error, Submission};
use mediator_xml::Writer;

use super::posted::{self, CLAIM, REFRESH, RELEASE, SHOWN, VERSION};
use super::sheet::Sheet;
use super::{Done, Sent, Visit, parameters};
use crate::browser::{Fields, workflow_label};
use crate::http::files::{FormWithFiles, read_form};
use crate::http::{Outcome, Problem, detached, render};

impl Visit<'_> {
    pub async fn show_activity(&self, key: &ActivityKey) -> Outcome {
        let activity = self.runtime.describe_activity(self.agent, key).await?;
        let version = self.runtime.invocation(self.agent, key).await?.version;
        let shown = self.runtime.data_at(self.agent, key, &version).await?;
        let form = Form::new(&activity.schemas, &parameters::of_activity(&activity.arguments, &shown, &[]));
        let hidden = vec![(SHOWN, version.clone()), (VERSION, version)];
        self.show_activity_sheet(key, &activity, &self.sheet(form, hidden, &shown.variables).await).await
    }

    pub async fn post_activity(&self, key: &ActivityKey, request: Request) -> Result<Sent, Problem> {
        let mut post =
            read_form(self.runtime, Some((self.agent, &Destination::Activity(key.clone()))), request).await?;
        let refusal = self.change_claim(key, &mut post.fields).await.err();
        let outcome = self.take_result(key, &post, refusal).await;
        if let Ok(Sent::Done(_)) = outcome {
            return outcome;
        }
        // The twin of a double click can finish the activity at any point of the way above.
        match (self.runtime.taken_result(self.agent, key, &posted::identity(&post.fields)).await, outcome) {
            (Ok(Some((name, workflow))), _) => Ok(Sent::Done(Done { name, workflow })),
            (_, Ok(again)) => Ok(again),
            (_, Err(problem)) => self.unsent(problem, &post.fields).await,
        }
    }

    /// Obeys the button for that, if it was pressed. The rest of the post then only brings the entries back.
    async fn change_claim(&self, key: &ActivityKey, fields: &mut Fields) -> Result<(), Error> {
        let mut names = fields.0.iter_mut().map(|(name, _)| name);
        let button = names.find(|name| [CLAIM, RELEASE].contains(&name.as_str()));
        let Some(button) = button.filter(|_| !self.agent.is_guest()) else { return Ok(()) };
        let claims = std::mem::replace(button, REFRESH.to_owned()) == CLAIM;
        let (runtime, agent, key) = (self.runtime.clone(), self.agent.clone(), key.clone());
        detached(
            async move { if claims { runtime.claim(&agent, &key).await } else { runtime.release(&agent, &key).await } },
        )
        .await
    }

    /// `refusal` is that of a claim. An error means that the form cannot be shown again.
    async fn take_result(
        &self,
        key: &ActivityKey,
        post: &FormWithFiles,
        refusal: Option<Error>,
    ) -> Result<Sent, Problem> {
        let activity = self.runtime.describe_activity(self.agent, key).await?;
        let version = posted::hidden(&post.fields, VERSION)?;
        let mut sheet = self.read(key, &activity, post, version).await?;
        if let Some(error) = refusal {
            sheet.refuse(error);
        } else if let Some(filled) = sheet.form.result() {
            let message = posted::result(version, filled)?.with_identity(posted::identity(&post.fields));
            let submission = Submission { key: key.clone(), message, page: None };
            let (runtime, agent) = (self.runtime.clone(), self.agent.clone());
            let error = match detached(async move { runtime.submit(&agent, &submission).await }).await {
                Ok(answer) => return Ok(Sent::Done(Done { name: activity.name, workflow: answer.workflow })),
                Err(error) if matches!(error.code, Code::ActivityFinished | Code::InstanceEnded) => {
                    return Err(error.into());
                }
                Err(error) => error,
            };
            if let Some(conflicts) = &error.conflicts {
                sheet = self.read(key, &activity, post, &conflicts.version).await?;
            }
            sheet.refuse(error);
        }
        self.show_activity_sheet(key, &activity, &sheet).await.map(Sent::Again)
    }

    async fn read(
        &self,
        key: &ActivityKey,
        activity: &ActivityDescription,
        post: &FormWithFiles,
        version: &str,
    ) -> Result<Sheet, Problem> {
        let first = posted::hidden(&post.fields, SHOWN)?;
        let shown = self.runtime.data_at(self.agent, key, first).await?;
        let latest =
            if version == first { Vec::new() } else { self.runtime.data_at(self.agent, key, version).await?.documents };
        let parameters = parameters::of_activity(&activity.arguments, &shown, &latest);
        let form =
            self.fill(&Destination::Activity(key.clone()), &activity.schemas, parameters, post, &[SHOWN, VERSION])?;
        let hidden = vec![(SHOWN, first.to_owned()), (VERSION, version.to_owned())];
        Ok(self.sheet(form, hidden, &shown.variables).await)
    }

    async fn show_activity_sheet(&self, key: &ActivityKey, activity: &ActivityDescription, sheet: &Sheet) -> Outcome {
        self.show(sheet, &activity.name, activity.form.as_deref(), |xml| {
            write_activity(xml, &self.runtime.app(), key, activity);
            parameters::write_copies(xml, self.runtime, &activity.arguments);
        })
        .await
    }
}

fn write_activity(xml: &mut Writer, app: &App, key: &ActivityKey, activity: &ActivityDescription) {
    let (wftype, wfid) = (&key.instance.wftype, &key.instance.wfid);
    xml.start("activity").attribute("name", &activity.name).attribute("pid", key.pid.to_string());
    xml.attribute("wftype", wftype).attribute("wfid", wfid).attribute("priority", activity.priority.to_string());
    xml.attribute("workflow", workflow_label(app, wftype))
        .attribute("workflow-href", render::workflow_href(wftype, wfid));
    render::optional(xml, "subject", activity.subject.as_ref());
    render::optional(xml, "due", activity.due.map(render::time));
    render::flag(xml, "shared", activity.is_shared);
    render::flag(xml, "claimed", activity.is_claimed);
    xml.end();
}
