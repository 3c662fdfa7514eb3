use mediator_tests::{Setup, on_each_database, run, token};

use crate::refunds::{REVIEW, app, approval, under_review};

on_each_database!(a_signal_stops_the_server_and_loses_nothing);

#[test]
fn an_app_with_errors_is_refused() {
    let app = app(Setup::SQLITE).file("workflows/p.wdlx", "process P() {\n  set $x = 1;\n}");
    let refusal = app.refusal();
    assert!(refusal.starts_with("workflows/p.wdlx:2:7: error: ") && refusal.contains("1 error"), "{refusal}");
}

#[test]
fn warnings_are_shown_and_the_app_is_served() {
    let server = app(Setup::SQLITE).file("workflows/p.wdlx", "process P(out x : string) { wait 1s; }").serve();
    server.wait_for_log("workflows/p.wdlx:1:15: warning: ");
    server.anonymous().get("/health").expect(200);
}

#[test]
fn a_file_that_is_no_plugin_is_refused() {
    let refusal = app(Setup::SQLITE).file("plugin.so", "text").set("sources.db.plugin", "./plugin.so").refusal();
    assert!(refusal.contains("source `db`") && refusal.contains("plugin.so"), "{refusal}");
}

#[test]
fn an_address_or_a_sqlite_repository_in_use_is_refused() {
    let server = app(Setup::SQLITE).serve();
    let address = server.url().replace("http://", "");
    let second = run(app(Setup::SQLITE).command("serve").args(["--listen", &address])).expect(1);
    assert!(second.stderr.contains(&format!("cannot listen on {address}")), "{second:?}");
    assert!(server.app().refusal().contains("repository"));
}

fn a_signal_stops_the_server_and_loses_nothing(setup: Setup) {
    let server = under_review(app(setup).env("MEDIATOR_LOG", "trace"));
    assert_eq!(server.stop(), Some(0));
    assert!(!server.log().contains(&token("clerk")));
    server.restart();
    assert_eq!(server.client("manager").complete(REVIEW, &approval()).expect(200).activities(), ["Pay"]);
}
