//! WDL-X: `syntax` parses scripts, `lower` resolves their names and builds the engine's graph, and `checks` looks at
//! what only the whole program shows.

mod checks;
mod duration;
mod facts;
mod lower;
mod report;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use mediator_diagnostic::Diagnostic;
use mediator_engine::graph::Graph;
use mediator_xml::Schemas;

pub use duration::parse_duration;
use report::Report;

#[derive(Clone, Debug)]
pub struct Script {
    /// Relative to the app's folder.
    pub path: String,
    pub text: String,
}

/// The rest of the app, as far as scripts can name it.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// `None` when they did not compile, which skips the checks of types and fields.
    pub schemas: Option<&'a Schemas>,
    pub collections: &'a BTreeMap<String, CollectionFacts>,
    /// By path under `pages/`.
    pub pages: &'a BTreeMap<String, PageFacts>,
    /// By path under `xsl/`.
    pub stylesheets: &'a BTreeSet<String>,
    pub agents: &'a BTreeSet<String>,
    /// The roles that some agent has.
    pub roles: &'a BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub struct CollectionFacts {
    pub source: String,
    /// The key's column.
    pub key: String,
}

#[derive(Clone, Debug)]
pub struct PageFacts {
    /// The source that the page writes to.
    pub writes_to: Option<String>,
}

/// Compiles all scripts of an app together. There is no graph if any diagnostic is an error.
pub fn compile(scripts: &[Script], surroundings: &Surroundings) -> (Option<Graph>, Vec<Diagnostic>) {
    let mut report = Report::new(scripts);
    let program = syntax::parse(scripts, &mut report);
    let parsed = !report.has_errors();
    let (mut graph, facts) = lower::lower(&program, surroundings, &mut report);
    // These would mistake what a syntax error left out for something that the author left out.
    if parsed {
        checks::check(&mut graph, &facts, surroundings, &mut report);
    }
    ((!report.has_errors()).then_some(graph), report.finish())
}
