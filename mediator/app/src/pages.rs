//! Compiles an app's pages and checks who may run them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use mediator_diagnostic::{Diagnostic, suggest};
use mediator_engine::graph::{Graph, Op, Process};
use mediator_forms::{PageUse, check_annotations};
use mediator_pages::{Audience, ByPath, Page, Surroundings, compile_pages};
use mediator_wdlx::PageFacts;
use mediator_xml::{Files, SchemaFile};

use crate::{Config, files};

/// By path under `pages/`. A page with errors is `None`, so scripts can still name it.
pub(crate) struct Pages(ByPath<Arc<Page>>);

impl Pages {
    pub fn compile(folder: &Path, config: &Config, files: Arc<dyn Files>, problems: &mut Vec<Diagnostic>) -> Self {
        let name = |path: &str| path.split_once('/').map_or("", |(_, name)| name).to_owned();
        let texts = files::read_all(folder, &files::PAGES, problems).into_iter();
        let texts = texts.map(|file| (name(&file.path), file.text)).collect();
        let limits = config.limits.of_transformations();
        let surroundings = Surroundings { sources: config.sources.keys().cloned().collect(), files, limits };
        let (pages, found) = compile_pages(&texts, &surroundings);
        problems.extend(found);
        let roles = config.roles();
        problems.extend(pages.values().flatten().flat_map(|page| unknown_roles(page, &roles)));
        Self(pages)
    }

    pub fn facts(&self) -> BTreeMap<String, PageFacts> {
        let facts = |page: &Option<Arc<Page>>| PageFacts {
            writes_to: page.as_ref().filter(|page| page.writes()).and_then(|page| page.connections().first().cloned()),
        };
        self.0.iter().map(|(name, page)| (name.clone(), facts(page))).collect()
    }

    /// Checks what depends on which pages the activities name.
    pub fn check_access(&self, activity_pages: &BTreeSet<String>, problems: &mut Vec<Diagnostic>) {
        for (name, page) in &self.0 {
            let Some(page) = page else { continue };
            problems.extend(if activity_pages.contains(name) { chosen_source(page) } else { no_audience(name, page) });
            if activity_pages.contains(name) || page.puts_flow() {
                problems.extend(page.unfit_for_results().cloned());
            }
            for (path, included, place) in page.includes() {
                if activity_pages.contains(path) {
                    let message = format!("`{path}` runs only for the results of the activities that name it");
                    problems.push(Diagnostic::error(place.clone(), message, "move what they share into another page"));
                } else if *page.audience() == Audience::Public && *included.audience() != Audience::Public {
                    let message = format!("this page is public, but `{path}` is not");
                    let hint =
                        "callers whom that page refuses get 403 here; give it m:public=\"yes\" if they may see it";
                    problems.push(Diagnostic::warning(place.clone(), message, hint));
                }
            }
        }
    }

    /// A page is served in place of anything else at its address, and a wftype or a wfid may end in `.xsql`.
    pub fn check_addresses(&self, graph: &Graph, problems: &mut Vec<Diagnostic>) {
        for (name, page) in &self.0 {
            let parts: Vec<_> = name.split('/').collect();
            let (Some(page), ["workflows", wftype] | ["workflows", wftype, _]) = (page, &parts[..]) else { continue };
            if graph.processes.iter().any(|process| process.wftype == *wftype) {
                let message = format!("this page takes `/{name}`, which is an address of the workflow `{wftype}`");
                problems.push(Diagnostic::warning(page.place(), message, "move it out of `pages/workflows/`"));
            }
        }
    }

    /// Checks the schemas' annotations, whose look-ups name pages.
    pub fn check_annotations(
        &self,
        schemas: &[SchemaFile],
        graph: &Graph,
        activity_pages: &BTreeSet<String>,
        problems: &mut Vec<Diagnostic>,
    ) {
        let use_of = |(name, page): (&String, &Option<Arc<Page>>)| {
            let writes = page.as_ref().is_some_and(|page| page.writes() || page.puts_flow());
            (name.clone(), if writes || activity_pages.contains(name) { PageUse::Unfit } else { PageUse::Reads })
        };
        let uses = self.0.iter().map(use_of).collect();
        problems.extend(check_annotations(
            schemas,
            &uses,
            graph.processes.iter().flat_map(data_names).cloned().collect(),
        ));
    }

    pub fn into_compiled(self) -> BTreeMap<String, Arc<Page>> {
        self.0.into_iter().filter_map(|(name, page)| Some((name, page?))).collect()
    }
}

fn data_names(process: &Process) -> impl Iterator<Item = &String> {
    let variables = process.variables.iter().map(|variable| &variable.name);
    variables.chain(process.documents.iter().map(|document| &document.name)).chain(&process.items)
}

/// A page that changes something must say who may run it, unless an activity decides that.
fn no_audience(name: &str, page: &Page) -> Option<Diagnostic> {
    ((page.writes() || page.puts_flow()) && *page.audience() == Audience::Unstated).then(|| {
        let hint = format!(
            "add xmlns:m=\"urn:mediator\" and m:roles=\"…\" or m:public=\"yes\" to the root element, \
             or name the page in an activity with `page \"{name}\"`"
        );
        Diagnostic::error(page.place(), "this page writes but does not say who may run it", hint)
    })
}

/// A workflow is checked against the sources that its results write to.
fn chosen_source(page: &Page) -> Option<Diagnostic> {
    let message = "no parameter can choose the source of an activity's page";
    (page.connections().len() > 1).then(|| Diagnostic::error(page.place(), message, "write `connection` out"))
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
