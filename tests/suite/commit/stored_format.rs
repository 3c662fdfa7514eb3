//! What a released version has stored stays usable. The READMEs under `tests/fixtures` describe the instances.

use std::fs;

use mediator_tests::*;

use super::ledger::{assert_no_incident, await_incident, repair};

fn fixture(format: u32, path: &str) -> String {
    fs::read_to_string(project_path(&format!("tests/fixtures/format-{format}/{path}"))).unwrap()
}

#[test]
fn every_instance_of_format_1_can_be_finished() {
    let (app, stock) = (App::new(Setup::SQLITE), Database::new(Kind::Sqlite));
    for (database, dump) in [(app.repository(), "repository.sql"), (app.db(), "db.sql"), (&stock, "stock.sql")] {
        database.session().run(&fixture(1, dump));
    }
    // Somebody else's change, which the stored copy has not seen and must not undo.
    app.db().run("update customers set phone = '222'");
    let server = app
        .set("sources.stock.plugin", "sqlite")
        .set("sources.stock.url", stock.url())
        .collection("customers", "id")
        .collection("stock", "id")
        .set("collections.stock.source", "stock")
        .agent("ada", &["Clerk", "admin"])
        .agent("bob", &["Clerk"])
        .file("pages/sale.xsql", fixture(1, "app/pages/sale.xsql"))
        .serve();
    show_in_the_console(&server);
    finish_parallel_branches(&server);
    finish_loop(&server);
    finish_call(&server);
    finish_timers(&server);
    finish_incident(&server);
    finish_copy(&server);
    finish_intent(&server, &stock);
    assert_no_incident(&server);
    assert_eq!(server.client("ada").get("/worklist").count("activity"), 0);
}

#[test]
fn format_2_keeps_its_key_and_its_answers() {
    let app = App::new(Setup::SQLITE);
    app.repository().session().run(&fixture(2, "repository.sql"));
    let keys = |app: &App| app.repository().rows("select name, hex(secret) from mediator_keys where name = 'seal'");
    let stored = keys(&app);
    // The page has lost its stylesheet, so the answer can come only from the repository.
    let server = (app.agent("ada", &["Clerk"]))
        .workflow(&fixture(2, "app/workflows/thanks.wdlx"))
        .file("pages/thanks.xsql", "<thanks/>")
        .serve();
    let ada = server.client("ada");
    let again = ada.post("/thanks.xsql", "<activity wftype='Thanks' wfid='1' pid='1'/>").expect(200);
    assert_eq!((&*again.body, again.header("Content-Type")), ("Thank you", Some("text/plain; charset=utf-8")));
    ada.complete("/activities/Thanks/1/2", &Message::new()).expect(200);
    ended(&server, "Thanks");
    assert_eq!((stored.len(), keys(server.app())), (1, stored));
}

fn show_in_the_console(server: &Server) {
    let screen = |path: &str| crate::console::words(&server.signed_in("ada").get(path).expect(200));
    for wftype in ["Parallel", "Loop", "Caller", "Timer", "Deadline", "Incident", "Copy", "Intent"] {
        assert!(screen(&format!("/workflows/{wftype}/1")).contains("Path taken"));
        assert!(screen(&format!("/workflows/{wftype}/1/history")).contains("started the workflow"));
    }
    let copies = screen("/workflows/Copy/1/copies");
    assert!(copies.contains("customer/phone 111 222") && copies.contains("Last push none recorded"), "{copies}");
}

#[test]
fn format_3_keeps_credentials_claims_files_and_links() {
    let app = App::new(Setup::SQLITE).agent("bob", &["Clerk"]);
    app.repository().session().run(&fixture(3, "repository.sql"));
    let server = app.serve();
    let bob = server.visitor();
    bob.post_form("/sign-in", &[("name", "bob"), ("password", "password of bob")]).expect(303);
    assert!(bob.get("/worklist?claim=mine&q=paper").expect(200).body.contains("Read paper.txt"));

    let bob = server.client_with_token(fixture(3, "token.txt").trim());
    assert_eq!(bob.get("/worklist").text("activity/@priority"), "3");
    assert_eq!(bob.get("/activities/Scan/1/1/files/paper").expect(200).body, "The content");
    bob.complete("/activities/Scan/1/1", &Message::new()).expect(200);
    let diagram = server.signed_in("admin").get("/workflows/Scan/1").expect(200);
    assert_eq!(diagram.body.matches("is-followed").count(), 5);

    let link = fixture(3, "link.txt");
    server.anonymous().complete(link.trim(), &Message::new().variable("verdict", "fine")).expect(200);
    assert_eq!(ended(&server, "Scan").variable("verdict"), "fine");
    assert_eq!(server.admin().get("/workflows/Scan/1/history").text("event/change[@path = 'note']/@after"), "new");
}

#[track_caller]
fn give(server: &Server, agent: &str, activity: &str, variable: &str, value: &str) -> Reply {
    server.client(agent).complete(&format!("/activities/{activity}"), &Message::new().variable(variable, value))
}

#[track_caller]
fn ended(server: &Server, wftype: &str) -> Reply {
    let (admin, path) = (server.admin(), format!("/workflows/{wftype}/1"));
    eventually(&format!("{path} to complete"), || Some(admin.get(&path)).filter(|shown| shown.state() == "completed"))
}

fn finish_parallel_branches(server: &Server) {
    assert_eq!(give(server, "ada", "Parallel/1/1", "a", "1").expect(200).activities(), ["Second", "Third"]);
    give(server, "ada", "Parallel/1/1", "a", "2").problem(409, "activity-finished");
    give(server, "ada", "Parallel/1/2", "b", "20").problem(403, "forbidden");
    give(server, "bob", "Parallel/1/2", "b", "20").expect(200);
    give(server, "ada", "Parallel/1/3", "c", "300").expect(200);
    assert_eq!(ended(server, "Parallel").variable("sum"), "321");
    let history = server.admin().get("/workflows/Parallel/1/history");
    assert_eq!(history.texts("event[@kind = 'activity-completed']/@agent"), ["ada", "bob", "ada"]);
}

fn finish_loop(server: &Server) {
    assert_eq!(server.client("ada").get("/activities/Loop/1/2").expect(200).field("item/name"), "b");
    give(server, "ada", "Loop/1/2", "mark", "2").expect(200);
    give(server, "ada", "Loop/1/3", "mark", "3").expect(200);
    assert_eq!(ended(server, "Loop").variable("seen"), "a1b2c3");
}

fn finish_call(server: &Server) {
    give(server, "ada", "Caller/1/1", "tax", "2.25").problem(409, "instance-suspended");
    server.admin().post("/workflows/Caller/1/resume", "").expect(200);
    give(server, "ada", "Caller/1/1", "tax", "2.25").expect(200);
    assert_eq!(ended(server, "Caller").variable("total"), "13.75");
}

fn finish_timers(server: &Server) {
    assert_eq!(ended(server, "Timer").variable("path"), "waited");
    assert_eq!(ended(server, "Deadline").variable("path"), "late");
}

fn finish_incident(server: &Server) {
    let incident = await_incident(server, "MissingOriginal");
    server.db().run("insert into customers values (2, 'Graz', '333')");
    repair(server, &incident, "retry").expect(200);
    assert_eq!(ended(server, "Incident").variable("city"), "Graz");
}

fn finish_copy(server: &Server) {
    let (ada, href) = (server.client("ada"), "/activities/Copy/1/1");
    assert_eq!(ada.get(href).expect(200).texts("business-data/customer/*"), ["1", "Bergen", "111"]);
    ada.complete(href, &Message::new().document("<customer><phone>111</phone></customer>")).expect(200);
    ended(server, "Copy");
    assert_eq!(server.db().row("select city, phone from customers where id = 1"), "Bergen|222");
}

fn finish_intent(server: &Server, stock: &Database) {
    let (ada, sale) = (server.client("ada"), "<row><item>1</item></row><stock><count>4</count></stock>");
    assert_eq!(ada.get("/activities/Intent/1/2").expect(200).field("stock/count"), "4");
    ada.complete("/activities/Intent/1/1", &Message::new().document(sale)).expect(200);
    ada.complete("/activities/Intent/1/2", &Message::new()).expect(200);
    assert_eq!(ended(server, "Intent").variable("left"), "4");
    assert_eq!(server.db().rows("select item from sales"), ["1"]);
    assert_eq!(stock.row("select count from stock"), "4");
}
