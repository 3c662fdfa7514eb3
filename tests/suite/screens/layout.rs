//! The layout's templates, CSS and script.

use mediator_tests::{App, Browser, Setup, keys};

use super::{assert_shows, browse, in_place_of_errors, stylesheet};

const PROBLEM: &str = "xsl/mediator/problem.xsl";

/// Calls a template with the time that lies an ISO 8601 duration from now.
fn time(template: &str, from_now: &str) -> String {
    format!(
        "<xsl:call-template name='{template}' xmlns:date='http://exslt.org/dates-and-times'>
           <xsl:with-param name='at' select=\"date:add($now, '{from_now}')\"/></xsl:call-template>"
    )
}

fn call(template: &str, parameters: &[(&str, &str)]) -> String {
    let parameters =
        parameters.iter().map(|(name, value)| format!("<xsl:with-param name='{name}'>{value}</xsl:with-param>"));
    format!("<xsl:call-template name='{template}'>{}</xsl:call-template>", parameters.collect::<String>())
}

#[test]
fn server_and_script_word_times_alike() {
    let (durations, words): (Vec<_>, Vec<_>) = [
        ("PT0S", "just now"),
        ("-PT5M", "5 min ago"),
        ("-PT59M40S", "1 h ago"),
        ("-PT3H", "3 h ago"),
        ("-P40D", "40 d ago"),
        ("PT59S", "in under 1 min"),
        ("P1DT23H59M", "in 2 d"),
    ]
    .into_iter()
    .unzip();
    let exact = call("exact-time", &[("at", "2027-01-02T07:04:08.000Z")]);
    let times: String = durations.iter().map(|duration| time("time", duration)).collect();
    let server = App::new(Setup::SQLITE).file(PROBLEM, in_place_of_errors(&(times + &exact))).serve();
    let page = browse(&server.admin(), "/nothing");
    for word in words.iter().chain(&["2 Jan 2027, 07:04 UTC"]) {
        assert_shows(&page, &format!(">{word}</time>"));
    }

    let browser = Browser::new(&server);
    browser.open("/public/nothing");
    browser.wait_until("document.querySelector('time').title.includes('day')");
    assert_eq!(browser.texts("time[data-relative]"), words);
}

#[test]
fn a_form_is_sent_once_and_only_if_confirmed() {
    let form =
        "<form method='post' action='/nothing'><button name='b' value='1' data-confirm='Sure?'>Send</button></form>";
    let server = App::new(Setup::SQLITE).file(PROBLEM, in_place_of_errors(form)).serve();
    let browser = Browser::new(&server);
    browser.open("/public/nothing");
    // The last listener sees what the browser would send, and keeps it on the page.
    browser.evaluate(
        "addEventListener('submit', event => {
           if (!event.defaultPrevented) document.title += ' ' + new FormData(event.target, event.submitter).get('b');
           event.preventDefault();
         }), document.title = 'sent', window.confirm = () => false",
    );
    browser.target("Send").click();
    browser.wait_until("document.title === 'sent'");
    browser.evaluate("(window.confirm = question => question === 'Sure?') && true");
    browser.target("Send").click();
    browser.target("Send").click();
    browser.wait_until("document.title === 'sent 1'");
}

#[test]
fn every_tone_is_readable_and_the_keyboard_skips_the_frame() {
    let tones = ["info", "success", "warning", "danger"].map(|tone| {
        let badge = format!("<span class='badge {tone}'>{tone}</span>");
        call("notice", &[("kind", tone), ("text", "A <a href='/'>link</a>")]) + &format!("<p>{badge}</p>")
    });
    let buttons =
        ["", "primary", "danger", "quiet"].map(|class| call("post-button", &[("label", "Go"), ("class", class)]));
    let empty = call("empty", &[("title", "Nothing"), ("text", "Come back later.")]);
    let content = format!("{}<div class='cluster'>{}</div>{empty}", tones.concat(), buttons.concat());
    let server = App::new(Setup::SQLITE).file(PROBLEM, in_place_of_errors(&content)).serve();
    let browser = Browser::new(&server);
    browser.sign_in(&server, "admin");
    browser.open("/nothing");
    browser.check_screen("components");
    browser.press(keys::TAB);
    browser.press(keys::ENTER);
    browser.wait_until("document.activeElement.id === 'main'");
}

#[test]
fn an_app_brings_its_own_logo_and_colours() {
    let layout = "<xsl:import href='mediator:layout.xsl'/>
        <xsl:variable name='site-logo' select='\"/public/logo.svg\"'/>
        <xsl:variable name='site-css' select='\"/public/site.css\"'/>";
    let server = App::new(Setup::SQLITE)
        .file("xsl/mediator/layout.xsl", stylesheet(layout))
        .file("public/logo.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='26'/>")
        .file("public/site.css", ":root { --accent: light-dark(#0b6b57, #6fd6bd) }")
        .serve();
    let browser = Browser::new(&server);
    browser.sign_in(&server, "admin");
    browser.open("/nothing");
    browser.wait_until("document.querySelector('.brand img').naturalWidth === 40");
    browser.wait_until("getComputedStyle(document.querySelector('.primary')).backgroundColor === 'rgb(11, 107, 87)'");
    browser.check_screen("not-found");
}
