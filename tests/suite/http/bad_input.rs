//! Each bad result gets its status and a message that names the cause. It changes nothing, so a good one can follow.

use mediator_tests::{Client, Message, Server, Setup, on_each_database};

use crate::refunds::{REVIEW, app, approval, change, changing_nothing, note, under_review};

on_each_database!(
    ill_formed_xml,
    entities,
    wrong_types,
    what_the_activity_does_not_declare,
    what_is_not_a_result,
    rows_that_break_a_constraint,
    rows_that_do_not_fit_their_table,
);

#[track_caller]
fn refused(setup: Setup, attempts: impl FnOnce(&Client, &Server)) {
    let server = under_review(app(setup));
    let manager = server.client("manager");
    changing_nothing(&server, || attempts(&manager, &server));
    assert_eq!(manager.complete(REVIEW, &good()).expect(200).activities(), ["Pay"]);
}

/// A result that writes to both tables.
fn good() -> Message {
    change("<city>Bergen</city>").document(note(1, "called"))
}

fn ill_formed_xml(setup: Setup) {
    refused(setup, |manager, _| {
        for (body, line, column) in [
            (&b"<activity>\n  <business-data>\n</activity>"[..], "3", "1"),
            (b"<activity>\n<a>x &nbsp; y</a></activity>", "2", "6"),
            (b"<activity pid='1' pid='1'/>", "1", "19"),
            (b"<activity>\n\n <a>Troms\xf8</a></activity>", "3", "10"),
            (b"approved=true", "1", "1"),
        ] {
            let refusal =
                manager.request("POST", REVIEW).body("application/xml", body).send().problem(400, "ill-formed");
            assert_eq!(refusal.texts("p:line | p:column"), [line, column], "{refusal:?}");
        }
        let whole = good().to_result();
        manager.post(REVIEW, &whole[..whole.len() - "</activity>".len()]).problem(400, "ill-formed");
        manager.post(REVIEW, &whole.repeat(2)).problem(400, "ill-formed");
        let unknown = format!("<?xml version='1.0' encoding='klingon'?>{whole}");
        manager.post(REVIEW, &unknown).problem(400, "ill-formed").mentions("klingon");
    });
}

fn entities(setup: Setup) {
    refused(setup, |manager, server| {
        server.app().write("private.txt", "not for clients");
        let file = format!("file://{}/private.txt", server.app().path().display());
        let tenfold = |level: u32| format!("<!ENTITY e{level} '{}'>", format!("&e{};", level + 1).repeat(10));
        let expanding = (0..9).map(tenfold).collect::<String>() + "<!ENTITY e9 'ha'>";
        for (dtd, cause) in [
            (format!("[<!ENTITY e0 SYSTEM '{file}'>]"), "entity"),
            (format!("[<!ENTITY % p SYSTEM '{file}'> %p;]"), "entity"),
            (format!("SYSTEM '{file}'"), "external DTD"),
            (format!("[{expanding}]"), "entity"),
        ] {
            let body = format!("<!DOCTYPE activity {dtd}>{}", change("<city>&e0;</city>").to_result());
            let refusal = manager.post(REVIEW, &body).problem(400, "ill-formed").mentions(cause);
            assert!(!refusal.body.contains("not for clients"));
        }
    });
}

fn wrong_types(setup: Setup) {
    refused(setup, |manager, _| {
        for (result, place, value) in [
            (Message::new().variable("approved", "yes"), "`approved`", "yes"),
            (good().variable("due", "2025-02-30"), "`due`", "2025-02-30"),
            (change("<credit>plenty</credit>"), "customer/credit", "plenty"),
            (change("<credit>2147483648</credit>"), "customer/credit", "2147483648"),
            (good().document("<claim><amount>1,50</amount></claim>"), "claim/amount", "1,50"),
            (change("<city xsi:nil='true'/>"), "customer", "city"),
            (change("<city>Bergen</city><city>Molde</city>"), "customer", "city"),
            (change("<town>Bergen</town>"), "customer", "town"),
        ] {
            manager.complete(REVIEW, &result).problem(422, "invalid").mentions(place).mentions(value);
        }
    });
}

fn what_the_activity_does_not_declare(setup: Setup) {
    refused(setup, |manager, _| {
        for (result, cause) in [
            (good().variable("bonus", 1), "no variable `bonus`"),
            (good().variable("secret", "mine"), "no variable `secret`"),
            (good().variable("desk", "north"), "no variable `desk`"),
            (good().variable("approved", false), "`approved` is sent twice"),
            (Message::new().document(note(1, "called")), "needs the variable `approved`"),
            (good().document("<invoice><total>1</total></invoice>"), "no document `invoice`"),
            (good().document("<customer/>"), "`customer` is sent twice"),
            (change("<id>2</id>"), "customer/id: the key cannot be changed"),
            (change("<name>Eve</name>"), "customer/name"),
        ] {
            manager.complete(REVIEW, &result).problem(422, "invalid").mentions(cause);
        }
    });
}

fn what_is_not_a_result(setup: Setup) {
    refused(setup, |manager, _| {
        let with_attribute = |attribute| good().to_result().replacen("<activity", &format!("<activity {attribute}"), 1);
        for (body, cause) in [
            ("<start/>".to_owned(), "<activity>"),
            ("<activity><data/></activity>".to_owned(), "<data>"),
            ("<activity>approved</activity>".to_owned(), "text"),
            ("<activity><workflow-ctrl><approved/></workflow-ctrl></activity>".to_owned(), "<approved>"),
            (with_attribute("name='Pay'"), "Pay"),
            (with_attribute("wfid='r-2'"), "r-2"),
            (with_attribute("pid='2'"), "pid"),
            (with_attribute("verison='1'"), "verison"),
        ] {
            manager.post(REVIEW, &body).problem(422, "invalid").mentions(cause);
        }
        manager.complete("/activities", &good()).problem(422, "invalid").mentions("`wftype` is missing");
        manager.post(REVIEW, "").problem(400, "bad-request").mentions("empty");
        let json = manager.request("POST", REVIEW).body("application/json", r#"{"approved": true}"#).send();
        json.problem(415, "unsupported-media-type").mentions("application/json");
    });
}

fn rows_that_break_a_constraint(setup: Setup) {
    refused(setup, |manager, _| {
        for (result, cause) in [
            (change("<credit>-1</credit>").document(note(1, "called")), "credit_is_covered"),
            (good().document(note(1, "called")), "remark"),
            (good().document("<row><customer_id>1</customer_id></row>"), "remark"),
            (good().document(note(99, "of nobody")), "foreign key"),
        ] {
            let detail = manager.complete(REVIEW, &result).problem(422, "source-refused").text("p:detail");
            let lower = detail.to_lowercase();
            assert!(lower.contains(cause) && !lower.contains("insert into") && !lower.contains(" set "), "{detail}");
        }
    });
}

fn rows_that_do_not_fit_their_table(setup: Setup) {
    refused(setup, |manager, _| {
        for (fields, cause) in [
            ("<customer_id>one</customer_id><remark>a</remark>", "customer_id"),
            ("<customer_id>1</customer_id><remark>a</remark><mood>b</mood>", "mood"),
            ("<customer_id>1</customer_id><remark><b>a</b></remark>", "remark"),
        ] {
            let result = approval().document(note(1, "first")).document(format!("<row>{fields}</row>"));
            manager.complete(REVIEW, &result).problem(422, "source-refused").mentions(cause).mentions("row 2");
        }
    });
}
