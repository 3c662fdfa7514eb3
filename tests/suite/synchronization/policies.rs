//! The nine combinations and direct access, each with the outcome that its definition gives.

use super::*;

on_each_database!(
    reads_follow_the_refresh_policy,
    a_set_follows_the_push_policy,
    a_result_follows_the_push_policy,
    a_document_created_by_set_follows_both_policies,
    a_document_created_by_a_result_follows_both_policies,
    a_pull_discards_what_was_not_pushed,
    only_direct_access_reads_the_target_of_a_set,
    direct_access_measures_an_out_result_against_the_row,
    every_kind_of_expression_is_a_read,
    a_call_works_on_the_callers_copy_under_its_policies,
    a_call_that_writes_an_in_document_has_its_own_copy,
);

fn reads_follow_the_refresh_policy(setup: Setup) {
    let mut declarations = vec![DIRECT.to_owned()];
    for refresh in ["refresh", "refreshOnDemand", "doNotRefresh"] {
        declarations.extend(["immediatePush", "pushOnDemand", "doNotPush"].map(|push| format!("{refresh} {push}")));
    }
    let body = "openDocument(c, 7);
        activity Pause() by role Clerk;
        variables first : string = $c/city;
        activity Show(in c) by role Clerk;
        REFRESH
        variables last : string = $c/city;";
    for_each(shop(setup), &declarations, body, |declaration, instance| {
        outside(instance, "city = 'Bergen'");
        let first = instance.pass("Pause").variable("first");
        outside(instance, "city = 'Bodø'");
        let shown = instance.fetch("Show").field("c/city");
        outside(instance, "city = 'Alta'");
        let last = instance.pass("Show").variable("last");
        let expected = match declaration.split(' ').next() {
            Some("refreshOnDemand") => ["Oslo", "Oslo", "Alta"],
            Some("doNotRefresh") => ["Oslo", "Oslo", "Oslo"],
            _ => ["Bergen", "Bodø", "Alta"],
        };
        assert_eq!([first, shown, last], expected);
        assert_eq!(stored(instance, "city"), "Alta");
    });
}

#[test]
fn refresh_without_push_is_read_only() {
    for write in ["set $c/city = 'Rome';", "activity Edit(inout c) by role Clerk;", "deleteDocument(c);"] {
        let declaration = "documents c : Customer accessedBy customers refresh doNotPush;";
        let script = format!("process P() {{ {declaration} openDocument(c, 7); {write} }}");
        shop(Setup::SQLITE).workflow(&script).check().expect(1);
    }
}

fn a_set_follows_the_push_policy(setup: Setup) {
    write_to_an_opened_document(setup, "activity Write() by role Clerk; set $c/phone = '222';", &Message::new());
}

fn a_result_follows_the_push_policy(setup: Setup) {
    write_to_an_opened_document(setup, "activity Write(inout c) by role Clerk;", &fields("<phone>222</phone>"));
}

fn write_to_an_opened_document(setup: Setup, write: &str, result: &Message) {
    // The table's phone after the write and at the end, and the city that the last read sees.
    let cases = [
        ("refresh immediatePush", ["222", "222", "Bergen"]),
        ("refresh pushOnDemand", ["111", "222", "Bergen"]),
        ("refreshOnDemand immediatePush", ["222", "222", "Oslo"]),
        ("refreshOnDemand pushOnDemand", ["111", "222", "Oslo"]),
        ("refreshOnDemand doNotPush", ["111", "111", "Oslo"]),
        ("doNotRefresh immediatePush", ["222", "222", "Oslo"]),
        ("doNotRefresh pushOnDemand", ["111", "222", "Oslo"]),
        ("doNotRefresh doNotPush", ["111", "111", "Oslo"]),
        (DIRECT, ["222", "222", "Bergen"]),
    ];
    let body = format!(
        "openDocument(c, 7); {write}
         activity Written() by role Clerk;
         PUSH
         variables city : string = $c/city, phone : string = $c/phone;"
    );
    for_each(shop(setup), &cases.map(|(declaration, _)| declaration), &body, |declaration, instance| {
        outside(instance, "city = 'Bergen'");
        instance.perform("Write", result);
        let written = stored(instance, "phone");
        let ended = instance.pass("Written");
        let expected = cases.iter().find(|case| case.0 == declaration).unwrap().1;
        assert_eq!([written, stored(instance, "phone"), ended.variable("city")], expected);
        assert_eq!(ended.variable("phone"), "222");
        assert_eq!(stored(instance, "name, city, undeclared"), "Ann|Bergen|kept");
    });
}

fn a_document_created_by_set_follows_both_policies(setup: Setup) {
    create_a_document(setup, "activity Write() by role Clerk; set $c/name = 'Eve';", &Message::new());
}

fn a_document_created_by_a_result_follows_both_policies(setup: Setup) {
    create_a_document(setup, "activity Write(out c) by role Clerk;", &fields("<name>Eve</name><active>1</active>"));
}

fn create_a_document(setup: Setup, write: &str, result: &Message) {
    // New rows and what a read gives: after the write, and again after the push and a change from outside.
    let cases = [
        ("refresh immediatePush", ["1", "Eve", "1", "Eva"]),
        ("refresh pushOnDemand", ["0", "missing", "1", "Eva"]),
        ("refreshOnDemand immediatePush", ["1", "Eve", "1", "Eva"]),
        ("refreshOnDemand pushOnDemand", ["0", "missing", "1", "Eva"]),
        ("refreshOnDemand doNotPush", ["0", "missing", "0", "missing"]),
        ("doNotRefresh immediatePush", ["1", "Eve", "1", "Eve"]),
        ("doNotRefresh pushOnDemand", ["0", "Eve", "1", "Eve"]),
        ("doNotRefresh doNotPush", ["0", "Eve", "0", "Eve"]),
        (DIRECT, ["1", "Eve", "1", "Eva"]),
    ];
    let read = "try { REFRESH set $read = $c/name; } catch MissingOriginal { set $read = 'missing'; }";
    let body = format!(
        "variables read : string; {write} {read}
         activity Written() by role Clerk;
         PUSH
         activity Pushed() by role Clerk; {read}"
    );
    for_each(shop(setup), &cases.map(|(declaration, _)| declaration), &body, |declaration, instance| {
        let new_rows = || instance.db().row("select count(*) from customers where name = 'Eve'");
        let (early, written) = (instance.perform("Write", result).variable("read"), new_rows());
        instance.pass("Written");
        let pushed = new_rows();
        outside(instance, "name = 'Eva'");
        let late = instance.pass("Pushed").variable("read");
        assert_eq!([written, early, pushed, late], cases.iter().find(|case| case.0 == declaration).unwrap().1);
    });
}

fn a_pull_discards_what_was_not_pushed(setup: Setup) {
    let declarations = ["refresh pushOnDemand", "refreshOnDemand pushOnDemand", "refreshOnDemand doNotPush"];
    let body = "openDocument(c, 7); set $c/city = 'Rome'; REFRESH variables city : string = $c/city; PUSH";
    for_each(shop(setup), &declarations, body, |_, instance| {
        assert_eq!(instance.completed().variable("city"), "Oslo");
        assert_eq!(stored(instance, "city"), "Oslo");
    });
}

fn only_direct_access_reads_the_target_of_a_set(setup: Setup) {
    let body = "openDocument(c, 7); activity Pause() by role Clerk; set $c/city = 'Rome';";
    for_each(shop(setup), &IMMEDIATE, body, |declaration, instance| {
        outside(instance, "city = 'Bergen'");
        instance.pass("Pause");
        if declaration == DIRECT {
            assert_eq!((instance.show().state(), stored(instance, "city")), ("completed".into(), "Rome".into()));
        } else {
            instance.expect_incident("PushConflict", "city");
            assert_eq!(stored(instance, "city"), "Bergen");
        }
    });
}

fn direct_access_measures_an_out_result_against_the_row(setup: Setup) {
    let body = "openDocument(c, 7); activity Pause() by role Clerk; activity Fill(out c) by role Clerk;";
    for_each(shop(setup), &[DIRECT], body, |_, instance| {
        outside(instance, "city = 'Bergen', phone = '222'");
        instance.pass("Pause");
        assert_eq!(xml_of(&instance.fetch("Fill"), "c"), "");
        instance.perform("Fill", &fields("<city>Oslo</city><phone>333</phone>"));
        assert_eq!(stored(instance, "city, phone"), "Oslo|333");
    });
}

fn every_kind_of_expression_is_a_read(setup: Setup) {
    let body = "documents notes : any, other : Customer accessedBy customers doNotRefresh doNotPush;
        openDocument(c, 7);
        activity Next() by role Clerk; if $c/phone = 1 { append $notes/n = 1; }
        activity Next() by role Clerk; for $item in $c/phone { append $notes/n = $item; }
        activity Next() by role Clerk; parallel for $item in $c/phone { append $notes/n = $item; }
        activity Next() by role Clerk; append $notes/n = $c/phone;
        activity Next() by role Clerk; remove $notes/n[. = $c/phone - 3];
        activity Next() by role Clerk; openDocument(other, $c/phone + 1);
        await $c/phone = 7;";
    for_each(shop(setup), &["refresh doNotPush"], body, |_, instance| {
        for phone in 1..=6 {
            outside(instance, &format!("phone = '{phone}'"));
            assert_eq!(instance.pass("Next").state(), "running");
        }
        outside(instance, "phone = '7'");
        let ended = instance.completed();
        assert_eq!(xml_of(&ended, "notes"), "<notes><n>1</n><n>3</n><n>4</n></notes>");
        assert_eq!(ended.field("other/phone"), "6");
    });
}

fn a_call_works_on_the_callers_copy_under_its_policies(setup: Setup) {
    let callees = "process Outer(inout client : Customer, out city : string) { call Inner(inout client, out city); }
        process Inner(inout person : Customer, out city : string) {
          activity Pause() by role Clerk;
          set $city = $person/city;
          activity Edit(inout person) by role Clerk;
          set $person/name = 'Anne';
        }";
    let body = "variables city : string; openDocument(c, 7); call Outer(inout c, out city);
        activity Returned() by role Clerk; PUSH";
    let declarations = ["refresh immediatePush", "doNotRefresh pushOnDemand", DIRECT];
    for_each(shop(setup).file("workflows/callees.wdlx", callees), &declarations, body, |declaration, instance| {
        outside(instance, "city = 'Bergen'");
        instance.pass("Pause");
        assert_eq!(instance.fetch("Edit").field("person/id"), "7");
        let returned = instance.perform("Edit", &document("<person><phone>222</phone></person>"));
        let expected = if refreshes(declaration) { ["Bergen", "Anne|222"] } else { ["Oslo", "Ann|111"] };
        assert_eq!([returned.variable("city"), stored(instance, "name, phone")], expected);
        assert_eq!([returned.field("c/name"), returned.field("c/phone")], ["Anne", "222"]);
        instance.pass("Returned");
        assert_eq!(stored(instance, "name, city, phone"), "Anne|Bergen|222");
    });
}

fn a_call_that_writes_an_in_document_has_its_own_copy(setup: Setup) {
    let callee = "process Draft(in d : Customer, out text : string) {
          set $d/name = 'Draft';
          set $text = concat($d/name, ' of ', $d/city);
        }";
    let body =
        "variables text : string; openDocument(c, 7); activity Pause() by role Clerk; call Draft(in c, out text);";
    for_each(shop(setup).file("workflows/callee.wdlx", callee), &["refresh immediatePush"], body, |_, instance| {
        outside(instance, "city = 'Bergen'");
        let ended = instance.pass("Pause");
        assert_eq!([ended.variable("text"), ended.field("c/name")], ["Draft of Bergen", "Ann"]);
        assert_eq!(stored(instance, "name"), "Ann");
    });
}
