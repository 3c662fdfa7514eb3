//! One node stands still in the middle of a commit, and another takes over.

use mediator_tests::*;

use super::faults::{kill_at_after, signal};
use super::ledger::{self, CLERK, Case, Way, assert_no_incident, await_incident, insist};
use super::proxy::{Leg, Proxy};
use super::{at_once, on_shared_repository};

/// The idle time-out of a transaction follows the source's time-out.
fn impatient_app(setup: Setup) -> App {
    ledger::app(setup).set("sources.db.timeout", "2s")
}

#[test]
fn postgres_ends_the_transaction_of_a_paused_node() {
    at_once(["written", "intent-recorded"], |point| {
        let app = impatient_app(Setup::POSTGRES);
        let (paused, other) = (app.serve(), app.serve());
        let case = Case::start(&other, Way::Page, point);
        kill_at_after(&paused, point, || case.try_post(&paused), || case.assert_taken_on_sending(&other));
        case.assert_taken_on_sending(&other);
    });
}

#[test]
fn sqlite_stays_locked_until_the_paused_node_ends() {
    let app = impatient_app(Setup { source: Kind::Sqlite, ..Setup::POSTGRES });
    let (paused, other) = (app.serve(), app.serve());
    let case = Case::start(&other, Way::Page, "locked");
    kill_at_after(
        &paused,
        "intent-recorded",
        || case.try_post(&paused),
        || {
            case.post(&other).problem(503, "source-unavailable");
            assert_no_incident(&other);
        },
    );
    case.assert_not_taken(&other);
    case.assert_taken_on_sending(&other);
}

on_shared_repository!(another_node_finishes_what_a_paused_one_decided);

fn another_node_finishes_what_a_paused_one_decided(setup: Setup) {
    at_once(Way::ALL, |way| {
        let app = ledger::app(setup);
        let (paused, other) = (app.serve(), app.serve());
        let case = Case::start(&other, way, "decided");
        kill_at_after(&paused, "decided", || case.try_post(&paused), || case.await_taken(&other));
        case.assert_taken_on_sending(&other);
    });
}

fn two_nodes(app: App) -> (Proxy, Server, Server) {
    let proxy = Proxy::to(app.db());
    let app = app.set("sources.db.url", proxy.url());
    (proxy, app.serve(), app.serve())
}

#[test]
fn a_node_that_thaws_before_its_commit_has_lost() {
    let (proxy, frozen, other) = two_nodes(impatient_app(Setup::POSTGRES));
    let case = Case::start(&other, Way::Page, "overtaken");
    let reply = proxy.intercept(
        (&case.wfid, 0, Leg::Request),
        || case.insist(&frozen),
        |commit| {
            signal(&frozen, "STOP");
            insist(&other, &case.href(1), &case.result_with("<note>other</note>")).expect(200);
            drop(commit);
            signal(&frozen, "CONT");
        },
    );
    reply.problem(409, "activity-finished");
    case.await_taken(&frozen);
    assert_eq!(other.db().rows("select note from entries"), ["other", "other"]);
}

#[test]
fn a_node_that_thaws_after_its_commit_does_not_take_the_instance_back() {
    let (proxy, frozen, other) = two_nodes(ledger::app(Setup::POSTGRES));
    let case = Case::start(&other, Way::Page, "overtaken");
    let reply = proxy.intercept(
        (&case.wfid, 0, Leg::Reply),
        || case.insist(&frozen),
        |reply| {
            signal(&frozen, "STOP");
            case.await_taken(&other);
            assert_eq!(other.client(CLERK).complete(&case.href(2), &Message::new()).expect(200).state(), "completed");
            drop(reply);
            signal(&frozen, "CONT");
        },
    );
    assert_eq!(reply.expect(200).state(), "completed");
    assert_eq!(other.admin().get(&case.path()).state(), "completed");
    case.assert_written(&other, true);
    assert_eq!(other.db().rows("select step, kept from mediator_receipts"), ["1|1"]);
}

#[test]
fn a_slow_node_without_receipts_settles_the_incident_itself() {
    let (proxy, slow, other) = two_nodes(ledger::app(Setup::POSTGRES).set("sources.db.receipts", false));
    let case = Case::start(&other, Way::Page, "slow");
    let reply = proxy.intercept(
        (&case.wfid, 0, Leg::Reply),
        || case.post(&slow),
        |_reply| {
            await_incident(&other, "CommitInDoubt");
        },
    );
    reply.expect(200);
    case.await_taken(&other);
    assert_no_incident(&other);
}
