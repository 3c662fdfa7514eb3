//! Posts that carry `m:once`.

use std::thread;

use mediator_tests::{App, Browser, Client, Reply, Server, Setup, eventually, on_each_database};

on_each_database!(
    the_same_post_writes_once_and_gets_the_same_answer,
    another_key_caller_or_content_writes_again,
    a_refused_post_can_be_sent_again,
    a_post_is_forgotten_after_a_day,
);

const KEY: &str = "0123456789-0123456789";

const FORM: &str = "<html xsl:version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'><body>
    <form method='post' action='save.xsql' enctype='multipart/form-data'>
      <input type='hidden' name='m:once' value='{//once}'/><label>Text <input name='text'/></label><button>Save</button>
    </form></body></html>";

fn app(setup: Setup) -> App {
    let save = "<xsql:insert-request table='notes'/><xsql:set-cookie name='saved' value='yes'/>
        <xsql:query>select count(*) as n from notes</xsql:query>";
    let app = App::new(setup).sql("create table tags (name text primary key); insert into tags values ('a'), ('b')");
    let app = app.sql("create table notes (id SERIAL_KEY, text text not null references tags (name))");
    app.page("save", "m:public='yes'", save)
}

fn save(client: &Client, key: &str, text: &str) -> Reply {
    client.post_form("/save.xsql", &[("m:once", key), ("text", text)])
}

fn notes(server: &Server) -> String {
    server.db().row("select count(*) from notes")
}

fn the_same_post_writes_once_and_gets_the_same_answer(setup: Setup) {
    let server = app(setup).serve();
    let post = || {
        let reply = save(&server.anonymous(), KEY, "a").expect(200);
        assert_eq!(reply.text("//n"), "1");
        assert!(reply.header("Set-Cookie").unwrap().starts_with("saved=yes"));
    };
    thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(post))));
    server.restart();
    post();
    assert_eq!(notes(&server), "1");
    assert!(!server.log().contains("does not know"), "{}", server.log());
}

fn another_key_caller_or_content_writes_again(setup: Setup) {
    let (server, other_key) = (app(setup).serve(), KEY.replace('0', "x"));
    let (admin, anonymous) = (server.admin(), server.anonymous());
    let in_query = |text| admin.post(&format!("/save.xsql?m:once={KEY}"), &format!("<row><text>{text}</text></row>"));
    let without_key = || admin.post_form("/save.xsql", &[("text", "a")]);
    let replies = [
        save(&admin, KEY, "a"),
        save(&admin, KEY, "b"),
        save(&admin, &other_key, "a"),
        save(&anonymous, KEY, "a"),
        in_query("a"),
        in_query("b"),
        in_query("a"),
        without_key(),
        without_key(),
    ];
    assert_eq!(replies.map(|reply| reply.expect(200).text("//n")), ["1", "2", "3", "4", "5", "6", "5", "7", "8"]);
}

fn a_refused_post_can_be_sent_again(setup: Setup) {
    let server = app(setup).serve();
    save(&server.admin(), KEY, "c").problem(422, "source-refused");
    server.db().run("insert into tags values ('c')");
    assert_eq!(save(&server.admin(), KEY, "c").expect(200).text("//n"), "1");
}

fn a_post_is_forgotten_after_a_day(setup: Setup) {
    let script = "process Note() { documents note : any accessedBy notes; activity Write(out note) by starter; }";
    let server = app(setup).collection("notes", "id").workflow(script).serve();
    save(&server.admin(), KEY, "a").expect(200);
    server.db().run("update mediator_receipts set created_ms = created_ms - 86400001");
    save(&server.admin(), KEY, "b").expect(200);
    server.restart();
    eventually("pruning", || (server.db().row("select count(*) from mediator_receipts") == "1").then_some(()));
    assert_eq!(["a", "b"].map(|text| save(&server.admin(), KEY, text).text("//n")), ["3", "2"]);
}

#[test]
fn an_answer_that_cannot_be_given_again_is_a_conflict() {
    let long = format!("<xsql:insert-request table='notes'/>{}", "x".repeat(70_000));
    let server = app(Setup::SQLITE).page("long", "m:public='yes'", &long).serve();
    let client = server.anonymous();
    let post = || client.post_form("/long.xsql", &[("m:once", KEY), ("text", "a")]);
    post().expect(200);
    post().problem(409, "already-sent");

    save(&client, KEY, "a").expect(200);
    let with_cookie = client.request("POST", "/save.xsql").header("Cookie", "saved=yes");
    let again = with_cookie.body("application/x-www-form-urlencoded", format!("m:once={KEY}&text=a")).send();
    again.problem(409, "already-sent");
    assert_eq!(notes(&server), "2");
}

#[test]
fn a_key_that_could_not_work_is_refused() {
    save(&app(Setup::SQLITE).serve().admin(), "short", "a").problem(422, "invalid").mentions("20 characters");
    let server = app(Setup::SQLITE).set("sources.db.receipts", false).serve();
    save(&server.admin(), KEY, "a").problem(422, "invalid").mentions("receipts");
}

#[test]
fn a_double_click_on_a_pages_form_writes_once() {
    let page = "<?xml-stylesheet type='text/xsl' href='form.xsl'?>
        <page xmlns:xsql='urn:oracle-xsql' xmlns:m='urn:mediator' m:public='yes'><xsql:include-param name='m:once'/></page>";
    let server = app(Setup::SQLITE).file("pages/form.xsql", page).file("pages/form.xsl", FORM).serve();
    let browser = Browser::without_javascript(&server);
    for expected in ["1", "2"] {
        browser.open("/form.xsql?m:once=chosen-by-the-request");
        browser.field("Text").fill("a");
        browser.target("Save").double_click();
        assert_eq!(notes(&server), expected);
    }
}
