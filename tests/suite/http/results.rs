//! Fetching an activity, and posting its result.

use std::thread;

use mediator_tests::{Message, Setup, Xml, on_each_database};

use crate::refunds::{
    INSTANCE, PAY, REVIEW, app, approval, change, changing_nothing, claim, first_customer, note, notes, under_review,
};

on_each_database!(
    a_result_goes_to_the_source_and_to_the_engine,
    an_invocation_can_be_posted_back,
    fields_stay_unless_they_are_sent,
    a_result_may_be_sent_again,
    of_simultaneous_results_one_is_taken,
    a_conflict_shows_both_values_and_a_way_out,
    a_result_needs_its_original,
    posted_xml_may_have_any_encoding,
    text_that_looks_like_sql_or_xml_stays_text,
);

fn a_result_goes_to_the_source_and_to_the_engine(setup: Setup) {
    let server = under_review(app(setup));
    let result = change("<city>Bergen</city>").document(note(1, "called")).variable("due", "2025-04-07");
    let answer = server.client("manager").complete(REVIEW, &result).expect(200);
    assert_eq!(answer.texts("activity/@*"), ["Pay", "2", PAY]);
    assert_eq!(first_customer(&server), "Bergen|555 01|10");
    assert_eq!(notes(&server), ["1|called|plain"]);
    assert_eq!(server.admin().get(INSTANCE).variable("due"), "2025-04-07");
}

#[test]
fn booleans_are_read_in_four_spellings_and_written_in_two() {
    let server = app(Setup::SQLITE).serve();
    for (sent, shown) in [("true", "true"), ("1", "true"), ("false", "false"), ("0", "false")] {
        let started = server.client("clerk").start("Refund", sent, &claim(1)).expect(201);
        let result = Message::new().variable("approved", sent);
        let answer = server.client("manager").complete(&started.href("Review"), &result).expect(200);
        assert_eq!(answer.state() == "running", shown == "true");
        assert_eq!(server.admin().get(started.header("Location").unwrap()).variable("approved"), shown);
    }
}

/// The invocation holds `in` variables too, which a result must not.
fn an_invocation_can_be_posted_back(setup: Setup) {
    let server = under_review(app(setup));
    let manager = server.client("manager");
    let invocation = changing_nothing(&server, || manager.get(REVIEW).expect(200));
    assert_eq!(invocation.texts("@name | @wftype | @wfid | @pid"), ["Review", "Refund", "r-1", "1"]);
    assert_eq!(invocation.texts("business-data/customer/*"), ["1", "Ada", "Oslo", "555 01", "10"]);

    server.db().run("update customers set credit = 11 where id = 1");
    let data = invocation.body.split_once("<workflow-ctrl>").unwrap().0.replace("Oslo", "Bergen");
    let result = data + "<workflow-ctrl><variable name='approved' value='true'/></workflow-ctrl></activity>";
    Xml::new(result.clone()).validate();
    assert_eq!(manager.post("/activities", &result).expect(200).activities(), ["Pay"]);
    assert_eq!(first_customer(&server), "Bergen|555 01|11");
}

fn fields_stay_unless_they_are_sent(setup: Setup) {
    let server = under_review(app(setup));
    let result = change("<credit>5</credit><phone xsi:nil='true'/>").document("<claim><item>chair</item></claim>");
    server.client("manager").complete(REVIEW, &result).expect(200);
    assert_eq!(first_customer(&server), "Oslo|NULL|5");
    let workflow = server.admin().get(INSTANCE);
    assert_eq!(workflow.texts("business-data/claim/*"), ["1", "75.50", "chair"]);
    assert_eq!(workflow.texts("business-data/customer/*"), ["1", "Ada", "Oslo", "5"]);
}

fn a_result_may_be_sent_again(setup: Setup) {
    let server = under_review(app(setup));
    let (manager, result) = (server.client("manager"), change("<city>Bergen</city>").document(note(1, "called")));
    let first = manager.complete(REVIEW, &result).expect(200);
    server.db().run("update customers set city = 'Bodø' where id = 1");
    server.restart();
    changing_nothing(&server, || {
        assert_eq!(manager.complete(REVIEW, &result).expect(200).body, first.body);
        manager.complete(REVIEW, &change("<city>Molde</city>")).problem(409, "activity-finished").mentions("Review");
        server.client("other_manager").complete(REVIEW, &result).problem(409, "activity-finished");
        manager.get(REVIEW).problem(409, "activity-finished");
    });
    server.client("cashier").complete(PAY, &Message::new()).expect(200);
    assert_eq!(manager.complete(REVIEW, &result).expect(200).state(), "completed");
    assert_eq!(notes(&server), ["1|called|plain"]);
}

fn of_simultaneous_results_one_is_taken(setup: Setup) {
    let server = under_review(app(setup));
    let post = |remark| server.client("manager").complete(REVIEW, &approval().document(note(1, remark))).status;
    let remarks = ["a", "b", "a", "b", "a", "b"];
    let statuses =
        thread::scope(|scope| remarks.map(|remark| scope.spawn(move || post(remark))).map(|sent| sent.join().unwrap()));
    let taken = server.db().row("select remark from notes");
    assert_eq!(statuses, remarks.map(|remark| if remark == taken { 200 } else { 409 }));
}

fn a_conflict_shows_both_values_and_a_way_out(setup: Setup) {
    let server = under_review(app(setup));
    let manager = server.client("manager");
    let version = manager.get(REVIEW).text("@version");
    server.db().run("update customers set city = 'Bodø', phone = null, credit = 99 where id = 1");
    let result = change("<city>Bergen</city><phone>555 02</phone>").document(note(1, "moved"));
    let conflict = changing_nothing(&server, || {
        manager.complete(REVIEW, &result.clone().version("made-up")).problem(409, "unknown-version");
        manager.complete(REVIEW, &result.clone().version(version)).problem(409, "conflict").mentions("city, phone")
    });
    assert_eq!(conflict.texts("p:conflict/@*"), ["customer", "city", "customer", "phone"]);
    assert_eq!(conflict.texts("p:conflict/p:mine"), ["Bergen", "555 02"]);
    assert_eq!(conflict.texts("p:conflict/p:theirs"), ["Bodø", ""]);
    assert_eq!(conflict.texts("p:conflict[p:theirs/@absent = 'true']/@field"), ["phone"]);

    manager.complete(REVIEW, &result.version(conflict.text("p:version"))).expect(200);
    assert_eq!(first_customer(&server), "Bergen|555 02|99");
    assert_eq!(notes(&server), ["1|moved|plain"]);
}

fn a_result_needs_its_original(setup: Setup) {
    let server = under_review(app(setup));
    let manager = server.client("manager");
    server.db().run("delete from customers where id = 1");
    changing_nothing(&server, || {
        manager.get(REVIEW).problem(409, "missing-original").mentions("customer");
        manager.complete(REVIEW, &change("<city>Bergen</city>")).problem(409, "missing-original");
    });
}

fn posted_xml_may_have_any_encoding(setup: Setup) {
    let server = app(setup).serve();
    let xml = |declared: &str, city: &str| {
        let declaration = format!("<?xml version='1.0' encoding='{declared}'?>");
        (if declared.is_empty() { String::new() } else { declaration })
            + &change(&format!("<city>{city}</city>")).to_result()
    };
    let latin1 = |text: String| text.chars().map(|character| character as u8).collect::<Vec<_>>();
    let utf16 =
        |text: String, order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
    for (city, media_type, bytes) in [
        ("Tromsø", "application/xml", latin1(xml("ISO-8859-1", "Tromsø"))),
        ("Zürich", "text/xml; charset=ISO-8859-1", latin1(xml("", "Zürich"))),
        ("Žilina", "application/xml", latin1(xml("windows-1252", "\u{8e}ilina"))),
        ("東京 𠮷", "application/xml", utf16(xml("UTF-16", "東京 𠮷"), u16::to_le_bytes)),
        ("Αθήνα", "application/xml", utf16(xml("UTF-16", "Αθήνα"), u16::to_be_bytes)),
        ("Łódź", "application/xml", format!("\u{feff}{}", xml("", "Łódź")).into_bytes()),
        ("São Paulo", "application/x-www-form-urlencoded", xml("", "São Paulo").into_bytes()),
    ] {
        let review = server.client("clerk").start("Refund", city, &claim(1)).href("Review");
        server.client("manager").request("POST", &review).body(media_type, bytes).send().expect(200);
        assert_eq!(server.db().row("select city from customers where id = 1"), city);
    }
}

fn text_that_looks_like_sql_or_xml_stays_text(setup: Setup) {
    let server = under_review(app(setup));
    let text = "'); delete from notes; -- \\ $1 ? {@id} </city> &amp; \"";
    let escaped = format!("<![CDATA[{text}]]>");
    let result = change(&format!("<city>{escaped}</city>")).document(note(1, &escaped));
    server.client("manager").complete(REVIEW, &result).expect(200);
    assert_eq!(first_customer(&server), format!("{text}|555 01|10"));
    assert_eq!(notes(&server), [format!("1|{text}|plain")]);
    assert_eq!(server.admin().get(INSTANCE).field("customer/city"), text);
}
