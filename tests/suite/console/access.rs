//! Who sees and may do what.

use super::*;

const CONSOLE: [&str; 6] =
    ["/console", "/console/processes", "/console/processes/Refund", "/console/health", "/incidents", "/incidents/1"];

#[test]
fn the_console_is_for_admins() {
    let server = under_review(app(Setup::SQLITE));
    server.admin().start("Refund", "failed", &claim(99)).expect(201);
    let [admin, starter, performer, stranger] = ["admin", "clerk", "manager", "cashier"].map(|it| server.signed_in(it));
    changing_nothing(&server, || {
        for path in CONSOLE {
            admin.get(path).expect(200);
            for client in [&starter, &performer, &stranger] {
                client.get(path).expect(403);
            }
            assert!(server.visitor().get(path).expect(303).header("Location").unwrap().starts_with("/sign-in"));
        }
        for (client, status) in [(&starter, 403), (&performer, 403), (&stranger, 404)] {
            for name in ["history", "copies"] {
                client.get(&tab(name)).expect(status);
            }
            for name in ["suspend", "resume"] {
                client.post_form(&tab(name), &[]).expect(status);
            }
            for path in ["/incidents/1/retry", "/incidents/1/confirm"] {
                client.post_form(path, &[]).expect(403);
            }
        }
        performer.post_form(&tab("cancel"), &[]).expect(403);
        stranger.post_form(&tab("cancel"), &[]).expect(404);
        stranger.get(&tab("cancel")).expect(404);
        let missing = words(&stranger.get("/workflows/Refund/r-2").expect(404));
        assert_eq!(words(&stranger.get(INSTANCE).expect(404)), missing.replace("r-2", "r-1"));
    });
}

#[test]
fn starter_and_performer_see_the_progress_and_no_data() {
    let server = under_review(app(Setup::SQLITE));
    let [starter, performer] = ["clerk", "manager"].map(|agent| server.signed_in(agent));
    assert_says(&read(&starter, INSTANCE), &["Refund r-1 Running Cancel workflow…"]);
    assert!(!read(&performer, INSTANCE).contains("Cancel"));
    assert!(read(&starter, INSTANCE).ends_with("Waiting for Review"));
    assert!(read(&performer, INSTANCE).ends_with("Waiting for Review Open"));
    server.client("manager").post(&format!("{REVIEW}/claim"), "");
    assert!(read(&server.signed_in("other_manager"), INSTANCE).ends_with("Waiting for Review"));
    for screen in [&starter, &performer].map(|client| client.get(INSTANCE)) {
        for secret in ["Oslo", "75.50", "north", "approved", "Manager", "diagram", "Suspend"] {
            assert!(!screen.body.contains(secret), "`{secret}` in {}", screen.body);
        }
    }

    server.client("manager").complete(REVIEW, &approval()).expect(200);
    server.client("cashier").complete(PAY, &Message::new()).expect(200);
    assert!(read(&starter, INSTANCE).ends_with("Result Paid true"));
    assert!(read(&performer, INSTANCE).ends_with("This workflow is completed No activity is open."));
}

#[test]
fn the_starter_cancels_after_being_asked() {
    let server = under_review(app(Setup::SQLITE));
    let starter = server.signed_in("clerk");
    assert_says(&changing_nothing(&server, || read(&starter, &tab("cancel"))), &["Refund r-1 will end"]);
    assert_eq!(server.signed_in("manager").get(&tab("cancel")).expect(303).header("Location"), Some(INSTANCE));
    assert_says(&press(&starter, &tab("cancel")), &["The workflow is cancelled."]);
    assert_eq!(server.admin().get(INSTANCE).state(), "cancelled");
}

#[test]
fn markup_in_data_stays_text() {
    let server = app(Setup::SQLITE).serve();
    let started = server.client("clerk").start("Refund", "<blink>?", &claim(2)).expect(201);
    let (admin, path) = (server.signed_in("admin"), started.header("Location").unwrap());
    let result = change("<city>&lt;blink&gt;</city>");
    server.client("manager").complete(&started.href("Review"), &result).expect(200);
    server.db().run("update customers set phone = '<blink>'");
    let screens = ["", "/history", "/copies", "/cancel"].map(|name| format!("{path}{name}"));
    for path in screens.iter().map(String::as_str).chain(["/console", "/console?q=%3Cblink%3E"]) {
        let screen = admin.get(path).expect(200);
        // Inside an attribute's quotes, a `<` is text.
        let mut outside_quotes = screen.body.split('"').step_by(2);
        assert!(screen.body.contains("&lt;blink") && !outside_quotes.any(|html| html.contains("<blink")), "{screen:?}");
    }
}
