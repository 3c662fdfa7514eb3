//! The stylesheets and assets of the browser's screens, embedded from the top-level `xsl/`.
//!
//! A view is a stylesheet that renders a `<screen>`. An app replaces any built-in stylesheet by a file of the same name
//! in [`OVERRIDES`]; see `docs/browser.md`.

mod built_in;
mod overlay;
#[cfg(test)]
mod tests;
mod views;

pub use built_in::{Asset, assets, assets_version, built_in, built_in_names};
pub use overlay::{OVERRIDES, Overlay};
pub use views::{ViewError, Views};
