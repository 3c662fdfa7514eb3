//! Compiles an app's pages and checks who may run them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use mediator_diagnostic::{Diagnostic, suggest};
use mediator_engine::graph::{Graph, Op};
use mediator_pages::{Audience, Page};
use mediator_wdlx::PageFacts;

use crate::{Config, files};

/// By path under `pages/`. A page with errors is `None`, so scripts can still name it.
pub(crate) struct Pages(BTreeMap<String, Option<Page>>);

impl Pages {
    pub fn compile(folder: &Path, config: &Config, problems: &mut Vec<Diagnostic>) -> Self {
        let sources = config.sources.keys().cloned().collect();
        let roles = config.agents.roles();
        let mut pages = BTreeMap::new();
        for file in files::read_all(folder, &files::PAGES, problems) {
            let page = file.text.and_then(|text| {
                Page::compile(&file.path, &text, &sources).map_err(|found| problems.extend(found)).ok()
            });
            problems.extend(page.iter().flat_map(|page| unknown_roles(page, &roles)));
            let name = file.path.split_once('/').map_or("", |(_, name)| name);
            pages.insert(name.to_owned(), page);
        }
        Self(pages)
    }

    pub fn facts(&self) -> BTreeMap<String, PageFacts> {
        let facts = |page: &Option<Page>| PageFacts {
            writes_to: page.as_ref().filter(|page| page.writes()).and_then(Page::connection).map(str::to_owned),
        };
        self.0.iter().map(|(name, page)| (name.clone(), facts(page))).collect()
    }

    /// A page that changes something must say who may run it, unless an activity decides that.
    pub fn require_audiences(&self, activity_pages: &BTreeSet<String>, problems: &mut Vec<Diagnostic>) {
        for (name, page) in &self.0 {
            let Some(page) = page.as_ref().filter(|_| !activity_pages.contains(name)) else { continue };
            if (page.writes() || page.puts_flow()) && matches!(page.audience(), Audience::Unstated) {
                let hint = format!(
                    "add xmlns:m=\"urn:mediator\" and m:roles=\"…\" or m:public=\"yes\" to the root element, \
                     or name the page in an activity with `page \"{name}\"`"
                );
                problems.push(Diagnostic::error(
                    page.place(),
                    "this page writes but does not say who may run it",
                    hint,
                ));
            }
        }
    }

    pub fn into_compiled(self) -> BTreeMap<String, Arc<Page>> {
        self.0.into_iter().filter_map(|(name, page)| Some((name, Arc::new(page?)))).collect()
    }
}

fn unknown_roles(page: &Page, known: &BTreeSet<String>) -> Vec<Diagnostic> {
    let Audience::Roles(roles) = page.audience() else { return Vec::new() };
    let warning = |role: &String| {
        let hint = suggest(role, known.iter().map(String::as_str), "give it to an agent in mediator.toml");
        Diagnostic::warning(page.place(), format!("no agent has the role `{role}`"), hint)
    };
    roles.iter().filter(|role| !known.contains(*role)).map(warning).collect()
}

pub fn named_by_activities(graph: &Graph) -> BTreeSet<String> {
    let nodes = graph.processes.iter().flat_map(|process| &process.nodes);
    nodes.filter_map(|node| if let Op::Activity(activity) = &node.op { activity.page.clone() } else { None }).collect()
}
