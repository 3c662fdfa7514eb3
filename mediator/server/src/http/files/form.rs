//! A posted form that may hold files.

use std::future::ready;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use futures_util::TryStreamExt;
use mediator_app::Agent;
use mediator_runtime::{Code, Destination, Error, FileDocument, Runtime};

use super::{declared_type, incoming, media_type};
use crate::browser::Fields;
use crate::http::Problem;
use crate::http::client::ClientAddress;
use crate::http::multipart::{FilePart, MultipartForm};

const MAX_FILES: usize = 100;

/// How far the connection may be ahead of the parser.
const READ_AHEAD_BYTES: usize = 2 << 20;

pub struct FormWithFiles {
    /// A file has become its id, under its [`upload_field`] and in place of any id that came there.
    pub fields: Fields,
    /// The fields whose files were not stored, each with the reason.
    pub refused: Vec<(String, String)>,
}

pub fn upload_field(name: &str) -> String {
    format!("m:file:{name}")
}

/// Without an `uploader`, every file is refused.
pub async fn read_form(
    runtime: &Arc<Runtime>,
    uploader: Option<(&Agent, &Destination)>,
    request: Request,
) -> Result<FormWithFiles, Problem> {
    let Some(declared) = declared_type(&request).filter(MultipartForm::is) else {
        return Ok(FormWithFiles { fields: Fields::from_request(request, runtime).await?, refused: Vec::new() });
    };
    let ClientAddress(client) = ClientAddress::of(runtime.config(), request.headers(), request.extensions())?;
    let limits = runtime.config().limits;
    let (meter, mut total) = (Arc::new(Meter::new(limits.body_bytes)), 0);
    let most = limits.body_bytes.saturating_add(limits.unused_upload_bytes);
    if request.body().size_hint().lower() > most as u64 {
        return Err(Problem::too_large(most));
    }
    let arrivals = meter.clone();
    let body = incoming::paced(request.into_body(), limits.slow_client).and_then(move |bytes| {
        total += bytes.len();
        ready(if total > most { Err(Problem::too_large(most)) } else { arrivals.add(bytes.len()).map(|()| bytes) })
    });
    Receiver { runtime, uploader, client, meter }.read(MultipartForm::new(&declared, body)?).await
}

/// Holds whatever is not a file's content to the limit on a body, since that stays in memory.
struct Meter {
    bytes: AtomicUsize,
    limit: usize,
}

impl Meter {
    fn new(limit: usize) -> Self {
        Self { bytes: AtomicUsize::new(0), limit }
    }

    fn add(&self, arrived: usize) -> Result<(), Problem> {
        self.bytes.fetch_add(arrived, Ordering::Relaxed);
        self.check(READ_AHEAD_BYTES)
    }

    fn check(&self, slack: usize) -> Result<(), Problem> {
        if self.bytes.load(Ordering::Relaxed) > self.limit + slack {
            Err(Problem::too_large(self.limit))
        } else {
            Ok(())
        }
    }

    async fn content(&self, file: &mut FilePart) -> Result<Option<Bytes>, Problem> {
        let bytes = file.next_bytes().await?;
        self.bytes.fetch_sub(bytes.as_ref().map_or(0, |bytes| bytes.len()), Ordering::Relaxed);
        Ok(bytes)
    }
}

struct Receiver<'a> {
    runtime: &'a Arc<Runtime>,
    uploader: Option<(&'a Agent, &'a Destination)>,
    client: IpAddr,
    meter: Arc<Meter>,
}

enum Setback {
    Form(Problem),
    File(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        if matches!(error.code, Code::Forbidden | Code::NotFound) {
            Self::Form(error.into())
        } else {
            Self::File(error)
        }
    }
}

impl Receiver<'_> {
    async fn read(&self, mut form: MultipartForm) -> Result<FormWithFiles, Problem> {
        let (mut stored, mut refused) = (Vec::new(), Vec::new());
        while let Some(mut file) = form.next_file().await? {
            if stored.len() + refused.len() == MAX_FILES {
                return Err(Problem::over_limit(format!("the form has over {MAX_FILES} files")));
            }
            match self.store(&mut file).await {
                Ok(upload) => stored.push((upload_field(&file.field), upload.id().to_owned())),
                Err(Setback::Form(problem)) => return Err(problem),
                Err(Setback::File(error)) => {
                    // Reading on keeps what was typed, and a browser shows no answer before it has sent everything.
                    while self.meter.content(&mut file).await?.is_some() {}
                    refused.push((file.field, error.message));
                }
            }
        }
        self.meter.check(0)?;
        let mut fields = form.into_fields()?;
        fields.retain(|(name, _)| stored.iter().all(|(field, _)| field != name));
        fields.extend(stored);
        Ok(FormWithFiles { fields: Fields(fields), refused })
    }

    async fn store(&self, file: &mut FilePart) -> Result<FileDocument, Setback> {
        let (agent, destination) = self.uploader.ok_or_else(|| Error::new(Code::Invalid, "sign in to send a file"))?;
        let permit = self.runtime.permit_upload(agent, destination, self.client).await?;
        let mut upload = permit.begin(&file.name, media_type(file.declared_type()), 0).await?;
        while let Some(bytes) = self.meter.content(file).await.map_err(Setback::Form)? {
            upload.write(&bytes).await?;
        }
        Ok(upload.finish().await?)
    }
}
