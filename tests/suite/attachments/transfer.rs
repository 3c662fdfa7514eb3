//! What goes up comes down, and is never run.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use mediator_tests::{Setup, on_each_database, shell, token};

use super::*;

on_each_database!(files_pass_from_the_start_through_each_activity_to_the_starter, any_bytes_come_back_unchanged);

fn files_pass_from_the_start_through_each_activity_to_the_starter(setup: Setup) {
    let server = app(setup).serve();
    let [ada, eve, max] = ["ada", "eve", "max"].map(|agent| server.client(agent));
    let assess = start(&server, "c/1", "Taxi, 40 kr");
    let shown = eve.get(&assess).expect(200);
    assert_eq!(shown.texts("business-data/receipt/*[position() > 1]"), ["receipt.txt", "text/plain", "11"]);
    assert_eq!(eve.get(&format!("{assess}/files/receipt")).expect(200).body, "Taxi, 40 kr");

    let result = with_file("report", &upload_for(&eve, &assess, "Plausible"));
    let revise = eve.complete(&assess, &result).expect(200).href("Revise");
    assert_eq!(with_file("report", &upload_for(&eve, &assess, "Plausible")).to_result(), result.to_result());
    eve.complete(&assess, &result).expect(200);
    server.restart();

    assert_eq!(max.get(&format!("{revise}/files/report")).expect(200).body, "Plausible");
    max.complete(&revise, &with_file("report", &upload_for(&max, &revise, "Approved"))).expect(200);
    assert_eq!(ada.get("/workflows/Claim/c%2F1/files/report").expect(200).body, "Approved");
    assert_eq!(server.admin().get("/workflows/Claim/c%2F1/files/receipt").expect(200).body, "Taxi, 40 kr");
}

fn any_bytes_come_back_unchanged(setup: Setup) {
    let server = app(setup).set("limits.body", "4KB").serve();
    let (sent, received) = (server.app().path().join("sent"), server.app().path().join("received"));
    let (url, ada, eve) = (server.url(), token("ada"), token("eve"));
    let environment = [
        ("URL", &*url),
        ("ADA", &ada),
        ("EVE", &eve),
        ("SENT", sent.to_str().unwrap()),
        ("GOT", received.to_str().unwrap()),
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for size in [0, 1, (256 << 10) - 1, 256 << 10, (256 << 10) + 1, random.usize(2 << 20..3 << 20)] {
        let content: Vec<_> = (0..size).map(|_| random.u8(..)).collect();
        fs::write(&sent, &content).unwrap();
        let post = r#"curl -H "Authorization: Bearer $ADA" --data-binary "@$SENT" "$URL/files?wftype=Claim&name=a""#;
        let file = mediator_tests::Xml::new(shell(post, environment));
        assert_eq!([file.text("type"), file.text("size")], ["application/octet-stream".into(), size.to_string()]);
        server.client("ada").start("Claim", &size.to_string(), &with_file("receipt", &file.text("id"))).expect(201);
        let address = format!("$URL/activities/Claim/{size}/1/files/receipt");
        shell(&format!(r#"curl -H "Authorization: Bearer $EVE" -o "$GOT" "{address}""#), environment);
        assert!(fs::read(&received).unwrap() == content, "{size} bytes");
    }
}

#[test]
fn a_page_comes_down_as_bytes_to_save_under_a_name_that_stays_text() {
    let server = app(Setup::SQLITE).serve();
    let ada = server.client("ada");
    let address = "/files?wftype=Claim&name=../Bod%C3%B8%22;%3Cb%3E.html";
    let file = ada.request("POST", address).body("text/html", "<script>alert(1)</script>").send().expect(201);
    assert_eq!([file.text("name"), file.text("type")], ["../Bodø\";<b>.html", "text/html"]);
    let assess = ada.start("Claim", "c", &with_file("receipt", &file.text("id"))).expect(201).href("Assess");
    let eve = server.client("eve");
    let download = eve.request("GET", &format!("{assess}/files/receipt")).header("Accept", "text/html").send();
    for (name, value) in [
        ("Content-Type", "application/octet-stream"),
        ("Content-Length", "25"),
        ("X-Content-Type-Options", "nosniff"),
        ("Content-Security-Policy", "default-src 'none'; sandbox"),
        ("Cache-Control", "no-store"),
        (
            "Content-Disposition",
            "attachment; filename=\".._Bod____b_.html\"; filename*=UTF-8''%2E%2E%5FBod%C3%B8%22%3B%3Cb%3E%2Ehtml",
        ),
    ] {
        assert_eq!(download.header(name), Some(value));
    }
}

#[test]
fn bad_uploads_are_told_what_is_wrong() {
    let server = app(Setup::SQLITE).file("workflows/plain.wdlx", "process Plain() { end; }").serve();
    let ada = server.client("ada");
    for name in ["", "%20", "a%0D%0AX:%20y", "%00", "fdp%E2%80%AE.exe", &"n".repeat(256)] {
        upload(&ada, &format!("/files?wftype=Claim&name={name}"), "x").problem(422, "invalid").mentions("file's name");
    }
    for query in ["", "wftype=Claim", "wftype=Claim&name=a&name=b", "wftype=Claim&name=a&size=1"] {
        upload(&ada, &format!("/files?{query}"), "x").problem(422, "invalid").mentions("`wftype` and `name`");
    }
    upload(&ada, "/files?wftype=Other&name=a", "x").problem(404, "not-found");
    upload(&server.admin(), "/files?wftype=Plain&name=a", "x").problem(422, "invalid").mentions("no file");
    ada.post_multipart("/files?wftype=Claim&name=a", &[], &[("f", "a", "x")]).problem(415, "unsupported-media-type");
    await_stored(&server, 0, 0);
}

/// Sends the head of an upload and the first of its body, and returns the answer's first line.
fn answer_to_unfinished(server: &Server, framing: &str, body: &str) -> String {
    let mut stream = server.connect();
    let head = format!("POST /files?wftype=Claim&name=a HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}", token("ada"));
    // The server may answer and hang up first.
    write!(stream, "{head}\r\n{framing}\r\n\r\n{body}").ok();
    BufReader::new(stream).lines().next().unwrap().unwrap()
}

#[test]
fn a_file_that_is_too_large_or_stalls_is_refused_before_its_end_and_leaves_nothing() {
    let server = app(Setup::SQLITE).set("limits.file", "300KB").serve();
    assert!(answer_to_unfinished(&server, "Content-Length: 307201", "").contains("413"));
    let chunk = format!("{:x}\r\n{}", 500 << 10, "x".repeat(400 << 10));
    assert!(answer_to_unfinished(&server, "Transfer-Encoding: chunked", &chunk).contains("413"));
    await_stored(&server, 0, 0);
    upload_for_start(&server.client("ada"), &"x".repeat(307_200)).expect(201);

    let server = app(Setup::SQLITE).set("limits.slow_client", "2s").serve();
    assert!(answer_to_unfinished(&server, "Content-Length: 400000", &"x".repeat(300_000)).contains("408"));
    await_stored(&server, 0, 0);
}

#[test]
fn the_console_links_to_a_file() {
    let server = app(Setup::SQLITE).serve();
    start(&server, "c", "receipt");
    let (admin, link) = (server.signed_in("admin"), "/workflows/Claim/c/files/receipt");
    assert!(admin.get("/workflows/Claim/c").expect(200).body.contains(&format!("href=\"{link}\"")));
    assert_eq!(admin.get(link).expect(200).body, "receipt");
    server.signed_in("eve").get(link).expect(404);
}
