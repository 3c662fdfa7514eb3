//! The ways to run a page.

use mediator_sources::{Source, Transaction};

use crate::output::{Chunks, Output};
use crate::page::Page;
use crate::parameter::{Parameters, Scope};
use crate::request::{Answer, Request, Sources};
use crate::run::{Connection, PageError, Run};
use crate::uptake::business_data;

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

impl Page {
    /// The source that the page runs on for this request.
    pub fn source<'s>(&self, request: &Request, sources: &'s dyn Sources) -> Result<Option<&'s Source>, PageError> {
        self.chosen_source(&Parameters::new(request, self.scope())?, sources)
    }

    pub(crate) fn chosen_source<'s>(
        &self,
        parameters: &Parameters,
        sources: &'s dyn Sources,
    ) -> Result<Option<&'s Source>, PageError> {
        Ok(self.connection.as_ref().map(|name| sources.source(name.get(parameters))).transpose()?)
    }

    pub(crate) fn scope(&self) -> Scope<'_> {
        Scope::new(&self.listed, &self.cookies, &self.trusted)
    }

    /// Runs the page read-only. A large output goes to `out` as it comes, where nothing stands in the way of that.
    pub async fn read(
        &self,
        request: &Request<'_>,
        sources: &dyn Sources,
        out: &mut dyn Output,
    ) -> Result<Answer, PageError> {
        request.posted.root().map_or(Ok(()), |root| self.uptake.admit(root, self.writes()))?;
        let mut run = Run::new(self, *request, sources, Chunks::streamed(out))?;
        run.connection = Connection::for_reading(self.chosen_source(&run.parameters, sources)?, self.needs);
        self.answer(&mut run).await
    }

    /// Runs the page read-only, and sends all of its XML to `out` without a stylesheet. Every failure is an error.
    pub async fn read_data(
        &self,
        request: &Request<'_>,
        sources: &dyn Sources,
        out: &mut dyn Output,
    ) -> Result<(), PageError> {
        let mut run = Run::new(self, *request, sources, Chunks::streamed(out))?;
        run.connection = Connection::for_reading(self.chosen_source(&run.parameters, sources)?, self.needs);
        run.may_show_errors = false;
        self.content.run(&mut run, None, true).await?;
        let rest = std::mem::take(&mut run.out.text);
        drop(run);
        Ok(out.send(rest.into_bytes()).await?)
    }

    /// Runs the page in the caller's transaction on [its source](Page::source), and commits nothing. After an error or
    /// a [failure](crate::Head::failure), the caller must not either.
    pub async fn write(
        &self,
        request: &Request<'_>,
        sources: &dyn Sources,
        tx: Option<&mut Transaction>,
    ) -> Result<Answer, PageError> {
        request.posted.root().map_or(Ok(()), |root| self.uptake.admit(root, self.writes()))?;
        let answer = self.answer(&mut self.writing(request, sources, tx)?).await?;
        if let Some(root) = request.posted.root().filter(|_| self.writes() && answer.head.failure.is_none()) {
            business_data(root).into_iter().try_for_each(|part| answer.uptake.require(part))?;
        }
        Ok(answer)
    }

    /// As [`Page::write`], for the result of an activity. Every failure is an error, and the caller must refuse the
    /// data that nothing [takes](crate::Uptake::takes).
    pub async fn write_result(
        &self,
        request: &Request<'_>,
        sources: &dyn Sources,
        tx: Option<&mut Transaction>,
    ) -> Result<Answer, PageError> {
        let mut run = self.writing(request, sources, tx)?;
        run.may_show_errors = false;
        let answer = self.answer(&mut run).await?;
        // `check` knows only the current scripts, and an older instance may name a page that has since got a ROLLBACK.
        if run.is_rolled_back {
            return Err(PageError::Failed("the page of an activity's result cannot roll back".to_owned()));
        }
        Ok(answer)
    }

    fn writing<'a>(
        &'a self,
        request: &Request<'a>,
        sources: &'a dyn Sources,
        tx: Option<&'a mut Transaction>,
    ) -> Result<Run<'a>, PageError> {
        let mut run = Run::new(self, *request, sources, Chunks::until_commit())?;
        run.connection = tx.map_or(Connection::None, Connection::Transaction);
        run.may_write = true;
        Ok(run)
    }

    async fn answer<'a>(&'a self, run: &mut Run<'a>) -> Result<Answer, PageError> {
        let style = self.stylesheets.choose(run.request.user_agent);
        run.out.text.push_str(DECLARATION);
        self.content.run(run, style, style.is_none()).await?;
        // A reader's connection can go back to its pool while the stylesheet runs.
        run.connection = Connection::None;
        let mut text = std::mem::take(&mut run.out.text);
        text.push('\n');
        let mut head = run.head();
        let body = match style.and_then(|style| style.sheet(&run.parameters)) {
            None => text.into_bytes(),
            Some(sheet) => {
                let result = sheet.publish(text, &run.parameters).await?;
                head.content_type = Some(result.content_type);
                result.bytes
            }
        };
        Ok(Answer { head, body, uptake: std::mem::take(&mut run.uptake) })
    }
}
