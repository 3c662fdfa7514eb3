//! Loading plugins, with one that is written in C against the header.

use std::process::Command;

use super::*;

/// Cargo runs a test in its package's folder.
const CURRENT_HEADER: &str = "-I../../plugins/abi/include";
/// The header as it was first released. Never update it.
const FIRST_HEADER: &str = "-Isrc/tests/version_1";

fn compile(name: &str, flags: &[&str]) -> Result<Source, SourceError> {
    let (folder, library) = (TempDir::new().unwrap(), format!("{name}.so"));
    let mut compiler = Command::new("cc");
    compiler.args(flags).args("-Wall -Werror -shared -fPIC".split(' ')).arg(format!("src/tests/{name}.c"));
    assert!(compiler.arg("-o").arg(folder.path().join(&library)).status().unwrap().success());
    Source::open(&settings(PluginChoice::Library(library.into()), folder.path(), ""))
}

fn compile_and_open(flags: &[&str]) -> Result<Source, SourceError> {
    compile("echo", &[flags, &["-std=c99", CURRENT_HEADER]].concat())
}

fn action(handler: &str, may_write: bool) -> Action {
    Action { handler: handler.into(), may_write, ..Action::default() }
}

#[tokio::test]
async fn a_plugin_built_against_the_first_header_answers() {
    let source = compile("echo", &["-std=c99", FIRST_HEADER]).unwrap();
    let outcome = source.read(bound(&source, "?", [text("hé")])).await.unwrap();
    assert_eq!((show(&outcome).as_str(), outcome.columns[0].own_type), ("hé", 0));
    let mut rows = source.stream(bound(&source, "?", [text("là")])).await.unwrap();
    assert_eq!(rows.next().await.unwrap().unwrap().value(0, 0), Some("là"));
    drop(rows);
    assert_eq!(source.table("t").await.unwrap_err().kind, ErrorKind::NoSuchTable);
    assert!(source.act(action("any", false)).await.unwrap_err().message.contains("serves no actions"));
}

#[tokio::test]
async fn an_action_commits_or_rolls_back_with_its_transaction() {
    let source = compile("tally", &[CURRENT_HEADER]).unwrap();
    let total = async || source.act(action("total", false)).await.unwrap();
    let mut abandoned = source.begin();
    assert_eq!(abandoned.act(action("add", true)).await.unwrap(), "<total>1</total>");
    assert_eq!(total().await, "<total>0</total>");
    drop(abandoned);

    let mut transaction = source.begin();
    assert_eq!(transaction.act(action("add", true)).await.unwrap(), "<total>1</total>");
    transaction.commit().await.unwrap();
    assert_eq!(total().await, "<total>1</total>");

    for refused in [
        source.act(action("add", true)).await,
        source.begin_read_only().act(action("add", true)).await,
        source.begin().act(action("add", false)).await,
    ] {
        assert_eq!(refused.unwrap_err().kind, ErrorKind::ReadOnly);
    }
    assert!(source.act(action("sum", false)).await.unwrap_err().message.contains("only add, total, raw"));
    assert!(source.read(sql("select 1")).await.unwrap_err().message.contains("runs no SQL"));
}

#[tokio::test]
async fn actions_that_write_are_journalled() {
    let source = compile("tally", &[CURRENT_HEADER]).unwrap();
    let mut lost = source.begin();
    lost.keep_journal();
    for _ in 0..2 {
        lost.act(action("add", true)).await.unwrap();
    }
    let journal = lost.take_journal();
    drop(lost);

    let mut again = source.begin();
    assert!(again.replay(&journal).await.unwrap());
    again.commit().await.unwrap();
    assert_eq!(source.act(action("total", false)).await.unwrap(), "<total>2</total>");
    assert!(!source.begin().replay(&journal).await.unwrap());
}

#[test]
fn a_journal_that_was_stored_before_there_were_actions_is_read() {
    let stored = rmp_serde::to_vec(&(vec![(sql("delete from t"), [7_u8; 32])],)).unwrap();
    assert!(!rmp_serde::from_slice::<Journal>(&stored).unwrap().is_empty());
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
        (compile_and_open(&["-DFAMILY=MEDIATOR_LIKE_SQLITE"]), "echo.so lacks the function write_part"),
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
