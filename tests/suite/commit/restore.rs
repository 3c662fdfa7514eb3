//! The repository goes back to an older copy, and the source does not.

use mediator_tests::*;

use super::faults::kill_at;
use super::ledger::{self, CLERK, Case, DANGLING, Way, assert_no_incident, await_incident, repair};
use crate::console::assert_says;

on_each_database!(
    a_forgotten_step_is_found_at_the_start,
    a_forgotten_step_is_met_when_it_is_taken_again,
    a_forgotten_instance_is_logged_and_held_if_it_starts_again,
    a_cancelled_instance_is_not_held_again
);

fn back_up(server: &Server) -> Database {
    server.kill();
    let repository = server.app().repository();
    let backup = Database::new(repository.kind());
    match repository.kind() {
        Kind::Sqlite => repository.session().run(&format!("vacuum into '{}'", backup.url())),
        Kind::Postgres => {
            let mut admin = Session::postgres_admin();
            admin.run(&format!("drop database {}", backup.name()));
            admin.run(&format!("create database {} template {}", backup.name(), repository.name()));
        }
    }
    server.restart();
    backup
}

fn restore(server: &Server, backup: &Database) {
    server.app().clone().set("repository.url", backup.url());
    server.restart();
}

fn shift_receipts(server: &Server, minutes: i64) {
    server.db().run(&format!("update mediator_receipts set created_ms = created_ms + {}", minutes * 60_000));
}

fn a_forgotten_step_is_found_at_the_start(setup: Setup) {
    let server = ledger::app(setup).serve();
    let [known, forgotten, untouched] =
        ["known", "forgotten", "untouched"].map(|wfid| Case::start(&server, Way::Page, wfid));
    known.assert_taken_on_sending(&server);
    let backup = back_up(&server);
    forgotten.assert_taken_on_sending(&server);
    restore(&server, &backup);

    let incident = await_incident(&server, "UnknownReceipt");
    assert_eq!(incident.text("@wfid"), "forgotten");
    forgotten.post(&server).problem(409, "instance-held");
    forgotten.assert_written(&server, true);
    known.assert_taken_on_sending(&server);
    untouched.assert_taken_on_sending(&server);

    let (words, repairs) = ledger::screen_of(&server, &incident);
    assert_says(&words, &["UnknownReceipt", "Take the steps again", "Cancel workflow"]);
    assert_eq!(repairs, ["retry"]);
    repair(&server, &incident, "confirm").problem(422, "invalid");
    server.db().run("delete from entries where tag = 'forgotten'");
    assert_eq!(repair(&server, &incident, "retry").expect(200).activities(), ["Enter"]);
    server.restart();
    forgotten.assert_taken_on_sending(&server);
    assert_no_incident(&server);
}

fn a_forgotten_step_is_met_when_it_is_taken_again(setup: Setup) {
    let server = ledger::app(setup).serve();
    let cases = Way::ALL.map(|way| (way, Case::start(&server, way, &format!("{way:?}"))));
    let backup = back_up(&server);
    for (way, case) in &cases {
        // A refused commit leaves no row, so it must leave no gap in the numbers either.
        if !way.is_later() {
            server.client(CLERK).post(&case.href(1), &case.result_with(DANGLING)).problem(422, "source-refused");
        }
        case.assert_taken_on_sending(&server);
    }
    // As from a node whose clock is behind, so that the start does not see them.
    shift_receipts(&server, -60);
    restore(&server, &backup);
    assert_no_incident(&server);

    for (way, case) in &cases {
        case.post(&server).expect(if way.is_later() { 200 } else { 409 });
        let incident = await_incident(&server, "UnknownReceipt");
        case.assert_written(&server, true);
        server.db().run(&format!("delete from entries where tag = '{way:?}'"));
        server.db().run(&format!("update counters set n = 10 where id = '{way:?}'"));
        repair(&server, &incident, "retry").expect(200);
        case.assert_taken_on_sending(&server);
    }
}

fn a_forgotten_instance_is_logged_and_held_if_it_starts_again(setup: Setup) {
    let server = ledger::app(setup).serve();
    let backup = back_up(&server);
    let case = Case::start(&server, Way::Page, "lost");
    case.assert_taken_on_sending(&server);
    restore(&server, &backup);
    server.wait_for_log("has data of Page/lost");

    server.admin().start("Page", "lost", &Message::new().variable("tag", "lost")).expect(201);
    case.post(&server).problem(409, "instance-held");
    await_incident(&server, "UnknownReceipt");
    case.assert_written(&server, true);
}

fn a_cancelled_instance_is_not_held_again(setup: Setup) {
    let server = ledger::app(setup).serve();
    let case = Case::start(&server, Way::Page, "given-up");
    let backup = back_up(&server);
    case.assert_taken_on_sending(&server);
    // As from a node whose clock is ahead, so that every start sees them.
    shift_receipts(&server, 60);
    restore(&server, &backup);
    await_incident(&server, "UnknownReceipt");

    assert_eq!(server.admin().post(&format!("{}/cancel", case.path()), "").expect(200).state(), "cancelled");
    assert_no_incident(&server);
    server.restart();
    assert_no_incident(&server);
    assert_eq!(server.client(CLERK).get("/worklist").count("activity"), 0);
    case.assert_written(&server, true);
}

#[test]
fn many_held_instances_do_not_hold_up_recovery() {
    const HELD: usize = 300;
    let app =
        ledger::app(Setup::POSTGRES).file("workflows/idle.wdlx", "process Idle() { activity Wait() by starter; }");
    let dying = app.serve();
    super::at_once(0..4, |client| {
        let admin = dying.admin();
        (1..=HELD).skip(client).step_by(4).for_each(|n| drop(admin.start("Idle", &n.to_string(), &Message::new())));
    });
    Case::start(&dying, Way::Page, "first").assert_taken_on_sending(&dying);
    ledger::forge_receipts(&dying, "Idle", HELD);
    shift_receipts(&dying, 60);
    let surviving = app.serve();
    let admin = surviving.admin();
    eventually("all to be held", || (admin.get("/incidents?limit=1000").count("incident") == HELD).then_some(()));

    let case = Case::start(&dying, Way::Page, "decided");
    kill_at(&dying, "decided", || case.try_post(&dying));
    case.await_taken(&surviving);
}
