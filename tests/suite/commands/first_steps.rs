//! `new` and `demo`: what they print must work when it is pasted into a terminal.

use std::fs;
use std::path::Path;

use mediator_tests::{Server, Xml, eventually, mediator, run};
use tempfile::TempDir;

use crate::examples::follow;

#[test]
fn new_writes_an_app_that_works() {
    let parent = TempDir::new().unwrap();
    let in_parent = |arguments: &[&str]| {
        let mut command = mediator();
        command.current_dir(parent.path()).args(arguments);
        command
    };
    let advice = run(&mut in_parent(&["new", "my app"])).expect(0).stdout;
    assert!(advice.contains("mediator serve 'my app'\n"), "{advice}");
    assert_eq!(run(&mut in_parent(&["check", "my app"])).expect(0).stdout, "my app: no problems\n");

    let server = Server::start(&mut in_parent(&["serve", "my app"]));
    let answers = follow(&server, advice.split_once("in another terminal:").unwrap().1, []);
    assert_eq!(answers[2].state(), "completed");
    assert_eq!(answers[3].texts("//balance"), ["75.25", "0.00"]);
    assert!(parent.path().join("my app/.mediator/repository.db").is_file());
}

#[test]
fn new_and_demo_overwrite_nothing() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("README.md"), "mine").unwrap();
    for arguments in [&["new"][..], &["demo", "--listen", "127.0.0.1:0", "--dir"]] {
        assert!(run(mediator().args(arguments).arg(folder.path())).expect(1).stderr.contains("not empty"));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(folder.path().join("README.md")).unwrap(), "mine");
}

fn printed_password(greeting: &str) -> &str {
    greeting.split_once("Password: ").unwrap().1.lines().next().unwrap()
}

/// Starts a demo and follows the commands that it prints. Gives its greeting and the last answer.
fn try_demo(folder: &Path, name: Option<&str>) -> (String, Xml) {
    let server = Server::start(mediator().current_dir(folder).arg("demo").args(name));
    let greeting = eventually("the greeting", || Some(server.output()).filter(|text| text.contains("to its end")));
    let commands = greeting.split_once("in another terminal:").unwrap().1.trim_end().rsplit_once('\n').unwrap().0;
    let fields = [("name", "admin"), ("password", printed_password(&greeting))];
    server.visitor().post_form("/sign-in", &fields).expect(303);
    let last = follow(&server, commands, []).pop().unwrap();
    assert_eq!(server.stop(), Some(0));
    (greeting, last)
}

#[test]
fn demo_serves_the_shop_and_keeps_its_data() {
    let folder = TempDir::new().unwrap();
    let (greeting, worklist) = try_demo(folder.path(), None);
    assert!(greeting.contains("mediator-demo-shop") && greeting.contains("export SALES_TOKEN="), "{greeting}");
    assert_eq!(worklist.activities(), ["CreditCardCheck"]);

    assert!(greeting.contains("Names:    accounts, admin, sales, warehouse\n"), "{greeting}");
    let first_password = printed_password(&greeting);
    assert_ne!(first_password, printed_password(&try_demo(TempDir::new().unwrap().path(), None).0));

    let (greeting, later) = try_demo(folder.path(), Some("shop"));
    assert!(greeting.contains("earlier runs"), "{greeting}");
    assert_eq!(printed_password(&greeting), first_password);
    assert_eq!(later.body, worklist.body);
}

#[test]
fn demo_serves_the_credit_example() {
    let folder = TempDir::new().unwrap();
    assert_eq!(try_demo(folder.path(), Some("credit")).1.activities(), ["CheckCredibility"]);
}
