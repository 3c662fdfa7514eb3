//! `mediator check`, and how diagnostics are shown.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use mediator_app::{App, Excerpts};
use mediator_diagnostic::{Diagnostic, Place};

use super::{Result, show};

/// How many characters of a source line are shown on each side of the caret.
const CONTEXT: usize = 100;

pub fn run(folder: &Path) -> ExitCode {
    let (app, diagnostics) = mediator_app::load(folder);
    show(io::stdout(), &format!("{}{}: {}\n", report(folder, &diagnostics), folder.display(), summary(&diagnostics)));
    if app.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The app for a command that needs one. Diagnostics are shown only if one of them is an error.
pub fn load(folder: &Path, purpose: &str) -> Result<App> {
    let (app, diagnostics) = mediator_app::load(folder);
    app.ok_or_else(|| {
        show(io::stderr(), &report(folder, &diagnostics));
        format!("cannot {purpose} {}: {}", folder.display(), summary(&diagnostics)).into()
    })
}

/// Each of the sorted diagnostics, with its source line.
pub fn report(folder: &Path, diagnostics: &[Diagnostic]) -> String {
    let mut report = String::new();
    for in_one_file in diagnostics.chunk_by(|a, b| a.place.file == b.place.file) {
        let excerpts = Excerpts::read(folder, &in_one_file[0].place.file);
        for diagnostic in in_one_file {
            let excerpt = excerpts.line(diagnostic.place.line).map(|line| point_at(line, &diagnostic.place));
            report += &format!("{diagnostic}\n{}\n", excerpt.unwrap_or_default());
        }
    }
    report
}

pub fn summary(diagnostics: &[Diagnostic]) -> String {
    let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    match (errors, diagnostics.len() - errors) {
        (0, 0) => "no problems".to_owned(),
        (errors, 0) => count(errors, "error"),
        (0, warnings) => count(warnings, "warning"),
        (errors, warnings) => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
    }
}

fn point_at(line: &str, place: &Place) -> String {
    let before = (place.column as usize).saturating_sub(1);
    let skipped = before.saturating_sub(CONTEXT);
    // A tab would move the text away from the caret, and an escape sequence would reach the terminal.
    let printable = line.chars().map(|character| if character.is_control() { ' ' } else { character });
    let text: String = printable.skip(skipped).take(2 * CONTEXT).collect();
    format!("{:>6} | {text}\n{:6} | {}^\n", place.line, "", " ".repeat(before - skipped))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_counts_characters() {
        assert_eq!(point_at("\tsét $x", &Place::new("a", 12, 6)), "    12 |  sét $x\n       |      ^\n");
    }

    #[test]
    fn a_long_line_is_cut_around_the_caret() {
        let shown = point_at(&format!("{0}!{0}", "x".repeat(5000)), &Place::new("a", 1, 5001));
        let (text, caret) = shown.split_once('\n').unwrap();
        assert_eq!(text.find('!'), caret.find('^'));
        assert!(text.len() < 3 * CONTEXT);
    }
}
