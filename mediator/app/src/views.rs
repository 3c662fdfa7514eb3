//! Checks the stylesheets with which an app replaces built-in ones.

use std::path::Path;

use mediator_diagnostic::{Diagnostic, Place, suggest};
use mediator_views::{OVERRIDES, Views, built_in_names};

use crate::{LoadedFiles, files};

/// Must come after the pages have read their stylesheets, and before the remaining ones are read.
pub(crate) fn check(folder: &Path, files: &LoadedFiles, views: &Views, problems: &mut Vec<Diagnostic>) {
    if files.has_overrides() {
        views.check(problems);
    }
    let entries = files::walk(&folder.join(OVERRIDES)).flatten();
    for entry in entries.filter(|entry| files::STYLESHEETS.includes(entry.path())) {
        let (path, name) = (files::relative(folder, entry.path()), entry.file_name().to_string_lossy());
        // After an error, an override may not have been read to its end.
        if !files.has_read(&path) && !problems.iter().any(Diagnostic::is_error) {
            let message = "this replaces no built-in stylesheet, and nothing imports it";
            let hint = suggest(&name, built_in_names(), "`mediator view` lists the built-in stylesheets");
            problems.push(Diagnostic::warning(Place::new(&path, 1, 1), message, hint));
        }
    }
}
