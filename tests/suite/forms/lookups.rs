//! Choices and checks that come from pages.

use mediator_tests::{App, Browser, Setup, keys, on_each_database};

use super::Shown;

on_each_database!(a_look_up_runs_with_its_readers_permissions);

const START: &str = "/workflows/Delivery";

/// Norway has two towns, and Iceland 300.
fn app(setup: Setup) -> App {
    let element = |name: &str, kind: &str, look_up: &str| {
        format!("<xs:element xmlns:m='urn:mediator' name='{name}' type='xs:{kind}' {look_up}/>")
    };
    let countries = element("country", "string", "m:options='countries.xsql' m:value='country' m:text='country'");
    let towns = element("town", "int", "m:options='towns.xsql?country={country}' m:value='id' m:text='name'");
    let towns_of = "<xsql:query>select id, name from towns where country = {@country} order by id</xsql:query>";
    App::new(setup)
        .agent("ada", &["Clerk"])
        .agent("eve", &[])
        .sql("create table towns (id integer primary key, name text, country text)")
        .sql("insert into towns values (1, 'Oslo', 'Norway'), (2, '<i>Bodø</i>', 'Norway')")
        .sql(
            "insert into towns with recursive n(i) as (select 100 union all select i + 1 from n where i < 399)
             select i, 'Vík ' || i, 'Iceland' from n",
        )
        .page("countries", "m:roles='Clerk'", "<xsql:query>select distinct country from towns order by 1</xsql:query>")
        .page("towns", "m:roles='Clerk'", towns_of)
        .schema(&(countries + &towns))
        .workflow(
            "process Delivery(in country : string, in town : integer) startedBy anyone {
               activity Drive(in country, in town) by role Clerk;
             }",
        )
}

fn a_look_up_runs_with_its_readers_permissions(setup: Setup) {
    let server = app(setup).serve();
    let form = Shown::open(&server.signed_in("ada"), START).shows("<option value=\"Norway\">");
    form.post(&[("country", "Norway"), ("m:refresh", "")]).expect(200).shows("&lt;i&gt;Bodø");
    let form = Shown::open(&server.signed_in("eve"), START).lacks("Iceland");
    form.post(&[("country", "Norway"), ("m:refresh", "")]).expect(200).lacks("Oslo");
}

#[test]
fn a_look_up_that_fails_leaves_a_field_to_type_in() {
    let server = app(Setup::SQLITE).serve();
    server.db().run("drop table towns");
    let form = Shown::open(&server.signed_in("ada"), START).shows("Some look-ups are not available").lacks("<select");
    server.wait_for_log("the look-up in `countries.xsql` failed");
    let drive = form.post(&[("country", "Norway"), ("town", "1")]).leads_to();
    assert_eq!(server.client("ada").get(&drive).variable("town"), "1");
}

#[test]
fn a_start_that_is_sent_again_succeeds_although_its_choice_is_gone() {
    let server = app(Setup::SQLITE).serve();
    let (ada, fields) = (server.signed_in("ada"), [("country", "Norway"), ("town", "1")]);
    let form = Shown::open(&ada, START);
    let drive = form.post(&fields).leads_to();
    server.db().run("delete from towns where id = 1");
    assert_eq!(form.post(&fields).leads_to(), drive);
    Shown::open(&ada, START).post(&fields).expect(422).shows("Choose one of the options");
}

#[test]
fn options_follow_the_field_that_they_depend_on_and_a_long_list_is_searched() {
    let server = app(Setup::SQLITE).serve();
    let browser = Browser::new(&server);
    browser.sign_in(&server, "ada");
    browser.open(START);
    browser.field("Country").choose("Norway");
    browser.wait_until("document.querySelector('select[name=town] option[value=\"2\"]')?.text === '<i>Bodø</i>'");
    browser.field("Country").choose("Iceland");
    browser.wait_until("document.querySelector('[name=town]').list?.options.length === 300");
    browser.field("Town").fill("250");
    browser.press(keys::TAB);
    browser.wait_for_text("Vík 250");
    browser.check_screen("form-long-list");
    browser.target("Start").follow();
    assert_eq!(server.client("ada").get(&browser.path()).variable("town"), "250");
}

#[test]
fn a_look_up_may_put_out_two_mebibytes_and_no_more() {
    let server = app(Setup::SQLITE).serve();
    let form = Shown::open(&server.signed_in("ada"), START);
    let with_name_of = |bytes: usize| {
        server.db().run(&format!("update towns set name = hex(zeroblob({})) where id = 1", bytes / 2));
        form.post(&[("country", "Norway"), ("m:refresh", "")]).expect(200)
    };
    with_name_of((2 << 20) - 1000).shows("&lt;i&gt;Bodø").lacks("Some look-ups are not available");
    let plain = with_name_of(2 << 20).lacks("Bodø").shows("Some look-ups are not available");
    server.wait_for_log("the look-up in `towns.xsql` failed: its output is over 2097152 bytes");
    plain.post(&[("country", "Norway"), ("town", "2")]).leads_to();
}

#[test]
fn the_form_is_accessible_when_a_look_up_has_failed() {
    let server = app(Setup::SQLITE).serve();
    server.db().run("drop table towns");
    let browser = Browser::new(&server);
    browser.sign_in(&server, "ada");
    browser.open(START);
    browser.wait_for_text("Some look-ups are not available");
    browser.check_screen("form-look-up-failed");
}
