use mediator_tests::{App, Setup, mediator, run};
use tempfile::TempDir;

use crate::refunds::app;

/// `FILE:LINE:COLUMN: SEVERITY: MESSAGE` of each diagnostic, after checking that each has its hint.
#[track_caller]
fn diagnostics(app: &App, exit_status: i32) -> Vec<String> {
    let output = app.check().expect(exit_status).stdout;
    let lines: Vec<_> = output.lines().collect();
    let found = lines.windows(2).filter(|pair| pair[0].contains(": error: ") || pair[0].contains(": warning: "));
    found.inspect(|pair| assert!(pair[1].starts_with("  hint: "), "{output}")).map(|pair| pair[0].to_owned()).collect()
}

#[track_caller]
fn assert_finds(app: &App, start: &str, cause: &str) {
    let found = diagnostics(app, start.ends_with("error").into());
    assert!(
        matches!(&found[..], [only] if only.starts_with(start) && only.contains(cause)),
        "{start} {cause}: {found:#?}"
    );
}

/// The declaration is on line 3, and the statements start on line 4.
fn with_script(policies: &str, statements: &[&str]) -> App {
    let declaration = format!("documents c : Customer accessedBy customers {policies};");
    let script = format!("process P() {{\nvariables v : string;\n{declaration}\n{}\n}}", statements.join("\n"));
    app(Setup::SQLITE).file("workflows/p.wdlx", script)
}

const OPEN: &str = "openDocument(c, 1);";
const READ: &str = "set $v = $c/city;";
const WRITE: &str = "set $c/city = 'Bergen';";
const REFRESH: &str = "forceRefresh(c);";
const PUSH: &str = "forcePush(c);";

#[test]
fn the_examples_have_no_problems() {
    for name in ["shop", "credit"] {
        let app = App::example(name, Setup::SQLITE);
        assert_eq!(app.check().expect(0).stdout, format!("{}: no problems\n", app.path().display()));
    }
}

#[test]
fn no_database_is_touched() {
    let app = app(Setup::SQLITE).set("sources.db.url", "source.db").set("repository.url", "repository.db");
    assert!(diagnostics(&app, 0).is_empty());
    assert!(["source.db", "repository.db", ".mediator"].iter().all(|file| !app.path().join(file).exists()));
}

#[test]
fn what_a_policy_forbids_is_an_error() {
    for (policies, statement, column, cause) in [
        ("refresh immediatePush", REFRESH, 1, "`refresh`"),
        ("doNotRefresh immediatePush", REFRESH, 1, "`doNotRefresh`"),
        ("", REFRESH, 1, "direct access"),
        ("refresh immediatePush", PUSH, 1, "`immediatePush`"),
        ("doNotRefresh doNotPush", PUSH, 1, "`doNotPush`"),
        ("", PUSH, 1, "direct access"),
        ("refresh doNotPush", WRITE, 5, "read-only"),
        ("refresh doNotPush", "activity A(inout c) by role Clerk;", 18, "read-only"),
        ("doNotRefresh doNotPush", "deleteDocument(c);", 1, "`doNotPush`"),
    ] {
        assert_finds(&with_script(policies, &[OPEN, statement]), &format!("workflows/p.wdlx:5:{column}: error"), cause);
    }
}

#[test]
fn what_is_likely_a_mistake_is_a_warning_that_a_comment_can_allow() {
    for (name, policies, statements, place, cause) in [
        ("never-refreshed", "refreshOnDemand doNotPush", &[OPEN, READ][..], (3, 11), "no `forceRefresh`"),
        ("never-pushed", "doNotRefresh pushOnDemand", &[OPEN, WRITE], (3, 11), "no `forcePush`"),
        ("lost-write", "refresh pushOnDemand", &[OPEN, WRITE, READ, PUSH], (6, 10), "write at workflows/p.wdlx:5:5"),
        ("lost-write", "refreshOnDemand pushOnDemand", &[OPEN, WRITE, REFRESH, PUSH], (6, 1), "discards"),
        ("local-pull", "refresh pushOnDemand", &[WRITE, READ, PUSH], (5, 10), "only locally"),
        ("local-pull", "refreshOnDemand doNotPush", &[WRITE, REFRESH], (5, 1), "only locally"),
    ] {
        let ((line, column), app) = (place, with_script(policies, statements));
        let warning = format!("workflows/p.wdlx:{line}:{column}: warning");
        assert_finds(&app, &warning, cause);
        assert!(app.check().stdout.contains(&format!("`# allow {name}`")));

        let script = app.read("workflows/p.wdlx");
        let allow = |name| {
            let mut lines: Vec<_> = script.lines().map(str::to_owned).collect();
            lines[line - 1] += &format!(" # allow {name}");
            app.write("workflows/p.wdlx", lines.join("\n"));
        };
        allow("empty-role");
        assert_finds(&app, &warning, cause);
        allow(name);
        assert_eq!(diagnostics(&app, 0), [""; 0]);
    }
}

#[test]
fn a_write_that_is_pushed_in_time_is_no_mistake() {
    let app = with_script("refreshOnDemand pushOnDemand", &[OPEN, WRITE, READ, PUSH, REFRESH]);
    assert_eq!(diagnostics(&app, 0), [""; 0]);
}

#[test]
fn an_error_shows_its_line_and_the_nearest_name() {
    let app = with_script("", &[OPEN, "set $v = $c/citty;"]);
    assert_finds(&app, "workflows/p.wdlx:5:13: error", "citty");
    let output = app.check().stdout;
    assert!(output.contains("`city`?\n     5 | set $v = $c/citty;\n       |             ^\n"), "{output}");
    assert!(output.ends_with(": 1 error\n"), "{output}");
}

#[test]
fn every_kind_of_file_is_checked() {
    let page = |action: &str| format!("<page xmlns:xsql='urn:oracle-xsql' connection='db'>\n{action}\n</page>");
    let schema =
        "<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema'>\n<xs:element name='a' type='Nope'/></xs:schema>";
    for (file, text, place, cause) in [
        ("workflows/p.wdlx", "process P() {\n  wait 1s\n}".to_owned(), "", "`;`"),
        ("workflows/p.wdlx", "process P() {\n  set $x = 1;\n}".to_owned(), "2:7", "x"),
        ("schemas/s.xsd", schema.to_owned(), "2:", "Nope"),
        ("pages/p.xsql", page("<open>"), "3:1", "open"),
        ("pages/p.xsql", page("<xsql:query>select * from {@table}</xsql:query>"), "2:27", "cannot be a name"),
        (
            "pages/p.xsql",
            page("<xsql:query>select id from notes order by {@by}</xsql:query>"),
            "2:43",
            "cannot choose the order",
        ),
        ("pages/p.xsql", page("<xsql:query>delete from notes</xsql:query>"), "2:13", "does not start a query"),
        ("pages/p.xsql", page("<xsql:insert-request table='notes'/>"), "1:1", "writes"),
    ] {
        let found = diagnostics(&app(Setup::SQLITE).file(file, text), 1);
        let is_right = |only: &String| only.starts_with(&format!("{file}:{place}")) && only.contains(cause);
        assert!(matches!(&found[..], [only] if is_right(only)), "{file}:{place} {cause}: {found:#?}");
    }
}

#[test]
fn the_configuration_is_checked() {
    let with_config = |text: &str| App::new(Setup::SQLITE).file("mediator.toml", text);
    assert!(diagnostics(&with_config(""), 0).is_empty());

    let misspelt = with_config("[agents.ada]\ntoken = \"open-sesame\"\nrols = []");
    assert_finds(&misspelt, "mediator.toml:3:1: error", "rols");
    assert!(misspelt.check().stdout.contains("`roles`"));

    let from_environment = with_config("[agents.ada]\ntoken = \"${MEDIATOR_TEST_TOKEN}\"");
    assert_finds(&from_environment, "mediator.toml:2:9: error", "MEDIATOR_TEST_TOKEN");
    assert!(diagnostics(&from_environment.env("MEDIATOR_TEST_TOKEN", "open-sesame"), 0).is_empty());

    let broken = with_config("[agents.ada]\ntoken = \"open-sesame").check().expect(1);
    assert!(broken.stdout.starts_with("mediator.toml:2:") && !broken.stdout.contains("sesame"), "{broken:?}");
}

#[test]
fn a_folder_that_is_no_app_is_an_error() {
    let folder = TempDir::new().unwrap();
    for path in [folder.path(), &folder.path().join("absent")] {
        assert!(run(mediator().arg("check").arg(path)).expect(1).stdout.contains("mediator.toml"));
    }
}

#[test]
fn a_wrong_command_line_gives_2() {
    for arguments in [&[][..], &["check"], &["chek", "."], &["demo", "bakery"], &["serve", ".", "--listen", "8080"]] {
        assert_ne!(run(mediator().args(arguments)).expect(2).stderr, "");
    }
    assert_eq!(run(mediator().arg("--version")).expect(0).stdout, format!("mediator {}\n", env!("CARGO_PKG_VERSION")));
}
