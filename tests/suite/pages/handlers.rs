//! `xsql:action`, served by shared libraries: the example in Rust, and two in C that have transactions.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::process::Command;

use mediator_tests::{App, Message, Setup, built, project_path, run};

use super::encoded;

fn with_plugin(library: &str) -> App {
    App::new(Setup::SQLITE).file("mediator.toml", "").set("sources.db.plugin", library).agent("admin", &["admin"])
}

fn library(plugin: &str) -> String {
    built(&format!("{DLL_PREFIX}mediator_plugin_{plugin}{DLL_SUFFIX}")).display().to_string()
}

fn example() -> App {
    with_plugin(&library("example")).set("sources.db.greeting", "Hej")
}

/// Makes the C file the plugin of the source.
fn compiled(app: App, file: &str) -> App {
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-I"]).arg(project_path("plugins/abi/include"));
    compiler.arg(project_path(file)).arg("-o").arg(app.path().join("own.so"));
    run(&mut compiler).expect(0);
    app.set("sources.db.plugin", "./own.so")
}

fn tally() -> App {
    compiled(App::new(Setup::SQLITE), "mediator/sources/src/tests/tally.c").page(
        "total",
        "",
        "<xsql:action handler='total'/>",
    )
}

const ADD: &str = "<xsql:action handler='add' m:writes='yes'/>";

#[test]
fn a_handlers_answer_takes_the_place_of_its_element() {
    let greet = "<xsql:action handler='greet' name='{@who}' form='any'/>";
    let server = example()
        .page("greet", "", &format!("<a/>{greet}<b xmlns='urn:b'>{greet}</b>"))
        .page("unknown", "", "<xsql:action handler='com.example.Gone'/>")
        .page("sql", "", "<xsql:query>select 1</xsql:query>")
        .serve();
    let page = server.admin().get("/greet.xsql?who=Ada").expect(200);
    assert_eq!(page.texts("a/following-sibling::greeting | */greeting"), ["Hej, Ada", "Hej, Ada"]);
    assert_eq!(server.admin().get("/greet.xsql?who=%01").expect(200).text("greeting"), "Hej, \u{FFFD}");
    assert!(server.admin().get("/greet.xsql").expect(422).body.contains("a greeting needs a name"));
    assert!(server.admin().get("/unknown.xsql").expect(500).body.contains("only greet, inspect"));
    assert!(server.admin().get("/sql.xsql").expect(500).body.contains("runs no SQL"));
}

#[test]
fn a_handler_is_given_values_as_text_and_never_as_markup() {
    let action = "<xsql:action handler='inspect' xmlns:q='urn:q'><q:item q:id='{@p}'>[{@p}]</q:item></xsql:action>";
    let server = example().page("inspect", "", action).serve();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let parts = ["<", ">", "&", "'", "\"", "]]>", "</q:item>", "{@p}", "é", "\n", "\r", "<!--", "&amp;"];
        let value: String = (0..6).map(|_| random.choice(parts).unwrap()).collect();
        let page = server.admin().get(&format!("/inspect.xsql?p={}", encoded(&value))).expect(200);
        assert_eq!(page.texts("element/*/*[namespace-uri() = 'urn:q']/@*"), [value.as_str()]);
        assert_eq!([page.text("element"), page.text("text")], [format!("[{value}]"), format!("[{value}]")]);
        assert_eq!(page.texts("parameter[@name = 'p'] | agent"), ["admin", value.as_str()]);
    }
    let posted = server.admin().post("/inspect.xsql?n=1&n=2", "<?xml version='1.0'?><order id='7'/>").expect(200);
    assert_eq!(posted.texts("parameter[@name = 'n'] | posted/order/@id"), ["1", "2", "7"]);
}

#[test]
fn what_is_not_well_formed_is_refused() {
    let server = tally().page("raw", "", "<xsql:action handler='raw'>{@xml}</xsql:action>").serve();
    let get = |xml| server.admin().get(&format!("/raw.xsql?xml={}", encoded(xml)));
    for xml in ["<a>", "</answer><answer>", "</page>", "<q:a/>", "&x;", "<?xml version='1.0'?><a/>", "<!--"] {
        assert!(get(xml).expect(500).body.contains("not well-formed"), "{xml}");
    }
    assert_eq!(get("1 &lt; <a>2</a><![CDATA[<]]>").expect(200).text("."), "1 < 2<");
}

#[test]
fn a_handler_writes_in_the_pages_transaction_and_only_if_declared() {
    let server = tally()
        .page("add", "m:roles='admin'", &format!("{ADD}{ADD}<xsql:action handler='total'/>"))
        .page("failing", "m:roles='admin'", &format!("{ADD}<xsql:action handler='raw'>&lt;</xsql:action>"))
        .page("undeclared", "m:roles='admin'", &format!("{ADD}<xsql:action handler='add'/>"))
        .serve();
    let admin = server.admin();
    assert_eq!(admin.post("/add.xsql", "<any/>").expect(200).texts("total"), ["1", "2", "2"]);
    admin.get("/add.xsql").expect(405);
    admin.post("/failing.xsql", "<any/>").expect(500);
    assert!(admin.post("/undeclared.xsql", "<any/>").body.contains("add may not write"));
    assert_eq!(admin.get("/total.xsql").expect(200).text("total"), "2");
}

#[test]
fn a_handler_commits_with_a_result_where_receipts_are_off() {
    let app = tally().page("add", "", ADD).workflow("process P() { activity A() by role admin page \"add.xsql\"; }");
    assert!(app.refusal().contains("receipts = false"));
    let server = app.set("sources.db.receipts", false).serve();
    let href = server.admin().start("P", "1", &Message::new()).expect(201).href("A");
    for _ in 0..2 {
        assert_eq!(server.admin().complete(&href, &Message::new()).expect(200).state(), "completed");
    }
    assert_eq!(server.admin().get("/total.xsql").expect(200).text("total"), "1");
}

#[test]
fn sql_and_handlers_share_one_transaction() {
    let writes = "<xsql:action handler='run' m:writes='yes'>insert into log values (1)</xsql:action>
        <xsql:dml>insert into log select max(n) + 1 from log</xsql:dml>
        <seen><xsql:action handler='run'>select sum(n) from log</xsql:action></seen>";
    let app = App::new(Setup::SQLITE)
        .sql("create table log (n integer not null)")
        .env("INNER", &library("sqlite"))
        .page("both", "m:roles='admin'", writes)
        .page("failing", "m:roles='admin'", &format!("{writes}<xsql:dml>insert into log values (null)</xsql:dml>"))
        .page("result", "", writes)
        .workflow("process P() { activity A() by role admin page \"result.xsql\"; }");
    let server = compiled(app, "tests/suite/pages/both.c").serve();
    let (admin, log) = (server.admin(), || server.db().rows("select n from log order by rowid"));
    admin.post("/failing.xsql", "<any/>").expect(422);
    assert_eq!(admin.post("/both.xsql", "<any/>").expect(200).text("seen"), "3");
    assert_eq!(log(), ["1", "2"]);
    let href = admin.start("P", "1", &Message::new()).expect(201).href("A");
    for _ in 0..2 {
        assert_eq!(admin.complete(&href, &Message::new()).expect(200).state(), "completed");
    }
    assert_eq!(log(), ["1", "2", "1", "3"]);
}

#[test]
fn check_knows_that_a_declared_handler_writes() {
    let report = example().page("a", "", ADD).page("b", "", "<xsql:action/>").check().expect(1).stdout;
    assert!(report.contains("does not say who may run it") && report.contains("attribute `handler`"), "{report}");
}
