//! A source that takes every statement and then refuses the COMMIT, here for a deferred foreign key.

use mediator_tests::*;

use super::ledger::{self, CLERK, Case, DANGLING, Way, assert_no_incident, await_incident, repair};
use super::on_each_pair;

on_each_pair!(a_refused_result_is_422_and_the_activity_stays_open, a_refused_statement_is_an_incident);
on_each_database!(a_script_can_catch_the_refusal);

fn a_refused_result_is_422_and_the_activity_stays_open(setup: Setup) {
    for receipts in [true, false] {
        let server = ledger::app(setup).set("sources.db.receipts", receipts).serve();
        for way in [Way::Page, Way::Push] {
            let case = Case::start(&server, way, &format!("{way:?}"));
            for _ in 0..2 {
                server.client(CLERK).post(&case.href(1), &case.result_with(DANGLING)).problem(422, "source-refused");
                case.assert_not_taken(&server);
            }
            assert_eq!(case.post(&server).expect(200).activities(), ["Next"]);
            case.await_taken(&server);
        }
        assert_no_incident(&server);
    }
}

fn a_refused_statement_is_an_incident(setup: Setup) {
    let server = ledger::app(setup).serve();
    let case = Case::start(&server, Way::ForcePush, "later");
    let reply = server.client(CLERK).post(&case.href(1), &case.result_with(DANGLING)).expect(200);
    assert_eq!((reply.count("activity"), reply.texts("incident/@exception")), (0, vec!["SourceFailure".to_owned()]));
    case.assert_written(&server, false);

    let incident = await_incident(&server, "SourceFailure");
    repair(&server, &incident, "confirm").problem(422, "invalid");
    server.db().run("insert into counters values ('missing', 0)");
    assert_eq!(repair(&server, &incident, "retry").expect(200).activities(), ["Next"]);
    case.await_taken(&server);
    assert_no_incident(&server);
}

fn a_script_can_catch_the_refusal(setup: Setup) {
    let workflow = "
        process Caught(in entry : Entry, out path : string) {
          documents kept : Entry accessedBy entries doNotRefresh pushOnDemand;
          set $path = 'start';
          set $kept/tag = $entry/tag;
          set $kept/counter = $entry/counter;
          try {
            forcePush(kept);
            set $path = concat($path, ' pushed');
            activity Never() by role Clerk;
          } catch SourceFailure {
            set $path = concat($path, ' caught ', count($kept/id));
            set $kept/counter = 'there';
            forcePush(kept);
          }
        }";
    let app = ledger::app(setup).page("enter", "", "").workflow(workflow);
    let server = app.sql("insert into counters values ('there', 0)").serve();
    let input = Message::new().document(format!("<entry><tag>t</tag>{DANGLING}</entry>"));
    let ended = server.admin().start("Caught", "c", &input).expect(201);
    // The engine had run on past the push when the source refused. Nothing of that is left.
    assert_eq!((ended.state().as_str(), ended.variable("path").as_str()), ("completed", "start caught 0"));
    assert_eq!(server.client(CLERK).get("/worklist").count("activity"), 0);
    assert_eq!(server.db().rows("select tag, counter from entries"), ["t|there"]);
}
