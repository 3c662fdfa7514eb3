//! SIGKILL at each point of the commit and of its recovery.

use mediator_tests::*;

use super::faults::{kill_at, kill_recovery_at};
use super::ledger::{self, Case, Way, assert_no_incident};
use super::{at_once, on_each_pair};

on_each_pair!(at_each_point, during_recovery);

/// Each with whether the source has committed by then.
const POINTS: [(&str, bool); 5] =
    [("written", false), ("intent-recorded", false), ("decided", true), ("committed", true), ("applied", true)];

fn at_each_point(setup: Setup) {
    at_once(Way::ALL, |way| {
        let server = ledger::app(setup).serve();
        for (point, decided) in POINTS {
            let case = Case::start(&server, way, point);
            kill_at(&server, point, || case.try_post(&server));
            restart_and_check(&server, &case, way, decided);
        }
    });
}

fn during_recovery(setup: Setup) {
    at_once(Way::ALL, |way| {
        let server = ledger::app(setup).serve();
        for (point, decided) in [("intent-recorded", false), ("decided", true)] {
            let case = Case::start(&server, way, point);
            kill_at(&server, point, || case.try_post(&server));
            for point in ["marked", "judged", "marked"] {
                kill_recovery_at(server.app(), point);
            }
            restart_and_check(&server, &case, way, decided);
        }
    });
}

fn restart_and_check(server: &Server, case: &Case, way: Way, decided: bool) {
    case.assert_written(server, decided);
    server.restart();
    // A later statement follows a result that is committed already, so the server takes it again unaided.
    if decided || way.is_later() {
        case.await_taken(server);
    } else {
        case.assert_not_taken(server);
    }
    case.assert_taken_on_sending(server);
    assert_no_incident(server);
}

on_each_database!(only_the_decided_result_counts);

fn only_the_decided_result_counts(setup: Setup) {
    let server = ledger::app(setup).serve();
    for (point, status, note) in [("intent-recorded", 200, "other"), ("decided", 409, "NULL")] {
        let case = Case::start(&server, Way::Page, point);
        kill_at(&server, point, || case.try_post(&server));
        server.restart();
        ledger::insist(&server, &case.href(1), &case.result_with("<note>other</note>")).expect(status);
        case.await_taken(&server);
        assert_eq!(server.db().rows(&format!("select note from entries where tag = '{point}'")), [note, note]);
    }
}

on_each_database!(a_recovered_step_keeps_its_generated_key_and_its_answer);

fn a_recovered_step_keeps_its_generated_key_and_its_answer(setup: Setup) {
    let server = ledger::app(setup).serve();
    let push = Case::start(&server, Way::Push, "push");
    kill_at(&server, "decided", || push.try_post(&server));
    server.restart();
    push.await_taken(&server);
    assert_eq!(server.admin().get(&push.path()).field("entry/id"), server.db().row("select id from entries"));

    let page = Case::start(&server, Way::Page, "page");
    let (address, result) = ("/enter.xsql?wftype=Page&wfid=page&pid=1", page.result_with(""));
    kill_at(&server, "decided", || server.client(ledger::CLERK).try_post(address, &result));
    server.restart();
    assert_eq!(ledger::insist(&server, address, &result).expect(200).text("xsql-status/@rows"), "2");
    page.await_taken(&server);
}
