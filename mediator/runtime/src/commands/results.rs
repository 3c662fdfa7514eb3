//! The main job: a result's business data goes to the sources and its flow-control data to the engine, in one commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use mediator_app::{Agent, App};
use mediator_engine::{Accepted, Input, OpenActivity};
use mediator_pages::{Answer as PageAnswer, Page, PageError, Posted, Request, Uptake};
use mediator_repository::{ActivityChange, ActivityRecord, Outcome};
use mediator_xml::Element;

use super::activities::finished;
use super::pages::request_of;
use super::{ActivityKey, PageCall, Workflow, stored_answer, until_uncontended};
use crate::commit::{Aborted, SourceStep};
use crate::error::{Code, Error};
use crate::files::Intake;
use crate::message::Message;
use crate::sources::Failure;
use crate::turn::Turn;
use crate::{Runtime, now};

pub struct Submission {
    pub key: ActivityKey,
    pub message: Message,
    /// The page that the result was posted to.
    pub page: Option<PageCall>,
}

pub struct Answer {
    pub workflow: Workflow,
    /// That of the page which the result was first posted to.
    pub page: Option<PageAnswer>,
}

/// What stopped a result's writes.
enum Setback {
    /// Of the write with this index, if it was a push.
    Source(Failure, Option<usize>),
    Page(PageError),
}

impl Submission {
    fn check_name(&self, name: &str) -> Result<(), Error> {
        match self.message.attribute("name") {
            Some(sent) if sent != name => Err(Error::new(
                Code::Invalid,
                format!("activity {} is {name}, and the result is for {sent}", self.key.pid),
            )),
            _ => Ok(()),
        }
    }
}

impl Runtime {
    pub async fn submit(self: &Arc<Self>, agent: &Arc<Agent>, submission: &Submission) -> Result<Answer, Error> {
        let (app, digest) = (&*self.app(), &submission.message.digest());
        until_uncontended(|| async move {
            let mut turn = self.turn(&submission.key.instance).await?;
            let page = match turn.find_activity(agent, submission.key.pid).await? {
                Ok(open) => {
                    let files = self.files_of_result(&agent.name, &submission.key, open, &submission.message).await?;
                    let job = Self::plan(app, &open, agent, submission, &files, digest)?;
                    turn.take_result(&job).await?
                }
                Err(record) => repeated(record, agent, submission, digest)?,
            };
            Ok(Answer { workflow: turn.answer(agent).await?, page })
        })
        .await
    }

    /// Divides a result between its pages and the engine. What neither takes, the engine refuses.
    fn plan<'a>(
        app: &'a App,
        open: &OpenActivity,
        agent: &'a Agent,
        submission: &'a Submission,
        files: &'a Intake,
        digest: &'a str,
    ) -> Result<Job<'a>, Error> {
        submission.check_name(open.name())?;
        let pages = Self::pages_for(app, open, agent, submission)?;
        let mut uptake = Uptake::default();
        // What a page only reads is stored nowhere.
        pages.iter().filter(|page| page.writes()).for_each(|page| uptake.add(page.uptake()));
        let (mut documents, mut for_pages) = (Vec::new(), Vec::new());
        for root in submission.message.documents() {
            // The engine keeps or refuses the whole of a parameter, so the pages may pass over parts of one.
            if open.has_parameter(&root.name.local) || !uptake.takes(root)? {
                documents.push(files.in_place_of(root));
            } else {
                for_pages.push(root);
            }
        }
        let input = submission.message.input(documents);
        Ok(Job { agent, submission, digest, pages, for_pages, input, files, flow: open.variables().to_vec() })
    }

    /// The activity's own page, and then the one that the result was posted to, if that is another.
    fn pages_for<'a>(
        app: &'a App,
        open: &OpenActivity,
        agent: &Agent,
        submission: &Submission,
    ) -> Result<Vec<&'a Page>, Error> {
        let mut pages = Vec::new();
        if let Some(path) = open.page() {
            let gone = || {
                Error::internal(format!("{} needs pages/{path}, which the app no longer has", submission.key.instance))
            };
            pages.push(&**app.pages.get(path).ok_or_else(gone)?);
        }
        if let Some(call) = submission.page.as_ref().filter(|call| Some(call.path.as_str()) != open.page()) {
            pages.push(Self::page_for(app, Some(agent), &call.path)?);
        }
        Ok(pages)
    }
}

/// The first answer's page output, if this is the result that the activity took.
fn repeated(
    record: ActivityRecord,
    agent: &Agent,
    submission: &Submission,
    digest: &str,
) -> Result<Option<PageAnswer>, Error> {
    submission.check_name(&record.name)?;
    match record.outcome {
        Outcome::Completed { performer, digest: taken, answer } if performer == agent.name && taken == digest => {
            Ok(answer.map(stored_answer::decode))
        }
        _ => Err(finished(&record, agent)),
    }
}

struct Job<'a> {
    agent: &'a Agent,
    submission: &'a Submission,
    digest: &'a str,
    pages: Vec<&'a Page>,
    /// The documents that the engine does not get.
    for_pages: Vec<&'a Element>,
    input: Input<'a>,
    files: &'a Intake,
    flow: Vec<(String, String)>,
}

impl Job<'_> {
    fn request(&self) -> Request<'_> {
        let (agent, root) = (Some(self.agent), self.submission.message.root());
        let request = match &self.submission.page {
            Some(call) => call.request(agent, Some(root)),
            None => Request { posted: Posted::Xml { root, text: None }, ..request_of(agent) },
        };
        Request { flow: &self.flow, ..request }
    }
}

impl Turn {
    /// Returns the output of the page that the result was posted to.
    async fn take_result(&mut self, job: &Job<'_>) -> Result<Option<PageAnswer>, Error> {
        let (pid, version) = (job.submission.key.pid, job.submission.message.attribute("version"));
        let mut accepted = match self.instance_mut().accept(pid, &job.agent.name, version, &job.input, now()) {
            Ok(accepted) => accepted,
            Err(refusal) => return self.save_changes().await.and(Err(refusal.into())),
        };
        let runtime = self.runtime.clone();
        let mut written = BTreeSet::new();
        for page in job.pages.iter().filter(|page| page.writes()) {
            written.extend(page.source(&job.request(), &runtime.sources)?.map(|source| source.name()));
        }
        for write in &accepted.writes {
            written.insert(runtime.sources.source_of(&write.collection)?);
        }
        let mut step = self.begin_step(written).await?;
        let output = match runtime.write_result(job, &mut accepted, &mut step).await {
            Ok(output) => output.filter(|_| job.submission.page.is_some()),
            Err(setback) => return Err(self.refuse(setback, step, &accepted).await.unwrap_or_else(|error| error)),
        };
        self.instance_mut().complete_activity(accepted, now());
        self.files.clone_from(&job.files.digests);
        let completed = ActivityChange::Completed {
            pid,
            performer: job.agent.name.clone(),
            digest: job.digest.to_owned(),
            answer: output.as_ref().map(stored_answer::encode),
        };
        match self.commit(step, Some(completed)).await {
            Ok(()) => Ok(output),
            Err(Aborted::Refused(error)) => Err(error.into()),
            Err(Aborted::Failed(error)) => Err(error),
        }
    }

    /// Rolls back, and returns what to tell the caller.
    async fn refuse(&mut self, setback: Setback, step: SourceStep, accepted: &Accepted) -> Result<Error, Error> {
        let (failure, index) = match setback {
            Setback::Source(failure, index) => (failure, index),
            Setback::Page(PageError::Source(error)) => (error.into(), None),
            Setback::Page(error) => return Ok(error.into()),
        };
        self.abandon(Some(step), &failure).await?;
        match (failure, index) {
            (Failure::Conflict { theirs, fields, .. }, Some(index)) => {
                let refusal = self.instance_mut().push_conflicted(accepted, &accepted.writes[index], &theirs, fields);
                self.save_changes().await?;
                Ok(refusal.into())
            }
            (failure, _) => Ok(failure.into()),
        }
    }
}

impl Runtime {
    /// Pushes come first, so that a page's rows can refer to a row that they create. Returns the last page's output.
    async fn write_result(
        &self,
        job: &Job<'_>,
        accepted: &mut Accepted,
        step: &mut SourceStep,
    ) -> Result<Option<PageAnswer>, Setback> {
        step.lock_in_order().await.map_err(|error| Setback::Source(error.into(), None))?;
        for (index, write) in accepted.writes.iter_mut().enumerate() {
            step.push(&self.sources, write, false).await.map_err(|failure| Setback::Source(failure, Some(index)))?;
        }
        self.run_pages(job, step).await.map_err(Setback::Page)
    }

    async fn run_pages(&self, job: &Job<'_>, step: &mut SourceStep) -> Result<Option<PageAnswer>, PageError> {
        let request = job.request();
        let (mut last, mut uptake) = (None, Uptake::default());
        for page in &job.pages {
            let source = page.source(&request, &self.sources)?;
            let mut reading = source.map(|source| source.begin_read_only());
            let transaction = source.and_then(|source| step.transaction(source.name())).or(reading.as_mut());
            uptake.add(&last.insert(Box::pin(page.write_result(&request, &self.sources, transaction)).await?).uptake);
        }
        job.for_pages.iter().try_for_each(|document| uptake.require(document))?;
        Ok(last)
    }
}
