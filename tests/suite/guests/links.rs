//! `by guest`.

use super::*;

on_each_database!(a_link_takes_one_result, a_new_link_ends_the_old_one);

fn ask(server: &Server) -> Reply {
    server.client("ada").start("Ask", "a/1", &Message::new()).expect(201)
}

fn a_link_takes_one_result(setup: Setup) {
    let server = app(setup).serve();
    let (guest, started) = (server.anonymous(), ask(&server));
    let reference = link(&started, "Reference");
    assert_eq!(guest.get(&reference).expect(200).text("@name"), "Reference");
    guest.post(&reference, "<activity pid='2'/>").problem(422, "invalid").mentions("pid");
    guest.complete(&reference, &Message::new()).problem(422, "invalid").mentions("honest");

    let first = guest.complete(&reference, &variable("honest", true)).expect(200);
    assert_eq!(first.count("activity | */variable"), 0);
    assert_eq!(guest.complete(&reference, &variable("honest", true)).expect(200).body, first.body);
    guest.complete(&reference, &variable("honest", false)).problem(409, "activity-finished");
    guest.get(&reference).problem(409, "activity-finished");
    assert_eq!(server.admin().get("/workflows/Ask/a%2F1").activities(), ["Second", "Review"]);
}

fn a_new_link_ends_the_old_one(setup: Setup) {
    let server = app(setup).serve();
    let (guest, started) = (server.anonymous(), ask(&server));
    let renew = |agent: &str, activity: &str| server.client(agent).post(&(started.href(activity) + "/link"), "");
    renew("bob", "Reference").problem(403, "forbidden");
    renew("ada", "Review").problem(404, "not-found");
    let renewed = renew("ada", "Reference").expect(200);
    assert_eq!(link(&renewed, "Second"), link(&started, "Second"));

    server.restart();
    guest.get(&link(&started, "Reference")).problem(404, "not-found");
    guest.complete(&link(&renewed, "Reference"), &variable("honest", true)).expect(200);
    guest.complete(&link(&started, "Reference"), &variable("honest", true)).problem(404, "not-found");
    let history = server.admin().get("/workflows/Ask/a%2F1/history");
    assert_eq!(history.texts("event[@kind = 'link-renewed']/@agent"), ["ada"]);
}

#[test]
fn admins_and_the_starter_see_the_links() {
    let server = app(Setup::SQLITE).serve();
    let started = ask(&server);
    let links = started.texts("activity/@link");
    assert_eq!(links.len(), 2);
    assert_eq!(server.admin().get("/workflows/Ask/a%2F1").texts("activity/@link"), links);
    assert_eq!(server.client("bob").get("/workflows/Ask/a%2F1").expect(200).count("//@link"), 0);

    apply(&server, "Eve").expect(201);
    let first = server.admin().get("/guests?limit=1").expect(200);
    let second = server.admin().get(&first.text("@next"));
    assert_eq!([first.text("activity/@link"), second.text("activity/@link")], *links);
    assert_eq!(second.count("@next"), 0);
    server.client("ada").get("/guests").problem(403, "forbidden");
    server.admin().get(&started.href("Reference")).problem(403, "forbidden");
}

#[test]
fn a_link_expires_with_its_activity_which_then_shows_as_an_incident() {
    let server = app(Setup::SQLITE).serve();
    let expired = link(&server.admin().start("Hurry", "1", &Message::new()), "Reference");
    let incident = eventually("the time-out", || server.admin().get("/incidents").find("incident/@href"));
    let again = server.admin().post(&(incident + "/retry"), "").expect(200);
    assert_ne!(link(&again, "Reference"), expired);
    server.anonymous().get(&expired).problem(409, "activity-finished");
    server.anonymous().complete(&expired, &Message::new()).problem(409, "activity-finished");
}

#[test]
fn without_within_a_link_lasts_fourteen_days() {
    let server = app(Setup::SQLITE).serve();
    let started = ask(&server);
    let listed = server.admin().get("/guests");
    let time = |name: &str| listed.text(&format!("activity[1]/@{name}")).parse::<jiff::Timestamp>().unwrap();
    assert_eq!((time("due").duration_since(time("opened")).as_mins() + 30) / 60, 14 * 24);

    server.admin().post("/workflows/Ask/a%2F1/cancel", "").expect(200);
    server.anonymous().get(&link(&started, "Reference")).problem(409, "activity-finished");
}

#[test]
fn a_link_is_good_only_where_it_was_made() {
    let (here, elsewhere) = (app(Setup::SQLITE).serve(), app(Setup::SQLITE).serve());
    ask(&here);
    for path in [link(&ask(&elsewhere), "Reference"), "/guest/~x".into(), format!("/guest/~{}", "A".repeat(80))] {
        here.anonymous().get(&path).problem(404, "not-found");
    }
}

#[test]
fn a_link_expires_while_its_instance_is_suspended() {
    let script = "process Wait() { activity Reference() by guest within 3s; }";
    let server = driver::app(Setup::SQLITE).workflow(script).serve();
    let (guest, reference) =
        (server.anonymous(), link(&server.admin().start("Wait", "1", &Message::new()), "Reference"));
    server.admin().post("/workflows/Wait/1/suspend", "").expect(200);
    eventually("the due time", || (server.visitor().get(&reference).status == 410).then_some(()));
    assert_eq!(server.admin().get("/workflows/Wait/1").activities(), ["Reference"]);
    server.visitor().post_form(&reference, &[]).expect(410);
    for path in [&reference, &format!("{reference}/files/any")] {
        guest.get(path).problem(409, "activity-finished");
    }
    guest.complete(&reference, &Message::new()).expect(409);

    server.admin().post("/workflows/Wait/1/resume", "").expect(200);
    guest.complete(&reference, &Message::new()).problem(409, "activity-finished");
    assert_eq!(eventually("the time-out", || server.admin().get("/incidents").find("incident/@exception")), "Timeout");
}
