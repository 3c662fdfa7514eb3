//! The browser's harness must notice faults, or the tests that rely on it prove nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mediator_tests::{App, Browser, Server, Setup, keys};

const FORM: &str = "<form action='form.html'>
    <p><label>City (optional) <input name='city' value='Oslo'></label>
    <p><label for='day'>Day</label> <input id='day' name='day' type='date'>
    <p><label for='size'>Size</label> <select id='size' name='size'><option>S<option value='l'>Large</select>
    <p><label>Scan <input name='scan' type='file'></label>
    <p><button>Send</button></form><script src='script.js'></script>";

fn serve(body: &str) -> Server {
    let policy = "<meta http-equiv='Content-Security-Policy' content=\"default-src 'self'\">";
    let page =
        format!("<!doctype html><html lang='en'><meta charset='utf-8'>{policy}<title>Test</title><main>{body}</main>");
    App::new(Setup::SQLITE).file("public/form.html", page).file("public/script.js", "document.title = 'Ran'").serve()
}

#[test]
fn a_form_is_filled_in_with_the_pages_scripts_off() {
    let server = serve(FORM);
    let browser = Browser::without_javascript(&server);
    browser.open("/public/form.html");
    browser.check_screen("harness");
    browser.field("City").fill("Bodø");
    browser.field("Day").fill("2025-04-07");
    browser.field("Size").choose("Large");
    browser.field("Scan").upload(&server.app().path().join("public/script.js"));
    browser.target("Send").double_click();
    assert_eq!(browser.path(), "/public/form.html?city=Bod%C3%B8&day=2025-04-07&size=l&scan=script.js");
    browser.press(&format!("{}Rome", keys::TAB));
    browser.target("Send").follow();
    assert_eq!(browser.path(), "/public/form.html?city=Rome&day=&size=S&scan=");
    assert_eq!(browser.evaluate("document.title"), "Test");
}

#[test]
fn a_broken_policy_and_a_missing_label_are_noticed() {
    let server = serve("<input><script>1</script><script src='script.js'></script>");
    let browser = Browser::new(&server);
    browser.sign_in(&server, "admin");
    browser.open("/public/form.html");
    assert_eq!(browser.evaluate("document.title"), "Ran");
    assert!(browser.take_console_errors().concat().contains("Content Security Policy"));
    let failure = catch_unwind(AssertUnwindSafe(|| browser.check_screen("harness-faulty"))).unwrap_err();
    assert!(failure.downcast_ref::<String>().unwrap().contains("label at <input>"));
}
