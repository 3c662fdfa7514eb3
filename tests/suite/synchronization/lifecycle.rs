//! Opening, creating and deleting originals.

use super::*;

on_each_database!(
    opening_what_is_not_there_raises,
    a_first_push_brings_back_the_key_and_defaults,
    a_first_push_never_overwrites,
    a_result_that_the_source_refuses_leaves_the_activity_open,
    deleting_removes_the_original_and_unbinds,
    deleting_conflicts_only_under_fail,
    a_row_that_does_not_fit_the_type_raises,
);

fn opening_what_is_not_there_raises(setup: Setup) {
    let body = "variables key : string, found : boolean;
        while true() {
          activity Ask(out key) by role Clerk;
          try { openDocument(c, $key); set $found = true(); } catch MissingOriginal { set $found = false(); }
        }";
    for_each(shop(setup), &["refresh immediatePush"], body, |_, instance| {
        assert_eq!(instance.perform("Ask", &variable("key", 7)).variable("found"), "true");
        for key in ["8", "", "seven", "7 or 1=1", "7.5", "99999999999999999999"] {
            let answer = instance.perform("Ask", &variable("key", key));
            assert_eq!([answer.variable("found"), answer.field("c/name")], ["false", "Ann"], "{key}");
        }
    });
}

fn a_first_push_brings_back_the_key_and_defaults(setup: Setup) {
    let body = "activity Enter(out c) by role Clerk; set $c/city = concat('Town ', $c/id);";
    for_each(shop(setup), &IMMEDIATE, body, |_, instance| {
        let ended = instance.perform("Enter", &fields("<name>Eve</name>"));
        let id = instance.db().row("select id from customers where name = 'Eve'");
        let expected = format!(
            "<c><id>{id}</id><name>Eve</name><city>Town {id}</city><credit>100.00</credit><active>true</active></c>"
        );
        assert_eq!(xml_of(&ended, "c"), expected);
        let rows = instance.db().rows("select name, city, undeclared from customers order by id");
        assert_eq!(rows, ["Ann|Oslo|kept".to_owned(), format!("Eve|Town {id}|kept")]);
    });
}

fn a_first_push_never_overwrites(setup: Setup) {
    let body = "documents draft : any; set $draft/id = 7; set $draft/name = 'Eve';
        documents direct : Customer accessedBy customers onConflict overwrite;
        activity Enter(out direct?) by role Clerk;
        set $c = $draft; PUSH";
    let declarations = ["refresh immediatePush", "doNotRefresh pushOnDemand onConflict overwrite"];
    for_each(shop(setup), &declarations, body, |_, instance| {
        instance.post("Enter", &document("<direct><id>7</id><name>Eve</name></direct>")).problem(422, "source-refused");
        instance.pass("Enter");
        instance.expect_incident("PushConflict", "");
        assert_eq!(stored(instance, "id, name"), "7|Ann");
    });
}

fn a_result_that_the_source_refuses_leaves_the_activity_open(setup: Setup) {
    let body = "openDocument(c, 7); activity Edit(inout c) by role Clerk;";
    for_each(shop(setup), &IMMEDIATE, body, |_, instance| {
        instance.post("Edit", &fields("<city>Rome</city><credit>-1</credit>")).problem(422, "source-refused");
        instance.post("Edit", &fields("<city>Rome</city><credit>much</credit>")).problem(422, "invalid");
        assert_eq!([instance.show().field("c/city"), stored(instance, "city")], ["Oslo", "Oslo"]);
        assert_eq!(instance.perform("Edit", &fields("<credit>0</credit>")).state(), "completed");
    });
}

fn deleting_removes_the_original_and_unbinds(setup: Setup) {
    let body = "variables name : string; openDocument(c, 7); deleteDocument(c);
        try { set $name = $c/name; } catch ExpressionError { set $name = 'unbound'; }
        activity Deleted() by role Clerk;
        set $c/name = 'Eve'; PUSH";
    for_each(shop(setup), &["refresh immediatePush", "doNotRefresh pushOnDemand", DIRECT], body, |_, instance| {
        let deleted = instance.show();
        assert_eq!(
            [deleted.variable("name"), xml_of(&deleted, "c"), stored(instance, "count(*)")],
            ["unbound", "", "0"]
        );
        instance.pass("Deleted");
        assert_eq!(stored(instance, "name, city"), "Eve|NULL");
    });
}

fn deleting_conflicts_only_under_fail(setup: Setup) {
    let body = "openDocument(c, 7); activity Pause() by role Clerk; deleteDocument(c);";
    let declarations =
        ["merge", "fail", "overwrite"].map(|rule| format!("doNotRefresh pushOnDemand onConflict {rule}"));
    for_each(shop(setup), &declarations, body, |declaration, instance| {
        outside(instance, "city = 'Bergen'");
        let outcome = instance.pass("Pause").find("incident/@exception").unwrap_or_default();
        let expected = if declaration.ends_with("fail") { ["PushConflict", "1"] } else { ["", "0"] };
        assert_eq!([outcome, stored(instance, "count(*)")], expected);
    });
}

fn a_row_that_does_not_fit_the_type_raises(setup: Setup) {
    let strict = CUSTOMER.replace("name='city' type='xs:string' minOccurs='0'", "name='city' type='xs:string'");
    let body = "activity Pause() by role Clerk; openDocument(c, 7); remove $c/city; PUSH";
    for_each(
        shop(setup).schema(&strict),
        &["refresh immediatePush", "doNotRefresh pushOnDemand"],
        body,
        |_, instance| {
            outside(instance, "city = null");
            instance.pass("Pause");
            let pulling = instance.expect_incident("InvalidDocument", "city").text("@place");
            outside(instance, "city = 'Bergen'");
            instance.retry();
            assert_ne!(instance.expect_incident("InvalidDocument", "city").text("@place"), pulling);
            assert_eq!(stored(instance, "city"), "Bergen");
        },
    );
}
