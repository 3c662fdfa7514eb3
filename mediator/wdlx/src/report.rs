//! Collects diagnostics, turns offsets into lines and columns, and honours `# allow` comments.

use std::collections::{BTreeSet, HashSet};

use mediator_diagnostic::{Diagnostic, Place, suggest};

use crate::Script;
use crate::syntax::Name;

/// Of errors, and of warnings. Each may cost a search for a near miss, so their number is bounded.
const MAX_DIAGNOSTICS: usize = 100;

/// A byte offset in one of the scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct At {
    pub file: usize,
    pub offset: usize,
}

impl At {
    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Warning(pub &'static str);

impl Warning {
    pub const EMPTY_ROLE: Self = Self("empty-role");
    pub const LOCAL_PULL: Self = Self("local-pull");
    pub const LOST_WRITE: Self = Self("lost-write");
    pub const NEVER_PUSHED: Self = Self("never-pushed");
    pub const NEVER_REFRESHED: Self = Self("never-refreshed");
    pub const SEVERAL_SOURCES: Self = Self("several-sources");
    pub const SHARED_OPEN: Self = Self("shared-open");
    pub const UNKNOWN_ALLOW: Self = Self("unknown-allow");
    pub const UNSET_OUT: Self = Self("unset-out");

    pub const ALL: [Self; 9] = [
        Self::EMPTY_ROLE,
        Self::LOCAL_PULL,
        Self::LOST_WRITE,
        Self::NEVER_PUSHED,
        Self::NEVER_REFRESHED,
        Self::SEVERAL_SOURCES,
        Self::SHARED_OPEN,
        Self::UNKNOWN_ALLOW,
        Self::UNSET_OUT,
    ];
}

/// Finds a line and column without reading the text again, however long the line.
struct LineIndex {
    line_starts: Vec<usize>,
    /// The offsets of the bytes that do not start a character.
    continuations: Vec<usize>,
}

impl LineIndex {
    fn new(text: &str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
        Self { line_starts, continuations: (0..text.len()).filter(|&offset| !text.is_char_boundary(offset)).collect() }
    }

    fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let characters_before = |offset| offset - self.continuations.partition_point(|&byte| byte < offset);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = characters_before(offset) - characters_before(self.line_starts[line - 1]) + 1;
        (line as u32, column as u32)
    }
}

pub struct Report<'s> {
    scripts: &'s [Script],
    indexes: Vec<LineIndex>,
    /// File, line and warning.
    allowed: HashSet<(usize, u32, Warning)>,
    errors: BTreeSet<Diagnostic>,
    warnings: BTreeSet<Diagnostic>,
}

impl<'s> Report<'s> {
    pub fn new(scripts: &'s [Script]) -> Self {
        let indexes = scripts.iter().map(|script| LineIndex::new(&script.text)).collect();
        Self { scripts, indexes, allowed: HashSet::new(), errors: BTreeSet::new(), warnings: BTreeSet::new() }
    }

    pub fn line_and_column(&self, at: At) -> (u32, u32) {
        self.indexes[at.file].line_and_column(at.offset)
    }

    pub fn place(&self, at: At) -> Place {
        let (line, column) = self.line_and_column(at);
        Place::new(&self.scripts[at.file].path, line, column)
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn error(&mut self, at: At, message: impl Into<String>, hint: impl Into<String>) {
        let diagnostic = Diagnostic::error(self.place(at), message, hint);
        keep(&mut self.errors, diagnostic, "errors");
    }

    /// An error about a name that is none of the candidates.
    pub fn unknown<'c>(
        &mut self,
        name: Name,
        message: String,
        candidates: impl IntoIterator<Item = &'c str>,
        advice: &str,
    ) {
        if self.errors.len() < MAX_DIAGNOSTICS {
            self.error(name.at, message, suggest(name.text, candidates, advice));
        } else {
            self.error(name.at, message, advice);
        }
    }

    pub fn duplicate(&mut self, kind: &str, name: Name, first: At) {
        let hint = format!("rename one; the other is at {}", self.place(first));
        self.error(name.at, format!("{kind} `{}` is declared twice", name.text), hint);
    }

    pub fn warn(&mut self, warning: Warning, at: At, message: impl Into<String>, advice: &str) {
        if !self.allows(warning, at) {
            let hint = format!("{advice} (if this is meant, add the comment `# allow {}`)", warning.0);
            let diagnostic = Diagnostic::warning(self.place(at), message, hint);
            keep(&mut self.warnings, diagnostic, "warnings");
        }
    }

    /// Takes the name in an `# allow` comment.
    pub fn allow(&mut self, name: Name) {
        let (line, _) = self.line_and_column(name.at);
        if let Some(warning) = Warning::ALL.into_iter().find(|warning| warning.0 == name.text) {
            self.allowed.extend([line, line + 1].map(|line| (name.at.file, line, warning)));
        } else {
            let advice = suggest(name.text, Warning::ALL.map(|warning| warning.0), "a warning's hint gives its name");
            self.warn(Warning::UNKNOWN_ALLOW, name.at, format!("no warning is named `{}`", name.text), &advice);
        }
    }

    pub fn allows(&self, warning: Warning, at: At) -> bool {
        self.allowed.contains(&(at.file, self.line_and_column(at).0, warning))
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.errors.append(&mut self.warnings);
        self.errors.into_iter().collect()
    }
}

fn keep(kept: &mut BTreeSet<Diagnostic>, diagnostic: Diagnostic, kind: &str) {
    if kept.len() < MAX_DIAGNOSTICS {
        kept.insert(diagnostic);
    } else if kept.len() == MAX_DIAGNOSTICS && !kept.contains(&diagnostic) {
        let message = format!("there are more {kind} than the {MAX_DIAGNOSTICS} that are shown");
        kept.insert(Diagnostic { message, hint: "fix those and check again".into(), ..diagnostic });
    }
}
