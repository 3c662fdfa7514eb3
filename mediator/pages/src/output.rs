//! Where a page's output goes.

use std::pin::Pin;

use crate::run::PageError;

/// The most output that is held in memory: until a commit, for a stylesheet, or until the status and cookies are known.
pub const MAX_HELD_BYTES: usize = 16 << 20;

const CHUNK_BYTES: usize = 64 << 10;

/// Takes the output of a large page in chunks of about 64 KiB.
pub trait Output: Send {
    fn send(&mut self, chunk: Vec<u8>) -> Pin<Box<dyn Future<Output = Result<(), Closed>> + Send + '_>>;
}

/// The output takes no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closed;

/// Gathers text into chunks for an [`Output`], or holds all of it.
pub(crate) struct Chunks<'a> {
    pub text: String,
    output: Option<&'a mut dyn Output>,
}

impl<'a> Chunks<'a> {
    pub fn new(output: Option<&'a mut dyn Output>) -> Self {
        Self { text: String::with_capacity(1024), output }
    }

    pub async fn send_if_full(&mut self) -> Result<(), PageError> {
        match &mut self.output {
            Some(output) if self.text.len() >= CHUNK_BYTES => {
                // The spare room takes the row that crosses the line.
                let chunk = std::mem::replace(&mut self.text, String::with_capacity(CHUNK_BYTES + CHUNK_BYTES / 8));
                Ok(output.send(chunk.into_bytes()).await?)
            }
            None if self.text.len() > MAX_HELD_BYTES => Err(PageError::Invalid(format!(
                "the output of a page that writes is limited to {} MiB",
                MAX_HELD_BYTES >> 20
            ))),
            _ => Ok(()),
        }
    }
}
