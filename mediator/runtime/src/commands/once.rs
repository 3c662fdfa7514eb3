//! A post to a page that writes once, however often it is sent: a double click, a reload, or a program's second try.

use std::time::Duration;

use mediator_document::Version;
use mediator_engine::encode;
use mediator_pages::{Answer, Cookie, Head, ONCE, Page, Posted, Request, Session};
use mediator_sources::Source;
use mediator_sources::receipts::posts::{self, Post};
use serde::{Deserialize, Serialize};

use super::pages::commit;
use crate::error::{Code, Error};
use crate::seal::{seal, unseal};
use crate::{Runtime, milliseconds, now};

/// Between anonymous callers, only the key keeps one from getting another's answer.
const MIN_KEY_CHARACTERS: usize = 20;

const MAX_KEPT_BYTES: usize = 64 << 10;
const KEEP: Duration = Duration::from_secs(24 * 60 * 60);

/// A browser shows the answer to the last click, and takes its cookies, so that answer must be the first one's.
#[derive(Serialize, Deserialize)]
struct KeptAnswer {
    /// A digest of the request's cookies and session. With others, the answer is not this caller's, or out of date.
    browser: String,
    content_type: Option<String>,
    cookies: Vec<Cookie>,
    session: Option<Session>,
    #[serde(with = "serde_bytes")]
    body: Vec<u8>,
}

fn digest(value: &impl Serialize) -> String {
    Version::of(&encode(value)).to_string()
}

fn browser_of(request: &Request) -> String {
    digest(&request.browser.map(|browser| (&browser.cookies, &browser.session)))
}

impl Runtime {
    /// As [`Runtime::write_page`], unless this caller has posted the same to this page with this key.
    pub async fn write_page_once(
        &self,
        page: &Page,
        path: &str,
        key: &str,
        request: &Request<'_>,
    ) -> Result<Answer, Error> {
        if key.chars().count() < MIN_KEY_CHARACTERS {
            let message = format!("`{ONCE}` must be a random text of at least {MIN_KEY_CHARACTERS} characters");
            return Err(Error::new(Code::Invalid, message));
        }
        let mut transaction = self.source_with_receipts(page, request).await?.begin();
        let xml = if let Posted::Xml { text, .. } = request.posted { text } else { None };
        let key = &digest(&(request.agent, path, key, request.parameters, xml));
        let post = Post { repository: self.repository.id(), key };
        if let Some(sealed) = post.claim(&mut transaction, now()).await? {
            return self.first_answer(key, &sealed, request);
        }
        let answer = page.write(request, &self.sources, Some(&mut transaction)).await?;
        if answer.head.failure.is_none() {
            post.record_answer(&mut transaction, &self.seal_answer(key, &answer, request)).await?;
            commit(transaction).await?;
        }
        Ok(answer)
    }

    async fn source_with_receipts(&self, page: &Page, request: &Request<'_>) -> Result<&Source, Error> {
        let source = page.source(request, &self.sources)?.filter(|source| source.uses_receipts());
        let source =
            source.ok_or_else(|| Error::new(Code::Invalid, format!("`{ONCE}` needs a source with receipts")))?;
        Ok(self.sources.writable(source.name()).await?)
    }

    /// Sealed, because others may read the source.
    fn seal_answer(&self, key: &str, Answer { head, body, .. }: &Answer, request: &Request) -> String {
        let kept = (body.len() <= MAX_KEPT_BYTES).then(|| KeptAnswer {
            browser: browser_of(request),
            content_type: head.content_type.clone(),
            cookies: head.cookies.clone(),
            session: head.session.clone(),
            body: body.clone(),
        });
        seal(&self.seal_secret, &format!("answer to {key}"), &encode(&kept))
    }

    fn first_answer(&self, key: &str, sealed: &str, request: &Request) -> Result<Answer, Error> {
        let kept = unseal(&self.seal_secret, &format!("answer to {key}"), sealed)
            .and_then(|bytes| rmp_serde::from_slice::<Option<KeptAnswer>>(&bytes).ok()?)
            .filter(|kept| kept.browser == browser_of(request));
        let KeptAnswer { content_type, cookies, session, body, .. } =
            kept.ok_or_else(|| Error::new(Code::AlreadySent, "this was sent before, and has been saved once"))?;
        Ok(Answer { head: Head { content_type, cookies, session, failure: None }, body, ..Answer::default() })
    }

    pub(crate) async fn prune_posts(&self, source: &Source) -> Result<(), Error> {
        Ok(posts::prune(source, self.repository.id(), now() - milliseconds(KEEP)).await?)
    }
}
