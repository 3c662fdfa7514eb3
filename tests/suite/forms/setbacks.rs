//! Whatever keeps a form from taking effect, what was typed is still there.

use mediator_tests::{App, Browser, Kind, Message, Setup, on_each_database};

use super::{CUSTOMER, EDIT, Shown, app, editing};

on_each_database!(a_source_that_refuses, a_source_that_is_not_available);

const TYPED: [(&str, &str); 2] = [("customer/city", "Bergen"), ("note", "Called twice")];

#[track_caller]
fn assert_kept(form: Shown) -> Shown {
    form.shows("value=\"Bergen\"").shows("Called twice")
}

/// Without leaving the page.
fn end_session(browser: &Browser) {
    browser.evaluate(
        "void fetch('/sign-out', { method: 'POST', headers: { Accept: 'text/html' } }).then(() => window.isOut = true)",
    );
    browser.wait_until("window.isOut");
}

fn a_source_that_refuses(setup: Setup) {
    let server = editing(app(setup));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    let refused =
        form.post(&[TYPED[0], TYPED[1], ("customer/name", "Olaf")]).expect(422).shows("Source <code>db</code>");
    form.post(&[("customer/name", "Olaf")]).expect(422).shows("Customer, Name").shows("The database refused this: ");
    assert_kept(refused).post(&TYPED).leads_to();
    assert_eq!(server.db().row(CUSTOMER), "Ines|Bergen|555 01");
}

fn a_source_that_is_not_available(setup: Setup) {
    let server = editing(app(setup).set("sources.db.timeout", "3s"));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    let mut outside = server.db().session();
    outside.run(if setup.source == Kind::Sqlite { "begin immediate" } else { "begin; lock table customers" });
    let refused = assert_kept(form.post(&TYPED).expect(503).shows("could not be saved just now"));
    outside.run("rollback");
    refused.post(&TYPED).leads_to();
    assert_eq!(server.db().row(CUSTOMER), "Ines|Bergen|555 01");
}

#[test]
fn an_instance_that_is_suspended() {
    let server = editing(app(Setup::SQLITE));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    server.admin().post("/workflows/Visit/v-1/suspend", "").expect(200);
    let refused = assert_kept(form.post(&TYPED).expect(409).shows("suspended"));
    server.admin().post("/workflows/Visit/v-1/resume", "").expect(200);
    refused.post(&TYPED).leads_to();
}

#[test]
fn a_colleague_who_claims_or_finishes_the_activity_first() {
    let server = editing(app(Setup::SQLITE));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    server.client("bob").post(&format!("{EDIT}/claim"), "").expect(204);
    assert_kept(form.post(&TYPED).expect(409).shows("Bob has already claimed").shows("Send again"));
    server.client("bob").complete(EDIT, &Message::new()).expect(200);
    form.post(&TYPED).expect(409).shows("by somebody else").shows("Bergen").shows("Called twice").lacks("Send again");
    assert_eq!(server.db().row(CUSTOMER), "Ines|Oslo|555 01");
}

#[test]
fn a_session_that_has_ended() {
    let server = editing(app(Setup::SQLITE));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    form.client.post_form("/sign-out", &[]).expect(303);
    let kept = assert_kept(form.post(&TYPED).expect(401).shows("session has ended").lacks("555 01"));
    assert_eq!(server.db().row(CUSTOMER), "Ines|Oslo|555 01");
    Shown { client: server.signed_in("ada"), ..kept }.post(&[]).leads_to();
    assert_eq!(server.db().row(CUSTOMER), "Ines|Bergen|555 01");
}

#[test]
fn another_sites_post_is_not_offered_for_sending_again() {
    let server = editing(app(Setup::SQLITE));
    let visitor = server.visitor();
    let refused = visitor.request("POST", EDIT).header("Origin", "http://example.org").form(&TYPED).send().expect(403);
    assert!(!refused.body.contains("Bergen"), "{refused:?}");
}

#[test]
fn the_screens_of_setbacks_are_accessible() {
    let server = editing(app(Setup::SQLITE));
    let browser = Browser::new(&server);
    browser.sign_in(&server, "ada");
    browser.open(EDIT);
    browser.field("Name").fill("Olaf");
    browser.target("Submit").follow();
    browser.check_screen("form-refused");

    browser.field("Name").fill("Inés");
    end_session(&browser);
    browser.target("Submit").follow();
    browser.wait_for_text("Inés");
    browser.check_screen("form-signed-out");
}

#[test]
fn markup_in_data_stays_text_whatever_becomes_of_the_form() {
    let markup = |name: &str| format!("\"></textarea><b id=injected>{name}</b><script>alert(1)</script>&amp;");
    let app = app(Setup::SQLITE).sql(&format!("update customers set name = '{}' where id = 1", markup("name")));
    let server = editing(app);
    let browser = Browser::new(&server);
    let check = |screen: &str, shown: &str| {
        browser.wait_for_text(&markup(shown));
        assert_eq!(browser.evaluate("document.querySelectorAll('#injected, main script').length"), "0");
        browser.check_screen(screen);
    };
    browser.sign_in(&server, "ada");
    browser.open(EDIT);
    assert_eq!(browser.field("Name").value(), markup("name"));

    server.db().run(&format!("update customers set city = '{}', phone = null where id = 1", markup("theirs")));
    browser.field("City").fill(&markup("mine"));
    browser.field("Phone").fill("555 03");
    browser.target("Submit").follow();
    check("form-conflicts", "theirs");
    assert_eq!(browser.field("City").value(), markup("mine"));

    server.client("bob").complete(EDIT, &Message::new()).expect(200);
    browser.target("Submit").follow();
    check("form-unsent", "mine");
}

#[test]
fn a_claim_that_fails() {
    let server = editing(app(Setup::SQLITE));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    let claim = || form.post(&[TYPED[0], TYPED[1], ("m:claim", "")]);
    server.admin().post("/workflows/Visit/v-1/suspend", "").expect(200);
    assert_kept(claim().expect(409).shows("suspended"));
    server.admin().post("/workflows/Visit/v-1/resume", "").expect(200);
    server.client("bob").post(&format!("{EDIT}/claim"), "").expect(204);
    let kept = assert_kept(claim().expect(409).shows("Bob has already claimed"));
    server.client("bob").post(&format!("{EDIT}/release"), "").expect(204);
    assert_kept(kept.post(&[]).expect(200));
    assert_eq!(server.db().row(CUSTOMER), "Ines|Oslo|555 01");
}

#[test]
fn a_session_that_has_ended_at_a_public_start_form() {
    let server = App::new(Setup::SQLITE)
        .agent("ada", &[])
        .workflow("process Ask(in question : string) startedBy anyone { activity Read() by starter; }")
        .serve();
    let browser = Browser::new(&server);
    browser.sign_in(&server, "ada");
    browser.open("/workflows/Ask");
    browser.field("Question").fill("Why?");
    end_session(&browser);
    browser.target("Start").follow();
    browser.target("Send again").follow();
    browser.wait_for_text("session has ended");
    browser.wait_for_text("Why?");
    assert_eq!(server.app().repository().row("select count(*) from mediator_instances"), "0");

    let (ada, address) = (server.signed_in("ada"), browser.evaluate("location.pathname + location.search"));
    let read = Shown::open(&ada, &address).post(&[("question", "Why?")]).leads_to();
    assert!(read.starts_with("/activities/Ask/"), "{read}");
}

#[test]
fn a_record_that_was_deleted_meanwhile() {
    let server = editing(app(Setup::SQLITE));
    let ada = server.signed_in("ada");
    let form = Shown::open(&ada, EDIT);
    server.db().run("delete from customers where id = 1");
    let refused = assert_kept(form.post(&TYPED).expect(409));
    for page in [&refused.reply.body, &ada.get(EDIT).expect(409).body] {
        assert!(page.contains("has been deleted") && !page.contains("no original"), "{page}");
    }
}

#[test]
fn a_field_that_both_have_emptied() {
    let server = editing(app(Setup::SQLITE));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    server.db().run("update customers set phone = null where id = 1");
    let emptied = [TYPED[0], ("customer/phone", "")];
    let told = form.post(&emptied).expect(409).shows("Somebody else has emptied “Phone” too").lacks("Keep mine");
    told.post(&[("customer/phone", "555 02")]).expect(422).shows("Keep mine");
    told.post(&emptied).leads_to();
    assert_eq!(server.db().row("select city from customers where id = 1 and phone is null"), "Bergen");
}

#[test]
fn the_form_is_accessible_while_its_source_is_down() {
    let server = editing(app(Setup::SQLITE).set("sources.db.timeout", "1s"));
    let browser = Browser::new(&server);
    browser.sign_in(&server, "ada");
    browser.open(EDIT);
    browser.field("City").fill("Bergen");
    let mut outside = server.db().session();
    outside.run("begin immediate");
    browser.target("Submit").follow();
    browser.wait_for_text("could not be saved just now");
    browser.check_screen("form-source-down");
    assert_eq!(browser.field("City").value(), "Bergen");
}
