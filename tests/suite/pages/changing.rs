//! Updates and deletions of posted rows, and the shapes in which rows can be posted.

use mediator_tests::{App, Kind, Message, Reply, Server, Setup, on_each_database};

use super::encoded;

on_each_database!(
    an_update_sets_what_is_posted,
    no_row_changes_the_whole_table,
    null_keys_match_only_when_stated,
    a_deletion_matches_keys_or_every_value,
    a_view_counts_its_rows,
    the_stand_in_is_never_written_over_the_original,
    generated_columns_are_compared,
    an_attribute_of_a_value_is_not_dropped,
    what_stands_around_rows_is_not_dropped,
    a_form_is_a_row,
    a_field_replaces_its_namesake_in_the_address,
    repeated_fields_are_rows,
    a_parameter_holds_rows,
    a_transform_makes_rows,
    dates_follow_their_pattern,
    empty_can_be_null,
    listed_parameters_choose_table_and_columns,
    errors_name_row_and_column,
    a_result_updates_and_deletes,
    an_order_is_taken_from_a_result,
    many_rows_go_in_batches
);

const TABLES: &str = "
  create table items (id integer primary key, name varchar(12), due date, qty integer, done boolean);
  insert into items values (1, 'lamp', '2025-04-07', 3, false), (2, 'desk', null, 3, false), (3, null, null, 5, true)";
const ITEMS: [&str; 3] = ["1|lamp|2025-04-07|3", "2|desk|NULL|3", "3|NULL|NULL|5"];
pub const PUBLIC: &str = "m:public='yes'";
const XSI: &str = "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'";

pub fn app(setup: Setup) -> App {
    App::new(setup)
        .sql(TABLES)
        .page("insert", PUBLIC, "<xsql:insert-request table='items' commit='no' commit-batch-size='2'/>")
        .page("update", PUBLIC, "<xsql:update-request table='items' key-columns='id'/>")
        .page("delete", PUBLIC, "<xsql:delete-request table='items'/>")
}

pub fn items(server: &Server) -> Vec<String> {
    server.db().rows("select id, name, due, qty from items order by id")
}

pub fn post(server: &Server, page: &str, document: &str) -> Reply {
    server.admin().post(&format!("/{page}.xsql"), document)
}

pub fn submit(server: &Server, page: &str, form: &str) -> Reply {
    server.admin().request("POST", &format!("/{page}.xsql")).body("application/x-www-form-urlencoded", form).send()
}

/// The count in each status.
#[track_caller]
pub fn counts(reply: Reply) -> Vec<String> {
    reply.expect(200).texts("//xsql-status/@rows")
}

fn an_update_sets_what_is_posted(setup: Setup) {
    let by_quantity = "<xsql:update-request table='items' key-columns='qty' columns='name'/>";
    let from = "<xsql:update-request table='items' key-columns='id' m:from='counted'/>";
    let server = app(setup).page("by_quantity", PUBLIC, by_quantity).page("from", PUBLIC, from).serve();
    let rows = format!(
        "<ROWSET {XSI}><ROW num='1'><ID>1</ID><QTY>4</QTY><DUE NULL='Y'/></ROW><ROW><id>2</id><name NULL='TRUE'/></ROW>
         <ROW><id>3</id><qty xsi:nil='true'/></ROW><ROW><id>3</id></ROW><ROW><id>9</id><qty>1</qty></ROW></ROWSET>"
    );
    assert_eq!(counts(post(&server, "update", &rows)), ["4"]);
    assert_eq!(items(&server), ["1|lamp|NULL|4", "2|NULL|NULL|3", "3|NULL|NULL|NULL"]);

    server.db().run("update items set qty = 3 where id = 1");
    assert_eq!(counts(post(&server, "by_quantity", "<row><qty>3</qty><name>both</name></row>")), ["2"]);
    submit(&server, "from", "id=1&qty=0").problem(422, "invalid").mentions("<counted>");
    post(&server, "by_quantity", "<row><qty>3</qty><id>7</id></row>").problem(422, "invalid").mentions("<id>");
    assert_eq!(items(&server), ["1|both|NULL|3", "2|both|NULL|3", "3|NULL|NULL|NULL"]);
}

fn no_row_changes_the_whole_table(setup: Setup) {
    let server =
        app(setup).page("by_key", PUBLIC, "<xsql:delete-request table='items' key-columns='id, qty'/>").serve();
    for (page, cells, named) in [
        ("update", "<qty>0</qty>", "key column id is missing"),
        ("update", "<id/><qty>0</qty>", "column id is empty"),
        ("by_key", "<id>2</id>", "key column qty is missing"),
        ("delete", "", "no value to find rows by"),
        ("delete", "<due/>", "column due is empty"),
        ("delete", "<id NULL='Y'>2</id>", "marked as NULL"),
    ] {
        let rows = format!("<ROWSET><ROW><id>1</id><qty>3</qty></ROW><ROW num='2'>{cells}</ROW></ROWSET>");
        post(&server, page, &rows).expect(422).mentions("row 2").mentions(named);
    }
    assert_eq!(submit(&server, "delete", "").expect(200).text("//@result"), "No posted document to process");
    assert_eq!(counts(post(&server, "delete", "<ROWSET/>")), ["0"]);
    assert_eq!(server.admin().get("/delete.xsql?id=1").expect(200).text("//@result"), "No posted document to process");
    assert_eq!(items(&server), ITEMS);
}

fn null_keys_match_only_when_stated(setup: Setup) {
    let server = app(setup).page("by_due", PUBLIC, "<xsql:update-request table='items' key-columns='due'/>").serve();
    submit(&server, "by_due", "due=&qty=0").expect(422).mentions("column due is empty");
    assert_eq!(counts(post(&server, "by_due", "<row><due NULL='Y'/><qty>0</qty></row>")), ["2"]);
    assert_eq!(items(&server), ["1|lamp|2025-04-07|3", "2|desk|NULL|0", "3|NULL|NULL|0"]);
}

fn a_deletion_matches_keys_or_every_value(setup: Setup) {
    let server = app(setup).page("by_key", PUBLIC, "<xsql:delete-request table='items' key-columns='id'/>").serve();
    assert_eq!(counts(post(&server, "delete", "<row><id>1</id><name>other</name></row>")), ["0"]);
    assert_eq!(counts(post(&server, "delete", "<row><qty>3</qty><due NULL='Y'/></row>")), ["1"]);
    assert_eq!(counts(post(&server, "by_key", "<row><id>1</id><name>other</name></row>")), ["1"]);
    assert_eq!(items(&server), [ITEMS[2]]);
}

fn a_view_counts_its_rows(setup: Setup) {
    let trigger = match setup.source {
        Kind::Sqlite => {
            "create trigger t instead of update on stock begin update items set qty = new.qty where id = old.id; end"
        }
        Kind::Postgres => "",
    };
    let app = app(setup).sql("create view stock as select id, qty from items").sql(trigger);
    let server = app.page("stock", PUBLIC, "<xsql:update-request table='stock' key-columns='id'/>").serve();
    assert_eq!(counts(submit(&server, "stock", "id=3&qty=6")), ["1"]);
    assert_eq!(items(&server)[2], "3|NULL|NULL|6");
}

fn the_stand_in_is_never_written_over_the_original(setup: Setup) {
    let app = app(setup).sql("update items set name = 'a\u{1A}b' where id = 1");
    let server = app.page("list", "", "<xsql:query>select * from items order by id</xsql:query>").serve();
    let printed = server.admin().get("/list.xsql").expect(200).body.clone();
    assert!(printed.contains("a\u{FFFD}b"));
    assert_eq!(counts(post(&server, "update", &printed.replace(">3</qty>", ">4</qty>"))), ["3"]);
    assert_eq!(items(&server)[0], "1|a\u{1A}b|2025-04-07|4");

    post(&server, "update", &printed.replace("a\u{FFFD}b", "x\u{FFFD}b")).expect(422).mentions("row 1: column name");
    counts(post(&server, "update", &printed.replace("a\u{FFFD}b", "ab").replace("desk", "d\u{FFFD}")));
    assert_eq!(items(&server)[..2], ["1|ab|2025-04-07|3", "2|d\u{FFFD}|NULL|3"]);
}

fn generated_columns_are_compared(setup: Setup) {
    let server = App::new(setup)
        .sql("create table t (id integer primary key, n integer, twice integer generated always as (n * 2) stored)")
        .page("insert", PUBLIC, "<xsql:insert-request table='t'/>")
        .page("update", PUBLIC, "<xsql:update-request table='t' key-columns='id'/>")
        .serve();
    assert_eq!(counts(submit(&server, "insert", "id=1&n=2&twice=4&id=2&n=3&twice=")), ["2"]);
    // The value that it had, and then the one that it gets.
    assert_eq!(counts(submit(&server, "update", "id=1&n=5&twice=4&id=2&n=7&twice=14")), ["2"]);
    for (page, form) in [("insert", "id=3&n=1&twice=3"), ("update", "id=1&n=6&twice=3"), ("update", "id=1&twice=3")] {
        submit(&server, page, form).expect(422).mentions("row 1: column twice is generated");
    }
    assert_eq!(server.db().rows("select * from t order by id"), ["1|5|10", "2|7|14"]);
}

fn an_attribute_of_a_value_is_not_dropped(setup: Setup) {
    let server = app(setup).page("nested", PUBLIC, "<xsql:insert-request table='items' m:nest='stock(qty)'/>").serve();
    for (page, value, named) in [
        ("insert", "<qty unit='dozen'>2</qty>", "unit=\"dozen\" on <qty>"),
        ("update", "<name NULL='yes'/>", "NULL=\"yes\" on <name>"),
        ("nested", "<stock><qty unit='dozen'>2</qty></stock>", "on <qty>"),
        ("insert", "<qty xmlns:u='urn:u' u:unit='dozen'>2</qty>", "unit=\"dozen\" on <qty>"),
        ("nested", "<stock at='Oslo'><qty>2</qty></stock>", "on <stock>"),
    ] {
        post(&server, page, &format!("<row><id>4</id>{value}</row>")).expect(422).mentions(named);
    }
    let marked = format!("<row {XSI}><id xsi:nil='false'>4</id><name NULL='N'>a</name><qty NULL='Y'/></row>");
    assert_eq!(counts(post(&server, "insert", &marked)), ["1"]);
    assert_eq!(items(&server)[3..], ["4|a|NULL|NULL"]);
}

fn what_stands_around_rows_is_not_dropped(setup: Setup) {
    let server = app(setup)
        .page("out", "edition='2'", "<xsql:query>select id + 3 as id from items where id = 1</xsql:query>")
        .page("param", PUBLIC, "<xsql:insert-param table='items' name='xml'/>")
        .page("documents", PUBLIC, "<xsql:insert-request table='items' row-element='document'/>")
        .serve();
    let row = "<ROW><id>4</id></ROW>";
    for (document, named) in [
        (format!("<ROWSET unit='dozen'>{row}</ROWSET>"), "unit=\"dozen\" on <ROWSET>"),
        (format!("<page><ROWSET edition='2'>{row}</ROWSET></page>"), "on <ROWSET>"),
        (format!("<page edition='3'><ROWSET>{row}</ROWSET></page>"), "on <page>"),
        ("<ROW xml:lang='no'><id>4</id></ROW>".to_owned(), "on <ROW>"),
    ] {
        post(&server, "insert", &document).expect(422).mentions(named);
        submit(&server, "param", &format!("xml={}", encoded(&document))).expect(422).mentions(named);
    }
    assert_eq!(counts(post(&server, "insert", &server.admin().get("/out.xsql").expect(200).body)), ["1"]);
    let located = format!("<all {XSI} xsi:noNamespaceSchemaLocation='a.xsd'><document><id>5</id></document></all>");
    assert_eq!(counts(post(&server, "documents", &located)), ["1"]);
    let section = |id| format!("<business-data><row><id>{id}</id></row></business-data>");
    assert_eq!(counts(post(&server, "insert", &format!("<activity>{}{}</activity>", section(6), section(7)))), ["2"]);
    assert_eq!(server.db().rows("select id from items where id > 3 order by id"), ["4", "5", "6", "7"]);
}

fn a_form_is_a_row(setup: Setup) {
    let save = "<xsql:if-param name='op' equals='add'><xsql:insert-request table='items'/></xsql:if-param>
      <xsql:if-param name='op' equals='rename'>
        <xsql:update-request table='items' key-columns='id' columns='name'/>
      </xsql:if-param>";
    let server = app(setup).page("save", PUBLIC, save).serve();
    assert_eq!(counts(submit(&server, "save", "op=add&id=4&name=+a%0D%0A%1A&due=&qty=&done=on")), ["1"]);
    assert_eq!(counts(submit(&server, "save", "op=rename&id=2&name=")), ["1"]);
    submit(&server, "save", "op=add&id=5&colour=red").expect(422).mentions("colour");
    submit(&server, "save", "op=rename&id=1&name=x&qty=9").expect(422).mentions("qty");
    assert_eq!(items(&server), [ITEMS[0], "2||NULL|3", ITEMS[2], "4| a\r\n\u{1A}|NULL|NULL"]);
    assert_eq!(server.db().rows("select id from items where done order by id"), ["3", "4"]);
}

fn a_field_replaces_its_namesake_in_the_address(setup: Setup) {
    let server = app(setup).serve();
    assert_eq!(counts(super::form(&server.admin(), "/insert.xsql?id=4&qty=9", "id=4&name=a")), ["1"]);
    assert_eq!(counts(super::form(&server.admin(), "/delete.xsql?id=1", "id=2")), ["1"]);
    assert_eq!(items(&server), [ITEMS[0], ITEMS[2], "4|a|NULL|9"]);
}

fn repeated_fields_are_rows(setup: Setup) {
    let tagged = "<xsql:insert-request table='items'/><xsql:include-param name='tag[]'/>";
    let server = app(setup).page("tagged", PUBLIC, tagged).serve();
    assert_eq!(counts(submit(&server, "insert", "qty=7&id=4&name=a&id=5&name=b")), ["2"]);
    assert_eq!(counts(submit(&server, "tagged", "id=6&tag=x&tag=y")), ["1"]);
    submit(&server, "insert", "id=7&name=a&id=8&name=b&id=9").expect(422).mentions("3 rows, but the field `name`");
    submit(&server, "insert", "id=7&id=8&done=on").expect(422).mentions("the field `done`");
    assert_eq!(items(&server)[3..], ["4|a|NULL|7", "5|b|NULL|7", "6|NULL|NULL|NULL"]);
}

fn a_parameter_holds_rows(setup: Setup) {
    let server =
        app(setup).page("add", PUBLIC, "<xsql:insert-param name='xml' table='items' columns='id name'/>").serve();
    let form = |xml: &str| format!("xml={}", encoded(xml));
    let good = form("<ROWSET><ROW><ID>4</ID><NAME>a &amp; b</NAME></ROW></ROWSET>");
    server.admin().get(&format!("/add.xsql?{good}")).expect(405);
    assert_eq!(server.admin().get("/add.xsql").expect(200).text("//@result"), "No posted document to process");
    for (xml, named) in
        [("<ROW>", "well-formed"), ("<a><b/></a>", "<b>"), ("<ROW><id>5</id><qty>1</qty></ROW>", "<qty>")]
    {
        submit(&server, "add", &form(xml)).problem(422, "invalid").mentions(named);
    }
    assert_eq!(counts(submit(&server, "add", &good)), ["1"]);
    assert_eq!(items(&server)[3..], ["4|a & b|NULL|NULL"]);
}

fn a_transform_makes_rows(setup: Setup) {
    let stylesheet = "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>
      <xsl:template match='/'><ROWSET><xsl:apply-templates select='//line | request/parameters | wrong'/></ROWSET></xsl:template>
      <xsl:template match='line'><ROW><ID><xsl:value-of select='@n'/></ID><NAME><xsl:value-of select='.'/></NAME></ROW></xsl:template>
      <xsl:template match='parameters'><ROW><ID><xsl:value-of select='n'/></ID><xsl:copy-of select='due'/></ROW></xsl:template>
      <xsl:template match='wrong'><total/></xsl:template>
    </xsl:stylesheet>";
    let server = app(setup)
        .file("pages/rows.xsl", stylesheet)
        .page("add", PUBLIC, "<xsql:insert-request table='items' transform='rows.xsl'/>")
        .page("param", PUBLIC, "<xsql:insert-param name='xml' table='items' transform='rows.xsl'/>")
        .page("remove", PUBLIC, "<xsql:delete-request table='items' key-columns='id' transform='rows.xsl'/>")
        .serve();
    assert_eq!(counts(post(&server, "add", "<order><line n='4'>a</line><line n='5'>b</line></order>")), ["2"]);
    assert_eq!(counts(submit(&server, "add", "n=6&due=&button=Save")), ["1"]);
    assert_eq!(counts(submit(&server, "param", &format!("xml={}", encoded("<line n='7'>c</line>")))), ["1"]);
    assert_eq!(counts(post(&server, "remove", "<line n='5'/>")), ["1"]);
    post(&server, "add", "<wrong/>").problem(422, "invalid").mentions("<total>");
    assert_eq!(items(&server)[3..], ["4|a|NULL|NULL", "6|NULL|NULL|NULL", "7|c|NULL|NULL"]);
}

fn dates_follow_their_pattern(setup: Setup) {
    let server = App::new(setup)
        .sql("create table t (day date, at timestamp)")
        .page("add", PUBLIC, "<xsql:insert-request table='t' date-format='M/d/yyyy H:m:s'/>")
        .serve();
    counts(post(&server, "add", "<row><day>3/9/2004 0:0:0</day><at>12/31/2004 9:5:0</at></row>"));
    post(&server, "add", "<row><at>2004-03-09</at></row>").expect(422).mentions("row 1: in column at");
    post(&server, "add", "<row><day>3/9/2004 9:0:0</day></row>").expect(422).mentions("row 1: in column day");
    assert_eq!(server.db().rows("select * from t"), ["2004-03-09|2004-12-31 09:05:00"]);
}

fn empty_can_be_null(setup: Setup) {
    let server = app(setup).set("sources.db.empty_is_null", true).serve();
    counts(post(&server, "insert", "<ROWSET><ROW><id>4</id><name/></ROW><ROW><id>5</id><name> </name></ROW></ROWSET>"));
    counts(submit(&server, "update", "id=2&name="));
    post(&server, "delete", "<row><name/></row>").expect(422).mentions("column name is empty");
    assert_eq!(items(&server), [ITEMS[0], "2|NULL|NULL|3", ITEMS[2], "4|NULL|NULL|NULL", "5| |NULL|NULL"]);
}

fn listed_parameters_choose_table_and_columns(setup: Setup) {
    let page = "<m:parameter name='table' values='items, archive'/><m:parameter name='field' values='name, qty'/>
      <xsql:insert-request table='{@table}' columns='id {@field}'/>";
    let app = app(setup).sql("create table archive (id integer, name text, qty integer)");
    let server = app.page("add", PUBLIC, page).serve();
    let add = |query: &str| server.admin().post(&format!("/add.xsql?{query}"), "<row><id>4</id><qty>1</qty></row>");
    add("table=mediator_receipts").problem(422, "invalid").mentions("items, archive");
    add("table=archive&field=name").problem(422, "invalid").mentions("<qty>");
    counts(add("table=archive&field=qty"));
    counts(submit(&server, "add", "table=archive&id=5&name=a"));
    assert_eq!(server.db().rows("select * from archive order by id"), ["4|NULL|1", "5|a|NULL"]);
    assert_eq!(items(&server), ITEMS);
}

fn errors_name_row_and_column(setup: Setup) {
    let server = app(setup).serve();
    let mut cases = vec![("<qty>many</qty>", "row 601: column qty"), ("<colour/>", "row 601: there is no column")];
    if setup.source == Kind::Postgres {
        cases.push(("<name>longer than twelve</name>", "row 601, column name"));
        cases.push(("<qty>9999999999</qty>", "row 601, column qty"));
    }
    let good: String = (10..610).map(|id| format!("<ROW><id>{id}</id></ROW>")).collect();
    for (cell, named) in cases {
        post(&server, "insert", &format!("<ROWSET>{good}<ROW><id>9</id>{cell}</ROW></ROWSET>"))
            .expect(422)
            .mentions(named);
    }
    post(&server, "insert", "<ROW num='1' colour='red'><id>9</id></ROW>").expect(422).mentions("colour");
    assert_eq!(items(&server), ITEMS);
}

fn a_result_updates_and_deletes(setup: Setup) {
    let page = "<xsql:update-request table='items' key-columns='id' m:from='counted'/>
      <xsql:delete-request table='items' key-columns='id' m:from='gone'/>
      <xsql:dml>update items set name = {@m:agent} where id = 3</xsql:dml>";
    let workflow = r#"process Count() { activity Stock() by role admin page "stock.xsql"; }"#;
    let server = app(setup).workflow(workflow).page("stock", "", page).serve();
    let stock = server.admin().start("Count", "c", &Message::new()).expect(201).href("Stock");
    let result = |gone: &str| {
        Message::new()
            .document("<counted><row><id>1</id><qty>8</qty></row></counted>")
            .document(format!("<gone>{gone}</gone>"))
    };
    server.admin().complete(&stock, &result("<row/>")).expect(422).mentions("key column id");
    assert_eq!(items(&server), ITEMS);
    assert_eq!(server.admin().complete(&stock, &result("<row><id>2</id></row>")).expect(200).state(), "completed");
    assert_eq!(items(&server), ["1|lamp|2025-04-07|8", "3|admin|NULL|5"]);
}

fn an_order_is_taken_from_a_result(setup: Setup) {
    let workflow = r#"process Order id "5" () {
      variables PayByCreditCard : boolean, PayByBill : boolean, NEWORDER_OK : boolean;
      activity NewOrder(out PayByCreditCard, out PayByBill, out NEWORDER_OK) by role admin page "NewOrder.xsql";
      if $NEWORDER_OK and $PayByCreditCard and not($PayByBill) { activity Charge() by role admin; }
    }"#;
    let page = r#"<?xml version="1.0" encoding="iso-8859-1"?>
      <activity xmlns:xsql="urn:oracle-xsql" connection="db">
        <xsql:insert-request tag-case="lower" table="orders"/>
        <xsql:mlite-ctrl-put/>
      </activity>"#;
    let line = |product, count| {
        format!(
            "<row><order_id>1</order_id><customer_id>3</customer_id><prod_id>{product}</prod_id><count>{count}</count></row>"
        )
    };
    let result = format!(
        r#"<?xml version="1.0"?>
        <activity name="NewOrder" wftype="5" wfid="45" pid="1">
          <business-data><order>{}{}</order></business-data>
          <workflow-ctrl>
            <variable name="PayByCreditCard" value="1"/>
            <variable name="PayByBill" value="0"/>
            <variable name="NEWORDER_OK" value="1"/>
          </workflow-ctrl>
        </activity>"#,
        line(100223, 12),
        line(100002, 1)
    );
    let app = App::new(setup).sql("create table orders (order_id int, customer_id int, prod_id int, count int)");
    let server = app.workflow(workflow).file("pages/NewOrder.xsql", page).serve();
    server.admin().start("5", "45", &Message::new()).expect(201);
    for _repeated in 0..2 {
        let answer = post(&server, "NewOrder", &result).expect(200);
        assert_eq!(answer.texts("/activity/xsql-status/@*")[..3], ["xsql:insert-request", "2", "xsql:mlite-ctrl-put"]);
        assert_eq!(server.db().rows("select * from orders order by 3"), ["1|3|100002|1", "1|3|100223|12"]);
    }
    assert_eq!(server.admin().get("/workflows/5/45").activities(), ["Charge"]);
}

fn many_rows_go_in_batches(setup: Setup) {
    let server = app(setup).sql("delete from items").serve();
    let rows = |cells: &str| {
        format!(
            "<ROWSET>{}</ROWSET>",
            (1..=5_001).map(|id| format!("<ROW><id>{id}</id>{cells}</ROW>")).collect::<String>()
        )
    };
    for (page, cells, sum) in
        [("insert", "<qty>1</qty>", "5001"), ("update", "<qty>2</qty>", "10002"), ("delete", "", "NULL")]
    {
        assert_eq!(counts(post(&server, page, &rows(cells))), ["5001"]);
        assert_eq!(server.db().row("select sum(qty) from items"), sum);
    }
}
