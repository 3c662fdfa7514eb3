//! `xsql:dml`, and what COMMIT and ROLLBACK mean in a page.

use mediator_tests::{App, Database, Message, Setup, eventually, on_each_database, on_each_plugin};

use super::changing::{PUBLIC, app, counts, items, post, submit};
use super::encoded;
use crate::commit::faults::kill_at;

on_each_database!(
    commit_changes_nothing,
    rollback_undoes_the_page,
    all_or_nothing,
    a_source_that_follows_repeats_the_writes_of_its_page
);
on_each_plugin!(statements_count_their_rows, a_page_sees_the_tables_that_it_alters);

const ADD: &str = "<xsql:dml>insert into items (id) values ({@id})</xsql:dml>";
const COUNT: &str = "<xsql:query>select count(*) as n from items</xsql:query>";

fn statements_count_their_rows(setup: Setup) {
    let page = "<xsql:dml bind-params='qty' commit='yes'>update items set name = '{@name}' where qty = ?;</xsql:dml>
      <xsql:dml>begin delete from items where id = 3; insert into items (id) values (4), (5); end;</xsql:dml>";
    let server = app(setup).page("run", PUBLIC, page).serve();
    server.admin().get("/run.xsql?qty=3&name=a").expect(405);
    let reply = submit(&server, "run", &format!("qty=3&name={}", encoded("'; drop --")));
    assert_eq!(reply.texts("//@action"), ["xsql:dml", "xsql:dml"]);
    assert_eq!(counts(reply), ["2", "3"]);
    assert_eq!(
        items(&server),
        ["1|'; drop --|2025-04-07|3", "2|'; drop --|NULL|3", "4|NULL|NULL|NULL", "5|NULL|NULL|NULL"]
    );
}

fn commit_changes_nothing(setup: Setup) {
    let commit = "<xsql:dml>COMMIT</xsql:dml>";
    let server = app(setup)
        .page("once", PUBLIC, &format!("{ADD}{commit}"))
        .page("twice", PUBLIC, &format!("{ADD}{commit}{ADD}"))
        .page("list", PUBLIC, &format!("<xsql:insert-request table='items'/>{commit}{COUNT}"))
        .serve();
    submit(&server, "twice", "id=4").problem(422, "source-refused");
    assert_eq!(counts(submit(&server, "once", "id=4")), ["1"]);
    assert_eq!(server.admin().get("/list.xsql").expect(200).text("//n"), "4");
}

fn rollback_undoes_the_page(setup: Setup) {
    let page = format!(
        "{ADD}{COUNT}<xsql:if-param name='trial' exists='yes'><xsql:dml>rollback work</xsql:dml></xsql:if-param>
         <xsql:dml>delete from items where id = 1</xsql:dml>{COUNT}"
    );
    let inner = "<xsql:dml>delete from items where id = 2</xsql:dml><xsql:include-xsql href='run.xsql'/>";
    let server = app(setup).page("run", PUBLIC, &page).page("outer", PUBLIC, inner).serve();
    let before = items(&server);
    for (page, seen) in [("run", ["4", "3"]), ("outer", ["3", "3"])] {
        let reply = submit(&server, page, "id=4&trial=yes").expect(200);
        assert_eq!((reply.texts("//n"), reply.count("//@rows")), (seen.map(String::from).into(), 0));
        assert_eq!(items(&server), before);
    }
    assert_eq!(counts(submit(&server, "run", "id=4")), ["1", "1"]);
    assert_eq!(server.db().rows("select id from items order by id"), ["2", "3", "4"]);
}

fn all_or_nothing(setup: Setup) {
    let page = "<xsql:dml error-param='failed' commit='no'>update items set qty = 0</xsql:dml>
      <xsql:insert-request table='items' error-param='failed' commit='no'/>
      <xsql:dml error-param='failed' commit='yes'>delete from items where id = 3</xsql:dml>
      <xsql:if-param name='failed' exists='yes'><xsql:dml>ROLLBACK</xsql:dml><undone/></xsql:if-param>";
    let server = app(setup).page("run", PUBLIC, page).serve();
    let before = items(&server);
    let reply = post(&server, "run", "<row><id>1</id></row>").expect(422);
    assert_eq!(["//xsql-error", "//undone", "//@rows"].map(|path| reply.count(path)), [1, 1, 0]);
    assert_eq!(items(&server), before);
    assert_eq!(counts(post(&server, "run", "<row><id>4</id></row>")), ["3", "1", "1"]);
}

fn a_page_sees_the_tables_that_it_alters(setup: Setup) {
    let (insert, list) = ("<xsql:insert-request table='t'/>", "<xsql:query>select * from t</xsql:query>");
    let remake = format!(
        "{list}<xsql:dml>drop table t</xsql:dml><xsql:dml>create table t (code text, more integer)</xsql:dml>{insert}{list}"
    );
    let server = App::new(setup)
        .sql("create table t (code integer)")
        .page("add", PUBLIC, &format!("{insert}{list}"))
        .page("remake", PUBLIC, &remake)
        .page("fail", PUBLIC, &format!("{remake}<xsql:query>select missing from t</xsql:query>"))
        .serve();
    let codes = |page| post(&server, page, "<row><code>007</code></row>").expect(200).texts("ROWSET[last()]//code");
    assert_eq!(codes("add"), ["7"]);
    post(&server, "fail", "<row><code>007</code></row>").problem(500, "source-failed").mentions("missing");
    assert_eq!(codes("add"), ["7", "7"]);
    assert_eq!(codes("remake"), ["007"]);
    assert_eq!(codes("add"), ["007", "007"]);
}

fn a_source_that_follows_repeats_the_writes_of_its_page(setup: Setup) {
    let workflow = r#"process Count() {
      documents item : any accessedBy items doNotRefresh immediatePush;
      openDocument(item, 1);
      activity Stock(inout item) by role admin page "stock.xsql";
    }"#;
    let page = "<page xmlns:xsql='urn:oracle-xsql' connection='second'>
      <xsql:update-request table='stock' key-columns='id'/><xsql:dml>update stock set n = n + 1</xsql:dml>
    </page>";
    let second = Database::new(setup.source);
    second.run(
        "create table stock (id integer, n integer, note text, twice integer generated always as (n * 2) stored);
         insert into stock values (1, 0, 'a\u{1A}'), (2, 0, 'b')",
    );
    let app = app(setup).collection("items", "id").workflow(workflow).file("pages/stock.xsql", page);
    let server = app
        .set("sources.second.plugin", setup.source.name())
        .set("sources.second.url", second.url())
        .set("sources.second.timeout", "30s")
        .serve();
    let stock = server.admin().start("Count", "c", &Message::new()).expect(201).href("Stock");
    let row = "<row><id>1</id><n>5</n><note>a\u{FFFD}</note><twice>0</twice></row>";
    let result = Message::new().document(format!("<item><qty>8</qty></item>{row}")).to_result();
    kill_at(&server, "decided", || server.admin().try_post(&stock, &result));
    let stored = || second.rows("select n, note from stock order by id");
    assert_eq!((items(&server)[0].as_str(), stored()), ("1|lamp|2025-04-07|8", vec!["0|a\u{1A}".into(), "0|b".into()]));
    server.restart();
    eventually("the step", || (server.admin().get("/workflows/Count/c").state() == "completed").then_some(()));
    assert_eq!(stored(), ["6|a\u{1A}", "1|b"]);
}

#[test]
fn postgres_runs_blocks_and_procedures() {
    let server = app(Setup::POSTGRES)
        .sql("create procedure restock(item integer, n integer) language sql as 'update items set qty = n where id = item'")
        .page("call", PUBLIC, "<xsql:dml>call restock({@id}, {@qty})</xsql:dml>")
        .page("block", PUBLIC, "<xsql:dml>do $$ begin delete from items where id = 1; delete from items where id = 2; end $$</xsql:dml>")
        .page("ends", PUBLIC, "<xsql:dml>do $$ begin delete from items; commit; end $$</xsql:dml>")
        .serve();
    counts(submit(&server, "call", "id=3&qty=9"));
    counts(submit(&server, "block", ""));
    submit(&server, "ends", "").expect(500);
    assert_eq!(items(&server), ["3|NULL|NULL|9"]);
}

#[test]
fn check_refuses_what_cannot_work() {
    for (action, message) in [
        ("<xsql:dml>do $$ begin delete from t where id = {@id}; end $$</xsql:dml>", "cannot be bound"),
        ("<xsql:dml>savepoint a</xsql:dml>", "one transaction"),
        ("<xsql:dml>rollback to a</xsql:dml>", "one transaction"),
        ("<xsql:update-request table='t'/>", "key-columns"),
        ("<xsql:insert-request table='t' key-columns='id'/>", "takes no `key-columns`"),
        ("<xsql:delete-request table='t' key-columns=''/>", "names no column"),
        ("<xsql:insert-request table='{@t}'/>", "listed values"),
        ("<xsql:insert-param table='t'/>", "`name`"),
    ] {
        let checked = App::new(Setup::SQLITE).page("a", PUBLIC, action).check().expect(1);
        assert!(format!("{}{}", checked.stdout, checked.stderr).contains(message), "{action}: {checked:?}");
    }
}

#[test]
fn a_result_cannot_end_its_transaction_or_alter_tables() {
    let workflow = r#"process P() { activity A() by role admin page "a.xsql"; }"#;
    for sql in ["commit", "rollback", "create table t (id integer)", "truncate t"] {
        let dml = format!("<xsql:dml>{sql}</xsql:dml>");
        let app = || App::new(Setup::SQLITE);
        app().page("a", PUBLIC, &dml).check().expect(0);
        for app in [
            app().workflow(workflow).page("a", "", &dml),
            app().page("a", PUBLIC, &format!("{dml}<xsql:mlite-ctrl-put/>")),
            app().workflow(workflow).page("a", "", "<xsql:include-xsql href='b.xsql'/>").page("b", PUBLIC, &dml),
        ] {
            let checked = app.check().expect(1);
            assert!(
                format!("{}{}", checked.stdout, checked.stderr).contains("an activity's result"),
                "{sql}: {checked:?}"
            );
        }
    }
}
