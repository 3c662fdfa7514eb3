//! The files that the command line may read.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::reference::{UrlMap, below, resolve, split_origin};
use super::{Files, modified, read_file, unreadable};

/// Any local file, by its path, a `file:` URL or a mapped URL. A location is a path.
#[derive(Debug)]
pub struct LocalFiles {
    map: UrlMap,
}

impl LocalFiles {
    pub const LIMIT_MEGABYTES: u64 = 1024;

    /// `map` holds URL prefixes and the folders that stand for them.
    pub fn new(map: Vec<(String, PathBuf)>) -> Self {
        Self { map: UrlMap::new(map) }
    }
}

impl Files for LocalFiles {
    fn locate(&self, reference: &str, base: &str) -> Result<String, String> {
        // RFC 3986 lets a reference that repeats its base's scheme be relative, and old stylesheets rely on that.
        let relative = reference.strip_prefix("file:").filter(|path| !path.starts_with('/'));
        let target = resolve(relative.unwrap_or(reference), base)?;
        if let Some((folder, path)) = self.map.find(&target) {
            return Ok(below(folder, path).to_string_lossy().into_owned());
        }
        match split_origin(&target) {
            ("" | "file:" | "file://" | "file://localhost", path) => Ok(path.to_owned()),
            _ => Err(format!("`{target}` is never fetched; map a prefix of the URL to a folder that holds a copy")),
        }
    }

    fn read(&self, location: &str) -> Result<Vec<u8>, String> {
        read_file(Path::new(location), Self::LIMIT_MEGABYTES).map_err(|error| unreadable(location, &error))
    }

    fn modified(&self, location: &str) -> Option<SystemTime> {
        modified(Path::new(location))
    }
}
