//! The worklist and the list of workflows in a browser.

use mediator_tests::{Browser, Message, Server, Setup, eventually};

use super::{app, refund};

const TITLES: &str = "#work td.primary > a";
const MARKUP: &str = "<b>Bold</b> & <script>alert(1)</script>";

fn fill(server: &Server) {
    refund(server, "r-1041", "Refund of 75.50 for Åse Bråten", 0);
    refund(server, "r-1042", "Refund of 1,200.00 for Nordic Timber", 2);
    refund(server, "r-1043", MARKUP, -1);
    server.client("clerk").post("/workflows/7", "").expect(201);
    server.client("ada").start("Note", "n-7", &Message::new()).expect(201);
}

#[test]
fn work_is_found_and_claimed_without_javascript() {
    let server = app(Setup::SQLITE).serve();
    fill(&server);
    let browser = Browser::without_javascript(&server);
    browser.sign_in(&server, "ada");
    let titles = browser.texts(TITLES);
    assert_eq!(
        (&*titles[0], &*titles[2], &*titles[4]),
        ("Refund of 1,200.00 for Nordic Timber", "Count stock", MARKUP)
    );
    browser.field("Search").fill("ÅSE");
    browser.field("Workflow").choose("Refund");
    browser.target("Apply").follow();
    assert_eq!(browser.texts("#work-total"), ["1 activity found"]);
    browser.find("#work button").follow();
    browser.wait_for_text("It is now yours alone");
    assert_eq!(browser.field("Search").value(), "ÅSE");
    browser.target("Clear").follow();
    browser.check_screen("worklist");
    browser.target("Mine").follow();
    assert_eq!(browser.texts(TITLES), ["Refund of 75.50 for Åse Bråten", "Write"]);
    browser.find("#work button").follow();
    assert_eq!(browser.texts(TITLES), ["Write"]);

    browser.open("/worklist?sort=due&limit=3");
    assert_eq!(browser.texts(TITLES)[0], "Count stock");
    browser.target("Next page").follow();
    assert_eq!(browser.texts(TITLES), [MARKUP, "Write"]);
    server.client("bo").post("/activities/Refund/r-1043/1/claim", "").expect(204);
    browser.find("#work button").follow();
    browser.wait_for_text("bo has already claimed");
    browser.open("/worklist?q=zebra");
    browser.check_screen("worklist-no-match");
}

#[test]
fn work_comes_and_goes_without_a_reload_or_a_loss_of_focus() {
    let server = app(Setup::SQLITE).serve();
    let browser = Browser::new(&server);
    browser.sign_in(&server, "ada");
    browser.check_screen("worklist-empty");
    browser.field("Search").type_keys("half a wo");
    let first = refund(&server, "a", "First", 0);
    let second = refund(&server, "b", "Second", 0);
    browser.wait_for_text("2 activities");
    assert_eq!(browser.evaluate("document.activeElement.value"), "half a wo");

    browser.evaluate("document.querySelectorAll('#work td.primary > a')[1].focus()");
    server.client("bo").complete(&first, &Message::new()).expect(200);
    server.client("bo").complete(&second, &Message::new()).expect(200);
    refund(&server, "c", "Urgent", 1);
    let shows = |titles: &[&str]| eventually("the list to change", || (browser.texts(TITLES) == titles).then_some(()));
    shows(&["Urgent", "Second"]);
    assert_eq!(browser.evaluate("document.activeElement.textContent"), "Second");
    assert_eq!(browser.evaluate("document.getElementById('work-news').textContent"), "1 new activity");
    browser.evaluate("document.activeElement.blur()");
    shows(&["Urgent"]);
}

#[test]
fn asking_for_news_is_answered_briefly_and_keeps_nobody_signed_in() {
    let server = app(Setup::SQLITE).serve();
    let stamp_of =
        |page: &str| page.split("data-stamp=\"").nth(1).unwrap().split('"').next().unwrap().replace("&quot;", "\"");
    let ada = server.signed_in("ada");
    let ask = |stamp: &str| ada.request("GET", "/worklist").header("If-None-Match", stamp).send();
    // A stamp also changes with the minute.
    let stamp = eventually("an unchanged list", || {
        Some(stamp_of(&ada.get("/worklist").body)).filter(|stamp| ask(stamp).status == 304)
    });
    refund(&server, "a", "Hat", 0);

    let repository = server.app().repository();
    repository.run("update mediator_sign_ins set seen_at = seen_at - 120000");
    let seen_at = repository.rows("select seen_at from mediator_sign_ins");
    assert!(ask(&stamp).expect(200).body.contains(">Hat</a>"));
    assert_eq!(repository.rows("select seen_at from mediator_sign_ins"), seen_at);
}

#[test]
fn a_claim_leads_back_only_to_this_server() {
    let server = app(Setup::SQLITE).serve();
    let review = refund(&server, "a", "Hat", 0);
    let ada = server.signed_in("ada");
    for (back, target) in [(&*review, &*review), ("//elsewhere.example/", "/worklist")] {
        let reply = ada.post_form(&format!("{review}/claim"), &[("back", back)]).expect(303);
        assert_eq!(reply.header("Location"), Some(target));
    }
}

#[test]
fn starters_see_what_their_workflows_wait_for() {
    let others = "
        process Reminder() startedBy role Clerk { wait 3h; }
        process Broken() startedBy role Clerk { variables a : integer; set $a = 0; set $a = 1 div $a; }";
    let server = app(Setup::SQLITE).file("workflows/others.wdlx", others).serve();
    fill(&server);
    let clerk = server.client("clerk");
    server.client("ada").complete("/activities/Refund/r-1042/1", &Message::new()).expect(200);
    clerk.post("/workflows/Refund/r-1043/cancel", "").expect(200);
    clerk.start("Reminder", "call-back", &Message::new()).expect(201);
    clerk.start("Broken", "b-1", &Message::new()).expect(201);
    let browser = Browser::new(&server);
    browser.sign_in(&server, "clerk");
    browser.target("Workflows").follow();
    assert_eq!(browser.texts(".startable"), ["Refund", "Stock check", "Reminder", "Broken"]);
    assert_eq!(
        browser.texts("td[data-label='Waits for']"),
        [
            "An admin, to repair a failed step",
            "Its next step, in 3 h",
            "Count stock by Manager",
            "",
            "Confirm by you",
            "Review by Manager"
        ]
    );
    browser.check_screen("workflows");
}
