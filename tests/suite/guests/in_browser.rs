//! The shop's returns in Chromium: a customer and a carrier, neither of whom signs in.

use super::*;

#[test]
fn a_return_goes_from_the_public_form_to_its_pickup() {
    let server = App::example("shop", Setup::SQLITE).file("goods.txt", "a dent").serve();
    let browser = Browser::new(&server);
    let confirmation = ask_for_a_return(&server, &browser);

    browser.sign_in(&server, "sales");
    browser.wait_for_text("<b>Eve</b>, order 17");
    browser.open(&server.client("sales").get("/worklist").href("ReviewReturn"));
    browser.wait_for_text("goods.txt");
    browser.target("Yes").click();
    browser.target("Submit").follow();

    browser.sign_in(&server, "admin");
    browser.open("/guests");
    browser.check_screen("guests");
    let old = browser.find(".guest-link input").value();
    browser.find(".waiting a").follow();
    browser.check_screen("guest-instance");
    browser.evaluate("window.confirm = () => true");
    browser.target("New link").follow();
    let new = browser.find(".guest-link input").value();
    browser.target("Sign out").follow();

    browser.open(&old);
    browser.wait_for_text("This link does not work");
    browser.check_screen("guest-unknown");
    browser.open(&new);
    browser.field("Day of the pickup").fill("2031-04-07");
    browser.check_screen("guest-pickup");
    browser.target("Submit").double_click();
    browser.wait_for_text("You can close this page");
    browser.check_screen("guest-completed");

    browser.open(&confirmation);
    browser.wait_for_text("A carrier collects the goods on 2031-04-07.");
    browser.check_screen("guest-result");
}

/// Returns the address of the confirmation.
fn ask_for_a_return(server: &Server, browser: &Browser) -> String {
    browser.open("/workflows/Return");
    browser.check_screen("guest-start");
    for (label, text) in [("Full name", "<b>Eve</b>"), ("Order number", "many"), ("Street", "Kaia 1"), ("City", "Bodø")]
    {
        browser.field(label).fill(text);
    }
    browser.field("Reason").choose("Damaged");
    browser.target("Send").follow();
    browser.wait_for_text("Please check your entries");
    browser.field("Order number").fill("17");
    browser.target("Send").double_click();

    browser.field("Photo").upload(&server.app().path().join("goods.txt"));
    browser.check_screen("guest-photo");
    browser.target("Submit").follow();
    browser.wait_for_text("nothing for you to do");
    browser.check_screen("guest-confirmation");
    assert_eq!(server.app().repository().row("select count(*) from mediator_instances"), "1");
    browser.path()
}

#[test]
fn a_starter_finds_the_next_step_and_a_lapsed_one_without_javascript() {
    let server = app(Setup::SQLITE).serve();
    let (browser, started) = (Browser::without_javascript(&server), apply(&server, "Eve"));
    browser.open(&started.text("@link"));
    browser.check_screen("guest-next-step");
    browser.find("a.primary").follow();
    assert_eq!(browser.path(), link(&started, "Details"));

    server.admin().post(&(instance_path(&started) + "/cancel"), "").expect(200);
    browser.open(&browser.path());
    browser.check_screen("guest-lapsed");
    browser.target("See where things stand").follow();
    browser.wait_for_text("This has been cancelled");
}
