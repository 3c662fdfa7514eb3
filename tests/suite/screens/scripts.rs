//! The scripts, when answers are slow and sign-ins end.

use mediator_tests::{App, Browser, Message, Setup, keys};

/// Two of the parameters are named like properties of a form.
fn app() -> App {
    let checked =
        |name| format!("<xs:element xmlns:m='urn:mediator' name='{name}' type='xs:int' m:check='town.xsql?id={{.}}'/>");
    App::new(Setup::SQLITE)
        .agent("ada", &["Clerk"])
        .agent("bo", &["Clerk"])
        .sql(
            "create table towns (id integer primary key, name text); insert into towns values (1, 'Oslo'), (2, 'Bodø')",
        )
        .page("town", "", "<xsql:query>select name from towns where id = {@id}</xsql:query>")
        .schema(&["append", "dataset"].map(checked).concat())
        .workflow(
            "process Trip(in append : integer, in dataset : integer) startedBy role Clerk {
               activity Drive() by starter subject $append;
             }",
        )
}

#[test]
fn a_look_up_that_is_overtaken_still_clears_its_error() {
    let server = app().serve();
    let browser = Browser::new(&server);
    browser.sign_in(&server, "ada");
    browser.open("/workflows/Trip");
    browser.target("Start").follow();
    assert_eq!(browser.texts(".error").len(), 2);
    // The first look-up is never answered.
    browser.evaluate("(real => { window.fetch = () => new Promise(() => { window.fetch = real }) })(fetch)");
    browser.field("Append").type_keys(&format!("1{}", keys::TAB));
    browser.field("Dataset").type_keys(&format!("2{}", keys::TAB));
    browser.wait_for_text("Bodø");
    assert_eq!(browser.texts(".field-news"), ["Oslo", "Bodø"]);
}

#[test]
fn a_live_screen_shows_nothing_of_whoever_signs_in_next() {
    let server = app().serve();
    for (agent, number) in [("ada", 1), ("bo", 2)] {
        let input = Message::new().variable("append", number).variable("dataset", number);
        server.client(agent).start("Trip", agent, &input).expect(201);
    }
    server.app().set_password("bo");
    let browser = Browser::new(&server);
    let post = |address: &str, body: &str| {
        browser.evaluate(&format!("void fetch('{address}', {{ method: 'POST', body: new URLSearchParams({body}) }})"));
    };
    browser.sign_in(&server, "ada");
    post("/sign-in", &format!("{{ name: 'bo', password: '{}' }}", mediator_tests::password("bo")));
    browser.wait_for_text("This page may be out of date.");
    assert_eq!(browser.texts("#work .reference"), ["ada"]);

    browser.open("/workflows/Trip/bo");
    post("/sign-out", "");
    browser.wait_for_text("This page may be out of date.");
    browser.target("Load it again").follow();
    assert!(browser.path().starts_with("/sign-in"));
}
