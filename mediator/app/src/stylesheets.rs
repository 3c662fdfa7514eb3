//! Checks the stylesheets under `xsl/` that no page or screen has brought in.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use mediator_diagnostic::{Diagnostic, Place, suggest};
use mediator_views::{OVERRIDES, built_in, built_in_names};
use mediator_xml::{Files, Flattened};
use mediator_xslt::{Stylesheet, XSLT};

use crate::LoadedFiles;
use crate::files::{self, File};

/// A module may use what only its importer declares, so it is checked through that one and never by itself.
pub(crate) fn check(folder: &Path, files: &Arc<LoadedFiles>, problems: &mut Vec<Diagnostic>) {
    let mut all = files::read_all(folder, &files::STYLESHEETS, problems);
    all.retain(|file| file.text.is_some());
    // Finding the modules would parse again all that the pages have brought in.
    if all.iter().all(|file| files.has_read(&file.path)) {
        return;
    }
    let modules = modules(&all, files);
    let (included, principal): (Vec<_>, Vec<_>) = all.iter().partition(|file| modules.contains(&file.path));
    for file in principal {
        problems.extend(misnamed_override(&file.path).filter(|_| !files.has_read(&file.path)));
        compile(&file.path, files, problems);
    }
    // What is still left after no error includes itself, by way of others perhaps.
    for file in included {
        if !problems.iter().any(Diagnostic::is_error) {
            compile(&file.path, files, problems);
        }
    }
}

fn misnamed_override(path: &str) -> Option<Diagnostic> {
    let name = path.strip_prefix(OVERRIDES).filter(|name| built_in(name).is_none())?;
    let message = "this replaces no built-in stylesheet, and nothing imports it";
    let hint = suggest(name, built_in_names(), "`mediator view` lists the built-in stylesheets");
    Some(Diagnostic::warning(Place::new(path, 1, 1), message, hint))
}

fn compile(location: &str, files: &Arc<LoadedFiles>, problems: &mut Vec<Diagnostic>) {
    if !files.has_read(location) {
        let compiled = Stylesheet::compile(location, files.clone());
        problems.extend(compiled.map_or_else(|errors| errors, |stylesheet| stylesheet.warnings().to_vec()));
    }
}

/// The locations that these stylesheets include or import, however indirectly.
fn modules(all: &[File], files: &LoadedFiles) -> BTreeSet<String> {
    let mut seen: BTreeSet<_> = all.iter().map(|file| file.path.clone()).collect();
    let (mut pending, mut modules) = (Vec::from_iter(seen.clone()), BTreeSet::new());
    while let Some(location) = pending.pop() {
        for module in references(&location, files.disk()).unwrap_or_else(|| mentioned(&location, all)) {
            if seen.insert(module.clone()) {
                pending.push(module.clone());
            }
            modules.insert(module);
        }
    }
    modules
}

/// `None` if the file is not well-formed.
fn references(location: &str, files: &dyn Files) -> Option<Vec<String>> {
    let flattened = Flattened::read(location, files).ok()?;
    let document = flattened.parse().ok()?;
    let top_level = document.root_element().children();
    let links = top_level.filter(|node| node.has_tag_name((XSLT, "import")) || node.has_tag_name((XSLT, "include")));
    Some(
        links
            .filter_map(|link| files.locate(link.attribute("href")?, flattened.base(link.range().start)).ok())
            .collect(),
    )
}

/// A guess at the modules of a broken file, so that its one mistake does not show as many in them.
fn mentioned(broken: &str, all: &[File]) -> Vec<String> {
    let text = all.iter().find(|file| file.path == broken).and_then(|file| file.text.as_deref()).unwrap_or_default();
    let names: BTreeSet<_> = text.split(['"', '\'', '/']).collect();
    let is_named = |path: &&String| *path != broken && path.rsplit('/').next().is_some_and(|name| names.contains(name));
    all.iter().map(|file| &file.path).filter(is_named).cloned().collect()
}
