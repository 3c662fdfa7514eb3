//! Files that look like part of an app, but lie where it does not read them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use mediator_diagnostic::{Diagnostic, Place, nearest};

use crate::files::{self, KINDS, Kind};

/// Warns of such files directly in the app's folder, and in folders that are named nearly like ours.
/// Those that pages and stylesheets have `referred_to` may lie anywhere.
pub(crate) fn report(app: &Path, referred_to: &[PathBuf], problems: &mut Vec<Diagnostic>) {
    let entries = fs::read_dir(app).into_iter().flatten().flatten();
    let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    for kind in KINDS {
        // A link, or a file system that ignores case, can lead from our folder to a file elsewhere.
        let read: BTreeSet<_> = found(app, kind.folder, kind)
            .chain(referred_to.to_vec())
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let is_unread = |path: &PathBuf| path.canonicalize().is_ok_and(|path| !read.contains(&path));
        for name in names.iter().filter(|name| *name != kind.folder) {
            let (message, hint) = if kind.includes(Path::new(name)) {
                ("this file is not read where it is".to_owned(), format!("move it into `{}/`", kind.folder))
            } else if nearest(name, [kind.folder]).is_some() {
                (format!("the folder `{name}/` is not read"), format!("its files belong in `{}/`", kind.folder))
            } else {
                continue;
            };
            if let Some(path) = found(app, name, kind).find(is_unread) {
                problems.push(Diagnostic::warning(Place::new(&files::relative(app, &path), 1, 1), message, hint));
            }
        }
    }
}

/// The files of one kind at or under `name`.
fn found(app: &Path, name: &str, kind: &Kind) -> impl Iterator<Item = PathBuf> {
    let entries = files::walk(&app.join(name)).flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file() && kind.includes(path))
}
