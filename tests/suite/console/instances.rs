//! Finding an instance, and its page.

use super::*;
use crate::driver;

on_each_database!(a_search_narrows_the_list_and_pages_keep_it, an_admin_sees_the_data_and_controls_the_instance);

/// The wfids that a list links to.
fn listed(screen: &Reply) -> Vec<&str> {
    screen.body.split("href=\"/workflows/Refund/").skip(1).map(|rest| rest.split_once('"').unwrap().0).collect()
}

fn a_search_narrows_the_list_and_pages_keep_it(setup: Setup) {
    let server = under_review(app(setup));
    server.admin().start("Refund", "failed", &claim(99)).expect(201);
    for n in 0..51 {
        server.client("other_clerk").start("Refund", &format!("n{n}"), &claim(1)).expect(201);
    }
    server.admin().post("/workflows/Refund/n7/suspend", "").expect(200);
    let admin = server.signed_in("admin");
    let search = |query: &str| admin.get(&format!("/console?{query}")).expect(200);
    assert_eq!(listed(&search("q=R-&wftype=&state=&starter=")), ["r-1"]);
    assert_eq!(listed(&search("starter=clerk")), ["r-1"]);
    assert_eq!(listed(&search("state=suspended&wftype=Refund")), ["n7"]);
    assert_eq!(listed(&search("incidents=true")), ["failed"]);
    assert_says(&words(&search("wftype=Other")), &["No instance matches"]);
    assert_says(&words(&search("q=r-1")), &["r-1 Refund Running Review clerk"]);

    let first = search("q=n");
    assert_eq!((listed(&first).len(), listed(&first)[0]), (50, "n50"));
    let next = first.body.split_once("rel=\"next\" href=\"").unwrap().1.split_once('"').unwrap().0;
    assert_eq!(listed(&admin.get(&next.replace("&amp;", "&"))), ["n0"]);
    for query in ["state=asleep", "after=x"] {
        admin.get(&format!("/console?{query}")).expect(422);
    }
    admin.get("/console/processes/Other").expect(404);
}

fn an_admin_sees_the_data_and_controls_the_instance(setup: Setup) {
    let server = under_review(app(setup));
    let admin = server.signed_in("admin");
    server.client("manager").post(&format!("{REVIEW}/claim"), "");
    assert_says(
        &read(&admin, INSTANCE),
        &[
            "Running Started by clerk",
            "Review Role Manager: manager, other_manager · Claimed by manager Release",
            "Owner 1 Desk north Secret hidden",
            "Claim Customer ID 1 Amount 75.50 Item lamp Item desk",
            "Customer Compare ID 1 Name Ada City Oslo",
        ],
    );
    assert_says(&press(&admin, &tab("suspend")), &["The workflow is suspended.", "Resume"]);
    assert_eq!(server.admin().get(INSTANCE).state(), "suspended");
    assert_says(&press(&admin, &tab("resume")), &["Running", "Suspend"]);
    press(&admin, &tab("cancel"));
    admin.post_form(&tab("suspend"), &[]).expect(409);
}

#[test]
fn diagrams_are_those_of_the_instances_own_version() {
    let script = "process Outer() { variables n : integer = 5; call Inner(in n); call Later(); }
        process Inner(in m : integer) { activity Weigh(in m) by role Clerk; }
        process Later() { activity Unreached() by role Clerk; }";
    let server = driver::app(Setup::SQLITE).workflow(script).serve();
    let instance = driver::Instance::start(&server, "Outer");
    rewrite(&server, "process Outer() { activity Replacement() by role Clerk; } process Rewritten() { }");

    let admin = server.signed_in("admin");
    let screen = admin.get(&instance.path).expect(200);
    assert_says(&words(&screen), &["The app has changed", "Called: Inner", "Data N 5", "Data of Inner M 5"]);
    assert_eq!(screen.body.matches("is-current").count(), 2);
    assert!(!screen.body.contains("Replacement") && !screen.body.contains("Unreached"));
    assert_says(&read(&admin, "/console/processes/Outer"), &["Replacement"]);
}

#[test]
fn a_huge_instance_makes_a_small_page() {
    let script = "process Wide(in list : any) {
        parallel for $row in $list/row { variables n : integer = 1; activity Check(in row) by role Clerk; } }";
    let server = driver::app(Setup::SQLITE).workflow(script).serve();
    let list = format!("<list><text>{}</text>{}</list>", "x".repeat(500_000), "<row>1</row>".repeat(2_000));
    let instance = driver::Instance::start_with(&server, "Wide", &driver::document(&list));
    let admin = server.signed_in("admin");
    let [overview, history] = ["", "/history"].map(|name| admin.get(&format!("{}{name}", instance.path)).expect(200));
    assert_says(&words(&overview), &["Further activities", "too large to show in full", "Further branches"]);
    assert_says(&words(&history), &["more changes than can be listed", "further events of this step"]);
    assert!(overview.body.len() < 150_000 && history.body.len() < 150_000);
}

#[test]
fn an_unchanged_page_is_not_sent_again() {
    let server = under_review(app(Setup::SQLITE));
    let starter = server.signed_in("clerk");
    let screen = starter.get(INSTANCE);
    let stamp = screen.body.split_once("data-stamp=\"").unwrap().1.split_once('"').unwrap().0.replace("&quot;", "\"");
    let ask = || starter.request("GET", INSTANCE).header("If-None-Match", &stamp).send();
    ask().expect(304);
    server.client("manager").complete(REVIEW, &approval()).expect(200);
    assert_says(&words(&ask().expect(200)), &["Waiting for Pay"]);
}
