//! Claiming and releasing.

use std::thread;

use mediator_tests::{Kind, Message, Reply, Server, Setup, eventually, on_each_database};

use super::{app, listed, refund};

on_each_database!(
    a_claimed_activity_is_its_holders_alone,
    of_two_who_claim_at_once_one_wins,
    a_claim_ends_when_its_holder_loses_the_role,
);

fn post(server: &Server, agent: &str, activity: &str, command: &str) -> Reply {
    server.client(agent).post(&format!("{activity}/{command}"), "")
}

/// The database and the copy in memory must agree.
fn work_of(server: &Server, agent: &str) -> Vec<String> {
    let work = listed(&server.client(agent), "");
    assert_eq!(listed(&server.client(agent), "sort=priority"), work);
    work
}

fn claims_in_history(server: &Server, instance: &str) -> Vec<String> {
    let history = server.admin().get(&format!("/workflows/{instance}/history"));
    history.texts("event[@kind = 'claimed' or @kind = 'released']/@*[name() = 'kind' or name() = 'agent']")
}

fn a_claimed_activity_is_its_holders_alone(setup: Setup) {
    let server = app(setup).serve();
    let review = &refund(&server, "a", "Hat", 0);
    post(&server, "clerk", review, "claim").problem(403, "forbidden");
    post(&server, "admin", review, "claim").problem(403, "forbidden");
    post(&server, "ada", review, "claim").expect(204);
    post(&server, "ada", review, "claim").expect(204);
    server.restart();
    assert_eq!((work_of(&server, "ada").len(), work_of(&server, "bo").len()), (1, 0));
    let bo = server.client("bo");
    for refused in [post(&server, "bo", review, "claim"), post(&server, "bo", review, "release"), bo.get(review)] {
        refused.problem(409, "claimed").mentions("ada");
    }
    bo.complete(review, &Message::new()).problem(409, "claimed");
    post(&server, "clerk", review, "release").problem(403, "forbidden");

    post(&server, "ada", review, "release").expect(204);
    post(&server, "ada", review, "release").expect(204);
    post(&server, "bo", review, "claim").expect(204);
    post(&server, "admin", review, "release").expect(204);
    assert_eq!(work_of(&server, "ada"), ["a"]);
    post(&server, "bo", review, "claim").expect(204);
    let confirm = bo.complete(review, &Message::new()).expect(200).href("Confirm");
    post(&server, "ada", review, "claim").problem(409, "activity-finished");
    post(&server, "clerk", &confirm, "claim").problem(422, "invalid").mentions("yours alone");
    assert_eq!(
        claims_in_history(&server, "Refund/a").join(" "),
        "claimed ada released ada claimed bo released admin claimed bo"
    );
}

fn of_two_who_claim_at_once_one_wins(setup: Setup) {
    let app = app(setup);
    let one = app.serve();
    let second_node = (setup.repository == Kind::Postgres).then(|| app.serve());
    for round in 0..10 {
        let review = &refund(&one, &round.to_string(), "Hat", 0);
        let (ada, bo) = thread::scope(|scope| {
            let bo = scope.spawn(|| post(second_node.as_ref().unwrap_or(&one), "bo", review, "claim"));
            (post(&one, "ada", review, "claim"), bo.join().unwrap())
        });
        let (winner, won, lost) = if ada.status == 204 { ("ada", ada, bo) } else { ("bo", bo, ada) };
        won.expect(204);
        lost.problem(409, "claimed").mentions(winner);
    }
}

fn a_claim_ends_when_its_holder_loses_the_role(setup: Setup) {
    let app = app(setup);
    let configuration = app.read("mediator.toml");
    let server = app.agent("cy", &["Manager"]).serve();
    for agent in ["ada", "bo", "cy"] {
        post(&server, agent, &refund(&server, agent, "Hat", 0), "claim").expect(204);
    }
    // Without cy, and with ada in another role.
    server.app().clone().file("mediator.toml", configuration).agent("ada", &["Clerk"]);
    server.restart();
    eventually("the claims to end", || {
        (listed(&server.client("bo"), "claim=unclaimed") == ["ada", "cy"]).then_some(())
    });
    assert_eq!(listed(&server.client("bo"), "claim=mine"), ["bo"]);
    assert!(work_of(&server, "ada").is_empty());
    assert_eq!(claims_in_history(&server, "Refund/cy"), ["claimed", "cy", "released"]);
}

#[test]
fn a_claim_ends_when_its_holder_is_barred() {
    let server = app(Setup::SQLITE).serve();
    let pair = server.admin().start("Pair", "p", &Message::new()).expect(201);
    post(&server, "ada", &pair.href("Second"), "claim").expect(204);
    server.client("ada").complete(&pair.href("First"), &Message::new()).expect(200);
    assert_eq!((work_of(&server, "ada").len(), work_of(&server, "bo").len()), (0, 1));
    server.client("bo").complete(&pair.href("Second"), &Message::new()).expect(200);
}

#[test]
fn a_suspended_activity_can_be_released_and_not_claimed() {
    let server = app(Setup::SQLITE).serve();
    let review = &refund(&server, "a", "Hat", 0);
    post(&server, "ada", review, "claim").expect(204);
    post(&server, "admin", "/workflows/Refund/a", "suspend").expect(200);
    post(&server, "ada", review, "release").expect(204);
    post(&server, "bo", review, "claim").problem(409, "instance-suspended");
    assert!(work_of(&server, "bo").is_empty());
}
