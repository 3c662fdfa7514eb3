//! What a result is measured against, and that fetching changes nothing.

use super::*;

on_each_database!(
    a_result_is_measured_against_the_version_that_it_echoes,
    without_a_version_it_is_measured_against_what_its_caller_fetched,
    fields_sent_back_as_shown_undo_nothing,
    an_activity_keeps_a_bounded_number_of_versions,
    fetching_does_not_change_how_an_instance_ends,
    showing_an_instance_or_its_history_is_no_read,
    an_activity_may_change_only_its_listed_fields,
    the_key_cannot_be_changed,
);

const REFRESHING: [&str; 2] = ["refresh immediatePush", DIRECT];
const EDIT: &str = "openDocument(c, 7); activity Edit(inout c) by role Clerk; PUSH";

fn a_result_is_measured_against_the_version_that_it_echoes(setup: Setup) {
    for_each(shop(setup), &REFRESHING, EDIT, |_, instance| {
        let version = || instance.fetch("Edit").text("@version");
        let oslo = version();
        assert_eq!(version(), oslo);
        outside(instance, "city = 'Bergen'");
        let bergen = version();
        outside(instance, "city = 'Alta'");
        version();
        outside(instance, "city = 'Bergen'");

        let result = fields("<city>Rome</city>");
        expect_conflict(instance.post("Edit", &result.clone().version(oslo)), &["city: Rome / Bergen"]);
        instance.post("Edit", &result.clone().version("made-up")).problem(409, "unknown-version");
        instance.perform("Edit", &result.version(bergen));
        assert_eq!(stored(instance, "city"), "Rome");
    });
}

fn without_a_version_it_is_measured_against_what_its_caller_fetched(setup: Setup) {
    for_each(shop(setup), &REFRESHING, EDIT, |_, instance| {
        let (href, result) = (instance.href("Edit"), fields("<city>Rome</city>"));
        let (ada, bob) = (instance.client("ada"), instance.client("bob"));
        outside(instance, "city = 'Alta'");
        bob.get(&href).expect(200);
        outside(instance, "city = 'Bergen'");
        ada.get(&href).expect(200);

        expect_conflict(instance.post("Edit", &result), &["city: Rome / Bergen"]);
        expect_conflict(bob.complete(&href, &result), &["city: Rome / Bergen"]);
        ada.complete(&href, &result).expect(200);
        assert_eq!(stored(instance, "city"), "Rome");
    });
}

fn fields_sent_back_as_shown_undo_nothing(setup: Setup) {
    let declarations = [&IMMEDIATE[..], &["refresh pushOnDemand", "doNotRefresh pushOnDemand"]].concat();
    for_each(shop(setup), &declarations, EDIT, |_, instance| {
        outside(instance, "city = 'Bergen'");
        let shown = xml_of(&instance.fetch("Edit"), "c");
        outside(instance, "city = 'Alta', credit = 70, active = false");
        // The same values in another spelling, as a client with typed fields sends them.
        let respelt = shown.replace("50.00", "50").replace(">true<", ">1<").replace("<name>", "<name xsi:nil='false'>");
        assert_eq!(instance.perform("Edit", &document(&respelt.replace("111", "222"))).state(), "completed");
        let columns = "city, phone, cast(credit as integer), cast(active as integer)";
        assert_eq!(stored(instance, columns), "Alta|222|70|0");
    });
}

fn an_activity_keeps_a_bounded_number_of_versions(setup: Setup) {
    for_each(shop(setup), &["refresh immediatePush"], EDIT, |_, instance| {
        let (href, admin, ada) = (instance.href("Edit"), instance.admin(), instance.client("ada"));
        let version_after = |client: &Client, phone: usize| {
            outside(instance, &format!("phone = '{phone}'"));
            client.get(&href).expect(200).text("@version")
        };
        version_after(&ada, 1000);
        let versions: Vec<_> = (0..66).map(|phone| version_after(&admin, phone)).collect();

        let result = fields("<phone>x</phone>");
        admin.complete(&href, &result.clone().version(&versions[0])).problem(409, "unknown-version");
        expect_conflict(admin.complete(&href, &result.clone().version(&versions[1])), &["phone: x / 65"]);
        ada.complete(&href, &fields("<city>Rome</city><phone>1000</phone>")).expect(200);
        assert_eq!(stored(instance, "city, phone"), "Rome|65");
    });
}

fn fetching_does_not_change_how_an_instance_ends(setup: Setup) {
    // A pull into the copy would discard the unpushed phone, and hide the conflict over the city.
    let body = "variables conflicted : boolean = false(); openDocument(c, 7);
        parallel {
          branch { activity Look(in c) by role Clerk; }
          branch { activity Write() by role Clerk; set $c/phone = '222'; }
        }
        PUSH
        try { set $c/city = 'Rome'; PUSH } catch PushConflict { set $conflicted = true(); }";
    for fetches in [false, true] {
        for_each(shop(setup), &["refresh pushOnDemand", "refresh immediatePush"], body, |_, instance| {
            instance.pass("Write");
            outside(instance, "city = 'Bergen'");
            if fetches {
                let before = instance.show();
                assert_eq!(instance.fetch("Look").field("c/city"), "Bergen");
                assert_eq!(instance.show().body, before.body);
            }
            assert_eq!(instance.pass("Look").variable("conflicted"), "true");
            assert_eq!(stored(instance, "city, phone"), "Bergen|222");
        });
    }
}

fn showing_an_instance_or_its_history_is_no_read(setup: Setup) {
    let body = "openDocument(c, 7); set $c/phone = '222'; activity Pause() by role Clerk; PUSH";
    for_each(shop(setup), &["refresh pushOnDemand", DIRECT], body, |_, instance| {
        let history = instance.history();
        outside(instance, "city = 'Bergen'");
        let shown = instance.show();
        assert_eq!([shown.field("c/city"), shown.field("c/phone")], ["Oslo", "222"]);
        assert_eq!(instance.history().body, history.body);
        instance.pass("Pause");
        assert_eq!(stored(instance, "city, phone"), "Bergen|222");
    });
}

fn an_activity_may_change_only_its_listed_fields(setup: Setup) {
    let body = "openDocument(c, 7); activity Edit(inout c(city, phone)) by role Clerk; PUSH";
    for_each(shop(setup), &["refresh immediatePush", "doNotRefresh pushOnDemand"], body, |_, instance| {
        for forbidden in ["<credit>900</credit>", "<credit xsi:nil='true'/>", "<credit/>"] {
            let result = fields(&format!("<city>Rome</city>{forbidden}"));
            instance.post("Edit", &result).problem(422, "invalid").mentions("credit");
        }
        instance.post("Edit", &fields("<undeclared>x</undeclared>")).problem(422, "invalid").mentions("undeclared");
        assert_eq!(stored(instance, "city"), "Oslo");

        let shown = xml_of(&instance.fetch("Edit"), "c");
        outside(instance, "credit = 70");
        instance.perform("Edit", &document(&shown.replace("Oslo", "Rome")));
        assert_eq!(stored(instance, "city, cast(credit as integer)"), "Rome|70");
    });
}

fn the_key_cannot_be_changed(setup: Setup) {
    let body = format!("{EDIT} set $c/id = 7; set $c/id = 8; PUSH");
    let declarations = ["refresh immediatePush", "doNotRefresh pushOnDemand onConflict overwrite", DIRECT];
    for_each(shop(setup), &declarations, &body, |_, instance| {
        for key in ["<id>8</id>", "<id xsi:nil='true'/>", "<id/>"] {
            instance.post("Edit", &fields(&format!("{key}<city>Rome</city>"))).problem(422, "invalid").mentions("id");
        }
        instance.perform("Edit", &fields("<id>007</id><phone>222</phone>"));
        instance.expect_incident("InvalidDocument", "key");
        assert_eq!(stored(instance, "id, city, phone"), "7|Oslo|222");
    });
}
