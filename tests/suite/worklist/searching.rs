//! Filters, orders and searches in the XML interface.

use mediator_tests::{Message, Server, Setup, on_each_database};

use super::{app, listed, refund};

on_each_database!(work_is_filtered_sorted_and_searched, sorted_pages_stay_right_while_work_comes_and_goes);

fn fill(server: &Server) {
    refund(server, "a", "Öl für Jürgen", 0);
    refund(server, "b", "50% off", 5);
    server.client("ada").start("Note", "c", &Message::new()).expect(201);
    refund(server, "d", "50 boxes", -2);
    server.client("clerk").start("7", "e", &Message::new()).expect(201);
}

fn work_is_filtered_sorted_and_searched(setup: Setup) {
    let server = app(setup).serve();
    fill(&server);
    let ada = server.client("ada");
    ada.post("/activities/Refund/d/1/claim", "").expect(204);
    for (query, expected) in [
        ("", "abcde"),
        ("q=&sort=&claim=", "abcde"),
        ("sort=newest", "edcba"),
        ("sort=priority", "baced"),
        ("sort=due", "eabdc"),
        ("wftype=7", "e"),
        ("activity=Review&sort=priority", "bad"),
        ("claim=mine", "cd"),
        ("claim=unclaimed", "abe"),
        ("due=overdue", ""),
        ("due=hour", "e"),
        ("due=week&sort=newest", "edba"),
        ("q=J%C3%9CRGEN+%C3%B6l", "a"),
        ("q=50", "bd"),
        ("q=50%25", "b"),
        ("q=5_", ""),
        ("q=count+stock", "e"),
        ("q=%00", ""),
    ] {
        assert_eq!(listed(&ada, &format!("{query}&limit=2")).concat(), expected, "{query}");
    }
    let all = ada.get("/worklist");
    assert_eq!(all.texts("activity/@subject"), ["Öl für Jürgen", "50% off", "50 boxes"]);
    assert_eq!(all.texts("activity/@priority"), ["5", "-2"]);
    assert_eq!(all.texts("activity[@holder = 'ada']/@wfid"), ["d"]);
    assert!(listed(&server.client("clerk"), "q=50").is_empty());
}

fn sorted_pages_stay_right_while_work_comes_and_goes(setup: Setup) {
    let server = app(setup).serve();
    fill(&server);
    let (ada, admin) = (server.client("ada"), server.admin());
    let first = ada.get("/worklist?sort=priority&limit=2");
    let rest = || listed(&ada, first.text("@next").strip_prefix("/worklist?").unwrap()).concat();
    ada.complete("/activities/Refund/a/1", &Message::new()).expect(200);
    refund(&server, "f", "Urgent", 9);
    refund(&server, "g", "Later", -1);
    assert_eq!(rest(), "cegd");
    admin.post("/workflows/Refund/g/suspend", "").expect(200);
    admin.post("/workflows/7/e/cancel", "").expect(200);
    assert_eq!(rest(), "cd");
    admin.post("/workflows/Refund/g/resume", "").expect(200);
    assert_eq!(rest(), "cgd");
}

#[test]
fn a_search_shows_at_once_what_another_node_has_done() {
    let app = app(Setup::POSTGRES);
    let (one, other) = (app.serve(), app.serve());
    let found = || listed(&other.client("ada"), "q=hat");
    assert!(found().is_empty());
    let review = refund(&one, "a", "A hat", 0);
    assert_eq!(found(), ["a"]);
    one.client("bo").post(&format!("{review}/claim"), "").expect(204);
    assert!(found().is_empty());
}

#[test]
fn wrong_filters_are_refused() {
    let server = app(Setup::SQLITE).serve();
    fill(&server);
    let ada = server.client("ada");
    let by_priority = ada.get("/worklist?sort=priority&limit=1").text("@next");
    for (path, cause) in [
        ("/worklist?sort=size".to_owned(), "oldest, newest, priority, due"),
        ("/worklist?claim=all".to_owned(), "mine, unclaimed"),
        ("/worklist?due=2".to_owned(), "overdue"),
        ("/worklist?q=a&q=b".to_owned(), "one value"),
        (format!("/worklist?q={}", "a".repeat(201)), "200 characters"),
        (by_priority.replace("priority", "due"), "after"),
    ] {
        ada.get(&path).problem(422, "invalid").mentions(cause);
    }
}
