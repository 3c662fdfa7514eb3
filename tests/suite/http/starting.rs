use std::thread;

use mediator_tests::{Message, Setup, eventually, on_each_database};

use crate::refunds::{INSTANCE, REVIEW, app, approval, changing_nothing, claim, under_review};

on_each_database!(
    a_start_answers_with_the_first_activities,
    a_start_may_be_sent_again,
    of_simultaneous_starts_one_is_new,
    any_wfid_has_an_address,
    what_would_be_ignored_is_refused,
    a_refused_start_leaves_no_instance,
);

fn a_start_answers_with_the_first_activities(setup: Setup) {
    let server = app(setup).serve();
    let started = server.client("clerk").start("Refund", "r-1", &claim(1)).expect(201);
    assert_eq!(started.header("Location"), Some(INSTANCE));
    assert_eq!(started.header("Content-Type"), Some("application/xml; charset=utf-8"));
    assert_eq!(started.texts("@*"), ["Refund", "r-1", "running"]);
    assert_eq!(started.texts("activity/@*"), ["Review", "1", REVIEW]);
}

fn a_start_may_be_sent_again(setup: Setup) {
    let server = under_review(app(setup));
    let clerk = server.client("clerk");
    changing_nothing(&server, || {
        let laid_out = claim(1).to_start("r-1").replace("><", ">\n  <");
        assert_eq!(clerk.post("/workflows/Refund", &laid_out).expect(200).href("Review"), REVIEW);
        clerk.start("Refund", "r-1", &claim(2)).problem(409, "already-started").mentions("r-1");
        server.client("other_clerk").start("Refund", "r-1", &claim(1)).problem(409, "already-started");
    });
    server.client("manager").complete(REVIEW, &approval()).expect(200);
    server.restart();
    assert_eq!(clerk.start("Refund", "r-1", &claim(1)).expect(200).activities(), ["Pay"]);
}

fn what_would_be_ignored_is_refused(setup: Setup) {
    let server = under_review(app(setup));
    let (clerk, start) = (server.client("clerk"), claim(1).to_start("r-2"));
    changing_nothing(&server, || {
        clerk.post("/workflows/Refund?wfid=r-3", &start).problem(422, "invalid").mentions("`wfid`");
        let with_callback = start.replacen("<start", "<start callback='http://127.0.0.1/'", 1);
        clerk.post("/workflows/Refund", &with_callback).problem(422, "invalid").mentions("does not support");
        let address = format!("{REVIEW}?version=1");
        server.client("manager").complete(&address, &approval()).problem(422, "invalid").mentions("`version`");
    });
    server.admin().get("/workflows/Refund/r-2").expect(404);
}

fn of_simultaneous_starts_one_is_new(setup: Setup) {
    let server = app(setup).serve();
    let start = || server.client("clerk").start("Refund", "r-1", &claim(1)).status;
    let mut statuses = thread::scope(|scope| [(); 6].map(|()| scope.spawn(start)).map(|sent| sent.join().unwrap()));
    statuses.sort();
    assert_eq!(statuses, [200, 200, 200, 200, 200, 201]);
    assert_eq!(server.client("manager").get("/worklist").activities(), ["Review"]);
}

fn any_wfid_has_an_address(setup: Setup) {
    let server = app(setup).serve();
    for wfid in ["a/b?c#d", "100% & <more>", "ü 注文", "'; drop table notes; --", "R-1", "r-1", &"🙂".repeat(200)]
    {
        let started = server.client("clerk").start("Refund", wfid, &claim(1)).expect(201);
        assert_eq!(server.admin().get(started.header("Location").unwrap()).expect(200).text("@wfid"), wfid);
        assert_eq!(server.client("manager").get(&started.href("Review")).expect(200).text("@wfid"), wfid);
    }
}

fn a_refused_start_leaves_no_instance(setup: Setup) {
    let server = under_review(app(setup));
    let clerk = server.client("clerk");
    let no_number = "<claim><customer_id>1</customer_id><amount>much</amount></claim>";
    changing_nothing(&server, || {
        for (input, cause) in [
            (Message::new(), "`claim`"),
            (Message::new().document(no_number), "claim/amount"),
            (claim(1).variable("paid", true), "`paid`"),
            (claim(1).variable("secret", "mine"), "`secret`"),
            (claim(1).document("<customer/>"), "`customer`"),
        ] {
            clerk.start("Refund", "r-2", &input).problem(422, "invalid").mentions(cause);
        }
        for wfid in ["", "..", "a\nb", &"x".repeat(201)] {
            clerk.start("Refund", wfid, &claim(1)).problem(422, "invalid").mentions("wfid");
        }
        clerk.post("/workflows/Refund", "<activity/>").problem(422, "invalid").mentions("<start>");
        clerk.start("Refunds", "r-2", &claim(1)).problem(404, "not-found").mentions("Refunds");
    });
    server.admin().get("/workflows/Refund/r-2").problem(404, "not-found");
}

#[test]
fn body_and_wfid_are_optional() {
    let script = r#"process Ping id "5" (out answer : string) { set $answer = 'pong'; }"#;
    let server = app(Setup::SQLITE).file("workflows/ping.wdlx", script).serve();
    let admin = server.admin();
    let first = admin.request("POST", "/workflows/5").send().expect(201);
    let second = admin.post("/workflows/5", "<start/>").expect(201);
    assert_ne!(first.text("@wfid"), second.text("@wfid"));
    assert_eq!([first.state(), first.variable("answer")], ["completed", "pong"]);
    admin.post("/workflows/Ping", "").problem(404, "not-found");
}

#[test]
fn the_answer_waits_only_so_long() {
    let server = app(Setup::POSTGRES).set("limits.answer_wait", "200ms").serve();
    let mut outside = server.db().session();
    outside.run("begin; lock table customers");
    let started = server.client("clerk").start("Refund", "r-1", &claim(1)).expect(201);
    assert_eq!((started.state().as_str(), started.count("activity")), ("running", 0));
    outside.run("rollback");
    eventually("the review", || server.admin().get(INSTANCE).find("activity[@name = 'Review']"));
}
