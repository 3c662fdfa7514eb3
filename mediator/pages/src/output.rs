//! Where a page's output goes.

/// The most output of a page that runs in a writing transaction, which is held in memory until the commit.
pub const MAX_BUFFERED_BYTES: usize = 16 << 20;

/// Takes a page's output in chunks of about 64 KiB.
pub trait Output: Send {
    /// Exactly one chunk is the `last`, and only if the page succeeds. A small page is that chunk alone.
    fn send(&mut self, chunk: String, last: bool) -> impl Future<Output = Result<(), Closed>> + Send;
}

/// The output takes no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closed;

/// Collects the output, and closes at [`MAX_BUFFERED_BYTES`].
#[derive(Default)]
pub(crate) struct Buffer(pub String);

impl Output for Buffer {
    async fn send(&mut self, chunk: String, _last: bool) -> Result<(), Closed> {
        if self.0.len() + chunk.len() > MAX_BUFFERED_BYTES {
            return Err(Closed);
        }
        self.0.push_str(&chunk);
        Ok(())
    }
}

const CHUNK_BYTES: usize = 64 << 10;

/// Gathers text into chunks for an [`Output`].
pub(crate) struct Chunks<'a, O> {
    pub text: String,
    output: &'a mut O,
}

impl<'a, O: Output> Chunks<'a, O> {
    pub fn new(output: &'a mut O) -> Self {
        Self { text: String::with_capacity(1024), output }
    }

    pub async fn send_if_full(&mut self) -> Result<(), Closed> {
        if self.text.len() < CHUNK_BYTES {
            return Ok(());
        }
        // The spare room takes the row that crosses the line.
        let chunk = std::mem::replace(&mut self.text, String::with_capacity(CHUNK_BYTES + CHUNK_BYTES / 8));
        self.output.send(chunk, false).await
    }

    pub async fn finish(self) -> Result<(), Closed> {
        self.output.send(self.text, true).await
    }
}
