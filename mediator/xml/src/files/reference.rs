//! Resolving URI references, and the map from URL prefixes to folders.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

/// Resolves as RFC 3986 does, except that `base` may be a relative path, whose leading `..` then stay.
///
/// Escapes are decoded first, so that `%2e%2e` and `%2f` hide nothing from later checks.
pub(super) fn resolve(reference: &str, base: &str) -> Result<String, String> {
    let (target, fragment) = reference.trim_ascii().split_once('#').unwrap_or((reference.trim_ascii(), ""));
    if !fragment.is_empty() {
        return Err(format!("`{reference}` has a fragment identifier, which is not supported; name the whole file"));
    }
    if target.is_empty() {
        return Ok(base.to_owned());
    }
    let target = percent_decode_str(target)
        .decode_utf8()
        .map_err(|_| format!("the percent-escapes in `{reference}` are not UTF-8"))?
        .replace('\\', "/");
    let (origin, path) = split_origin(&target);
    let (base_origin, base_path) = split_origin(base);
    Ok(if !origin.is_empty() {
        join(origin, path)
    } else if let Some(host_and_path) = path.strip_prefix("//") {
        let scheme = base_origin.split_once(':').map_or("file", |(scheme, _)| scheme);
        let url = format!("{scheme}://{host_and_path}");
        let (origin, path) = split_origin(&url);
        join(origin, path)
    } else if path.starts_with('/') {
        join(base_origin, path)
    } else {
        let folder = &base_path[..base_path.rfind('/').map_or(0, |slash| slash + 1)];
        join(base_origin, &format!("{folder}{path}"))
    })
}

/// Splits `http://host/a` into `http://host` and `/a`. A path has an empty origin.
pub(super) fn split_origin(location: &str) -> (&str, &str) {
    let Some((_, rest)) = location.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) else {
        return ("", location);
    };
    let path = rest.strip_prefix("//").map_or(rest, |host| &host[host.find('/').unwrap_or(host.len())..]);
    location.split_at(location.len() - path.len())
}

/// A single letter is a drive.
fn is_scheme(text: &str) -> bool {
    text.len() > 1
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'))
}

fn join(origin: &str, path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            ".." if !root.is_empty() => {}
            _ => segments.push(segment),
        }
    }
    format!("{}{root}{}", origin.to_ascii_lowercase(), segments.join("/"))
}

/// URL prefixes and the folders that stand for them, longest prefix first.
#[derive(Debug)]
pub(super) struct UrlMap(Vec<(String, PathBuf)>);

impl UrlMap {
    pub fn new(mut entries: Vec<(String, PathBuf)>) -> Self {
        for (prefix, _) in &mut entries {
            let decoded = percent_decode_str(prefix).decode_utf8_lossy().into_owned();
            let (origin, path) = split_origin(&decoded);
            *prefix = join(origin, path).trim_end_matches('/').to_owned();
        }
        entries.sort_by_key(|(prefix, _)| Reverse(prefix.len()));
        Self(entries)
    }

    /// The folder for a URL and the path below it. A prefix matches whole segments only.
    pub fn find<'a>(&self, url: &'a str) -> Option<(&Path, &'a str)> {
        self.0.iter().find_map(|(prefix, folder)| {
            let rest = url.strip_prefix(prefix)?;
            let is_whole = rest.is_empty() || rest.starts_with('/') || prefix.ends_with(':');
            is_whole.then(|| (folder.as_path(), rest.trim_start_matches('/')))
        })
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(_, folder)| folder.as_path())
    }
}

/// `folder` itself for an empty path, so that a whole URL can be mapped to a file.
pub(super) fn below(folder: &Path, path: &str) -> PathBuf {
    if path.is_empty() { folder.to_owned() } else { folder.join(path) }
}
