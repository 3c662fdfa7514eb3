//! Connections that break around a COMMIT, and databases that are down.

use std::fs;
use std::time::{Duration, Instant};

use mediator_tests::*;

use super::faults::kill_at;
use super::ledger::{self, CLERK, Case, Way, assert_no_incident, await_incident, repair};
use super::proxy::{Caught, Leg, Proxy};
use super::{at_once, on_shared_repository};

/// Far below the source's time-out of 30 seconds, with room for a busy machine.
const QUICK: Duration = Duration::from_secs(10);

macro_rules! on_postgres_source {
    ($($test:ident),+) => {$(
        on_setups!($test: on_sqlite(Postgres, Linked, Sqlite), on_postgres(Postgres, Linked, Postgres));
    )+};
}

on_postgres_source!(
    the_sources_commit_or_its_reply_is_lost,
    a_commit_arrives_while_recovery_asks,
    the_reply_to_the_tombstone_is_lost,
    an_unreachable_source_proves_nothing,
    a_source_that_is_down_is_a_quick_503_and_comes_back,
    a_lost_reply_without_receipts_asks_a_person
);
on_shared_repository!(the_repositorys_commit_or_its_reply_is_lost, a_repository_that_is_down_comes_back);

fn behind_proxy(app: App) -> (Proxy, Server) {
    let proxy = Proxy::to(app.db());
    let server = app.set("sources.db.url", proxy.url()).serve();
    (proxy, server)
}

fn the_sources_commit_or_its_reply_is_lost(setup: Setup) {
    let (proxy, server) = behind_proxy(ledger::app(setup));
    for way in Way::ALL {
        for leg in [Leg::Request, Leg::Reply] {
            let case = Case::start(&server, way, &format!("{way:?}-{leg:?}"));
            proxy.intercept((&case.wfid, 0, leg), || case.post(&server), Caught::cut).expect(200);
            case.await_taken(&server);
            case.assert_taken_on_sending(&server);
        }
    }
    assert_no_incident(&server);
}

fn a_commit_arrives_while_recovery_asks(setup: Setup) {
    let (proxy, server) = behind_proxy(ledger::app(setup));
    let case = Case::start(&server, Way::Page, "late");
    let deliver_late = |commit: Caught| {
        commit.cut_client();
        ledger::await_lock_waiters(&server, 1);
        case.assert_written(&server, false);
    };
    proxy.intercept((&case.wfid, 0, Leg::Request), || case.post(&server), deliver_late).expect(200);
    case.await_taken(&server);
    assert_eq!(server.db().rows("select step, kept from mediator_receipts where attempt is not null"), ["1|1"]);
}

fn the_reply_to_the_tombstone_is_lost(setup: Setup) {
    let (proxy, server) = behind_proxy(ledger::app(setup));
    for (point, decided) in [("intent-recorded", false), ("decided", true)] {
        let case = Case::start(&server, Way::Page, point);
        kill_at(&server, point, || case.try_post(&server));
        proxy.intercept((&case.wfid, 0, Leg::Reply), || server.restart(), Caught::cut);
        if decided {
            case.await_taken(&server)
        } else {
            case.assert_not_taken(&server)
        }
        case.assert_taken_on_sending(&server);
    }
}

fn an_unreachable_source_proves_nothing(setup: Setup) {
    let (proxy, server) = behind_proxy(ledger::app(setup));
    for leg in [Leg::Request, Leg::Reply] {
        let case = Case::start(&server, Way::Page, &format!("{leg:?}"));
        let go_down = |commit: Caught| {
            proxy.set_down(true);
            commit.cut();
        };
        proxy.intercept((&case.wfid, 0, leg), || case.post(&server), go_down).problem(503, "source-unavailable");
        server.restart();
        case.post(&server).problem(503, "source-unavailable");
        server.admin().post(&format!("{}/cancel", case.path()), "").problem(503, "source-unavailable");
        assert_eq!(server.admin().get(&case.path()).expect(200).activities(), ["Enter"]);
        assert_no_incident(&server);

        proxy.set_down(false);
        if leg == Leg::Reply {
            case.await_taken(&server)
        } else {
            case.assert_not_taken(&server)
        }
        case.assert_taken_on_sending(&server);
    }
}

fn a_source_that_is_down_is_a_quick_503_and_comes_back(setup: Setup) {
    let (proxy, server) = behind_proxy(ledger::app(setup));
    let cases = Way::ALL.map(|way| (way, Case::start(&server, way, &format!("{way:?}"))));
    proxy.set_down(true);
    for (way, case) in &cases {
        let asked = Instant::now();
        let reply = case.post(&server);
        assert!(asked.elapsed() < QUICK, "{way:?} took {:?}", asked.elapsed());
        if way.is_later() {
            assert_eq!(reply.expect(200).texts("incident/@exception"), ["SourceFailure"]);
        } else {
            assert_eq!(reply.problem(503, "source-unavailable").header("Retry-After"), Some("1"));
        }
        case.assert_written(&server, false);
    }
    proxy.set_down(false);
    for (way, case) in &cases {
        if way.is_later() {
            case.await_taken(&server)
        } else {
            case.assert_not_taken(&server)
        }
        case.assert_taken_on_sending(&server);
    }
    assert_no_incident(&server);
}

#[test]
fn a_sqlite_file_that_is_missing_at_the_start_is_a_503_until_it_is_back() {
    let app = ledger::app(Setup::SQLITE);
    let (file, away) = (app.db().url(), app.path().join(".away"));
    app.db().disconnect();
    fs::rename(file, &away).unwrap();
    let server = app.serve();
    let href = server.admin().start("Page", "p", &Message::new().variable("tag", "p")).href("Enter");
    let result = Message::new().document("<row><tag>p</tag></row>");
    server.client(CLERK).complete(&href, &result).problem(503, "source-unavailable");
    fs::rename(&away, file).unwrap();
    assert_eq!(ledger::insist(&server, &href, &result.to_result()).expect(200).activities(), ["Next"]);
    assert_eq!(server.db().rows("select tag from entries"), ["p"]);
}

fn a_lost_reply_without_receipts_asks_a_person(setup: Setup) {
    let (proxy, server) = behind_proxy(ledger::app(setup).set("sources.db.receipts", false));
    let case = Case::start(&server, Way::Page, "in-doubt");
    proxy.intercept((&case.wfid, 0, Leg::Reply), || case.post(&server), Caught::cut).problem(409, "instance-held");
    case.assert_written(&server, true);
    repair(&server, &await_incident(&server, "CommitInDoubt"), "confirm").expect(200);
    case.assert_taken_on_sending(&server);
}

fn repository_behind_proxy(setup: Setup) -> (Proxy, Server) {
    let app = ledger::app(setup);
    let proxy = Proxy::to(app.repository());
    let server = app.set("repository.url", proxy.url()).serve();
    (proxy, server)
}

/// Of the repository's transactions that name the performer, the first records the intent and the second applies it.
const RECORDING: usize = 0;
const APPLYING: usize = 1;

fn the_repositorys_commit_or_its_reply_is_lost(setup: Setup) {
    at_once([Leg::Request, Leg::Reply], |leg| {
        let (proxy, server) = repository_behind_proxy(setup);
        let case = Case::start(&server, Way::Push, "recording");
        let reply = proxy.intercept((CLERK, RECORDING, leg), || case.post(&server), Caught::cut);
        reply.problem(503, "repository-unavailable");
        case.assert_not_taken(&server);
        case.assert_taken_on_sending(&server);

        let case = Case::start(&server, Way::Push, "applying");
        let reply = proxy.intercept((CLERK, APPLYING, leg), || case.post(&server), Caught::cut);
        assert_eq!(reply.expect(200).activities(), ["Next"]);
        case.assert_taken_on_sending(&server);

        // Here the first is the result's only commit, which leaves a statement to do.
        let case = Case::start(&server, Way::Set, "later");
        let reply = proxy.intercept((CLERK, 0, leg), || case.post(&server), Caught::cut);
        reply.problem(503, "repository-unavailable");
        if leg == Leg::Reply {
            case.await_taken(&server)
        } else {
            case.assert_not_taken(&server)
        }
        case.assert_taken_on_sending(&server);
    });
}

fn a_repository_that_is_down_comes_back(setup: Setup) {
    let (proxy, server) = repository_behind_proxy(setup);
    let (decided, waiting) = (Case::start(&server, Way::Page, "decided"), Case::start(&server, Way::Page, "waiting"));
    let go_down = |commit: Caught| {
        proxy.set_down(true);
        commit.cut();
    };
    let reply = proxy.intercept((CLERK, APPLYING, Leg::Request), || decided.post(&server), go_down);
    reply.problem(503, "repository-unavailable");
    waiting.post(&server).problem(503, "repository-unavailable");
    proxy.set_down(false);
    decided.await_taken(&server);
    waiting.assert_not_taken(&server);
    decided.assert_taken_on_sending(&server);
    waiting.assert_taken_on_sending(&server);
}
