//! The list of what one may start, and has started.

use std::fs;

use mediator_tests::{App, Message, Setup, eventually, on_each_database, project_path};

use super::{app, refund};

on_each_database!(
    everybody_sees_what_they_may_start_and_have_started,
    instances_without_a_starter_are_listed_at_the_start
);

fn everybody_sees_what_they_may_start_and_have_started(setup: Setup) {
    let server = app(setup).serve();
    let (clerk, ada) = (server.client("clerk"), server.client("ada"));
    let reviews = ["a", "b", "c"].map(|wfid| refund(&server, wfid, "Hat", 0));
    ada.start("Note", "n", &Message::new()).expect(201);
    ada.complete(&reviews[1], &Message::new()).expect(200);
    clerk.post("/workflows/Refund/a/cancel", "").expect(200);

    let first = clerk.get("/workflows?limit=2").expect(200);
    assert_eq!(first.texts("process/@href"), ["/workflows/Refund", "/workflows/7"]);
    assert_eq!(first.texts("instance/@wfid"), ["c", "b"]);
    assert_eq!(first.texts("instance/activity/@name"), ["Review", "Confirm"]);
    assert_eq!(first.texts("instance/activity/@role"), ["Manager"]);
    refund(&server, "d", "Hat", 0);
    let second = clerk.get(&first.text("@next"));
    assert_eq!((second.texts("instance/@state"), second.find("@next")), (vec!["cancelled".to_owned()], None));

    assert_eq!(ada.get("/workflows").texts("*/@wftype"), ["Note", "Note"]);
    let admins = server.admin().get("/workflows");
    assert_eq!((admins.count("process"), admins.count("instance")), (4, 0));
}

fn instances_without_a_starter_are_listed_at_the_start(setup: Setup) {
    let server = app(setup).serve();
    refund(&server, "a", "Hat", 0);
    server.stop();
    // More than one batch.
    server.app().repository().run(
        "update mediator_instances set starter = null;
         with recursive copies (n) as (select 1 union all select n + 1 from copies where n < 300)
         insert into mediator_instances (wftype, wfid, definition, revision, status, state)
         select wftype, 'copy-' || n, definition, revision, status, state from mediator_instances, copies",
    );
    server.restart();
    let clerk = server.client("clerk");
    eventually("all to be listed", || (clerk.get("/workflows?limit=1000").count("instance") == 301).then_some(()));
}

#[test]
fn instances_of_earlier_formats_are_listed() {
    for (format, count) in [(1, 8), (2, 1)] {
        let app = App::new(Setup::SQLITE).agent("ada", &["Clerk"]);
        let dump = project_path(&format!("tests/fixtures/format-{format}/repository.sql"));
        app.repository().session().run(&fs::read_to_string(dump).unwrap());
        let server = app.serve();
        let all = || Some(server.client("ada").get("/workflows")).filter(|list| list.count("instance") == count);
        assert_eq!(eventually("all to be listed", all).count("instance[starts-with(@started, '1970')]"), 0);
    }
}
