//! What a client is told when a database is at fault.

use mediator_tests::{Database, Kind, Reply, Server, Session, Setup, eventually, on_each_database};

use crate::refunds::{REVIEW, app, change, changing_nothing, first_customer, note, notes, under_review};

on_each_database!(a_busy_source_gives_503, a_source_that_has_changed_gives_500);

fn post_result(server: &Server) -> Reply {
    server.client("manager").complete(REVIEW, &change("<city>Bergen</city>").document(note(1, "called")))
}

#[track_caller]
fn assert_taken_once_it_is_sent_again(server: &Server) {
    eventually("the result to be taken", || Some(post_result(server)).filter(|answer| answer.status != 503))
        .expect(200);
    assert_eq!(first_customer(server), "Bergen|555 01|10");
    assert_eq!(notes(server), ["1|called|plain"]);
}

#[track_caller]
fn assert_discreet(server: &Server, problem: &Reply) {
    let app = server.app();
    let folder = app.path().parent().unwrap().display().to_string();
    let detail = problem.text("p:detail").to_lowercase();
    let sql = ["select ", "insert into", "update ", " where "];
    for secret in [app.db().name(), app.repository().name(), &folder, "127.0.0.1", "postgres:"].into_iter().chain(sql) {
        assert!(!detail.contains(&secret.to_lowercase()), "`{secret}` in {problem:?}");
    }
}

#[track_caller]
fn assert_unavailable(server: &Server, answer: Reply, code: &str) {
    let problem = answer.problem(503, code);
    assert_eq!(problem.header("Retry-After"), Some("1"));
    assert_discreet(server, &problem);
}

/// Turns every client of a PostgreSQL database away while `requests` run.
fn during_outage(database: &Database, requests: impl FnOnce()) {
    let (name, mut admin) = (database.name(), Session::postgres_admin());
    database.disconnect();
    admin.run(&format!("alter database {name} allow_connections false"));
    let terminate = format!("select pg_terminate_backend(pid) from pg_stat_activity where datname = '{name}'");
    eventually("the connections to close", || admin.rows(&terminate).is_empty().then_some(()));
    requests();
    admin.run(&format!("alter database {name} allow_connections true"));
}

fn a_busy_source_gives_503(setup: Setup) {
    let server = under_review(app(setup).set("sources.db.timeout", "3s"));
    changing_nothing(&server, || {
        let mut outside = server.db().session();
        outside.run(if setup.source == Kind::Sqlite { "begin immediate" } else { "begin; lock table notes" });
        assert_unavailable(&server, post_result(&server), "source-unavailable");
        outside.run("rollback");
    });
    assert_taken_once_it_is_sent_again(&server);
}

#[test]
fn a_source_that_is_down_gives_503() {
    let server = under_review(app(Setup::POSTGRES).page("one", "", "<xsql:query>select 1 as n</xsql:query>"));
    changing_nothing(&server, || {
        during_outage(server.db(), || {
            let manager = server.client("manager");
            for answer in [post_result(&server), manager.get(REVIEW), manager.get("/one.xsql")] {
                assert_unavailable(&server, answer.mentions("source `db`"), "source-unavailable");
            }
            assert_eq!(manager.get("/worklist").expect(200).activities(), ["Review"]);
        });
    });
    assert_taken_once_it_is_sent_again(&server);
}

#[test]
fn a_repository_that_is_down_gives_503() {
    let server = under_review(app(Setup::POSTGRES));
    during_outage(server.app().repository(), || {
        for answer in [post_result(&server), server.client("manager").get("/worklist")] {
            assert_unavailable(&server, answer, "repository-unavailable");
        }
        assert_eq!((first_customer(&server).as_str(), notes(&server).len()), ("Oslo|555 01|10", 0));
    });
    assert_taken_once_it_is_sent_again(&server);
}

fn a_source_that_has_changed_gives_500(setup: Setup) {
    let broken = "<xsql:query>select name from customers where where classified = 1</xsql:query>";
    let server = under_review(app(setup).page("broken", "", broken));
    let page = server.client("guest").get("/broken.xsql").problem(500, "source-failed");
    assert_discreet(&server, &page);
    assert!(!page.body.contains("classified"));
    server.wait_for_log("syntax error");

    changing_nothing(&server, || {
        server.db().run("alter table notes rename to old_notes");
        assert_discreet(&server, &post_result(&server).problem(500, "source-failed").mentions("notes"));
        server.db().run("alter table old_notes rename to notes");
    });
    assert_taken_once_it_is_sent_again(&server);
}
