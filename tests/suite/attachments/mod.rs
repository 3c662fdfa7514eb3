//! Documents of the type `file`.

mod access;
mod changes;
mod forms;
mod storage;
mod transfer;

use mediator_tests::{App, Client, Message, Reply, Server, Setup, eventually};

const SCRIPT: &str = "
    process Claim(in receipt : file, out report : file) startedBy role Clerk {
      documents notes : any;
      activity Assess(in receipt, out report, out notes?) by role Expert;
      activity Revise(inout report) by role Manager;
    }";

fn app(setup: Setup) -> App {
    let app = App::new(setup).workflow(SCRIPT).agent("ada", &["Clerk"]).agent("bob", &["Clerk"]);
    app.agent("eve", &["Expert"]).agent("eli", &["Expert"]).agent("max", &["Manager"])
}

fn upload(client: &Client, address: &str, content: &str) -> Reply {
    client.request("POST", address).body("text/plain; charset=utf-8", content).send()
}

fn upload_for_start(client: &Client, content: &str) -> Reply {
    upload(client, "/files?wftype=Claim&name=receipt.txt", content)
}

/// Returns the id.
fn upload_for(client: &Client, activity: &str, content: &str) -> String {
    upload(client, &format!("{activity}/files?name=report.txt"), content).expect(201).text("id")
}

fn with_file(document: &str, id: &str) -> Message {
    Message::new().document(format!("<{document}><id>{id}</id></{document}>"))
}

/// Returns the address of Assess.
fn start(server: &Server, wfid: &str, receipt: &str) -> String {
    let ada = server.client("ada");
    let id = upload_for_start(&ada, receipt).expect(201).text("id");
    ada.start("Claim", wfid, &with_file("receipt", &id)).expect(201).href("Assess")
}

/// Waits until the repository has this many files, and this many bytes in their chunks.
#[track_caller]
fn await_stored(server: &Server, files: usize, bytes: usize) {
    let count = |sql| server.app().repository().row(sql).parse::<usize>().unwrap();
    eventually(&format!("{files} files of {bytes} bytes"), || {
        let found = count("select count(*) from mediator_files");
        let size = count("select coalesce(sum(length(body)), 0) from mediator_file_chunks");
        ((found, size) == (files, bytes)).then_some(())
    });
}
