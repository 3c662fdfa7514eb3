//! Files in the generated forms.

use mediator_tests::Browser;

use super::*;

const SCRIPT: &str = "
    process Claim(in receipt : file, in amount : integer, out report : file) startedBy role Clerk {
      variables days : integer;
      activity Assess(in receipt, out report, out days) by role Expert;
      activity Revise(inout report) by role Manager;
    }";

const START: &str = "/workflows/Claim";

fn app() -> App {
    super::app(Setup::SQLITE).workflow(SCRIPT).set("limits.file", "1MB")
}

/// The value of the input with this name.
#[track_caller]
fn value<'r>(form: &'r Reply, name: &str) -> &'r str {
    let Some((_, rest)) = form.body.split_once(&format!("name=\"{name}\" value=\"")) else {
        panic!("no {name}: {form:?}")
    };
    rest.split_once('"').unwrap().0
}

#[track_caller]
fn shows(reply: &Reply, html: &str) {
    assert!(reply.body.contains(html), "no `{html}` in {}", reply.body);
}

fn instances(server: &Server) -> String {
    server.app().repository().row("select count(*) from mediator_instances")
}

#[test]
fn an_upload_survives_an_error_elsewhere_and_a_post_that_is_repeated_takes_effect_once() {
    let server = app().serve();
    let [ada, eve] = ["ada", "eve"].map(|agent| server.signed_in(agent));
    let post = |fields: &[(&str, &str)], file: (&str, &str)| {
        ada.post_multipart(START, &[fields, &[("m:wfid", "c")]].concat(), &[("receipt", file.0, file.1)])
    };
    shows(&post(&[("amount", "1")], ("", "")).expect(422), "Choose a file");
    let first = post(&[("amount", "x")], ("first.txt", "first")).expect(422);
    let kept = ("m:file:receipt", value(&first, "m:file:receipt"));
    let second = post(&[("amount", "x"), kept], ("<b>\"ø\".txt", "second")).expect(422);
    shows(&second, "Send &lt;b&gt;\"ø\".txt");
    for _ in 0..2 {
        post(&[("amount", "1"), ("m:file:receipt", value(&second, "m:file:receipt"))], ("", "")).expect(303);
    }
    assert_eq!(instances(&server), "1");

    let assess = "/activities/Claim/c/1";
    assert_eq!(eve.get(&format!("{assess}/files/receipt")).expect(200).body, "second");
    let form = eve.get(assess).expect(200);
    let fields = [("m:shown", value(&form, "m:shown")), ("m:version", value(&form, "m:version")), ("days", "2")];
    for _ in 0..2 {
        eve.post_multipart(assess, &fields, &[("report", "report.txt", "fine")]).expect(303);
    }
    eve.post_multipart(assess, &fields, &[("report", "report.txt", "other")]).expect(409);
    assert_eq!(server.admin().get("/workflows/Claim/c/files/report").body, "fine");
}

#[test]
fn a_file_that_is_refused_keeps_what_was_typed() {
    let server = app().set("limits.body", "10KB").serve();
    let ada = server.signed_in("ada");
    let fields = [("m:wfid", "c"), ("amount", "4711")];
    let large = ada.post_multipart(START, &fields, &[("receipt", "a.txt", &"x".repeat(5 << 20))]).expect(422);
    shows(&large, "he file is over the limit of 1 MB</p>");
    shows(&large, "value=\"4711\"");
    let signed_out = server.visitor().post_multipart(START, &fields, &[("receipt", "a.txt", "x")]);
    shows(&signed_out, "value=\"4711\"");
    await_stored(&server, 0, 0);

    let foreign = upload_for_start(&server.client("bob"), "bob's").text("id");
    let borrowed = ada.post_multipart(START, &[fields[0], fields[1], ("m:file:receipt", &foreign)], &[]).expect(422);
    shows(&borrowed, "hoose the file again");
    ada.post_multipart(START, &fields, &[("other", "a.txt", "x")]).expect(400);
    ada.post_multipart(START, &[("amount", &"1".repeat(11 << 10))], &[]).expect(413);
    assert_eq!(instances(&server), "0");
}

#[test]
fn files_are_attached_in_a_browser_without_scripts() {
    let app = app().file("Taxi Bodø.pdf", "x".repeat(48_213)).file("report.txt", "Plausible");
    let server = app.serve();
    let browser = Browser::without_javascript(&server);
    browser.sign_in(&server, "ada");
    browser.open(START);
    browser.field("Receipt").upload(&app.path().join("Taxi Bodø.pdf"));
    browser.target("Start").follow();
    browser.wait_for_text("Send Taxi Bodø.pdf (47 KB)");
    browser.check_screen("attachment-kept");
    browser.field("Amount").fill("40");
    browser.target("Start").double_click();
    assert_eq!(instances(&server), "1");

    browser.sign_in(&server, "eve");
    let assess = server.client("eve").get("/worklist").href("Assess");
    browser.open(&assess);
    assert_eq!(browser.target("Taxi Bodø.pdf").property("pathname"), format!("{assess}/files/receipt"));
    browser.check_screen("attachment-shown");
    browser.field("Report").upload(&app.path().join("report.txt"));
    browser.field("Days").fill("2");
    browser.target("Submit").double_click();
    assert_eq!(browser.path(), "/worklist");
    let (max, revise) = (server.client("max"), server.client("max").get("/worklist").href("Revise"));
    assert_eq!(max.get(&format!("{revise}/files/report")).body, "Plausible");

    browser.sign_in(&server, "max");
    browser.open(&revise);
    browser.check_screen("attachment-replaceable");
    browser.target("Submit").follow();
    let wfid = server.app().repository().row("select wfid from mediator_instances");
    assert_eq!(server.client("ada").get(&format!("{START}/{wfid}/files/report")).body, "Plausible");
}

#[test]
fn the_script_refuses_a_large_file_before_it_is_sent() {
    let app = app().file("large", "x".repeat((1 << 20) + 1)).file("small", "x");
    let server = app.serve();
    let browser = Browser::new(&server);
    browser.sign_in(&server, "ada");
    browser.open(START);
    browser.field("Receipt").upload(&app.path().join("large"));
    browser.wait_for_text("The file is over the limit of 1 MB");
    assert_eq!(browser.field("Receipt").value(), "");
    browser.field("Receipt").upload(&app.path().join("small"));
    browser.wait_until("!document.querySelector('.error, [aria-invalid]')");
}
