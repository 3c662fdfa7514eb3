//! A result that writes to three sources. `db` decides, and `second` and `third` follow.

use mediator_tests::*;

use super::faults::kill_at;
use super::ledger::{self, CLERK, assert_no_incident, await_incident, await_offer, insist, past_503, repair};
use super::{at_once, on_each_pair};
use crate::console::{assert_says, press};

on_each_pair!(followers_go_the_way_of_the_decider);
on_each_database!(
    a_refusal_before_the_decision_undoes_all,
    a_failed_roll_forward_can_be_retried,
    a_failed_roll_forward_can_be_confirmed,
    a_follower_that_refuses_its_commit_holds_the_instance,
    a_source_without_receipts_decides,
    a_confirmation_that_is_sent_twice_answers_one_question
);

const WORKFLOW: &str = r#"
    process Spread() {
      documents second : Counter accessedBy second doNotRefresh immediatePush;
      documents third : Counter accessedBy third doNotRefresh immediatePush;
      openDocument(second, 'c');
      openDocument(third, 'c');
      activity Enter(inout second, inout third) by role Clerk page "enter.xsql";
      activity Next() by role Clerk;
    }"#;

const FOLLOWER_TABLES: &str = "
    create table levels (n integer primary key);
    create table counters (id text primary key, n integer references levels deferrable initially deferred);
    insert into levels values (5), (9), (10);
    insert into counters values ('c', 10)";

const ENTER: &str = "/activities/Spread/s/1";
const NEXT: &str = "/activities/Spread/s/2";

/// The entries in `db`, and the counters in `second` and `third`.
const NOTHING: [&str; 3] = ["0", "10", "10"];
const ALL: [&str; 3] = ["1", "9", "9"];

struct Spread {
    server: Server,
    second: Database,
    third: Database,
}

fn result(fields: &str) -> String {
    let documents = format!("<row><tag>s</tag>{fields}</row><second><n>9</n></second><third><n>9</n></third>");
    Message::new().document(documents).to_result()
}

impl Spread {
    fn start(mut app: App) -> Self {
        let kind = app.db().kind();
        let (second, third) = (Database::new(kind), Database::new(kind));
        for (name, database) in [("second", &second), ("third", &third)] {
            database.run(FOLLOWER_TABLES);
            for (key, value) in [("plugin", kind.name()), ("url", database.url()), ("timeout", "30s")] {
                app = app.set(&format!("sources.{name}.{key}"), value);
            }
            for (key, value) in [("source", name), ("table", "counters"), ("key", "id")] {
                app = app.set(&format!("collections.{name}.{key}"), value);
            }
        }
        let server = app.workflow(WORKFLOW).serve();
        server.admin().start("Spread", "s", &Message::new()).expect(201);
        Self { server, second, third }
    }

    fn kill_at(&self, point: &str) {
        kill_at(&self.server, point, || self.server.client(CLERK).try_post(ENTER, &result("")));
    }

    fn post(&self) -> Reply {
        insist(&self.server, ENTER, &result(""))
    }

    fn data(&self) -> [String; 3] {
        let counter = "select n from counters";
        [self.server.db().row("select count(*) from entries"), self.second.row(counter), self.third.row(counter)]
    }

    #[track_caller]
    fn assert_taken_on_sending(&self) {
        assert_eq!(self.post().expect(200).activities(), ["Next"]);
        assert_eq!(self.data(), ALL);
        assert_no_incident(&self.server);
    }

    /// Loses both followers after the decision, and changes the row of `second` before recovery comes to it.
    fn obstruct(&self) -> Reply {
        self.kill_at("decided");
        self.second.run("update counters set n = 5");
        self.server.restart();
        let incident = await_incident(&self.server, "RollForwardFailed");
        let message = incident.text("message");
        assert!(message.contains("`second`") && !message.contains("`third`"), "{message}");
        self.post().problem(409, "instance-held");
        self.server.admin().post("/workflows/Spread/s/cancel", "").problem(409, "instance-held");
        incident
    }
}

fn followers_go_the_way_of_the_decider(setup: Setup) {
    let points = [("intent-recorded", NOTHING, NOTHING), ("decided", ["1", "10", "10"], ALL), ("committed", ALL, ALL)];
    at_once(points, |(point, at_the_kill, after_recovery)| {
        let spread = Spread::start(ledger::app(setup));
        spread.kill_at(point);
        assert_eq!(spread.data(), at_the_kill, "{point}");
        spread.server.restart();
        if after_recovery == ALL {
            await_offer(&spread.server, NEXT);
        } else {
            past_503(|| spread.server.client(CLERK).get(ENTER)).expect(200);
        }
        assert_eq!(spread.data(), after_recovery, "{point}");
        spread.assert_taken_on_sending();
    });
}

fn a_refusal_before_the_decision_undoes_all(setup: Setup) {
    let spread = Spread::start(ledger::app(setup));
    insist(&spread.server, ENTER, &result(ledger::DANGLING)).problem(422, "source-refused");
    assert_eq!(spread.data(), NOTHING);
    spread.third.run("update counters set n = 5");
    let version = spread.post().problem(409, "conflict").text("p:version");
    assert_eq!(spread.data(), ["0", "10", "5"]);
    let overwriting = result("").replacen("<activity", &format!("<activity version='{version}'"), 1);
    insist(&spread.server, ENTER, &overwriting).expect(200);
    spread.assert_taken_on_sending();
}

fn a_failed_roll_forward_can_be_retried(setup: Setup) {
    let spread = Spread::start(ledger::app(setup));
    let incident = spread.obstruct();
    let still_held = repair(&spread.server, &incident, "retry").expect(200);
    assert_eq!(still_held.texts("incident/@id"), [incident.text("@id")]);
    assert_eq!(spread.second.row("select n from counters"), "5");

    spread.second.run("update counters set n = 10");
    assert_eq!(repair(&spread.server, &incident, "retry").expect(200).activities(), ["Next"]);
    assert_eq!(spread.data(), ALL);
    spread.assert_taken_on_sending();
}

fn a_failed_roll_forward_can_be_confirmed(setup: Setup) {
    let spread = Spread::start(ledger::app(setup));
    let incident = spread.obstruct();
    spread.second.run("update counters set n = 9");
    assert_eq!(repair(&spread.server, &incident, "confirm").expect(200).activities(), ["Next"]);
    // The incident named only `second`, so `third` is not the person's to write.
    assert_eq!(spread.data(), ALL);
    assert_eq!(spread.second.rows("select attempt, kept from mediator_receipts"), ["NULL|1"]);
    spread.assert_taken_on_sending();
}

fn a_follower_that_refuses_its_commit_holds_the_instance(setup: Setup) {
    let spread = Spread::start(ledger::app(setup));
    spread.second.run("delete from levels where n = 9");
    spread.post().problem(409, "instance-held");
    assert_eq!(spread.data(), ["1", "10", "9"]);
    spread.second.run("insert into levels values (9)");
    repair(&spread.server, &await_incident(&spread.server, "RollForwardFailed"), "retry").expect(200);
    spread.assert_taken_on_sending();
}

fn a_source_without_receipts_decides(setup: Setup) {
    let spread = Spread::start(ledger::app(setup).set("sources.third.receipts", false));
    spread.kill_at("decided");
    spread.server.restart();
    let incident = await_incident(&spread.server, "CommitInDoubt");
    assert!(incident.text("message").contains("`third`"), "{incident:?}");
    assert_eq!(spread.data(), ["0", "10", "9"]);
    repair(&spread.server, &incident, "confirm").expect(200);
    spread.assert_taken_on_sending();
}

fn a_confirmation_that_is_sent_twice_answers_one_question(setup: Setup) {
    let spread = Spread::start(ledger::app(setup).set("sources.third.receipts", false));
    spread.kill_at("decided");
    spread.second.run("update counters set n = 5");
    spread.server.restart();
    let (admin, in_doubt) = (spread.server.signed_in("admin"), await_incident(&spread.server, "CommitInDoubt"));
    let confirm = |incident: &Reply| press(&admin, &format!("{}/confirm", incident.text("@href")));
    assert_says(&confirm(&in_doubt), &["RollForwardFailed"]);
    repair(&spread.server, &in_doubt, "confirm").expect(404);

    let obstructed = await_incident(&spread.server, "RollForwardFailed");
    let (words, repairs) = ledger::screen_of(&spread.server, &obstructed);
    assert_says(&words, &["its rows have changed since", "I wrote the data"]);
    assert_eq!(repairs, ["retry", "confirm"]);
    spread.second.run("update counters set n = 9");
    assert_says(&confirm(&obstructed), &["is resolved", "Waiting for Next"]);
    spread.assert_taken_on_sending();
}
