//! A form takes effect once, and changes only what its reader has changed.

use std::thread;

use mediator_tests::{App, Browser, Message, Setup, keys, on_each_database};

use super::{CUSTOMER, EDIT, Shown, app, editing};

on_each_database!(
    posts_that_come_at_once_take_effect_once,
    a_field_left_as_shown_undoes_nobodys_change,
    a_conflict_is_settled_field_by_field
);

const CONFIRM: &str = "/activities/Visit/v-1/2";

#[test]
fn success_leads_to_my_next_activity_or_else_to_the_worklist() {
    for (agent, next, notice) in
        [("ada", CONFIRM, "The next step is yours too"), ("bob", "/worklist", "“Edit” is done")]
    {
        let server = editing(app(Setup::SQLITE));
        let client = server.signed_in(agent);
        assert_eq!(Shown::open(&client, EDIT).post(&[("customer/city", "Bergen")]).leads_to(), next);
        Shown::open(&client, next).shows(notice);
        assert_eq!(server.db().row(CUSTOMER), "Ines|Bergen|555 01");
    }
}

/// Where each of several equal posts leads.
fn post_at_once(form: &Shown, fields: &[(&str, &str)]) -> Vec<String> {
    thread::scope(|scope| {
        let posts: Vec<_> = (0..4).map(|_| scope.spawn(|| form.post(fields).leads_to())).collect();
        posts.into_iter().map(|post| post.join().unwrap()).collect()
    })
}

fn posts_that_come_at_once_take_effect_once(setup: Setup) {
    let server = app(setup).serve();
    let ada = server.signed_in("ada");
    let start = Shown::open(&ada, "/workflows/Visit");
    let mut addresses = post_at_once(&start, &[("number", "1")]);
    let worklist = server.client("ada").get("/worklist");
    assert_eq!(worklist.activities(), ["Edit"]);
    let edit = worklist.href("Edit");
    addresses.push(start.post(&[("number", "1")]).leads_to());
    assert_eq!(addresses, [edit.as_str(); 5]);

    let (form, fields) = (Shown::open(&ada, &edit), [("customer/city", "Bergen")]);
    let addresses = post_at_once(&form, &fields);
    let confirm = server.client("ada").get("/worklist").href("Confirm");
    assert_eq!(addresses, [confirm.as_str(); 4]);
    server.db().run("update customers set city = 'Molde' where id = 1");
    assert_eq!(form.post(&fields).leads_to(), confirm);
    assert_eq!(server.db().row(CUSTOMER), "Ines|Molde|555 01");
    form.post(&[("customer/city", "Vadsø")]).expect(409).shows("already taken a result from you").shows("Vadsø");
}

#[test]
fn a_start_form_that_was_sent_and_then_changed_asks_before_it_starts_another() {
    let server = app(Setup::SQLITE).serve();
    let form = Shown::open(&server.signed_in("ada"), "/workflows/Visit");
    let first = form.post(&[("number", "1")]).leads_to();
    let asked = form.post(&[("number", "2")]).expect(409).shows("You have sent this form before").shows("value=\"2\"");
    assert_eq!(server.client("ada").get("/worklist").activities(), ["Edit"]);
    assert_ne!(asked.post(&[("number", "2")]).leads_to(), first);
    assert_eq!(server.client("ada").get("/worklist").activities(), ["Edit", "Edit"]);
}

fn a_field_left_as_shown_undoes_nobodys_change(setup: Setup) {
    let server = editing(app(setup));
    let ada = server.signed_in("ada");
    let form = Shown::open(&ada, EDIT);
    server.db().run("update customers set phone = '555 02' where id = 1");
    Shown::open(&ada, EDIT).shows("555 02");
    let refused = form.post(&[("customer/city", ""), ("customer/phone", "555 01")]).expect(422);
    refused.post(&[("customer/city", "Bergen"), ("customer/phone", "555 01")]).leads_to();
    assert_eq!(server.db().row(CUSTOMER), "Ines|Bergen|555 02");
}

fn a_conflict_is_settled_field_by_field(setup: Setup) {
    for (side, city) in [("mine", "Bergen"), ("theirs", "Vadsø")] {
        let server = editing(app(setup));
        let form = Shown::open(&server.signed_in("ada"), EDIT);
        server.db().run("update customers set city = 'Molde', phone = '555 02' where id = 1");
        let typed = [("customer/name", "Inés"), ("customer/city", "Bergen"), ("customer/phone", "555 01")];
        let choosing = |form: &Shown| form.post(&[&typed[..], &[("m:keep:customer/city", &form.side(side))]].concat());

        let conflict = form.post(&typed).expect(409).shows("Molde").shows("value=\"Bergen\"").shows("value=\"Inés\"");
        conflict.post(&typed).expect(422);
        assert_eq!(server.db().row(CUSTOMER), "Ines|Molde|555 02");

        // A choice holds only for the value that was shown beside it.
        server.db().run("update customers set city = 'Vadsø' where id = 1");
        let mut answer = choosing(&conflict);
        if side == "mine" {
            answer = choosing(&answer.expect(409).shows("Vadsø"));
        }
        answer.leads_to();
        assert_eq!(server.db().row(CUSTOMER), format!("Inés|{city}|555 02"));
    }
}

#[test]
fn a_conflict_in_a_field_that_i_left_alone_shows_their_value() {
    let app = app(Setup::SQLITE);
    let script = app.read("workflows/main.wdlx").replace("immediatePush", "immediatePush onConflict fail");
    let server = editing(app.workflow(&script.replace("inout customer", "inout customer(city)")));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    server.db().run("update customers set phone = '555 02' where id = 1");
    let typed = [("customer/city", "Bergen")];
    form.post(&typed).expect(409).shows("555 02").post(&typed).leads_to();
    assert_eq!(server.db().row(CUSTOMER), "Ines|Bergen|555 02");
}

#[test]
fn a_conflict_tells_no_more_of_a_document_than_its_performer_may_read() {
    let app = app(Setup::SQLITE);
    let script = app.read("workflows/main.wdlx").replace("inout customer", "out customer(city)");
    let server = editing(app.workflow(&script));
    let form = Shown::open(&server.signed_in("ada"), EDIT).lacks("555 01");
    server.db().run("update customers set city = 'Molde' where id = 1");
    let conflict = form.post(&[("customer/city", "Bergen")]).expect(409).shows("Molde").lacks("555 01");
    conflict.post(&[("customer/city", "Bergen"), ("m:keep:customer/city", &conflict.side("mine"))]).leads_to();
    assert_eq!(server.db().row(CUSTOMER), "Ines|Bergen|555 01");
}

#[test]
fn a_form_is_for_its_performers_and_takes_only_its_own_fields() {
    let server = editing(app(Setup::SQLITE));
    let form = Shown::open(&server.signed_in("ada"), EDIT);
    form.post(&[("customer/id", "2")]).expect(400);
    form.post(&[("customer/town", "Bergen")]).expect(400).shows("customer/town");
    form.post(&[("m:shown", "other")]).expect(409);
    form.client.post_form(EDIT, &[("customer/city", "Bergen")]).expect(400);

    let stranger = Shown { client: server.signed_in("eve"), ..form };
    stranger.client.get(EDIT).expect(403);
    stranger.client.get("/workflows/Visit").expect(403);
    stranger.post(&[("customer/city", "Bergen")]).expect(403).lacks("555 01");
    assert_eq!(server.db().row(CUSTOMER), "Ines|Oslo|555 01");
}

#[test]
fn a_copy_says_where_it_comes_from_and_where_changes_go() {
    let cases = [
        ("refresh immediatePush", "when you opened this form. Your changes are saved there when you submit."),
        ("refreshOnDemand pushOnDemand", "</time>, and read again only when the workflow asks. The workflow decides"),
        (
            "doNotRefresh doNotPush",
            "</time>. Later changes there do not show here. Your changes stay in this workflow.",
        ),
    ];
    for (policies, words) in cases {
        let app = app(Setup::SQLITE);
        let script = app.read("workflows/main.wdlx").replace("refresh immediatePush", policies);
        let server = editing(app.workflow(&script));
        Shown::open(&server.signed_in("ada"), EDIT)
            .shows("<strong>customers</strong> in <strong>db</strong>")
            .shows(words);
    }
}

#[test]
fn a_form_says_what_an_xml_result_cannot() {
    let server = App::new(Setup::SQLITE)
        .agent("ada", &["Clerk"])
        .schema(
            "<xs:complexType name='Log'><xs:sequence>
               <xs:element name='reading' type='xs:int' nillable='true' minOccurs='0' maxOccurs='9'/>
             </xs:sequence><xs:attribute name='unit'/></xs:complexType>
             <xs:complexType name='Batch'><xs:sequence><xs:element name='log' type='Log'/></xs:sequence></xs:complexType>",
        )
        .workflow(
            "process Measure(in batch : Batch) startedBy role Clerk {
               documents log : Log;
               set $log = $batch/log;
               activity Mend(inout log) by starter;
               activity Read(in log) by starter;
             }",
        )
        .serve();
    let batch = "<batch xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'><log unit='kg'>
        <reading>1</reading><reading xsi:nil='true'/><reading>3</reading></log></batch>";
    let mend = server.client("ada").start("Measure", "m-1", &Message::new().document(batch)).expect(201).href("Mend");
    let form = Shown::open(&server.signed_in("ada"), &mend);
    let read = server.client("ada").get(&form.post(&[("log/@unit", ""), ("log/reading[3]", "4")]).leads_to());
    assert_eq!(read.texts("//log/reading"), ["1", "", "4"]);
    assert_eq!((read.count("//reading/@*[local-name() = 'nil']"), read.count("//log/@unit")), (1, 0));
}

#[test]
fn claiming_and_releasing_keep_the_entries_and_enter_still_submits() {
    for open in [Browser::new, Browser::without_javascript] {
        let server = editing(app(Setup::SQLITE));
        let browser = open(&server);
        browser.sign_in(&server, "ada");
        browser.open(EDIT);
        browser.field("City").fill("Bergen");
        for (button, for_bob) in [("Claim", 409), ("Release", 200), ("Claim", 409)] {
            browser.target(button).follow();
            assert_eq!(browser.field("City").value(), "Bergen");
            server.client("bob").get(EDIT).expect(for_bob);
        }
        browser.check_screen("form-claimed");
        assert_eq!(server.db().row(CUSTOMER), "Ines|Oslo|555 01");
        browser.navigating(|| browser.field("City").type_keys(keys::ENTER));
        assert_eq!(server.db().row(CUSTOMER), "Ines|Bergen|555 01");
    }
}
