//! The files that a stylesheet may read in the server.

use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use super::reference::{UrlMap, below, resolve, split_origin};
use super::{Files, modified, read_file, unreadable};

const LIMIT_MEGABYTES: u64 = 64;

/// The files under an app's folder and under its mapped folders, except those that hold settings or SQL.
///
/// A location is a path from the app's folder, or a mapped URL. No message shows a path of the server.
#[derive(Debug)]
pub struct AppFiles {
    root: PathBuf,
    map: UrlMap,
}

impl AppFiles {
    /// `map` holds URL prefixes and the folders that stand for them. A relative folder starts at `root`.
    pub fn new(root: PathBuf, map: Vec<(String, PathBuf)>) -> Self {
        let map = UrlMap::new(map.into_iter().map(|(prefix, folder)| (prefix, root.join(folder))).collect());
        Self { root, map }
    }

    /// The path that a location spells, if it is allowed.
    pub fn written_path(&self, location: &str) -> Result<PathBuf, String> {
        let (folder, path) = match (self.map.find(location), split_origin(location)) {
            (Some(mapped), _) => mapped,
            (None, ("", path)) => (self.root.as_path(), path),
            (None, _) => {
                let advice = "map a prefix of the URL to a folder under `[stylesheets.urls]` in mediator.toml";
                return Err(format!("`{location}` is never fetched; {advice}"));
            }
        };
        check(Path::new(path), location)?;
        Ok(below(folder, path))
    }

    /// The path that a location leads to once links are followed, if that is allowed too.
    fn real_path(&self, location: &str) -> Result<PathBuf, String> {
        let real = self.written_path(location)?.canonicalize().map_err(|error| unreadable(location, &error))?;
        let folders = self.map.folders().chain([self.root.as_path()]).filter_map(|folder| folder.canonicalize().ok());
        let paths = folders.filter_map(|folder| real.strip_prefix(folder).ok());
        check(paths.min_by_key(|path| path.as_os_str().len()).ok_or_else(|| outside(location))?, location)?;
        Ok(real)
    }
}

fn check(path: &Path, location: &str) -> Result<(), String> {
    for component in path.components() {
        let Component::Normal(name) = component else { return Err(outside(location)) };
        // Some file systems ignore case.
        let name = name.to_string_lossy().to_lowercase();
        if name.starts_with('.') || name == "mediator.toml" || name.ends_with(".xsql") {
            return Err(format!("`{location}` may not be read: hidden files, mediator.toml and pages are private"));
        }
    }
    Ok(())
}

fn outside(location: &str) -> String {
    format!("`{location}` is outside the app's folder")
}

impl Files for AppFiles {
    fn locate(&self, reference: &str, base: &str) -> Result<String, String> {
        let location = resolve(reference, base)?.trim_start_matches('/').to_owned();
        self.written_path(&location)?;
        Ok(location)
    }

    fn read(&self, location: &str) -> Result<Vec<u8>, String> {
        read_file(&self.real_path(location)?, LIMIT_MEGABYTES).map_err(|error| unreadable(location, &error))
    }

    fn modified(&self, location: &str) -> Option<SystemTime> {
        modified(&self.real_path(location).ok()?)
    }
}
