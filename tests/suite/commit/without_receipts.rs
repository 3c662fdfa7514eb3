//! `receipts = false`: a commit in doubt is neither repeated nor dropped on a guess.

use mediator_tests::*;

use super::at_once;
use super::faults::{kill_at, signal};
use super::ledger::{self, CLERK, Case, Way, assert_no_incident, await_incident, has_receipts_table, repair};
use super::proxy::{Caught, Leg, Proxy};

on_each_database!(a_person_settles_a_commit_in_doubt, a_kill_outside_the_doubt_needs_nobody);

fn serve(setup: Setup) -> Server {
    ledger::app(setup).set("sources.db.receipts", false).serve()
}

fn a_person_settles_a_commit_in_doubt(setup: Setup) {
    at_once([Way::Page, Way::Set], |way| {
        let server = serve(setup);
        for (point, how, event) in [("intent-recorded", "retry", "retried"), ("decided", "confirm", "confirmed")] {
            let case = Case::start(&server, way, point);
            kill_at(&server, point, || case.try_post(&server));
            server.restart();
            let incident = await_incident(&server, "CommitInDoubt");

            server.restart();
            case.post(&server).problem(409, "instance-held");
            server.admin().post(&format!("{}/cancel", case.path()), "").problem(409, "instance-held");
            assert_eq!(server.admin().get(&case.path()).texts("incident/@id"), [incident.text("@id")]);
            server.client(CLERK).post(&format!("{}/{how}", incident.text("@href")), "").problem(403, "forbidden");
            case.assert_written(&server, how == "confirm");
            assert_eq!(ledger::screen_of(&server, &incident).1, ["retry", "confirm"]);

            repair(&server, &incident, how).expect(200);
            if how == "confirm" || way.is_later() {
                case.await_taken(&server)
            } else {
                case.assert_not_taken(&server)
            }
            case.assert_taken_on_sending(&server);
            assert_no_incident(&server);
            let history = server.admin().get(&format!("{}/history", case.path()));
            assert_eq!(history.texts(&format!("event[@kind = '{event}']/@agent")), ["admin"]);
        }
        assert!(!has_receipts_table(server.db()));
    });
}

fn a_kill_outside_the_doubt_needs_nobody(setup: Setup) {
    let server = serve(setup);
    for point in ["written", "applied"] {
        let case = Case::start(&server, Way::Page, point);
        kill_at(&server, point, || case.try_post(&server));
        server.restart();
        case.assert_written(&server, point == "applied");
        case.assert_taken_on_sending(&server);
        assert_no_incident(&server);
    }
}

#[test]
fn a_server_that_is_told_to_stop_finishes_its_commit() {
    let app = ledger::app(Setup::POSTGRES).set("sources.db.receipts", false);
    let proxy = Proxy::to(app.db());
    let server = app.set("sources.db.url", proxy.url()).serve();
    let case = Case::start(&server, Way::Page, "stopping");
    let stop = |_commit: Caught| {
        signal(&server, "TERM");
        eventually("the server to stop listening", || server.anonymous().try_get("/health").err());
    };
    proxy.intercept((&case.wfid, 0, Leg::Request), || case.post(&server), stop).expect(200);
    server.restart();
    case.await_taken(&server);
    assert_no_incident(&server);
}
