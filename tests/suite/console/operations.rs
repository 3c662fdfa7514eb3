//! Incidents, and the health of the sources.

use std::net::TcpListener;

use super::*;
use crate::commit::proxy::Proxy;

on_each_database!(an_incident_shows_its_place_and_is_retried);
on_each_plugin!(each_source_is_asked);

fn an_incident_shows_its_place_and_is_retried(setup: Setup) {
    let server = app(setup).serve();
    let admin = server.signed_in("admin");
    assert_says(&read(&admin, "/incidents"), &["No open incidents"]);
    server.client("clerk").start("Refund", "r-1", &claim(99)).expect(201);
    assert_says(&read(&admin, "/incidents"), &["MissingOriginal The collection", "Refund r-1"]);
    assert_says(&read(&admin, INSTANCE), &["MissingOriginal : The collection"]);
    let to_starter = read(&server.signed_in("clerk"), INSTANCE);
    assert!(to_starter.contains("A step has failed") && !to_starter.contains("collection"), "{to_starter}");

    let screen = admin.get("/incidents/1").expect(200);
    let marked = screen.body.split_once("<mark>").unwrap().1.split_once("</mark>").unwrap().0;
    assert!(marked.ends_with(">5</span>  openDocument(customer, $owner);"), "{marked}");
    assert_says(&words(&screen), &["Place workflows/main.wdlx:5:3"]);
    assert!(!screen.body.contains("/confirm"));
    admin.post_form("/incidents/1/confirm", &[]).expect(422);
    assert_says(&press(&admin, "/incidents/1/retry"), &["the incident is still open"]);

    server.db().run("insert into customers values (99, 'Bo', 'Rome', null, 0)");
    assert_says(&press(&admin, "/incidents/1/retry"), &["Incident 1 is resolved.", "Waiting for Review"]);
    admin.get("/incidents/1").expect(404);
}

#[test]
fn the_lines_of_a_changed_script_are_not_shown() {
    let script = "process P() { raise Timeout; }";
    let server = App::new(Setup::SQLITE).workflow(script).serve();
    server.admin().start("P", "1", &Message::new()).expect(201);
    rewrite(&server, &format!("process Rewritten() {{ }}\n{script}"));
    let screen = read(&server.signed_in("admin"), "/incidents/1");
    assert!(screen.contains("an earlier version of the app") && !screen.contains("process"), "{screen}");
}

fn each_source_is_asked(setup: Setup) {
    // It takes connections, and never says a word.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = app(setup)
        .set("sources.absent.plugin", "sqlite")
        .set("sources.absent.url", "secret-folder/absent.db")
        .set("sources.silent.plugin", "postgres")
        .set("sources.silent.url", format!("postgres://me:secret@{}/db", silent.local_addr().unwrap()))
        .serve();
    let screen = server.signed_in("admin").get("/console/health").expect(200);
    assert_says(
        &words(&screen),
        &[
            "Repository Instances, worklists and histories Answering",
            "absent Source Failing Its file does not exist",
            "db Source of customers Answering",
            "silent Source Failing It gave no answer within 3s",
        ],
    );
    assert!(!screen.body.contains("secret") && !screen.body.contains("127.0.0.1"));
}

#[test]
fn a_token_gets_the_health_while_the_repository_is_down() {
    let app = app(Setup::POSTGRES);
    let proxy = Proxy::to(app.repository());
    let server = app.set("repository.url", proxy.url()).serve();
    let admin = server.admin();
    let health = || words(&admin.request("GET", "/console/health").header("Accept", "text/html").send().expect(200));
    proxy.set_down(true);
    let screen = health();
    assert_says(&screen, &["histories Failing It cannot be read", "db Source of customers Answering"]);
    assert!(!screen.contains("127.0.0.1"), "{screen}");
    proxy.set_down(false);
    eventually("the repository", || health().contains("histories Answering").then_some(()));
}
