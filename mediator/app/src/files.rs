//! Finds and decodes an app's files.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::{fs, io};

use mediator_diagnostic::{Diagnostic, Place};
use walkdir::{DirEntry, WalkDir};

/// A folder of the app and the extensions of the files that count there.
pub(crate) struct Kind {
    pub folder: &'static str,
    extensions: &'static [&'static str],
}

pub(crate) const WORKFLOWS: Kind = Kind { folder: "workflows", extensions: &["wdlx"] };
pub(crate) const SCHEMAS: Kind = Kind { folder: "schemas", extensions: &["xsd"] };
pub(crate) const PAGES: Kind = Kind { folder: "pages", extensions: &["xsql"] };
pub(crate) const STYLESHEETS: Kind = Kind { folder: "xsl", extensions: &["xsl", "xslt"] };
pub(crate) const KINDS: [&Kind; 4] = [&WORKFLOWS, &SCHEMAS, &PAGES, &STYLESHEETS];

impl Kind {
    pub fn includes(&self, path: &Path) -> bool {
        path.extension().is_some_and(|found| self.extensions.iter().any(|ours| found.eq_ignore_ascii_case(ours)))
            && !path.file_name().is_some_and(is_hidden)
    }
}

pub(crate) struct File {
    /// From the app's folder, with `/` between the parts.
    pub path: String,
    /// `None` if it could not be read, which has been reported.
    pub text: Option<String>,
}

/// Every file of one kind, in the order of their paths.
pub(crate) fn read_all(app: &Path, kind: &Kind, problems: &mut Vec<Diagnostic>) -> Vec<File> {
    let root = app.join(kind.folder);
    if root.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return Vec::new();
    }
    let mut files = Vec::new();
    for entry in walk(&root) {
        let (path, text) = match entry {
            Ok(entry) if entry.file_type().is_file() && kind.includes(entry.path()) => {
                let path = relative(app, entry.path());
                let text = read(app, &path);
                (path, text)
            }
            Ok(_) => continue,
            Err(error) => {
                let Some(cause) = error.io_error().filter(|_| matters(&error, kind)) else { continue };
                let path = relative(app, error.path().unwrap_or(&root));
                let problem = unreadable(&path, cause);
                (path, Err(problem))
            }
        };
        files.push(File { path, text: text.map_err(|problem| problems.push(problem)).ok() });
    }
    files
}

/// The paths of one kind's files from that kind's folder, without reading them.
pub(crate) fn names(app: &Path, kind: &Kind) -> BTreeSet<String> {
    let root = app.join(kind.folder);
    let found = walk(&root).flatten().filter(|entry| entry.file_type().is_file() && kind.includes(entry.path()));
    found.map(|entry| relative(&root, entry.path())).collect()
}

/// All at or under `root` that is not hidden, in the order of the paths.
pub(crate) fn walk(root: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> + use<> {
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    walk.into_iter().filter_entry(|entry| !is_hidden(entry.file_name()))
}

/// The decoded text of the file at `path` in the app, with LF for every line end.
pub(crate) fn read(app: &Path, path: &str) -> Result<String, Diagnostic> {
    let bytes = fs::read(app.join(path)).map_err(|error| unreadable(path, &error))?;
    let (text, hint) = if [SCHEMAS, PAGES, STYLESHEETS].iter().any(|kind| kind.includes(Path::new(path))) {
        (mediator_xml::decode(&bytes, None), "save the file as UTF-8, or name its encoding in the XML declaration")
    } else {
        (mediator_xml::decode_text(&bytes), "save the file as UTF-8")
    };
    text.map(|text| text.replace("\r\n", "\n").replace('\r', "\n"))
        .map_err(|error| Diagnostic::error(Place::new(path, error.line, error.column), error.message, hint))
}

/// Editors and archivers leave `.#a.wdlx`, `._a.xsd`, `~$a.xsd` and `#a.xsql` beside the real files.
pub fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes().first(), Some(b'.' | b'~' | b'#'))
}

/// A link that leads nowhere or in a circle hides nothing, unless it is named like one of the app's files.
fn matters(error: &walkdir::Error, kind: &Kind) -> bool {
    error.depth() == 0 || error.path().is_none_or(|path| !path.is_symlink() || kind.includes(path))
}

pub(crate) fn relative(app: &Path, path: &Path) -> String {
    let parts: Vec<_> = path.strip_prefix(app).unwrap_or(path).iter().map(OsStr::to_string_lossy).collect();
    parts.join("/")
}

fn unreadable(path: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error(
        Place::new(path, 1, 1),
        format!("this cannot be read: {error}"),
        "check its permissions, and where it leads if it is a link",
    )
}
