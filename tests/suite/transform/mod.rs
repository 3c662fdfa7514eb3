//! `mediator transform`.

mod command;
mod errors;
mod files;
mod secondary;

use std::fs;
use std::process::Command;

use mediator_tests::{Finished, mediator, run};
use tempfile::TempDir;

const TEXT: &str = r#"<xsl:output method="text"/>"#;

/// The folder that the command runs in. `main.xsl` and `in.xml` are its usual arguments.
struct Folder(TempDir);

impl Folder {
    /// With a stylesheet of these top-level elements, and a document.
    fn new(top_level: &str, document: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap()).with("main.xsl", stylesheet(top_level)).with("in.xml", document)
    }

    /// With a stylesheet that writes the value of one expression as text.
    fn showing(expression: &str, document: impl AsRef<[u8]>) -> Self {
        Self::new(&format!("{TEXT}{}", on_root(&value_of(expression))), document)
    }

    fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = mediator();
        command.current_dir(&self.0).arg("transform").args(arguments);
        command
    }

    fn run(&self, more: &[&str]) -> Finished {
        run(self.command(&["main.xsl", "in.xml"]).args(more))
    }

    /// Standard output, of a run that has nothing to complain of.
    #[track_caller]
    fn result(&self) -> String {
        let finished = self.run(&[]).expect(0);
        assert_eq!(finished.stderr, "");
        finished.stdout
    }

    /// Standard error, of a run that fails and gives no result.
    #[track_caller]
    fn failure(&self) -> String {
        let finished = self.run(&[]).expect(1);
        assert_eq!(finished.stdout, "");
        finished.stderr
    }
}

/// The top-level elements start on line 2.
fn stylesheet(top_level: &str) -> String {
    let start = r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">"#;
    format!("{start}\n{top_level}\n</xsl:stylesheet>")
}

fn on_root(body: &str) -> String {
    format!(r#"<xsl:template match="/">{body}</xsl:template>"#)
}

fn value_of(expression: &str) -> String {
    format!(r#"<xsl:value-of select="{expression}"/>"#)
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
