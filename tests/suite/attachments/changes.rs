//! Removing a file, and two branches that change one.

use mediator_tests::Browser;

use super::*;

const SCRIPT: &str = "
    process Claim(in receipt : file, out has : boolean) startedBy role Clerk {
      documents copy : file;
      parallel {
        branch { activity Assess(inout receipt?) by role Expert; }
        branch { activity Check(inout receipt?) by role Manager; }
      }
      set $copy = $receipt;
      set $has = boolean($copy/id);
      activity Revise(inout receipt, in copy, in has) by role Manager;
    }";

const CHECK: &str = "/activities/Claim/c/2";
const REVISE: &str = "/activities/Claim/c/3";

fn app() -> App {
    super::app(Setup::SQLITE).workflow(SCRIPT).file("mine.txt", "mine")
}

fn nil(content: &str) -> Message {
    let namespace = "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'";
    Message::new().document(format!("<receipt {namespace} xsi:nil='true'>{content}</receipt>"))
}

/// Of the file that the instance ends up with.
fn content(server: &Server, wfid: &str) -> Option<String> {
    let reply = server.admin().get(&format!("/workflows/Claim/{wfid}/files/receipt"));
    (reply.status != 404).then(|| reply.expect(200).body.clone())
}

#[test]
fn an_optional_file_is_removed_by_nil_and_stays_readable() {
    let server = app().serve();
    let (assess, [eve, max]) = (start(&server, "c", "first"), ["eve", "max"].map(|agent| server.client(agent)));
    eve.complete(&assess, &nil("<id>1</id>")).problem(422, "invalid").mentions("has no fields");
    for _ in 0..2 {
        eve.complete(&assess, &nil("")).expect(200);
    }
    max.complete(CHECK, &with_file("receipt", &upload_for(&max, CHECK, "late"))).problem(409, "conflict");
    max.complete(CHECK, &Message::new()).expect(200);
    assert_eq!(content(&server, "c"), None);
    let revise = max.get(REVISE).expect(200);
    assert_eq!((revise.find("business-data/*/*"), revise.text("//variable/@value")), (None, "false".into()));
    server.signed_in("max").get(REVISE).expect(200);

    max.complete(REVISE, &nil("")).problem(422, "invalid").mentions("not optional");
    max.complete(REVISE, &with_file("receipt", &upload_for(&max, REVISE, "again"))).expect(200);
    assert_eq!(content(&server, "c").as_deref(), Some("again"));
}

#[test]
fn a_form_asks_which_file_to_keep() {
    let app = app();
    let server = app.serve();
    let (browser, eve) = (Browser::without_javascript(&server), server.client("eve"));
    browser.sign_in(&server, "max");
    for (wfid, theirs, uploads, choice, kept) in [
        ("1", Some("theirs"), true, "Keep mine", Some("mine")),
        ("2", Some("theirs"), true, "Keep theirs", Some("theirs")),
        ("3", Some("theirs"), false, "Keep mine", None),
        ("back", Some("theirs"), false, "Keep mine", Some("first")),
        ("4", None, true, "Keep theirs", None),
        ("5", None, true, "Keep mine", Some("mine")),
    ] {
        let assess = start(&server, wfid, "first");
        browser.open(&format!("/activities/Claim/{wfid}/2"));
        let result = theirs.map_or(nil(""), |content| with_file("receipt", &upload_for(&eve, &assess, content)));
        eve.complete(&assess, &result).expect(200);
        if uploads {
            browser.find("[type=file]").upload(&app.path().join("mine.txt"));
        } else {
            browser.target("Remove this file").click();
        }
        browser.target("Submit").follow();
        let sides = [if uploads { "mine.txt (4 B)" } else { "Empty" }, theirs.map_or("Empty", |_| "report.txt (6 B)")];
        assert_eq!(browser.texts(".side-value"), sides);
        if wfid == "back" {
            browser.check_screen("attachment-conflict");
            browser.target("Remove this file").click();
        }
        browser.target(choice).click();
        browser.target("Submit").follow();
        assert_eq!(browser.path(), format!("/activities/Claim/{wfid}/3"));
        assert_eq!(content(&server, wfid).as_deref(), kept, "{wfid}");
    }
}

#[test]
fn a_required_result_can_yield_to_theirs_and_an_optional_one_can_be_missing() {
    let script = "process Claim(in receipt : file) startedBy role Clerk {
        documents extra : file;
        parallel {
          branch { activity Assess(out receipt, out extra?) by role Expert; }
          branch { activity Check(out receipt) by role Manager; }
        }
        activity Revise(in extra) by role Manager; }";
    let app = app().workflow(script);
    let server = app.serve();
    let (assess, eve, browser) = (start(&server, "c", "first"), server.client("eve"), Browser::new(&server));
    browser.sign_in(&server, "max");
    browser.open(CHECK);
    eve.complete(&assess, &with_file("receipt", &upload_for(&eve, &assess, "theirs"))).expect(200);
    browser.find("[type=file]").upload(&app.path().join("mine.txt"));
    browser.target("Submit").follow();
    browser.target("Keep theirs").click();
    browser.target("Submit").follow();
    assert_eq!((browser.path(), content(&server, "c")), (REVISE.into(), Some("theirs".into())));
    browser.check_screen("attachment-missing");
    server.client("max").get(&format!("{REVISE}/files/extra")).problem(404, "not-found");
}
