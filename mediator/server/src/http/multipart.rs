//! Forms that are posted as `multipart/form-data`.

use axum::body::Bytes;
use form_urlencoded::byte_serialize;
use futures_util::Stream;
use mime::Mime;
use multer::{Field, Multipart};

use super::Problem;
use super::pages::form;

/// Gives the parts that are files one by one, and gathers the others.
pub struct MultipartForm {
    parts: Multipart<'static>,
    /// As an ordinary form would have sent them, so that both kinds are decoded and limited alike.
    encoded: String,
}

pub struct FilePart {
    pub field: String,
    pub name: String,
    part: Field<'static>,
}

impl MultipartForm {
    pub fn is(declared: &Mime) -> bool {
        declared.essence_str() == mime::MULTIPART_FORM_DATA.essence_str()
    }

    pub fn new(
        declared: &Mime,
        body: impl Stream<Item = Result<Bytes, Problem>> + Send + 'static,
    ) -> Result<Self, Problem> {
        let boundary = multer::parse_boundary(declared)?;
        Ok(Self { parts: Multipart::new(body, boundary), encoded: String::new() })
    }

    /// The one before it must have been dropped. A file control that was left empty counts for nothing.
    pub async fn next_file(&mut self) -> Result<Option<FilePart>, Problem> {
        while let Some(mut part) = self.parts.next_field().await? {
            let field =
                part.name().map(unescape).ok_or_else(|| Problem::bad_request("a part of the form has no name"))?;
            match part.file_name().map(unescape) {
                Some(name) if name.is_empty() && part.chunk().await?.is_none_or(|bytes| bytes.is_empty()) => {}
                Some(name) => return Ok(Some(FilePart { field, name, part })),
                None => {
                    let value = part.bytes().await?;
                    let (field, value) = (byte_serialize(field.as_bytes()), byte_serialize(&value));
                    self.encoded.extend(field.chain(["="]).chain(value).chain(["&"]));
                }
            }
        }
        Ok(None)
    }

    /// The parts that were not files.
    pub fn into_fields(self) -> Result<Vec<(String, String)>, Problem> {
        form::fields(self.encoded.as_bytes(), None)
    }
}

impl FilePart {
    pub fn declared_type(&self) -> Option<&Mime> {
        self.part.content_type()
    }

    pub async fn next_bytes(&mut self) -> Result<Option<Bytes>, Problem> {
        Ok(self.part.chunk().await?)
    }
}

/// Browsers write a quotation mark so, and leave a percent sign as it is.
fn unescape(name: &str) -> String {
    name.replace("%22", "\"")
}

impl From<multer::Error> for Problem {
    fn from(error: multer::Error) -> Self {
        match error {
            multer::Error::StreamReadFailed(cause) => match cause.downcast::<Problem>() {
                Ok(problem) => *problem,
                Err(_) => Problem::bad_request("the body broke off"),
            },
            other => Problem::bad_request(format!("the multipart form is ill-formed: {:.200}", other.to_string())),
        }
    }
}
