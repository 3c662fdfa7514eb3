//! The source lines that may be shown beside diagnostics.

use std::path::Path;

use crate::{CONFIG_FILE, config, files};

/// The lines of one file of an app.
pub struct Excerpts {
    lines: Vec<String>,
    is_config: bool,
}

impl Excerpts {
    /// `file` is as in a diagnostic's place. One that cannot be read has no lines.
    pub fn read(folder: &Path, file: &str) -> Self {
        // Reading a pipe or a device might never end.
        let text =
            if folder.join(file).is_file() { files::read(folder, file).unwrap_or_default() } else { String::new() };
        Self { lines: text.lines().map(str::to_owned).collect(), is_config: file == CONFIG_FILE }
    }

    /// The line with that number, counted from 1, unless it may hold a secret.
    pub fn line(&self, number: u32) -> Option<&str> {
        let line = self.lines.get((number as usize).checked_sub(1)?)?;
        (!self.is_config || config::holds_no_secret(line)).then_some(line)
    }
}
