//! `merge`, `fail` and `overwrite`, in scripts and in results.

use super::*;

on_each_database!(
    a_script_meets_outside_changes_by_its_rule,
    a_script_meets_a_deleted_row_by_its_rule,
    a_script_can_refresh_and_push_again_after_a_conflict,
    a_conflicting_result_is_refused_with_both_values,
    the_offered_version_does_not_cover_later_changes,
    equal_changes_conflict,
    fail_refuses_a_result_for_any_outside_change,
    overwrite_lets_a_result_undo_outside_changes,
    overwrite_leaves_generated_columns_to_the_source,
    a_result_for_a_deleted_row_is_refused,
    a_conflict_in_one_document_keeps_the_others_unwritten,
    a_failing_force_push_comes_after_the_200,
);

const EDIT: &str = "openDocument(c, 7); variables note : string; activity Edit(inout c, out note?) by role Clerk;";

fn each_rule(declarations: &[&str]) -> Vec<String> {
    ["merge", "fail", "overwrite"].iter().flat_map(|rule| with_rule(declarations, rule)).collect()
}

fn rule_of(declaration: &str) -> &str {
    declaration.rsplit(' ').next().unwrap()
}

fn a_script_meets_outside_changes_by_its_rule(setup: Setup) {
    let round = "openDocument(c, 7); activity Pause() by role Clerk;
        try { set $c/city = concat($word, '!'); PUSH set $word = 'pushed'; }
        catch PushConflict { set $word = 'refused'; }";
    let body = format!("variables word : string = 'first'; {round} {round}");
    let declarations = each_rule(&["refresh immediatePush", "doNotRefresh pushOnDemand"]);
    for_each(shop(setup), &declarations, &body, |declaration, instance| {
        let outcome = |change| {
            outside(instance, change);
            format!("{} {}", instance.pass("Pause").variable("word"), stored(instance, "city, phone"))
        };
        let expected = match rule_of(declaration) {
            "merge" => ["pushed first!|222", "refused Bergen|222"],
            "fail" => ["refused Oslo|222", "refused Bergen|222"],
            _ => ["pushed first!|111", "pushed pushed!|111"],
        };
        assert_eq!([outcome("phone = '222'"), outcome("city = 'Bergen'")], expected);
    });
}

fn a_script_meets_a_deleted_row_by_its_rule(setup: Setup) {
    let body = "openDocument(c, 7); activity Pause() by role Clerk; set $c/city = 'Rome'; PUSH";
    let declarations = each_rule(&["refresh immediatePush", "doNotRefresh pushOnDemand"]);
    for_each(shop(setup), &declarations, body, |declaration, instance| {
        instance.db().run("delete from customers");
        instance.pass("Pause");
        if rule_of(declaration) == "overwrite" {
            assert_eq!(stored(instance, "id, name, city, phone"), "7|Ann|Rome|111");
        } else {
            instance.expect_incident("MissingOriginal", "7");
            assert_eq!(stored(instance, "count(*)"), "0");
        }
    });
}

fn a_script_can_refresh_and_push_again_after_a_conflict(setup: Setup) {
    let body = "variables tries : integer = 0; openDocument(c, 7); activity Pause() by role Clerk;
        states { state Charge {
          set $tries = $tries + 1;
          try { set $c/credit = $c/credit - 10; PUSH } catch PushConflict { REFRESH goto Charge; }
        } }";
    for_each(shop(setup), &["refreshOnDemand immediatePush", "refreshOnDemand pushOnDemand"], body, |_, instance| {
        outside(instance, "credit = 40");
        let ended = instance.pass("Pause");
        assert_eq!([ended.variable("tries"), ended.field("c/credit")], ["2", "30.00"]);
        assert_eq!(stored(instance, "cast(credit as integer)"), "30");
    });
}

fn a_conflicting_result_is_refused_with_both_values(setup: Setup) {
    for_each(shop(setup), &IMMEDIATE, EDIT, |_, instance| {
        let shown = xml_of(&instance.fetch("Edit"), "c");
        let edited = shown.replace("Oslo", "Rome").replace("111", "333").replace("50.00", "60.00");
        let result = document(&edited).variable("note", "moved");
        outside(instance, "name = 'Anne', city = 'Bergen', phone = null");

        let conflicts = ["city: Rome / Bergen", "phone: 333 / absent"];
        let version = expect_conflict(instance.post("Edit", &result), &conflicts);
        expect_conflict(instance.post("Edit", &result), &conflicts);
        assert_eq!(stored(instance, "name, city, phone, cast(credit as integer)"), "Anne|Bergen|NULL|50");
        let waiting = instance.show();
        assert_eq!((waiting.count("workflow-ctrl/*"), xml_of(&waiting, "c")), (0, shown));

        assert_eq!(instance.perform("Edit", &result.version(version)).variable("note"), "moved");
        assert_eq!(stored(instance, "name, city, phone, cast(credit as integer)"), "Anne|Rome|333|60");
    });
}

fn the_offered_version_does_not_cover_later_changes(setup: Setup) {
    for_each(shop(setup), &IMMEDIATE, EDIT, |_, instance| {
        let post =
            |version: String| instance.post("Edit", &fields("<city>Rome</city><phone>333</phone>").version(version));
        let opened = instance.fetch("Edit").text("@version");
        outside(instance, "city = 'Bergen'");
        let first = expect_conflict(post(opened), &["city: Rome / Bergen"]);
        outside(instance, "phone = '222'");
        let second = expect_conflict(post(first), &["phone: 333 / 222"]);
        outside(instance, "city = 'Alta'");
        let third = expect_conflict(post(second), &["city: Rome / Alta"]);
        post(third).expect(200);
        assert_eq!(stored(instance, "city, phone"), "Rome|333");
    });
}

fn equal_changes_conflict(setup: Setup) {
    let body = format!("{EDIT} activity Pause() by role Clerk; set $c/phone = '222';");
    for_each(shop(setup), &IMMEDIATE[..3], &body, |_, instance| {
        outside(instance, "credit = 49");
        let version = expect_conflict(instance.post("Edit", &fields("<credit>49</credit>")), &["credit: 49 / 49.00"]);
        instance.perform("Edit", &fields("<credit>48</credit>").version(version));
        assert_eq!(stored(instance, "cast(credit as integer)"), "48");

        outside(instance, "phone = '222'");
        instance.pass("Pause");
        instance.expect_incident("PushConflict", "phone");
    });
}

fn fail_refuses_a_result_for_any_outside_change(setup: Setup) {
    for_each(shop(setup), &with_rule(&IMMEDIATE, "fail"), EDIT, |_, instance| {
        let result = fields("<city>Rome</city>");
        outside(instance, "phone = '222', undeclared = 'changed'");
        let version = expect_conflict(instance.post("Edit", &result), &["phone: 111 / 222"]);
        assert_eq!(stored(instance, "city"), "Oslo");
        instance.perform("Edit", &result.version(version));
        assert_eq!(stored(instance, "city, phone, undeclared"), "Rome|222|changed");
    });
}

fn overwrite_lets_a_result_undo_outside_changes(setup: Setup) {
    for_each(shop(setup), &with_rule(&IMMEDIATE, "overwrite"), EDIT, |_, instance| {
        outside(instance, "city = 'Bergen', phone = null, undeclared = 'changed'");
        instance.perform("Edit", &fields("<city>Rome</city>"));
        assert_eq!(stored(instance, "city, phone, undeclared"), "Rome|111|changed");
    });
}

fn overwrite_leaves_generated_columns_to_the_source(setup: Setup) {
    let key = match setup.source {
        Kind::Sqlite => "integer primary key",
        Kind::Postgres => "integer generated by default as identity primary key",
    };
    let server = driver::app(setup)
        .sql(&format!(
            "create table lines (id {key}, count integer, total integer generated always as (count * 10) stored);
             insert into lines (count) values (1)"
        ))
        .collection("lines", "id")
        .workflow(
            "process P() {
               documents line : any accessedBy lines doNotRefresh immediatePush onConflict overwrite;
               openDocument(line, 1);
               while true() { activity Edit(inout line) by role Clerk; }
             }",
        )
        .serve();
    let instance = Instance::start(&server, "P");
    for (change, count) in [("update lines set count = 5", 2), ("delete from lines", 3)] {
        server.db().run(change);
        let edited = instance.perform("Edit", &document(&format!("<line><count>{count}</count></line>")));
        assert_eq!(edited.field("line/total"), format!("{count}0"));
        assert_eq!(server.db().row("select * from lines"), format!("1|{count}|{count}0"));
    }
    instance.post("Edit", &document("<line><total>1</total></line>")).problem(422, "source-refused").mentions("total");
}

fn a_result_for_a_deleted_row_is_refused(setup: Setup) {
    for_each(shop(setup), &IMMEDIATE, EDIT, |_, instance| {
        instance.db().run("delete from customers");
        instance.post("Edit", &fields("<city>Rome</city>")).problem(409, "missing-original");
        assert_eq!(stored(instance, "count(*)"), "0");
        assert_eq!(instance.show().activities(), ["Edit"]);
    });
}

fn a_conflict_in_one_document_keeps_the_others_unwritten(setup: Setup) {
    let body = "documents added : Customer accessedBy customers;
        openDocument(c, 7); activity Edit(out added, inout c) by role Clerk;";
    for_each(shop(setup), &["refresh immediatePush"], body, |_, instance| {
        let result = fields("<city>Rome</city>").document("<added><name>Eve</name></added>");
        outside(instance, "city = 'Bergen'");
        let version = expect_conflict(instance.post("Edit", &result), &["city: Rome / Bergen"]);
        assert_eq!(stored(instance, "name, city"), "Ann|Bergen");
        instance.perform("Edit", &result.version(version));
        assert_eq!(instance.db().rows("select name, city from customers order by id"), ["Ann|Rome", "Eve|NULL"]);
    });
}

fn a_failing_force_push_comes_after_the_200(setup: Setup) {
    let body = format!("{EDIT} PUSH activity Again(inout c) by role Clerk; PUSH");
    for_each(shop(setup), &["refresh pushOnDemand", "doNotRefresh pushOnDemand"], &body, |_, instance| {
        outside(instance, "city = 'Bergen'");
        let answer = instance.perform("Edit", &fields("<city>Rome</city>").variable("note", "taken"));
        assert_eq!([answer.text("incident/@exception"), answer.variable("note")], ["PushConflict", "taken"]);
        assert_eq!([answer.field("c/city"), stored(instance, "city")], ["Rome", "Bergen"]);

        outside(instance, "city = 'Oslo'");
        assert_eq!(instance.retry().activities(), ["Again"]);
        assert_eq!(stored(instance, "city"), "Rome");

        let answer = instance.perform("Again", &fields("<credit>-1</credit>"));
        assert_eq!(answer.text("incident/@exception"), "SourceFailure");
        assert_eq!(stored(instance, "cast(credit as integer)"), "50");
    });
}
