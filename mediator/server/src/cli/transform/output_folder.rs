//! Writes what `exsl:document` has made, and nothing outside of one folder.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Component, Path, PathBuf};

use mediator_diagnostic::Diagnostic;
use mediator_xslt::SecondaryResult;

pub struct OutputFolder<'a> {
    path: &'a Path,
    /// The files that must stay as they are.
    inputs: HashSet<PathBuf>,
}

struct Refusal {
    reason: String,
    hint: &'static str,
}

impl<'a> OutputFolder<'a> {
    pub fn new(path: &'a Path, inputs: impl Iterator<Item = &'a str>) -> Self {
        Self { path, inputs: inputs.filter_map(|input| fs::canonicalize(input).ok()).collect() }
    }

    /// Checks every path before it writes the first file.
    pub fn write(&self, results: &[SecondaryResult]) -> Result<(), Diagnostic> {
        let (mut targets, mut taken) = (Vec::new(), BTreeSet::new());
        for result in results {
            let target = self.target(&result.path, &taken).map_err(|refusal| refusal.of(result))?;
            taken.insert(target.clone());
            targets.push(target);
        }
        (results.iter().zip(targets)).try_for_each(|(result, target)| {
            replace(&target, &result.bytes).map_err(|error| Refusal::from(error).of(result))
        })
    }

    fn target(&self, path: &Path, taken: &BTreeSet<PathBuf>) -> Result<PathBuf, Refusal> {
        let root = real_path(self.path)?;
        let target = real_path(&root.join(path))?;
        // What lies below a path sorts directly after it.
        let next = taken.range(target.clone()..).next();
        let (reason, hint) = if !target.parent().is_some_and(|folder| folder.starts_with(&root)) {
            ("it is outside of the output folder", "change the href, or name another folder with --output-dir")
        } else if self.inputs.contains(&target) {
            ("it is the stylesheet or the document", "change the href, or name another folder with --output-dir")
        } else if next == Some(&target) {
            ("it would be written twice", "give each result a name of its own")
        } else if next.is_some_and(|next| next.starts_with(&target))
            || target.ancestors().any(|above| taken.contains(above))
        {
            ("one name would be both a file and a folder", "give each result a name of its own")
        } else if target.exists() && !target.is_file() {
            ("it is there already, and is not a regular file", "change the href")
        } else {
            return Ok(target);
        };
        Err(Refusal { reason: reason.to_owned(), hint })
    }
}

impl Refusal {
    fn of(self, result: &SecondaryResult) -> Diagnostic {
        let message = format!("cannot write `{:.200}`: {}", result.path.to_string_lossy(), self.reason);
        Diagnostic::error(result.place.clone(), message, self.hint)
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self { reason: error.to_string(), hint: "check the href and the output folder" }
    }
}

/// The absolute path without links or `..`. Its last parts need not exist.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in path::absolute(path)?.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        match fs::canonicalize(&real) {
            Ok(found) => real = found,
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if real.is_symlink() => return Err(io::Error::other("it goes through a broken link")),
            Err(_) => {}
        }
    }
    Ok(real)
}

/// Makes a new file, since an old one may have other names, outside of the folder or among the inputs.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    if path.exists() {
        fs::remove_file(path)?;
    }
    File::create_new(path)?.write_all(bytes)
}
