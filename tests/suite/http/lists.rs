//! Paging through the worklist, incidents and a history.

use mediator_tests::{Client, Message, Setup, on_each_database};

use crate::refunds::{INSTANCE, PAY, REVIEW, app, approval, claim, under_review};

on_each_database!(
    the_worklist_is_paged_oldest_first,
    finished_work_does_not_shift_the_next_page,
    incidents_and_histories_are_paged,
    a_large_fan_out_is_listed_in_parts,
);

/// Follows `next` to the end, and gives what `xpath` finds on each page.
fn pages(client: &Client, first: &str, xpath: &str) -> Vec<Vec<String>> {
    let fetch = |path: &str| client.get(path).expect(200);
    let pages = std::iter::successors(Some(fetch(first)), |page| Some(fetch(&page.find("@next")?)));
    pages.map(|page| page.texts(xpath)).collect()
}

fn the_worklist_is_paged_oldest_first(setup: Setup) {
    let server = app(setup).serve();
    for wfid in ["e", "d", "c", "b"] {
        server.client("clerk").start("Refund", wfid, &claim(1)).expect(201);
    }
    let wfids = |first| pages(&server.client("manager"), first, "activity/@wfid");
    assert_eq!(wfids("/worklist"), [["e", "d", "c", "b"]]);
    assert_eq!(wfids("/worklist?limit=2"), [["e", "d"], ["c", "b"]]);
    assert_eq!(wfids("/worklist?limit=3"), [vec!["e", "d", "c"], vec!["b"]]);
}

fn finished_work_does_not_shift_the_next_page(setup: Setup) {
    let server = under_review(app(setup));
    server.client("clerk").start("Refund", "r-2", &claim(2)).expect(201);
    let manager = server.client("manager");
    let first = manager.get("/worklist?limit=1");
    manager.complete(&first.href("Review"), &approval()).expect(200);
    assert_eq!(pages(&manager, &first.text("@next"), "activity/@wfid"), [["r-2"]]);
    assert_eq!(pages(&server.client("cashier"), "/worklist", "activity/@href"), [[PAY]]);
}

fn incidents_and_histories_are_paged(setup: Setup) {
    let server = under_review(app(setup));
    let admin = server.admin();
    for wfid in ["a", "b", "c"] {
        admin.start("Refund", wfid, &claim(99)).expect(201);
    }
    assert_eq!(pages(&admin, "/incidents?limit=2", "incident/@wfid"), [vec!["a", "b"], vec!["c"]]);

    server.client("manager").complete(REVIEW, &approval()).expect(200);
    server.client("cashier").complete(PAY, &Message::new()).expect(200);
    let steps = pages(&admin, &format!("{INSTANCE}/history?limit=1"), "event/@kind");
    assert!(steps.len() >= 3, "{steps:?}");
    assert_eq!(steps.concat(), admin.get(&format!("{INSTANCE}/history")).texts("event/@kind"));
}

fn a_large_fan_out_is_listed_in_parts(setup: Setup) {
    let script =
        "process Fan(in list : any) { parallel for $item in $list/* { activity Pack(in item) by role Cashier; } }";
    let server = app(setup).file("workflows/fan.wdlx", script).serve();
    let list = Message::new().document(format!("<list>{}</list>", "<item/>".repeat(1001)));
    let started = server.admin().start("Fan", "f", &list).expect(201);
    assert_eq!((started.count("activity"), started.text("@truncated").as_str()), (1000, "true"));
    let pids = pages(&server.client("cashier"), "/worklist", "activity/@pid");
    assert_eq!(pids[0].len(), 100);
    assert_eq!(pids.concat(), (1..=1001).map(|pid| pid.to_string()).collect::<Vec<_>>());
}

#[test]
fn wrong_paging_is_refused() {
    let server = under_review(app(Setup::SQLITE));
    for list in ["/worklist", "/incidents", &format!("{INSTANCE}/history")] {
        for (query, cause) in [("limit=0", "limit"), ("limit=1001", "limit"), ("after=x", "after"), ("page=2", "page")]
        {
            server.admin().get(&format!("{list}?{query}")).problem(422, "invalid").mentions(cause);
        }
        server.admin().get(&format!("{list}?limit=1000")).expect(200);
    }
}
