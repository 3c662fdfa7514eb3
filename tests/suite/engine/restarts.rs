//! What an instance keeps when the server is killed or its app is edited.

use super::*;

on_each_database!(every_kind_of_state_survives_a_restart, an_instance_keeps_its_script_and_schemas);

const EVERYTHING: &str = "exception Rejected;
    process P(inout order : Order) {
      variables go : boolean = false(); documents log : any, item : any accessedBy stock doNotRefresh pushOnDemand;
      openDocument(item, 1);
      set $item/count = 4;
      parallel {
        branch { await $go; append $log/n = 'awaited'; }
        branch {
          for $line in $order/line {
            remove $order/line;
            try { call Pack(in line, inout log); } catch Rejected { append $log/n = 'rejected'; }
          }
          activity Release(out go) by role Clerk except performer(Weigh);
        }
      }
      forcePush(item);
    }
    process Pack(in l : Line, inout notes : any) {
      parallel for $field in $l/qty | $l/gift {
        variables name : string = concat($l/@sku, ':', local-name($field));
        activity Weigh(in field) by role Clerk;
        if not($field) { raise Rejected; }
        append $notes/n = $name;
      }
    }";

fn every_kind_of_state_survives_a_restart(setup: Setup) {
    let server = app(setup, EVERYTHING).serve();
    let order = "<order><line sku='a'><qty>1</qty><gift>false</gift></line><line sku='b'><qty>2</qty></line></order>";
    let (instance, ada) = (Instance::start_with(&server, "P", &document(order)), server.client("ada"));
    let restart = || {
        let before = instance.show();
        server.restart();
        assert_eq!(instance.show().body, before.body);
    };
    for expected in ["1", "false", "2"] {
        restart();
        assert_eq!(instance.fetch("Weigh").field("field"), expected);
        ada.complete(&instance.href("Weigh"), &Message::new()).expect(200);
    }
    restart();
    ada.complete(&instance.href("Release"), &variable("go", true)).problem(403, "forbidden");
    server.db().run("update stock set count = 3 where id = 1");
    assert_eq!(logged(&instance.perform("Release", &variable("go", true))), "a:qty rejected b:qty awaited");

    restart();
    instance.expect_incident("PushConflict", "count");
    server.db().run("update stock set count = 5 where id = 1");
    assert_eq!(instance.retry().state(), "completed");
    restart();
    assert_eq!(server.db().row("select count from stock where id = 1"), "4");
}

#[test]
fn the_versions_of_an_activity_survive_a_restart() {
    let server = serve(
        "process P() {
           documents item : any accessedBy stock refresh immediatePush;
           openDocument(item, 1);
           while true() { activity Edit(inout item) by role Clerk; }
         }",
    );
    let (instance, result) =
        (Instance::start(&server, "P"), |count| document(&format!("<item><count>{count}</count></item>")));
    server.db().run("update stock set count = 6");
    let fetched = instance.fetch("Edit").text("@version");
    server.restart();
    assert_eq!(instance.fetch("Edit").text("@version"), fetched);
    server.restart();
    instance.perform("Edit", &result(7));

    server.db().run("update stock set count = 8");
    let offered = instance.post("Edit", &result(9)).problem(409, "conflict").text("p:version");
    server.restart();
    instance.post("Edit", &result(9)).problem(409, "conflict");
    instance.perform("Edit", &result(9).version(offered));
    assert_eq!(server.db().row("select count from stock where id = 1"), "9");
}

fn an_instance_keeps_its_script_and_schemas(setup: Setup) {
    let edition = |app: App, name: &str, field: &str| {
        let script = format!(
            "process {name}(out edition : string) {{
               documents form : Form, item : any accessedBy stock;
               activity Fill(out form) by role Clerk page \"save.xsql\";
               call Finish(out edition);
               openDocument(item, 1);
             }}
             process Finish(out text : string) {{ set $text = '{field}'; }}"
        );
        let element = format!("<xs:element name='{field}' type='xs:string'/>");
        app.workflow(&script)
            .schema(&format!("<xs:complexType name='Form'><xs:sequence>{element}</xs:sequence></xs:complexType>"))
            .sql(&format!("create table saved_{field} (note text)"))
            .page("save", "", &format!("<xsql:insert-request table='saved_{field}'/>"))
    };
    let result = |field: &str| document(&format!("<form><{field}>x</{field}></form><row><note>n</note></row>"));
    let server = edition(app(setup, ""), "P", "first").serve();
    let first = Instance::start(&server, "P");
    edition(server.app().clone(), "P", "second");
    server.restart();
    let second = Instance::start(&server, "P");
    edition(server.app().clone(), "Renamed", "third")
        .sql("create table moved (id integer primary key, count integer); insert into moved values (1, 77)")
        .set("collections.stock.table", "moved");
    server.restart();

    server.admin().start("P", "late", &Message::new()).problem(404, "not-found");
    for (instance, field) in [(first, "first"), (second, "second")] {
        instance.post("Fill", &result("third")).problem(422, "invalid");
        let ended = instance.perform("Fill", &result(field));
        assert_eq!([ended.state(), ended.variable("edition"), ended.field("item/count")], ["completed", field, "77"]);
    }
    let saved = |field| server.db().row(&format!("select count(*) from saved_{field}"));
    assert_eq!(["first", "second", "third"].map(saved), ["0", "0", "2"]);
}
