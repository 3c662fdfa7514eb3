//! Puts an app together. A part that is broken still declares its names, so that it causes no errors elsewhere.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mediator_diagnostic::{Diagnostic, Place};
use mediator_engine::Definition;
use mediator_engine::graph::Graph;
use mediator_views::Views;
use mediator_wdlx::{CollectionFacts, Script, Surroundings};
use mediator_xml::{SchemaFile, Schemas};

use crate::config::{self, Config, Environment};
use crate::pages::{self, Pages};
use crate::{App, CONFIG_FILE, LoadedFiles, files, strays, stylesheets};

/// What came of reading an app.
#[derive(Default)]
pub(crate) struct Loaded {
    pub app: Option<App>,
    pub problems: Vec<Diagnostic>,
    /// Also of an app with errors, unless its configuration could not be read.
    pub files: Option<Arc<LoadedFiles>>,
}

pub(crate) fn load(folder: &Path, environment: Environment) -> (Option<App>, Vec<Diagnostic>) {
    let Loaded { app, problems, .. } = from_scratch(folder, environment);
    (app, problems)
}

pub(crate) fn from_scratch(folder: &Path, environment: Environment) -> Loaded {
    let Some(folder) = app_folder(folder) else {
        return Loaded { problems: vec![not_an_app(folder)], ..Loaded::default() };
    };
    let mut problems = Vec::new();
    let config = config::read(&folder, environment, &mut problems);
    with_config(&folder, config, problems)
}

pub(crate) fn config_alone(folder: &Path, environment: Environment) -> Result<Config, Vec<Diagnostic>> {
    let folder = app_folder(folder).ok_or_else(|| vec![not_an_app(folder)])?;
    let mut problems = Vec::new();
    let config = config::read(&folder, environment, &mut problems);
    problems.sort();
    config.filter(|_| !problems.iter().any(Diagnostic::is_error)).ok_or(problems)
}

fn app_folder(folder: &Path) -> Option<PathBuf> {
    folder.canonicalize().ok().filter(|folder| folder.join(CONFIG_FILE).exists())
}

/// Reads all but the configuration, whose `problems` are given.
pub(crate) fn with_config(folder: &Path, config: Option<Config>, mut problems: Vec<Diagnostic>) -> Loaded {
    let schemas = compile_schemas(folder, &mut problems);
    let mut loaded = Loaded::default();
    if let Some(config) = config {
        let files = Arc::new(LoadedFiles::new(folder, &config));
        let views = Arc::new(Views::new(files.clone(), config.limits.of_transformations()));
        loaded.app = assemble(folder.to_owned(), config, files.clone(), views.clone(), schemas, &mut problems);
        if files.has_overrides() {
            views.check(&mut problems);
        }
        stylesheets::check(folder, &files, &mut problems);
        files.finish_loading();
        strays::report(folder, &files.paths(), &mut problems);
        loaded.files = Some(files);
    }
    problems.sort();
    problems.dedup();
    loaded.app.take_if(|_| problems.iter().any(Diagnostic::is_error));
    Loaded { problems, ..loaded }
}

fn assemble(
    folder: PathBuf,
    config: Config,
    files: Arc<LoadedFiles>,
    views: Arc<Views>,
    schemas: Option<(Vec<SchemaFile>, Schemas)>,
    problems: &mut Vec<Diagnostic>,
) -> Option<App> {
    let pages = Pages::compile(&folder, &config, files.clone(), problems);
    let graph = compile_workflows(&folder, &config, schemas.as_ref().map(|(_, schemas)| schemas), &pages, problems)?;
    let activity_pages = pages::named_by_activities(&graph);
    pages.check_access(&activity_pages, problems);
    pages.check_addresses(&graph, problems);
    let (schema_files, schemas) = schemas?;
    pages.check_annotations(&schema_files, &graph, &activity_pages, problems);
    let definition = Definition::new(graph, schema_files, schemas).map_err(|error| {
        let hint = "this is a fault in Mediator; please report it with the app's workflows";
        problems.push(Diagnostic::error(Place::new(files::WORKFLOWS.folder, 1, 1), error.to_string(), hint));
    });
    Some(App {
        folder,
        config,
        files,
        views,
        definition: Arc::new(definition.ok()?),
        pages: pages.into_compiled(),
        activity_pages,
    })
}

fn not_an_app(folder: &Path) -> Diagnostic {
    Diagnostic::error(
        Place::new(CONFIG_FILE, 1, 1),
        format!("`{}` is not a folder with a {CONFIG_FILE}", folder.display()),
        "name the app's folder, or make an app with `mediator new DIR`",
    )
}

fn compile_schemas(folder: &Path, problems: &mut Vec<Diagnostic>) -> Option<(Vec<SchemaFile>, Schemas)> {
    let files: Vec<_> = files::read_all(folder, &files::SCHEMAS, problems)
        .into_iter()
        .map(|file| Some(SchemaFile { path: file.path, text: file.text? }))
        .collect::<Option<_>>()?;
    let schemas = Schemas::compile(&files).map_err(|found| problems.extend(found)).ok()?;
    Some((files, schemas))
}

fn compile_workflows(
    folder: &Path,
    config: &Config,
    schemas: Option<&Schemas>,
    pages: &Pages,
    problems: &mut Vec<Diagnostic>,
) -> Option<Graph> {
    let scripts: Vec<_> = files::read_all(folder, &files::WORKFLOWS, problems)
        .into_iter()
        .map(|file| Some(Script { path: file.path, text: file.text? }))
        .collect::<Option<_>>()?;
    let collections: BTreeMap<_, _> = config
        .collections
        .iter()
        .map(|(name, settings)| {
            (name.clone(), CollectionFacts { source: settings.source.clone(), key: settings.key.clone() })
        })
        .collect();
    let surroundings = Surroundings {
        // Types are checked against their collections' keys, and a key that is missing has been reported.
        schemas: schemas.filter(|_| collections.values().all(|collection| !collection.key.is_empty())),
        collections: &collections,
        pages: &pages.facts(),
        stylesheets: &files::names(folder, &files::STYLESHEETS),
        agents: &config.agents.names(),
        roles: &config.roles(),
    };
    let (graph, found) = mediator_wdlx::compile(&scripts, &surroundings);
    problems.extend(found);
    graph
}
