//! `[stylesheets]`.

use std::path::{Path, PathBuf};

use super::section::Section;
use super::values::{self, Refusal};

/// The prefixes of `[stylesheets.urls]` with their folders.
pub(super) fn read(mut section: Section, app: &Path) -> Vec<(String, PathBuf)> {
    let mut urls = section.section("urls");
    section.finish();
    let prefixes = urls.other_keys().into_iter();
    prefixes.filter_map(|prefix| urls.optional(&prefix, |folder| mapping(&prefix, app, folder))).collect()
}

fn mapping(prefix: &str, app: &Path, folder: String) -> Result<(String, PathBuf), Refusal> {
    if !prefix.contains("://") || !prefix.ends_with('/') {
        let hint = "write a URL that ends in `/`, as in `\"http://example.com/xsl/\" = \"vendor/xsl\"`";
        return Err(Refusal::new("is not the URL of a folder", hint));
    }
    let found = app.join(values::filled(folder)?).canonicalize().ok().filter(|folder| folder.is_dir());
    let missing = || Refusal::new("names a folder that is not there", "a relative path starts at the app");
    Ok((prefix.to_owned(), found.ok_or_else(missing)?))
}
