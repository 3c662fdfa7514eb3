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
