//! Content is stored once, kept while it is used, and removed when it is not.

use std::thread;

use mediator_tests::on_each_database;

use super::*;

on_each_database!(
    equal_content_is_stored_once_and_outside_the_instance,
    what_no_result_took_expires_and_what_one_took_stays,
    unused_uploads_are_limited_for_each_agent,
    no_guest_uses_up_the_allowance_of_another,
    a_file_outlasts_a_crash_in_the_commit_that_takes_it,
);

fn equal_content_is_stored_once_and_outside_the_instance(setup: Setup) {
    let server = &app(setup).serve();
    let content = &"0123456789".repeat(60_000);
    thread::scope(|scope| {
        for wfid in 0..6 {
            scope.spawn(move || {
                let assess = start(server, &wfid.to_string(), content);
                assert!(server.client("eve").get(&format!("{assess}/files/receipt")).body == *content);
            });
        }
    });
    await_stored(server, 1, content.len());
    let largest = "select max(length(body)) from (select body from mediator_parts union all
        select body from mediator_history union all select state from mediator_instances) as stored";
    assert!(server.app().repository().row(largest).parse::<usize>().unwrap() < 2_000);
}

#[test]
fn another_node_has_the_upload() {
    let app = app(Setup::POSTGRES);
    let (first, second) = (app.serve(), app.serve());
    let id = upload_for_start(&first.client("ada"), "receipt").text("id");
    first.kill();
    let assess = second.client("ada").start("Claim", "c", &with_file("receipt", &id)).expect(201).href("Assess");
    assert_eq!(second.client("eve").get(&format!("{assess}/files/receipt")).body, "receipt");
}

fn let_uploads_expire(server: &Server) {
    server.kill();
    server.app().repository().run("update mediator_files set expires_at = 1 where expires_at is not null");
    server.restart();
}

fn what_no_result_took_expires_and_what_one_took_stays(setup: Setup) {
    let server = app(setup).serve();
    let [ada, eve] = ["ada", "eve"].map(|agent| server.client(agent));
    let assess = start(&server, "c", "receipt");
    upload_for_start(&ada, "receipt").expect(201);
    let late = upload_for_start(&ada, &"x".repeat(5 << 20)).text("id");
    ada.start("Claim", "c", &with_file("receipt", &late)).problem(409, "already-started");
    let refused = with_file("report", &upload_for(&eve, &assess, "report")).variable("unknown", 1);
    eve.complete(&assess, &refused).problem(422, "invalid");

    let_uploads_expire(&server);
    await_stored(&server, 1, "receipt".len());
    assert_eq!(eve.get(&format!("{assess}/files/receipt")).body, "receipt");
    ada.start("Claim", "d", &with_file("receipt", &late)).problem(422, "invalid").mentions("expired");
}

#[test]
fn uploads_expire_after_the_configured_time() {
    let server = app(Setup::SQLITE).set("limits.keep_uploads", "1s").serve();
    upload_for_start(&server.client("ada"), "receipt").expect(201);
    await_stored(&server, 0, 0);
}

fn unused_uploads_are_limited_for_each_agent(setup: Setup) {
    let server = app(setup).set("limits.unused_uploads", "10B").serve();
    let ada = server.client("ada");
    let id = upload_for_start(&ada, "123456").expect(201).text("id");
    upload_for_start(&ada, "abcde").problem(413, "too-large").mentions("waiting to be used");
    upload_for_start(&server.client("bob"), "ABCDE").expect(201);
    ada.start("Claim", "c", &with_file("receipt", &id)).expect(201);
    upload_for_start(&ada, "abcde").expect(201);
}

const PUBLIC: &str = "process Claim(in receipt : file) startedBy anyone {
    documents a : file, b : file, c : file;
    parallel {
      branch { activity More(out a) by starter; }
      branch { activity First(out b) by guest; }
      branch { activity Second(out c) by guest; }
    } }";

fn no_guest_uses_up_the_allowance_of_another(setup: Setup) {
    let app = app(setup).workflow(PUBLIC).set("limits.unused_uploads", "10B");
    let server = app.set("server.trusted_proxies", vec!["127.0.0.1"]).serve();
    let (guest, mut count) = (server.anonymous(), 0);
    let id = upload_for_start(&guest, "receipt").text("id");
    let started = guest.start("Claim", &"r".repeat(20), &with_file("receipt", &id)).expect(201);
    let links = server.admin().get(&format!("/workflows/Claim/{}", started.text("@wfid")));
    let [more, first, second] = ["More", "First", "Second"]
        .map(|name| links.text(&format!("activity[@name = '{name}']/@link")) + "/files?name=a");
    let mut fill = |address: &str, host: u8| {
        count += 1;
        let request = guest.request("POST", address).header("X-Forwarded-For", &format!("192.0.2.{host}"));
        request.body("text/plain", format!("{count:010}")).send().status
    };
    let public = "/files?wftype=Claim&name=a";
    assert_eq!([fill(public, 1), fill(public, 1), fill(&more, 1), fill(&more, 10)], [201, 413, 413, 201]);
    assert_eq!([fill(&first, 1), fill(&first, 2)], [201, 413]);
    assert_eq!((11..40).filter(|host| fill(public, *host) == 201).count(), 18);
    assert_eq!(fill(&second, 1), 201);
    upload_for_start(&server.client("ada"), "abcde").expect(201);
    assert_eq!(server.app().repository().rows("select uploader from mediator_files where expires_at is null"), [""]);
}

#[test]
fn a_guest_s_uploads_go_sooner() {
    let server = app(Setup::SQLITE).workflow(PUBLIC).serve();
    upload_for_start(&server.anonymous(), "123456").expect(201);
    upload_for_start(&server.client("ada"), "abcde").expect(201);
    let hours = "select cast(round((expires_at / 1000.0 - unixepoch()) / 3600) as int) from mediator_files order by id";
    assert_eq!(server.app().repository().rows(hours), ["1", "24"]);
}

/// Without receipts the commit waits for an admin, and may do so for longer than any upload is kept.
fn a_file_outlasts_a_crash_in_the_commit_that_takes_it(setup: Setup) {
    let script = "process Claim(in receipt : file) startedBy role Clerk {
        documents report : file; documents entry : any accessedBy entries doNotRefresh immediatePush;
        activity Assess(out report, out entry) by role Expert;
        activity Revise(in report) by role Manager; }";
    let app = app(setup).workflow(script).sql("create table entries (id integer primary key)");
    let app = app.collection("entries", "id").set("sources.db.receipts", false);
    let server = app.serve_with(&[("MEDIATOR_PAUSE_AT", "decided")]);
    let (assess, eve) = (start(&server, "c", "receipt"), server.client("eve"));
    upload_for(&eve, &assess, "unused");
    let result = with_file("report", &upload_for(&eve, &assess, "report")).document("<entry><id>1</id></entry>");
    thread::scope(|scope| {
        scope.spawn(|| eve.try_post(&assess, &result.to_result()).unwrap_err());
        server.wait_for_log("paused at decided");
        server.kill();
    });
    // As if the commit had begun two days ago. The upload that it does not take had expired by then.
    let days = 2 * 86_400_000;
    app.repository().run(&format!(
        "update mediator_instances set hold_since = hold_since - {days};
         update mediator_files set expires_at = expires_at - {days};
         update mediator_files set expires_at = 1 where id = 2"
    ));
    server.restart();
    await_stored(&server, 2, "receiptreport".len());
    let incident = eventually("the incident", || server.admin().get("/incidents").find("incident/@href"));
    let revise = server.admin().post(&format!("{incident}/confirm"), "").expect(200).href("Revise");
    assert_eq!(app.repository().row("select count(*) from mediator_files where expires_at is not null"), "0");
    assert_eq!(server.client("max").get(&format!("{revise}/files/report")).expect(200).body, "report");
}
