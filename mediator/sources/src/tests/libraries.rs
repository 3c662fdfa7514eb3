//! Loading plugins, with one that is written in C against the header.

use std::process::Command;

use super::*;

fn compile_and_open(flags: &[&str]) -> Result<Source, SourceError> {
    let folder = TempDir::new().unwrap();
    let mut compiler = Command::new("cc");
    // Cargo runs a test in its package's folder.
    compiler.args(flags);
    compiler.args("-std=c99 -Wall -Werror -shared -fPIC -I../../plugins/abi/include src/tests/echo.c -o".split(' '));
    assert!(compiler.arg(folder.path().join("echo.so")).status().unwrap().success());
    Source::open(&settings(PluginChoice::Library("echo.so".into()), folder.path(), ""))
}

#[tokio::test]
async fn a_c_plugin_answers() {
    let source = compile_and_open(&[]).unwrap();
    assert_eq!((source.dialect().placeholder(2), source.dialect().quote("a`b")), ("?".into(), "`a``b`".into()));
    let outcome = source.read(bound(&source, "?", [text("hé")])).await.unwrap();
    assert_eq!((show(&outcome).as_str(), outcome.columns[0].name.as_str()), ("hé", "echo"));
    assert_eq!(source.table("t").await.unwrap_err().kind, ErrorKind::NoSuchTable);
    assert!(source.read(sql("")).await.unwrap_err().message.contains("malformed reply"));
    assert!(source.begin().execute(Vec::new()).await.unwrap_err().message.contains("no transactions"));
}

#[test]
fn a_wrong_library_is_named_with_the_cause() {
    let missing = Source::open(&settings(PluginChoice::Library("echo.so".into()), Path::new("absent"), ""));
    for (result, cause) in [
        (missing, "echo.so cannot be loaded"),
        (compile_and_open(&["-Dmediator_plugin=something_else"]), "echo.so is no Mediator plugin"),
        (compile_and_open(&["-DVERSION=2"]), "echo.so is too new"),
    ] {
        let error = result.unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn wrong_settings_are_refused_at_once() {
    let refusal = |plugin: &str, change: fn(&mut SourceSettings)| {
        let mut settings = settings(PluginChoice::Linked(plugin.into()), Path::new(""), "shop.db");
        change(&mut settings);
        Source::open(&settings).unwrap_err().message
    };
    assert!(refusal("oracle", |_| {}).contains("built in are sqlite, postgres"));
    assert!(refusal("postgres", |_| {}).contains("starts with postgres://"));
    assert!(refusal("sqlite", |settings| settings.options.clear()).contains("url is missing"));
    assert!(refusal("sqlite", |settings| drop(settings.options.insert("uri".into(), "".into()))).contains("key uri"));
    assert!(refusal("sqlite", |settings| settings.pool_size = 1).contains("at least 2"));
    for plugin in LINKED_PLUGINS {
        assert_eq!(linked_plugin_options(plugin).unwrap(), ["url"]);
    }
}
