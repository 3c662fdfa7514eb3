//! The embedded files.

use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};

static XSL: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../xsl");

const MEDIA_TYPES: [(&str, &str); 3] =
    [("css", "text/css; charset=utf-8"), ("js", "text/javascript; charset=utf-8"), ("svg", "image/svg+xml")];

/// A file of `xsl/assets/`.
#[derive(Clone, Copy)]
pub struct Asset {
    pub name: &'static str,
    pub media_type: &'static str,
    pub content: &'static [u8],
}

/// The text of a built-in stylesheet, by a name such as `layout.xsl`.
pub fn built_in(name: &str) -> Option<&'static str> {
    XSL.files().find(|file| name_of(file) == name)?.contents_utf8()
}

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    XSL.files().map(name_of).filter(|name| name.ends_with(".xsl"))
}

/// The others are modules, which import nothing and cannot be compiled alone.
pub(crate) fn view_names() -> impl Iterator<Item = &'static str> {
    built_in_names().filter(|name| built_in(name).is_some_and(|text| text.contains("<xsl:import ")))
}

pub fn assets() -> impl Iterator<Item = Asset> {
    XSL.get_dir("assets").into_iter().flat_map(Dir::files).filter_map(|file| {
        let (_, media_type) =
            MEDIA_TYPES.into_iter().find(|(kind, _)| file.path().extension() == Some(kind.as_ref()))?;
        Some(Asset { name: name_of(file), media_type, content: file.contents() })
    })
}

/// Changes whenever an asset does.
pub fn assets_version() -> &'static str {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        let mut hasher = blake3::Hasher::new();
        for asset in assets() {
            hasher.update(asset.name.as_bytes()).update(asset.content);
        }
        hasher.finalize().to_hex()[..12].to_owned()
    });
    &VERSION
}

fn name_of(file: &'static File) -> &'static str {
    file.path().file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
