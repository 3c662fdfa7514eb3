//! Values on their way from a row to a performer and back.

use super::*;

on_each_database!(
    nil_empty_and_absent_differ,
    nil_in_a_new_document_is_not_the_default,
    a_nillable_field_may_be_null,
    another_spelling_of_a_column_cannot_hide_a_conflict,
    a_script_writes_null_and_the_empty_string,
    numbers_and_times_travel_unchanged,
    the_stand_in_for_an_illegal_character_is_not_pushed,
    a_date_stands_for_a_timestamp_at_midnight,
    column_names_are_escaped,
    a_type_gives_fields_their_namespace_spelling_and_order,
    text_keys_and_values_stay_text,
    what_the_source_does_to_a_push_comes_into_the_copy,
);

const RULES: [&str; 3] = ["merge", "fail", "overwrite"];

/// Serves a process for each rule, named after it, that offers the row with the key `key` for editing again and again.
fn editor(app: App, table: &str, key: &str) -> Server {
    let process = |rule| {
        format!(
            "process {rule}(in key : string) {{
               documents c : any accessedBy things doNotRefresh immediatePush onConflict {rule};
               openDocument(c, $key);
               while true() {{ activity Edit(inout c) by role Clerk; }}
             }}"
        )
    };
    let app = app.collection("things", key).set("collections.things.table", table);
    app.workflow(&RULES.map(process).concat()).serve()
}

fn nil_empty_and_absent_differ(setup: Setup) {
    let body = "openDocument(c, 7); while true() { activity Edit(inout c) by role Clerk; }";
    for_each(shop(setup), &["refresh immediatePush", "doNotRefresh immediatePush"], body, |_, instance| {
        for (sent, row, shown) in [
            ("", "Oslo|111|50", "city phone credit"),
            ("<city/>", "|111|50", "city phone credit"),
            ("<phone xsi:nil='true'/>", "|NULL|50", "city credit"),
            ("<city xsi:nil='1'/><credit/>", "NULL|NULL|NULL", ""),
            ("<city xsi:nil='true'/><phone> </phone><credit> 5 </credit>", "NULL| |5", "phone credit"),
        ] {
            instance.perform("Edit", &fields(sent));
            assert_eq!(stored(instance, "city, phone, cast(credit as integer)"), row, "{sent}");
            let fetched = instance.fetch("Edit");
            let is_there = |field: &&str| fetched.count(&format!("business-data/c/{field}")) == 1;
            assert_eq!(["city", "phone", "credit"].into_iter().filter(is_there).collect::<Vec<_>>().join(" "), shown);
        }
        for refused in ["<name xsi:nil='true'/>", "<active/>", "<city xsi:nil='true'>Rome</city>", "<city/><city/>"] {
            instance.post("Edit", &fields(refused)).problem(422, "invalid");
        }
    });
}

fn nil_in_a_new_document_is_not_the_default(setup: Setup) {
    let body = "activity New(out c) by role Clerk; PUSH";
    for (sent, credit) in [("", "100"), ("<credit xsi:nil='true'/>", "NULL"), ("<id/><credit/>", "NULL")] {
        for_each(shop(setup), &["refresh immediatePush", "doNotRefresh pushOnDemand"], body, |_, instance| {
            instance.db().run("delete from customers");
            instance.perform("New", &fields(&format!("<name>Bo</name><active>true</active>{sent}")));
            instance.completed();
            assert_eq!(stored(instance, "cast(credit as integer)"), credit, "{sent}");
        });
    }
}

fn a_nillable_field_may_be_null(setup: Setup) {
    let server = driver::app(setup)
        .sql("create table things (id int primary key, a text, b text, c text); insert into things values (1, null, 'b', 'c')")
        .collection("things", "id")
        .schema(
            "<xs:complexType name='Thing'><xs:sequence>
               <xs:element name='id' type='xs:integer'/>
               <xs:element name='a' type='xs:string' nillable='true'/>
               <xs:element name='b' type='xs:string' nillable='true'/>
               <xs:element name='c' type='xs:string'/>
             </xs:sequence></xs:complexType>",
        )
        .workflow(
            "process P(in given : Thing) {
               documents c : Thing accessedBy things refresh immediatePush;
               openDocument(c, $given/id);
               activity Edit(inout c) by role Clerk;
             }",
        )
        .serve();
    let given = document("<given><id>1</id><a xsi:nil='true'/><b>x</b><c>x</c></given>");
    let instance = Instance::start_with(&server, "P", &given);
    assert_eq!(xml_of(&instance.fetch("Edit"), "c"), "<c><id>1</id><b>b</b><c>c</c></c>");
    instance.post("Edit", &fields("<c xsi:nil='true'/>")).problem(422, "invalid");
    instance.perform("Edit", &fields("<b xsi:nil='true'/>"));
    assert_eq!(server.db().row("select a, b, c from things"), "NULL|NULL|c");
}

fn another_spelling_of_a_column_cannot_hide_a_conflict(setup: Setup) {
    let table = "create table things (id integer primary key, note text); insert into things values (1, null)";
    let server = editor(driver::app(setup).sql(table), "things", "id");
    let instance = Instance::start_with(&server, "merge", &variable("key", 1));
    instance.fetch("Edit");
    server.db().run("update things set note = 'theirs'");
    let refusal = instance.post("Edit", &fields("<NOTE>mine</NOTE>")).problem(422, "source-refused");
    assert!(refusal.text("p:detail").contains("must be spelt <note>"), "{refusal:?}");
    assert_eq!(server.db().row("select note from things"), "theirs");
}

fn a_script_writes_null_and_the_empty_string(setup: Setup) {
    let body = "openDocument(c, 7); remove $c/credit; set $c/city = ''; set $c/phone = $c/credit; PUSH";
    for_each(shop(setup), &["refresh immediatePush", "doNotRefresh pushOnDemand"], body, |_, instance| {
        instance.completed();
        assert_eq!(stored(instance, "city, phone, credit"), "|NULL|NULL");
    });
}

fn numbers_and_times_travel_unchanged(setup: Setup) {
    // SQLite holds a decimal as a double, so it gets one that a double can tell from its neighbours.
    let (amount, binary, bytes) = match setup.source {
        Kind::Sqlite => ("1234567890.1230", "blob", "x'00ff10'"),
        Kind::Postgres => ("12345678901234567890123.4560", "bytea", "'\\x00ff10'"),
    };
    let app = driver::app(setup).sql(&format!(
        "create table things (id bigint primary key, note text, amount numeric(30,4), ratio double precision,
           day date, at timestamp, zoned timestamptz, clock time, flag boolean, bytes {binary});
         insert into things values (9007199254740993, 'n', {amount}, 0.30000000000000004, '2024-02-29',
           '2025-03-30 02:30:00.123456', '2025-10-26 02:30:00+02:00', '23:59:59', false, {bytes})"
    ));
    let server = editor(app, "things", "id");
    let values = "select amount, ratio, day, at, zoned, clock, flag, bytes from things";
    let (before, key) = (server.db().row(values), variable("key", "9007199254740993"));
    for rule in RULES {
        let instance = Instance::start_with(&server, rule, &key);
        let shown = instance.fetch("Edit");
        let expected = ["9007199254740993", amount, "0.30000000000000004", "2024-02-29", "2025-03-30T02:30:00.123456"];
        assert_eq!(["id", "amount", "ratio", "day", "at"].map(|field| shown.field(&format!("c/{field}"))), expected);
        instance.perform("Edit", &document(&xml_of(&shown, "c").replace("<note>", "<note>more ")));
        assert_eq!(server.db().row(values), before);
    }

    let instance = Instance::start_with(&server, "overwrite", &key);
    let shown = xml_of(&instance.fetch("Edit"), "c");
    server.db().run("delete from things");
    assert_eq!(xml_of(&instance.perform("Edit", &document(&shown)), "c"), shown, "after writing every value");
}

fn the_stand_in_for_an_illegal_character_is_not_pushed(setup: Setup) {
    let app = driver::app(setup).sql(
        "create table things (id integer primary key, legacy text, note text);
         insert into things values (1, 'end\u{1a}', 'n')",
    );
    let server = editor(app, "things", "id");
    for rule in RULES {
        let instance = Instance::start_with(&server, rule, &variable("key", 1));
        let shown = instance.fetch("Edit");
        assert_eq!(shown.field("c/legacy"), "end\u{fffd}");
        instance.perform("Edit", &document(&xml_of(&shown, "c").replace("<note>", "<note>+")));
        assert_eq!(server.db().row("select legacy from things"), "end\u{1a}");
    }
    Instance::start_with(&server, "merge", &variable("key", 1)).perform("Edit", &fields("<legacy>end</legacy>"));
    assert_eq!(server.db().row("select legacy, note from things"), "end|+++n");
}

fn a_date_stands_for_a_timestamp_at_midnight(setup: Setup) {
    let server = driver::app(setup)
        .sql(
            "create table things (id integer primary key, day timestamp);
             insert into things values (1, '2021-01-01 00:00:00'), (2, '2021-01-01 00:00:00.5')",
        )
        .collection("things", "id")
        .schema(
            "<xs:complexType name='Thing'><xs:sequence>
               <xs:element name='id' type='xs:integer'/><xs:element name='day' type='xs:date'/>
             </xs:sequence></xs:complexType>",
        )
        .workflow(
            "process P(in key : integer) {
               documents c : Thing accessedBy things;
               openDocument(c, $key);
               activity Edit(inout c) by role Clerk;
             }",
        )
        .serve();
    let instance = Instance::start_with(&server, "P", &variable("key", 1));
    assert_eq!(instance.fetch("Edit").field("c/day"), "2021-01-01");
    instance.post("Edit", &fields("<day>2021-02-03-05:00</day>")).problem(422, "source-refused").mentions("offset");
    instance.perform("Edit", &fields("<day>2021-02-03</day>"));
    assert_eq!(server.db().row("select cast(day as text) from things where id = 1"), "2021-02-03 00:00:00");

    Instance::start_with(&server, "P", &variable("key", 2));
    assert!(server.admin().get("/incidents").expect(200).body.contains("InvalidDocument"));
}

fn column_names_are_escaped(setup: Setup) {
    let app = driver::app(setup).sql(
        r#"create table "Order Lines" ("Line No" integer primary key, "Unit Price" integer, "2nd" text,
             "select" text, "a""b" text, "Größe" text);
           insert into "Order Lines" values (1, 5, 'b', 's', 'q', 'g')"#,
    );
    let server = editor(app, "Order Lines", "Line No");
    let instance = Instance::start_with(&server, "merge", &variable("key", 1));
    let row = |price, mark| {
        format!(
            "<c><Line_x0020_No>1</Line_x0020_No><Unit_x0020_Price>{price}</Unit_x0020_Price>\
             <_x0032_nd>b{mark}</_x0032_nd><select>s{mark}</select><a_x0022_b>q{mark}</a_x0022_b>\
             <Größe>g{mark}</Größe></c>"
        )
    };
    assert_eq!(xml_of(&instance.fetch("Edit"), "c"), row(5, ""));
    instance.perform("Edit", &document(&row(6, "!")));
    assert_eq!(server.db().row(r#"select * from "Order Lines""#), "1|6|b!|s!|q!|g!");

    instance.post("Edit", &fields("<Line_x0020_No>2</Line_x0020_No>")).problem(422, "invalid").mentions("key");
    instance.post("Edit", &fields("<nowhere>x</nowhere>")).expect(422).mentions("nowhere");
}

fn a_type_gives_fields_their_namespace_spelling_and_order(setup: Setup) {
    let schema = "<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema' targetNamespace='urn:shop'
                             elementFormDefault='qualified'>
          <xs:complexType name='Customer'><xs:sequence>
            <xs:element name='Phone' type='xs:string' minOccurs='0'/>
            <xs:element name='City' type='xs:string' minOccurs='0'/>
            <xs:element name='ID' type='xs:integer'/>
          </xs:sequence></xs:complexType>
        </xs:schema>";
    let body = "openDocument(c, 7); remove $c/Phone; PUSH
        activity Edit(inout c) by role Clerk; PUSH
        set $c/Phone = $c/City; PUSH";
    let app = shop(setup).file("schemas/main.xsd", schema);
    for_each(app, &["refresh immediatePush", "doNotRefresh pushOnDemand"], body, |_, instance| {
        let ended = instance.perform("Edit", &document(&xml_of(&instance.fetch("Edit"), "c").replace("Oslo", "Rome")));
        assert_eq!(ended.texts("business-data/c/*[namespace-uri() = 'urn:shop']"), ["Rome", "Rome", "7"]);
        assert_eq!(stored(instance, "name, city, phone"), "Ann|Rome|Rome");
    });
}

fn text_keys_and_values_stay_text(setup: Setup) {
    let app = driver::app(setup).sql(
        "create table things (code text primary key, note text);
         insert into things values ('007', 'padded'), ('7', 'plain'), (' o''brien; -- ', 'odd')",
    );
    let server = editor(app, "things", "code");
    for (key, note) in [("007", "padded"), ("7", "plain"), (" o'brien; -- ", "odd")] {
        let instance = Instance::start_with(&server, "merge", &variable("key", key));
        assert_eq!(instance.fetch("Edit").field("c/note"), note);
        let answer = instance.perform("Edit", &fields(&format!("<note> '{note}' &lt;&amp;&#13;\n\\ $1 ? 🙂</note>")));
        let expected = format!(" '{note}' <&\r\n\\ $1 ? 🙂");
        assert_eq!(answer.field("c/note"), expected);
        assert_eq!(server.db().row(&format!("select note from things where note like '%{note}%'")), expected);
    }
}

fn what_the_source_does_to_a_push_comes_into_the_copy(setup: Setup) {
    let trigger = match setup.source {
        Kind::Sqlite => {
            "create trigger tidy after update of city on customers
             begin update customers set city = upper(new.city), credit = new.credit + 1; end"
        }
        Kind::Postgres => {
            "create function tidy() returns trigger language plpgsql
             as 'begin new.city := upper(new.city); new.credit := new.credit + 1; return new; end';
             create trigger tidy before update of city on customers for each row execute function tidy()"
        }
    };
    let body = "openDocument(c, 7); activity Pause() by role Clerk;
        set $c/city = 'Rome'; PUSH
        set $c/city = concat($c/city, ' east'); PUSH";
    let declarations = ["doNotRefresh immediatePush", "doNotRefresh pushOnDemand"];
    for_each(shop(setup).sql(trigger), &declarations, body, |_, instance| {
        outside(instance, "phone = '222'");
        let ended = instance.pass("Pause");
        assert_eq!(["c/city", "c/credit", "c/phone"].map(|field| ended.field(field)), ["ROME EAST", "52.00", "111"]);
        assert_eq!(stored(instance, "city, phone"), "ROME EAST|222");
    });
}
