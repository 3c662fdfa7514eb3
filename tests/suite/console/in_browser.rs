//! The console in Chromium.

use super::*;

fn apply(server: &Server, wfid: &str) {
    let fields = "<customer_id>1</customer_id><amount>80000</amount><currency>EUR</currency>";
    let application = Message::new().document(format!("<application>{fields}</application>"));
    server.client("sales").start("Credit", wfid, &application).expect(201);
}

fn perform(server: &Server, agent: &str, activity: &str, result: Message) {
    server.client(agent).complete(&format!("/activities/Credit/{activity}"), &result).expect(200);
}

/// `c-1` waits to be validated, and `c-2` has run into an incident.
fn credit() -> Server {
    let app = App::example("credit", Setup::SQLITE);
    let server = app.set("sources.archive.plugin", "sqlite").set("sources.archive.url", "archive.db").serve();
    for wfid in ["c-1", "c-2"] {
        apply(&server, wfid);
    }
    perform(&server, "sales", "c-2/1", Message::new().variable("valid", true));
    server.client("control").get("/activities/Credit/c-2/2").expect(200);
    server.db().run("update customers set rating = 'C' where id = 1");
    perform(&server, "control", "c-2/2", Message::new().document("<customer><rating>A</rating></customer>"));
    server
}

#[test]
fn an_admin_follows_an_instance_through_every_screen() {
    let server = credit();
    let browser = Browser::new(&server);
    browser.sign_in(&server, "admin");
    browser.open("/console");
    browser.check_screen("console-instances");
    browser.field("Instance ID").fill("c-1");
    browser.target("Search").follow();
    browser.target("c-1").follow();

    let position = "document.querySelector('.is-current').textContent";
    assert!(browser.evaluate(position).contains("Validate"));
    browser.evaluate("document.querySelector('.scroll').focus()");
    perform(&server, "sales", "c-1/1", Message::new().variable("valid", true));
    browser.wait_until(&format!("{position}.includes('credibility')"));
    assert_eq!(browser.texts(".waiting strong"), ["Check credibility"]);
    assert_eq!(browser.evaluate("document.activeElement.ariaLabel"), "Diagram of Credit");
    browser.check_screen("console-instance");
    server.admin().post("/workflows/Credit/c-1/suspend", "").expect(200);
    browser.target("Resume").follow();
    browser.wait_for_text("The workflow is resumed.");

    browser.open("/workflows/Credit/c-2");
    browser.check_screen("console-instance-failed");
    for (link, name) in [("History", "history"), ("Copies", "copies")] {
        browser.target(link).follow();
        browser.check_screen(&format!("console-{name}"));
    }
    browser.target("Console").follow();
    for (link, name) in [("Health", "health"), ("Incidents", "incidents"), ("PushConflict", "incident")] {
        browser.target(link).follow();
        browser.check_screen(&format!("console-{name}"));
    }
    browser.open("/console/processes");
    browser.check_screen("console-processes");
    browser.target("Credit").follow();
    browser.check_screen("console-process");
}

#[test]
fn a_starter_cancels_without_javascript() {
    let server = credit();
    let browser = Browser::without_javascript(&server);
    browser.sign_in(&server, "sales");
    browser.open("/workflows/Credit/c-1");
    browser.check_screen("instance-of-starter");
    browser.target("Cancel workflow…").follow();
    browser.check_screen("instance-cancel");
    assert_eq!(server.admin().get("/workflows/Credit/c-1").state(), "running");
    browser.target("Cancel workflow").follow();
    browser.wait_for_text("This workflow is cancelled");
}
