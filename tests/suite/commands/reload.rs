//! Changes to an app while it is served.

use std::fs;
use std::io::{self, Read, Write};

use mediator_tests::{App, Message, Server, Setup, eventually, on_each_database};

use crate::refunds::{self, REVIEW, approval, note, notes, under_review};

on_each_database!(
    running_instances_finish_on_their_script_and_new_ones_survive_a_restart,
    a_source_that_is_newly_written_gets_its_receipts_table,
    a_removed_page_still_takes_the_results_that_need_it,
);

const RELOADED: &str = "reloaded the app";
const REFUSED: &str = "cannot reload the app";

/// Makes the edit, and waits for one more of that line in the log.
#[track_caller]
fn edit(server: &Server, line: &str, edit: impl FnOnce(App) -> App) {
    let before = server.log().matches(line).count();
    edit(server.app().clone());
    eventually(line, || (server.log().matches(line).count() > before).then_some(()));
}

#[track_caller]
fn await_answer(server: &Server, page: &str, text: &str) {
    eventually(text, || server.admin().get(&format!("/{page}.xsql")).body.contains(text).then_some(()));
}

fn saying(word: &str) -> String {
    format!("<page>{word}</page>")
}

#[test]
fn a_broken_page_is_reported_and_the_last_good_one_serves() {
    let server = App::new(Setup::SQLITE).page("a", "", "first").serve();
    edit(&server, REFUSED, |app| app.page("a", "", "\n<xsql:qery/>"));
    let checked = server.app().check().expect(1).stdout;
    let (report, _summary) = checked.trim_end().rsplit_once('\n').unwrap();
    assert!(report.starts_with("pages/a.xsql:2:1: error: ") && server.log().contains(report), "{report}");
    assert_eq!(server.admin().get("/a.xsql").expect(200).text("."), "first");

    server.app().write("pages/a.xsql", saying("second"));
    await_answer(&server, "a", "second");
    fs::remove_file(server.app().path().join("pages/a.xsql")).unwrap();
    await_answer(&server, "a", "not-found");
}

#[test]
fn saves_by_renaming_and_new_folders_are_noticed() {
    let server = App::new(Setup::SQLITE).serve();
    let app = server.app();
    let rename = |from: &str, to: &str| fs::rename(app.path().join(from), app.path().join(to)).unwrap();
    app.write("pages/x/y/a.xsql", saying("created"));
    await_answer(&server, "x/y/a", "created");
    for word in ["once", "twice"] {
        app.write("pages/x/y/.a.tmp", saying(word));
        rename("pages/x/y/a.xsql", "pages/x/y/a.xsql~");
        rename("pages/x/y/.a.tmp", "pages/x/y/a.xsql");
        await_answer(&server, "x/y/a", word);
    }
    app.write("next/x/y/a.xsql", saying("swapped"));
    rename("pages", "previous");
    rename("next", "pages");
    await_answer(&server, "x/y/a", "swapped");
    app.write("pages/x/y/a.xsql", saying("edited"));
    await_answer(&server, "x/y/a", "edited");
}

#[cfg(unix)]
#[test]
fn the_target_of_a_link_is_watched() {
    let app = App::new(Setup::SQLITE).file("elsewhere/b.txt", saying("first")).page("other", "", "");
    std::os::unix::fs::symlink("../elsewhere/b.txt", app.path().join("pages/a.xsql")).unwrap();
    let server = app.serve();
    app.write("elsewhere/b.txt", saying("second"));
    await_answer(&server, "a", "second");
}

#[test]
fn other_files_cause_no_reload_and_the_configuration_stays() {
    let app = App::new(Setup::SQLITE).set("repository.url", ".mediator/repository.db").set("sources.db.url", "shop.db");
    let app = app.file("shop.db", "").page("a", "", "").workflow("process P() { activity A() by role admin; }");
    let server = app.serve();
    server.admin().start("P", "1", &Message::new()).expect(201);
    let shop = rusqlite::Connection::open(app.path().join("shop.db")).unwrap();
    shop.execute_batch("create table t (n); insert into t values (1)").unwrap();
    for other in ["notes.txt", "public/a.css", "pages/.a.xsql.swp", "pages/a.xsql~", "pages/#a.xsql"] {
        app.write(other, "text");
    }
    // Events come in order, so by now those before have been weighed.
    edit(&server, "needs a restart", |app| app.agent("late", &[]));
    edit(&server, REFUSED, |app| app.file("pages/a.xsql", "<broken"));
    assert!(!server.log().contains(RELOADED), "{}", server.log());

    edit(&server, RELOADED, |app| app.file("mediator.toml", "no TOML").page("a", "", "new"));
    assert_eq!(server.admin().get("/a.xsql").expect(200).text("."), "new");
    server.client("late").get("/a.xsql").problem(401, "unauthenticated");
}

fn running_instances_finish_on_their_script_and_new_ones_survive_a_restart(setup: Setup) {
    let edition = |app: App, field: &str| {
        let element = format!("<xs:element name='{field}' type='xs:string'/>");
        app.schema(&format!("<xs:complexType name='Form'><xs:sequence>{element}</xs:sequence></xs:complexType>"))
            .workflow(&format!(
                "process P(out edition : string, out form : Form) {{
                   activity Fill(out form) by role admin; set $edition = '{field}';
                 }}
                 process Is_{field}() {{ end; }}"
            ))
    };
    let server = edition(App::new(setup), "first").serve();
    let admin = server.admin();
    let finish = |wfid: &str, field: &str| {
        let form = Message::new().document(format!("<form><{field}>x</{field}></form>"));
        assert_eq!(admin.complete(&format!("/activities/P/{wfid}/1"), &form).expect(200).variable("edition"), field);
    };
    admin.start("P", "old", &Message::new()).expect(201);
    edition(server.app().clone(), "second");
    eventually("the new script", || (admin.start("Is_second", "1", &Message::new()).status == 201).then_some(()));
    admin.start("P", "new", &Message::new()).expect(201);
    finish("old", "first");

    server.kill();
    edition(server.app().clone(), "third");
    server.restart();
    finish("new", "second");
}

fn a_source_that_is_newly_written_gets_its_receipts_table(setup: Setup) {
    let app =
        App::new(setup).sql("create table stock (id integer primary key, count integer)").collection("stock", "id");
    let server = app.serve();
    assert!(server.db().session().try_run("select * from mediator_receipts").is_err());
    edit(&server, RELOADED, |app| {
        app.workflow(
            "process P() { documents item : any accessedBy stock; openDocument(item, 1); set $item/count = 2; }",
        )
    });
    assert_eq!(server.db().row("select count(*) from mediator_receipts"), "0");
}

fn a_removed_page_still_takes_the_results_that_need_it(setup: Setup) {
    let server = under_review(refunds::app(setup));
    edit(&server, "pages/review.xsql is gone, but unfinished instances name it (1)", |app| {
        fs::remove_file(app.path().join("pages/review.xsql")).unwrap();
        app.workflow("process Other() { end; }")
    });
    edit(&server, RELOADED, |app| app.file("pages/later.xsql", saying("later")));
    await_answer(&server, "later", "later");
    server.client("manager").complete(REVIEW, &approval().document(note(1, "kept"))).expect(200);
    assert_eq!(notes(&server), ["1|kept|plain"]);
}

#[test]
fn a_start_warns_of_a_missing_page_that_instances_need() {
    let server = under_review(refunds::app(Setup::SQLITE));
    server.kill();
    fs::remove_file(server.app().path().join("pages/review.xsql")).unwrap();
    server.app().clone().workflow("process Other() { end; }");
    server.restart();
    server.wait_for_log("pages/review.xsql is missing, but unfinished instances name it (1)");
}

fn sheet(content: &str) -> String {
    format!("<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>{content}</xsl:stylesheet>")
}

#[test]
fn imports_are_watched_wherever_they_lie_and_the_last_good_ones_serve() {
    let mapped = tempfile::TempDir::new().unwrap();
    let variable = |name: &str, value: &str| sheet(&format!("<xsl:variable name='{name}'>{value}</xsl:variable>"));
    fs::write(mapped.path().join("b.xsl"), variable("b", "b1")).unwrap();
    let main = |module: &str| {
        sheet(&format!(
            "<xsl:import href='{module}'/><xsl:import href='http://example.invalid/x/b.xsl'/><xsl:output method='text'/>\
             <xsl:template match='/'><xsl:value-of select=\"concat($a, $b, document('{module}'))\"/></xsl:template>"
        ))
    };
    let urls =
        toml::Table::from_iter([("http://example.invalid/x/".to_owned(), mapped.path().to_str().unwrap().into())]);
    let app = App::new(Setup::SQLITE)
        .set("stylesheets.urls", urls)
        .file("pages/a.xsql", "<?xml-stylesheet type='text/xsl' href='main.xsl'?><page/>")
        .file("pages/main.xsl", main("../lib/a.xsl"))
        .file("lib/a.xsl", variable("a", "a1"));
    let server = app.serve();
    edit(&server, REFUSED, |app| app.file("lib/a.xsl", "<broken"));
    assert_eq!(server.admin().get("/a.xsql").expect(200).body, "a1b1a1");
    app.write("lib/a.xsl", variable("a", "a2"));
    await_answer(&server, "a", "a2b1a2");
    fs::write(mapped.path().join("b.xsl"), variable("b", "b2")).unwrap();
    await_answer(&server, "a", "a2b2a2");

    edit(&server, REFUSED, |app| app.file("pages/main.xsl", main("../not/yet/a.xsl")));
    app.write("not/yet/a.xsl", variable("a", "a3"));
    await_answer(&server, "a", "a3b2a3");
}

#[test]
fn a_request_under_way_finishes_on_its_version() {
    let showing = |word| format!("{word}<xsql:include-posted-xml/>");
    let server = App::new(Setup::SQLITE).page("a", "m:public='yes'", &showing("first")).serve();
    let mut stream = server.connect();
    let head = "POST /a.xsql HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Type: text/xml\r\n\
                Expect: 100-continue\r\nContent-Length: 4\r\n\r\n";
    stream.write_all(head.as_bytes()).unwrap();
    // The server asks for the body once it has begun the request.
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    edit(&server, RELOADED, |app| app.page("a", "m:roles='admin'", &showing("second")));
    stream.write_all(b"<b/>").unwrap();
    let answer = io::read_to_string(stream).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains("first<b/>"), "{answer}");
    server.anonymous().post("/a.xsql", "<b/>").expect(401);
}

#[test]
fn a_script_whose_source_cannot_take_receipts_is_not_put_in_place() {
    let tables = "create table stock (id integer primary key); create table mediator_receipts (unrelated text)";
    let server = App::new(Setup::SQLITE).sql(tables).collection("stock", "id").serve();
    edit(&server, "cannot reload the app: source `db`", |app| {
        app.workflow(
            "process P() { documents item : any accessedBy stock; openDocument(item, 1); deleteDocument(item); }",
        )
    });
    server.admin().start("P", "1", &Message::new()).problem(404, "not-found");
}

#[test]
fn a_page_that_has_got_a_rollback_refuses_the_results_of_older_instances() {
    let server = under_review(refunds::app(Setup::SQLITE));
    let undoing = "<xsql:insert-request table='notes'/><xsql:dml>rollback</xsql:dml>";
    edit(&server, RELOADED, |app| app.workflow("process Other() { end; }").page("review", "m:roles='Clerk'", undoing));
    let result = approval().document(note(1, "kept"));
    refunds::changing_nothing(&server, || server.client("manager").complete(REVIEW, &result))
        .problem(500, "page-failed")
        .mentions("cannot roll back");
}
