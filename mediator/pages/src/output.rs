//! Where a page's output goes.

use std::pin::Pin;

use crate::request::Head;
use crate::run::PageError;

/// The most output of a page that writes, which waits in memory for the commit.
const MAX_UNCOMMITTED_BYTES: usize = 16 << 20;
/// The most output that waits for a stylesheet, or for the actions that can set a cookie or the status.
const MAX_HELD_BYTES: usize = 64 << 20;

const CHUNK_BYTES: usize = 64 << 10;

/// Takes the output of a large page in chunks of about 64 KiB.
pub trait Output: Send {
    /// Comes before the first chunk, and does not mean that there will be one.
    fn settle(&mut self, _head: Head) {}

    fn send(&mut self, chunk: Vec<u8>) -> Pin<Box<dyn Future<Output = Result<(), Closed>> + Send + '_>>;
}

/// The output takes no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closed;

/// Gathers text into chunks for an [`Output`], or holds all of it.
pub(crate) struct Chunks<'a> {
    pub text: String,
    /// While this is set, offsets into `text` stay valid.
    pub is_held: bool,
    output: Option<&'a mut dyn Output>,
}

impl<'a> Chunks<'a> {
    /// Holds the text until it is [released](Self::release).
    pub fn streamed(output: &'a mut dyn Output) -> Self {
        Self { output: Some(output), ..Self::until_commit() }
    }

    pub fn until_commit() -> Self {
        Self { text: String::with_capacity(1024), is_held: true, output: None }
    }

    pub fn release(&mut self, head: Head) {
        if let Some(output) = &mut self.output {
            output.settle(head);
            self.is_held = false;
        }
    }

    pub async fn send_if_full(&mut self) -> Result<(), PageError> {
        let (limit, kind) = match &mut self.output {
            _ if self.text.len() < CHUNK_BYTES => return Ok(()),
            None => (MAX_UNCOMMITTED_BYTES, "writes"),
            Some(_) if self.is_held => (MAX_HELD_BYTES, "has a stylesheet, or can still set a cookie or the status,"),
            Some(output) => {
                // The spare room takes the row that crosses the line.
                let chunk = std::mem::replace(&mut self.text, String::with_capacity(CHUNK_BYTES + CHUNK_BYTES / 8));
                return Ok(output.send(chunk.into_bytes()).await?);
            }
        };
        if self.text.len() <= limit {
            return Ok(());
        }
        Err(PageError::Invalid(format!("the output of a page that {kind} is limited to {} MiB", limit >> 20)))
    }
}
