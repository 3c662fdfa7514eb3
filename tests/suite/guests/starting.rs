//! `startedBy anyone`.

use super::*;

on_each_database!(a_guest_takes_an_instance_from_start_to_end);

fn a_guest_takes_an_instance_from_start_to_end(setup: Setup) {
    let server = app(setup).serve();
    let (guest, started) = (server.anonymous(), apply(&server, "Eve").expect(201));
    let (home, path) = (started.text("@link"), instance_path(&started));
    assert_eq!(started.header("Location"), Some(home.as_str()));
    assert_eq!(guest.get(&link(&started, "Details")).expect(200).variable("name"), "Eve");

    // Neither the staff's activity nor another guest's shows.
    let waiting = guest.complete(&link(&started, "Details"), &variable("city", "Oslo")).expect(200);
    assert_eq!((waiting.state().as_str(), waiting.count("activity | */variable")), ("running", 0));

    let shown = server.admin().get(&path);
    server.client("ada").complete(&shown.href("Review"), &variable("answer", "welcome")).expect(200);
    let referee = guest.complete(&link(&shown, "Reference"), &variable("honest", true)).expect(200);
    assert_eq!(referee.count("@link | activity"), 0);

    server.restart();
    let done = guest.complete(&link(&guest.get(&home), "Sign"), &Message::new()).expect(200);
    assert_eq!((done.state(), done.variable("answer")), ("completed".into(), "welcome".into()));
    assert_eq!(done.count("*/variable"), 1);

    let history = server.admin().get(&format!("{path}/history"));
    assert_eq!(
        history.texts("event/@agent"),
        ["(guest starter)", "(guest starter)", "ada", "(guest)", "(guest starter)"]
    );
    assert!(!history.body.contains("/guest/") && !server.log().contains(&home));
}

#[test]
fn a_repeated_start_makes_one_instance_and_no_start_meets_another() {
    let server = app(Setup::SQLITE).serve();
    let first = apply(&server, "Eve").expect(201);
    assert_eq!(apply(&server, "Eve").expect(200).body, first.body);

    let staff = server.client("ada").start("Apply", RANDOM, &variable("name", "Eve")).expect(201);
    assert_eq!((staff.text("@wfid").as_str(), staff.count("//@link")), (RANDOM, 0));
    let other_input = apply(&server, "Mallory").expect(201);
    let other_wfid = server.anonymous().start("Apply", &first.text("@wfid").repeat(2), &variable("name", "Eve"));
    let mut wfids = [first, staff, other_input, other_wfid.expect(201)].map(|started| started.text("@wfid"));
    wfids.sort();
    assert!(wfids.windows(2).all(|pair| pair[0] != pair[1]), "{wfids:?}");

    server.anonymous().start("Apply", "1", &variable("name", "Eve")).problem(422, "invalid").mentions("20 random");
}

#[test]
fn nothing_else_opens_to_a_guest() {
    let server = app(Setup::SQLITE).serve();
    let (guest, started) = (server.anonymous(), apply(&server, "Eve").expect(201));
    let refusal = |reply: Reply| reply.problem(401, "unauthenticated").body.clone();
    assert_eq!(refusal(guest.post("/workflows/Ask", "")), refusal(guest.post("/workflows/Missing", "")));
    for path in [instance_path(&started), started.href("Details"), "/worklist".into(), "/guests".into()] {
        refusal(guest.get(&path));
    }
    refusal(server.client_with_token("wrong").start("Apply", RANDOM, &variable("name", "Eve")));
    guest.complete(&started.text("@link"), &Message::new()).problem(405, "method-not-allowed");
}

#[test]
fn a_replaced_link_cannot_be_had_by_repeating_the_start() {
    let server = app(Setup::SQLITE).serve();
    let (guest, started) = (server.anonymous(), apply(&server, "Eve").expect(201));
    let renewed = server.admin().post(&(started.href("Details") + "/link"), "").expect(200);
    guest.get(&started.text("@link")).problem(404, "not-found");
    apply(&server, "Eve").problem(409, "already-started");
    guest.complete(&link(&renewed, "Details"), &variable("city", "Oslo")).expect(200);
}

#[test]
fn starts_are_limited_by_address_and_in_total() {
    let app = app(Setup::SQLITE).set("guests.starts_per_address", 2).set("guests.starts", 3);
    let server = app.set("server.trusted_proxies", vec!["127.0.0.1"]).serve();
    let start = |client: Client, address: &str| {
        let request = client.request("POST", "/workflows/Apply").header("X-Forwarded-For", address);
        request.xml(&variable("name", "Eve").to_start(RANDOM)).send()
    };
    let statuses =
        ["192.0.2.1", "192.0.2.1", "192.0.2.1", "192.0.2.2"].map(|from| start(server.anonymous(), from).status);
    assert_eq!(statuses, [201, 200, 429, 200]);
    let refused = start(server.anonymous(), "192.0.2.3").problem(429, "too-many-requests");
    assert!((1..=1_200).contains(&refused.header("Retry-After").unwrap().parse::<u32>().unwrap()));
    start(server.client("ada"), "192.0.2.1").expect(201);
}

#[test]
fn no_agent_can_have_a_guests_name() {
    for name in ["(guest)", "(guest starter)"] {
        assert!(app(Setup::SQLITE).agent(name, &[]).refusal().contains("stands for people without an account"));
    }
}
