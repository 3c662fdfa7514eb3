//! Where stylesheets, documents, DTDs and entities come from. Nothing is ever fetched from the network.

mod app;
mod local;
mod reference;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

pub use app::AppFiles;
pub use local::LocalFiles;

/// A location is what messages show for a file. Unlike a reference, it holds no percent-escapes.
pub trait Files: Send + Sync {
    /// The location that a URI reference stands for in the file at `base`. The empty reference is `base` itself.
    fn locate(&self, reference: &str, base: &str) -> Result<String, String>;
    fn read(&self, location: &str) -> Result<Vec<u8>, String>;
    fn modified(&self, location: &str) -> Option<SystemTime>;
}

fn read_file(path: &Path, limit_megabytes: u64) -> io::Result<Vec<u8>> {
    // Asked before opening, since opening a pipe waits for its writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let limit = limit_megabytes << 20;
    if metadata.len() > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {limit_megabytes} MiB")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(location: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => format!("`{location}` does not exist"),
        _ => format!("`{location}` cannot be read: {error}"),
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
