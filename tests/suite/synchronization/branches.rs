//! Parallel branches that write one copy.

use super::*;

on_each_database!(
    changes_to_different_fields_all_survive,
    the_second_change_to_a_field_conflicts,
    under_overwrite_the_last_change_wins,
    a_result_does_not_undo_a_siblings_set,
    under_refresh_a_siblings_push_is_met_like_an_outside_change,
    each_branch_has_its_own_copy_of_what_it_declares,
);

const WRITABLE: [&str; 5] = [
    "refresh immediatePush",
    "refresh pushOnDemand",
    "doNotRefresh immediatePush",
    "doNotRefresh pushOnDemand",
    DIRECT,
];

const TWO_EDITS: &str = "openDocument(c, 7);
    parallel {
      branch { activity Left(inout c) by role Clerk; }
      branch { activity Right(inout c) by role Clerk; }
    }
    PUSH";

fn changes_to_different_fields_all_survive(setup: Setup) {
    let mut declarations = with_rule(&WRITABLE, "merge");
    declarations.extend(with_rule(&WRITABLE, "overwrite"));
    declarations.extend(with_rule(&WRITABLE[1..4], "fail"));
    for_each(shop(setup), &declarations, TWO_EDITS, |_, instance| {
        let shown = xml_of(&instance.fetch("Right"), "c");
        instance.perform("Left", &document(&shown.replace("Oslo", "Rome")));
        let ended = instance.perform("Right", &document(&shown.replace("111", "222")));
        assert_eq!([ended.state(), ended.field("c/city"), ended.field("c/phone")], ["completed", "Rome", "222"]);
        assert_eq!(stored(instance, "city, phone"), "Rome|222");
    });
}

fn the_second_change_to_a_field_conflicts(setup: Setup) {
    for_each(shop(setup), &WRITABLE, TWO_EDITS, |_, instance| {
        instance.perform("Left", &fields("<name>Anne</name><city>Rome</city>"));
        expect_conflict(instance.post("Right", &fields("<city>Rome</city>")), &["city: Rome / Rome"]);
        let result = fields("<name>Ann</name><city>Paris</city><phone>222</phone>");
        let version = expect_conflict(instance.post("Right", &result), &["city: Paris / Rome"]);
        assert_eq!(instance.perform("Right", &result.version(version)).state(), "completed");
        assert_eq!(stored(instance, "name, city, phone"), "Anne|Paris|222");
    });
}

fn under_overwrite_the_last_change_wins(setup: Setup) {
    for_each(shop(setup), &with_rule(&WRITABLE, "overwrite"), TWO_EDITS, |_, instance| {
        instance.perform("Left", &fields("<city>Rome</city>"));
        instance.perform("Right", &fields("<city>Paris</city>"));
        assert_eq!(stored(instance, "city"), "Paris");
    });
}

fn a_result_does_not_undo_a_siblings_set(setup: Setup) {
    let body = "openDocument(c, 7);
        parallel {
          branch { activity Edit(inout c) by role Clerk; }
          branch { set $c/credit = $c/credit - 5; PUSH set $c/name = 'Anne'; }
        }
        PUSH";
    for_each(shop(setup), &WRITABLE, body, |_, instance| {
        let shown = xml_of(&instance.fetch("Edit"), "c");
        assert_eq!(instance.perform("Edit", &document(&shown.replace("Oslo", "Rome"))).state(), "completed");
        assert_eq!(stored(instance, "name, city, cast(credit as integer)"), "Anne|Rome|45");
    });
}

fn under_refresh_a_siblings_push_is_met_like_an_outside_change(setup: Setup) {
    let body = "openDocument(c, 7);
        parallel {
          branch { activity Edit(inout c) by role Clerk; PUSH }
          branch { set $c/city = 'Rome'; PUSH }
        }";
    let declarations = ["refresh immediatePush onConflict fail", "refresh pushOnDemand"];
    for_each(shop(setup), &declarations, body, |declaration, instance| {
        if declaration.ends_with("fail") {
            expect_conflict(instance.post("Edit", &fields("<phone>222</phone>")), &["city: Oslo / Rome"]);
        } else {
            instance.perform("Edit", &fields("<city>Paris</city>"));
            instance.expect_incident("PushConflict", "city");
        }
        assert_eq!(stored(instance, "city, phone"), "Rome|111");
    });
}

fn each_branch_has_its_own_copy_of_what_it_declares(setup: Setup) {
    let server = shop(setup)
        .sql("insert into customers (id, name) values (1, 'A'), (2, 'B'), (3, 'C')")
        .workflow(
            "process P(in list : any) {
               parallel for $id in $list/id {
                 documents c : Customer accessedBy customers doNotRefresh pushOnDemand;
                 openDocument(c, $id);
                 activity Edit(inout c) by role Clerk;
                 forcePush(c);
               }
             }",
        )
        .serve();
    let instance = Instance::start_with(&server, "P", &document("<list><id>3</id><id>1</id><id>2</id></list>"));
    for href in instance.show().texts("activity/@href").iter().rev() {
        let name = server.admin().get(href).field("c/name");
        server.admin().complete(href, &fields(&format!("<city>{name}-town</city>"))).expect(200);
    }
    instance.completed();
    assert_eq!(server.db().rows("select id, city from customers order by id"), ["1|A-town", "2|B-town", "3|C-town"]);
}
