//! Lets an app's stylesheets and the built-in ones refer to each other.

use std::time::SystemTime;

use mediator_xml::{AppFiles, Files};

use crate::{built_in, built_in_names};

/// The folder of an app whose files replace the built-in stylesheets.
pub const OVERRIDES: &str = "xsl/mediator/";

/// `mediator:layout.xsl` is the built-in stylesheet, even if the app replaces it.
const SCHEME: &str = "mediator:";

/// An app's files, with the built-in stylesheets in the gaps of [`OVERRIDES`].
pub struct Overlay {
    app: AppFiles,
    /// Fixed at the start, so that a view which is compiled late sees the app as it was checked.
    overridden: Vec<&'static str>,
}

impl Overlay {
    pub fn new(app: AppFiles) -> Self {
        let overridden =
            built_in_names().filter(|name| app.modified(&format!("{OVERRIDES}{name}")).is_some()).collect();
        Self { app, overridden }
    }

    pub fn app(&self) -> &AppFiles {
        &self.app
    }

    pub fn has_overrides(&self) -> bool {
        !self.overridden.is_empty()
    }
}

impl Files for Overlay {
    fn locate(&self, reference: &str, base: &str) -> Result<String, String> {
        let location = match base.strip_prefix(SCHEME) {
            _ if reference.starts_with(SCHEME) => return Ok(reference.to_owned()),
            Some(_) if reference.is_empty() => return Ok(base.to_owned()),
            Some(_) => self.app.locate(reference, OVERRIDES)?,
            None => self.app.locate(reference, base)?,
        };
        Ok(match location.strip_prefix(OVERRIDES) {
            Some(name) if built_in(name).is_some() && !self.overridden.contains(&name) => format!("{SCHEME}{name}"),
            _ => location,
        })
    }

    fn read(&self, location: &str) -> Result<Vec<u8>, String> {
        let Some(name) = location.strip_prefix(SCHEME) else { return self.app.read(location) };
        built_in(name)
            .map(Vec::from)
            .ok_or_else(|| format!("`{location}` is not built in; `mediator view` lists what is"))
    }

    fn modified(&self, location: &str) -> Option<SystemTime> {
        match location.strip_prefix(SCHEME) {
            Some(name) => built_in(name).map(|_| SystemTime::UNIX_EPOCH),
            None => self.app.modified(location),
        }
    }
}
