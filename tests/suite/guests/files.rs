//! A guest's attachments.

use super::*;
use crate::driver::document;

const SCRIPT: &str = "process Send(in first : file) startedBy anyone {
      documents second : file;
      activity Answer(in first, out second) by guest;
      activity Read(in second) by role Clerk;
    }
    process Private(in first : file) {}";

fn upload(client: &Client, path: &str, content: &str) -> Reply {
    client.request("POST", path).body("text/plain", content).send()
}

fn attached(name: &str, upload: &Reply) -> Message {
    document(&format!("<{name}><id>{}</id></{name}>", upload.text("id")))
}

#[test]
fn a_link_is_good_for_the_files_of_its_activity_while_that_is_open() {
    let server = driver::app(Setup::SQLITE).workflow(SCRIPT).serve();
    let guest = server.anonymous();
    upload(&guest, "/files?wftype=Private&name=a.txt", "no").problem(401, "unauthenticated");
    let first = upload(&guest, "/files?wftype=Send&name=a.txt", "question").expect(201);
    let started = guest.start("Send", RANDOM, &attached("first", &first)).expect(201);
    guest.get(&(started.text("@link") + "/files/first")).problem(404, "not-found");

    let answer = link(&server.admin().get(&instance_path(&started)), "Answer");
    assert_eq!(guest.get(&format!("{answer}/files/first")).expect(200).body, "question");
    let second = upload(&guest, &format!("{answer}/files?name=b.txt"), "reply").expect(201);
    guest.complete(&answer, &attached("second", &second)).expect(200);
    guest.get(&format!("{answer}/files/first")).problem(409, "activity-finished");

    let read = server.admin().get(&instance_path(&started)).href("Read");
    assert_eq!(server.client("ada").get(&format!("{read}/files/second")).expect(200).body, "reply");
}

#[test]
fn a_starter_downloads_the_files_among_the_results_and_no_others() {
    let script = "process Ask(out letter : file) startedBy anyone {
        documents notes : file;
        activity Write(out letter, out notes) by role Clerk;
        activity Approve() by guest; }";
    let server = driver::app(Setup::SQLITE).workflow(script).serve();
    let (guest, ada) = (server.anonymous(), server.client("ada"));
    let answer = |started: &Reply| {
        let write = server.admin().get(&instance_path(started)).href("Write");
        let [letter, notes] = ["letter", "notes"].map(|name| upload(&ada, &format!("{write}/files?name=a.txt"), name));
        let notes = format!("<notes><id>{}</id></notes>", notes.text("id"));
        ada.complete(&write, &attached("letter", &letter).document(notes)).expect(200);
        link(&server.admin().get(&instance_path(started)), "Approve")
    };
    let started = guest.start("Ask", RANDOM, &Message::new());
    let (home, approve) = (started.text("@link"), answer(&started));
    let download = |link: &str, name: &str| guest.get(&format!("{link}/files/{name}"));
    download(&home, "letter").problem(404, "not-found");
    guest.complete(&approve, &Message::new()).expect(200);
    assert_eq!(download(&home, "letter").expect(200).body, "letter");
    download(&home, "notes").problem(404, "not-found");
    download(&approve, "letter").problem(409, "activity-finished");
    let page = &server.visitor().get(&home).expect(200).body;
    assert!(page.contains(&format!("href=\"{home}/files/letter\">a.txt</a>")), "{page}");
    assert!(page.contains("This page expires") && page.contains("in 30 d"), "{page}");

    let started = server.client("bob").start("Ask", "b", &Message::new());
    guest.complete(&answer(&started), &Message::new()).expect(200);
    let page = &server.signed_in("bob").get("/workflows/Ask/b").expect(200).body;
    assert!(page.contains("href=\"/workflows/Ask/b/files/letter\"") && !page.contains("files/notes"), "{page}");
}

#[test]
fn a_starters_link_expires_some_time_after_the_end_and_stays_so() {
    let script = "process Ask(out letter : file) startedBy anyone {
        activity Agree() by starter;
        activity Write(out letter) by role Clerk; }";
    let server = driver::app(Setup::SQLITE).workflow(script).set("guests.link_after_end", "2s").serve();
    let (guest, ada) = (server.anonymous(), server.client("ada"));
    let start = |wfid: &str| guest.start("Ask", &format!("{RANDOM}{wfid}"), &Message::new());
    let [running, cancelled, completed] = ["r", "x", "c"].map(|wfid| start(wfid).expect(201));
    server.admin().post(&(instance_path(&cancelled) + "/cancel"), "").expect(200);
    let (home, agree) = (completed.text("@link"), link(&completed, "Agree"));
    guest.complete(&agree, &Message::new()).expect(200);
    let write = server.admin().get(&instance_path(&completed)).href("Write");
    let letter = upload(&ada, &format!("{write}/files?name=a.txt"), "Dear guest");
    ada.complete(&write, &attached("letter", &letter)).expect(200);

    eventually("the expiry", || (guest.get(&home).status != 200).then_some(()));
    server.restart();
    start("c").problem(409, "already-started");
    for path in [&home, &agree, &format!("{home}/files/letter"), &cancelled.text("@link")] {
        guest.get(path).problem(409, "instance-ended");
    }
    guest.complete(&agree, &Message::new()).problem(409, "instance-ended");
    let page = &server.visitor().get(&home).expect(410).body;
    assert!(page.contains("This link has expired") && !page.contains("a.txt"), "{page}");
    guest.get(&running.text("@link")).expect(200);
}
