mod annotations;
mod config;
mod folder;
mod stylesheets;
mod writes;

use std::env::VarError;
use std::fs;
use std::path::{Path, PathBuf};

use mediator_diagnostic::Diagnostic;
use tempfile::TempDir;

use crate::App;

const BASE_CONFIG: &str = r#"
[sources.shop]
plugin = "sqlite"
url = "shop.db"
[collections.customers]
source = "shop"
table = "customers"
key = "id"
[agents.ada]
roles = ["Clerk"]
token = "ada-token"
"#;

struct Folder(TempDir);

impl Folder {
    fn new(config: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap()).with("mediator.toml", config)
    }

    fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn path(&self) -> PathBuf {
        self.0.path().canonicalize().unwrap()
    }

    fn app(&self) -> App {
        let (app, diagnostics) = load(&self.path());
        assert_eq!(diagnostics, []);
        app.unwrap()
    }

    fn errors(&self) -> Vec<Diagnostic> {
        let (app, diagnostics) = load(&self.path());
        assert!(app.is_none(), "{diagnostics:?}");
        assert!(diagnostics.iter().all(|diagnostic| diagnostic.is_error() && !diagnostic.hint.is_empty()));
        diagnostics
    }

    /// Each error as `line:column message`.
    fn messages(&self) -> Vec<String> {
        let describe = |error: Diagnostic| format!("{}:{} {}", error.place.line, error.place.column, error.message);
        self.errors().into_iter().map(describe).collect()
    }

    fn files_with_errors(&self) -> Vec<String> {
        let mut files: Vec<_> = self.errors().into_iter().map(|error| error.place.file).collect();
        files.dedup();
        files
    }
}

fn load(folder: &Path) -> (Option<App>, Vec<Diagnostic>) {
    let variables = [("SECRET", "hunter2"), ("EMPTY", ""), ("POOL", "3"), ("TRICKY", "a\"\n${SECRET}")];
    crate::load::load(folder, &|name| {
        variables.iter().find(|(set, _)| *set == name).map(|(_, value)| value.to_string()).ok_or(VarError::NotPresent)
    })
}
