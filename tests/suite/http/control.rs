//! Suspending, resuming and cancelling; the history; incidents.

use mediator_tests::{Message, Reply, Server, Setup, on_each_database};

use crate::refunds::{INSTANCE, PAY, REVIEW, app, approval, change, changing_nothing, claim, under_review};

on_each_database!(
    a_suspended_instance_takes_no_result,
    cancelling_withdraws_the_activities,
    a_completed_instance_cannot_be_controlled,
    the_history_tells_who_did_what,
    an_incident_is_retried_once_its_cause_is_mended,
);

fn control(server: &Server, agent: &str, action: &str) -> Reply {
    server.client(agent).post(&format!("{INSTANCE}/{action}"), "")
}

fn history(server: &Server) -> Reply {
    server.admin().get(&format!("{INSTANCE}/history")).expect(200)
}

fn a_suspended_instance_takes_no_result(setup: Setup) {
    let server = under_review(app(setup));
    let (manager, result) = (server.client("manager"), change("<city>Bergen</city>"));
    assert_eq!(control(&server, "admin", "suspend").expect(200).state(), "suspended");
    server.restart();
    changing_nothing(&server, || {
        assert_eq!(control(&server, "admin", "suspend").expect(200).state(), "suspended");
        assert_eq!(manager.get("/worklist").count("activity"), 0);
        manager.complete(REVIEW, &result).problem(409, "instance-suspended");
    });
    for _ in 0..2 {
        assert_eq!(control(&server, "admin", "resume").expect(200).state(), "running");
    }
    assert_eq!(manager.get("/worklist").href("Review"), REVIEW);
    assert_eq!(manager.complete(REVIEW, &result).expect(200).activities(), ["Pay"]);
    assert_eq!(history(&server).texts("event[@agent = 'admin']/@kind"), ["suspended", "resumed"]);
}

fn cancelling_withdraws_the_activities(setup: Setup) {
    let server = under_review(app(setup));
    let manager = server.client("manager");
    let cancelled = control(&server, "clerk", "cancel").expect(200);
    assert_eq!((cancelled.state().as_str(), cancelled.count("activity | workflow-ctrl/*")), ("cancelled", 0));
    changing_nothing(&server, || {
        assert_eq!(manager.get("/worklist").count("activity"), 0);
        manager
            .complete(REVIEW, &change("<city>Bergen</city>"))
            .problem(409, "activity-finished")
            .mentions("withdrawn");
        assert_eq!(control(&server, "admin", "cancel").expect(200).state(), "cancelled");
        control(&server, "admin", "resume").problem(409, "instance-ended").mentions("cancelled");
        assert_eq!(server.client("clerk").start("Refund", "r-1", &claim(1)).expect(200).state(), "cancelled");
    });
    assert_eq!(history(&server).text("event[@kind = 'cancelled']/@agent"), "clerk");
    assert_eq!(history(&server).text("event[@kind = 'activity-withdrawn']/@activity"), "Review");
}

fn a_completed_instance_cannot_be_controlled(setup: Setup) {
    let server = under_review(app(setup));
    server.client("manager").complete(REVIEW, &Message::new().variable("approved", false)).expect(200);
    changing_nothing(&server, || {
        for action in ["suspend", "resume", "cancel"] {
            control(&server, "admin", action).problem(409, "instance-ended").mentions("completed");
        }
    });
}

fn the_history_tells_who_did_what(setup: Setup) {
    let server = under_review(app(setup));
    server.client("manager").complete(REVIEW, &change("<city>Bergen</city>")).expect(200);
    server.client("cashier").complete(PAY, &Message::new()).expect(200);
    let history = history(&server);
    assert_eq!(
        history.texts("event/@kind"),
        [
            "started",
            "changed",
            "pulled",
            "activity-opened",
            "activity-completed",
            "pushed",
            "decided",
            "activity-opened",
            "activity-completed",
            "changed",
            "completed"
        ]
    );
    assert_eq!(history.texts("event/@agent"), ["clerk", "manager", "cashier"]);
    assert_eq!(history.texts("event[@agent = 'manager']/variable/@*"), ["approved", "true"]);
    assert_eq!(history.text("event[@kind = 'decided']/@outcome"), "true");
    assert!(history.text("event[@kind = 'decided']/@place").starts_with("workflows/main.wdlx:8:"));
    let version = |kind| history.text(&format!("event[@kind = '{kind}']/document[@name = 'customer']/@version"));
    assert_eq!(version("pulled"), version("activity-completed"));
    assert_ne!(version("pulled"), version("pushed"));
    assert!(history.texts("event/@at").is_sorted());
}

#[test]
fn looking_at_an_instance_is_no_read() {
    let server = under_review(app(Setup::SQLITE));
    server.db().run("update customers set city = 'Bodø' where id = 1");
    changing_nothing(&server, || {
        assert_eq!(server.admin().get(INSTANCE).field("customer/city"), "Oslo");
        assert_eq!(server.client("manager").get(REVIEW).field("customer/city"), "Bodø");
    });
}

fn an_incident_is_retried_once_its_cause_is_mended(setup: Setup) {
    let server = app(setup).serve();
    let admin = server.admin();
    let started = server.client("clerk").start("Refund", "r-1", &claim(4)).expect(201);
    assert_eq!([started.state(), started.text("incident/@exception")], ["running", "MissingOriginal"]);
    let href = started.text("incident/@href");
    let incident = admin.get(&href).expect(200);
    assert_eq!(incident.texts("@wftype | @wfid | @place"), ["Refund", "r-1", "workflows/main.wdlx:5:3"]);
    assert!(incident.text("message").contains("customers"), "{incident:?}");
    assert_eq!(admin.get("/incidents").texts("incident/@*"), incident.texts("@*"));

    admin.post(&format!("{href}/confirm"), "").problem(422, "invalid");
    assert_eq!(admin.post(&format!("{href}/retry"), "").expect(200).texts("incident/@exception"), ["MissingOriginal"]);
    server.db().run("insert into customers values (4, 'Late', 'Lund', null, 0)");
    let retried = admin.post(&format!("{href}/retry"), "").expect(200);
    assert_eq!((retried.href("Review").as_str(), retried.count("incident")), (REVIEW, 0));
    assert_eq!(admin.get("/incidents").count("incident"), 0);
    admin.post(&format!("{href}/retry"), "").problem(404, "not-found");
    server.client("manager").complete(REVIEW, &approval()).expect(200);
}
