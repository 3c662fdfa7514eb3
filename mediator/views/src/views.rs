//! Compiling views when they are first used, and rendering with them.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mediator_diagnostic::Diagnostic;
use mediator_xml::Files;
use mediator_xml::output::Serialized;
use mediator_xslt::{Input, Limits, Options, Stylesheet};

use crate::OVERRIDES;
use crate::built_in::view_names;

/// The views of one version of an app.
pub struct Views {
    /// An [`Overlay`](crate::Overlay), or something that reads through one.
    files: Arc<dyn Files>,
    limits: Limits,
    compiled: Mutex<HashMap<String, Arc<Stylesheet>>>,
}

/// Why a screen was not rendered, for the log.
#[derive(Debug)]
pub struct ViewError(String);

impl Views {
    pub fn new(files: Arc<dyn Files>, limits: Limits) -> Self {
        Self { files, limits, compiled: Mutex::default() }
    }

    /// The path in the app of a view, whether or not the app has a file there.
    pub fn path_of(view: &str) -> String {
        format!("{OVERRIDES}{view}.xsl")
    }

    /// Compiles every view, since one override may break any of them. None is kept, as most may never be used.
    pub fn check(&self, problems: &mut Vec<Diagnostic>) {
        for name in view_names() {
            let location = self.locate(&format!("{OVERRIDES}{name}")).expect("a built-in name is a plain path");
            let compiled = Stylesheet::compile(&location, self.files.clone());
            problems.extend(compiled.map_or_else(|errors| errors, |view| view.warnings().to_vec()));
        }
    }

    /// Transforms `screen` by the stylesheet at `path` in the app. `messages` takes what `xsl:message` says.
    pub fn render(&self, path: &str, screen: &str, messages: &(dyn Fn(&str) + Sync)) -> Result<Serialized, ViewError> {
        let stylesheet = self
            .compile(&self.locate(path)?)
            .map_err(|errors| ViewError(errors.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")))?;
        let results =
            stylesheet.transform(Input::Text(screen), &Options { parameters: &[], limits: self.limits, messages });
        Ok(results.map_err(|error| ViewError(error.to_string()))?.main)
    }

    fn locate(&self, path: &str) -> Result<String, ViewError> {
        self.files.locate(path, "").map_err(ViewError)
    }

    fn compile(&self, location: &str) -> Result<Arc<Stylesheet>, Vec<Diagnostic>> {
        if let Some(stylesheet) = self.compiled().get(location) {
            return Ok(stylesheet.clone());
        }
        let stylesheet = Arc::new(Stylesheet::compile(location, self.files.clone())?);
        self.compiled().insert(location.to_owned(), stylesheet.clone());
        Ok(stylesheet)
    }

    fn compiled(&self) -> MutexGuard<'_, HashMap<String, Arc<Stylesheet>>> {
        self.compiled.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for ViewError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
