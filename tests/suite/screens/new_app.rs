//! The app that `mediator new` writes, in a browser.

use std::io::Write;
use std::process::Stdio;

use mediator_tests::{Browser, Server, mediator, password, run};
use tempfile::TempDir;

#[test]
fn a_refund_is_claimed_and_approved() {
    let folder = TempDir::new().unwrap();
    run(mediator().arg("new").arg(folder.path())).expect(0);
    let server = Server::start(mediator().arg("serve").arg(folder.path()));
    let browser = Browser::new(&server);
    let sign_in = |agent: &str| {
        let mut command = mediator();
        command.arg("password").arg(folder.path()).arg(agent);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        writeln!(child.stdin.take().unwrap(), "{}", password(agent)).unwrap();
        assert!(child.wait().unwrap().success());
        browser.field("Name").fill(agent);
        browser.field("Password").fill(&password(agent));
        browser.target("Sign in").follow();
    };

    browser.open("/workflows/Refund");
    sign_in("clerk");
    assert_eq!(browser.path(), "/workflows/Refund");
    assert_eq!(browser.texts(".brand"), ["Refunds"]);
    browser.field("Customer").choose("Nadia Rahman");
    browser.field("Amount").fill("75.25");
    browser.check_screen("new-app-start");
    browser.find("main .button.primary").follow();
    browser.find(".notice.success");
    browser.open(&browser.path());
    assert!(browser.texts(".notice.success").is_empty());
    browser.target("Sign out").follow();

    sign_in("manager");
    browser.check_screen("new-app-worklist");
    browser.target("75.25 for Nadia Rahman").follow();
    browser.target("Yes").click();
    browser.check_screen("new-app-review");
    browser.find("main .button.primary").follow();
    browser.open("/customers.xsql");
    browser.wait_for_text("75.25");
}
