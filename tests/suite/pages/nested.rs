//! Elements within elements: groups, cursors, and PostgreSQL's composites, arrays and XML.

use mediator_tests::{App, Kind, Setup, on_each_database, on_each_plugin, on_setups};

use super::{cells, content, query};

on_each_database!(
    a_customer_has_a_nested_address,
    a_catalogue_has_an_element_for_each_product,
    groups_nest_and_are_null_when_their_columns_are,
    a_cursor_takes_any_query,
    many_rows_keep_their_own_cursors
);
on_each_plugin!(cursors_are_correlated_and_nest);
on_setups!(composites_arrays_and_xml_become_elements: linked(Postgres, Linked, Postgres), loaded(Postgres, Loaded, Postgres));
on_setups!(a_function_gives_its_rows_through_a_cursor: linked(Postgres, Linked, Postgres), loaded(Postgres, Loaded, Postgres));

const ORDERS: &str = "
    create table orders (id integer primary key, who text);
    insert into orders values (1, 'Ada'), (2, 'Bo'), (3, 'Cy');
    create table lines (id integer primary key, order_id integer, price numeric(8, 2), due date);
    insert into lines values (10, 1, 1.5, '2025-04-07'), (11, 1, 20, null), (12, 3, null, null);
    create table notes (line_id integer, note text);
    insert into notes values (10, 'a \"b\", (c) \\'), (10, ''), (12, null)";

/// The elements without the space between them.
fn compact(xml: &str) -> String {
    xml.lines().map(str::trim).collect()
}

fn a_customer_has_a_nested_address(setup: Setup) {
    let parts = "street text, city text, state char(2), zip text";
    let address = "'12 Pier Rd', 'Hilo', 'HI', '96720-0001'";
    let (before, columns, values, nest) = match setup.source {
        Kind::Sqlite => (String::new(), parts, address.to_owned(), "m:nest='address(street, city, state, zip)'"),
        Kind::Postgres => {
            (format!("create type address as ({parts});"), "address address", format!("row({address})"), "")
        }
    };
    let tables = format!(
        "{before} create table customers (id integer, name text, mail text, phone text, {columns},
            balance numeric, discount numeric);
         insert into customers values (2, 'Una O''Neil', 'una@example.org', '+1(808)5550100', {values}, 0, 0)"
    );
    let page = format!(
        r#"<?xml version="1.0" ?>
        <customer connection="db" xmlns:m="urn:mediator">
            <xsql:query xmlns:xsql="urn:oracle-xsql" rowset-element="" id-attribute="" row-element=""
                tag-case="lower" {nest}>
                SELECT * FROM CUSTOMERS WHERE id={{@customerID}}
            </xsql:query>
        </customer>"#
    );
    let server = App::new(setup).sql(&tables).file("pages/customer.xsql", page).serve();
    let expected = "<customer>
        <id>2</id><name>Una O'Neil</name><mail>una@example.org</mail><phone>+1(808)5550100</phone>
        <address><street>12 Pier Rd</street><city>Hilo</city><state>HI</state><zip>96720-0001</zip></address>
        <balance>0</balance><discount>0</discount>
    </customer>";
    let body = &server.admin().get("/customer.xsql?customerID=2").expect(200).body;
    assert_eq!(compact(body.split_once("?>").unwrap().1), compact(expected));
}

fn a_catalogue_has_an_element_for_each_product(setup: Setup) {
    let page = r#"<?xml version='1.0' ?>
        <products connection='db'>
            <xsql:query xmlns:xsql="urn:oracle-xsql" rowset-element="" row-element="product"
                id-attribute="" tag-case="lower">
                select * from products
            </xsql:query>
        </products>"#;
    let tables = "create table products (ID integer, DESCRIPTION text, PRICE numeric, STORE text, SUPPLY integer);
        insert into products values (2, 'Tape drive', 149.95, 'North', 80), (3, 'Plotter', 700, 'South', 12)";
    let server = App::new(setup).sql(tables).file("pages/products.xsql", page).serve();
    let expected = "<products>
        <product><id>2</id><description>Tape drive</description><price>149.95</price>
            <store>North</store><supply>80</supply></product>
        <product><id>3</id><description>Plotter</description><price>700</price>
            <store>South</store><supply>12</supply></product>
    </products>";
    assert_eq!(
        compact(server.admin().get("/products.xsql").expect(200).body.split_once("?>").unwrap().1),
        compact(expected)
    );
}

fn groups_nest_and_are_null_when_their_columns_are(setup: Setup) {
    let sql = "select 1 as a, 2 as b, 3 as c, null as d, 5 as e, null as f, null as g";
    let nest = "m:nest='x(E, y(b d)) z(f, g)' null-indicator='{@marks}'";
    let app = App::new(setup).page("groups", "", &cells(nest, sql)).page("wrong", "", &cells("m:nest='x(h)'", sql));
    let server = app.serve();
    assert_eq!(content(&server, "/groups.xsql"), "<a>1</a><x><e>5</e><y><b>2</b></y></x><c>3</c>");
    assert_eq!(
        content(&server, "/groups.xsql?marks=yes"),
        r#"<a>1</a><x><e>5</e><y><b>2</b><d NULL="Y"/></y></x><c>3</c><z NULL="Y"/>"#
    );
    server.admin().get("/wrong.xsql").expect(500).mentions("no column `h` for m:nest");
}

fn cursors_are_correlated_and_nest(setup: Setup) {
    let sql = r#"select o.*, CURSOR(
            select id as "@id", l.price, cursor(select * from notes where line_id = l.id order by note desc) notes, due
            from lines l where order_id = o.id and l.id >= {@first} order by l.id desc
        ) AS lines, 0 as last from orders o order by id"#;
    let attributes = "id-attribute='n' date-format='d.M.yyyy' max-rows='{@max}'";
    let server = App::new(setup).sql(ORDERS).page("orders", "", &cells(attributes, sql)).serve();
    let first = r#"<id>1</id><who>Ada</who><lines>
        <lines_ROW n="1" id="11"><price>20.00</price><notes></notes></lines_ROW>
        <lines_ROW n="2" id="10"><price>1.50</price><notes>
            <notes_ROW n="1"><line_id>10</line_id><note>a "b", (c) \</note></notes_ROW>
            <notes_ROW n="2"><line_id>10</line_id><note></note></notes_ROW>
        </notes><due>7.4.2025</due></lines_ROW></lines><last>0</last>"#;
    let others = r#"<id>2</id><who>Bo</who><lines></lines><last>0</last><id>3</id><who>Cy</who><lines>
        <lines_ROW n="1" id="12"><notes><notes_ROW n="1"><line_id>12</line_id></notes_ROW></notes></lines_ROW>
        </lines><last>0</last>"#;
    assert_eq!(content(&server, "/orders.xsql?first=10"), compact(first) + &compact(others));
    assert_eq!(content(&server, "/orders.xsql?first=10&max=1"), compact(first));
    assert_eq!(
        content(&server, "/orders.xsql?first=99&max=1"),
        "<id>1</id><who>Ada</who><lines></lines><last>0</last>"
    );
}

fn a_cursor_takes_any_query(setup: Setup) {
    let sql = "with chosen as (select * from lines where id in ({@ids[]}))
        select distinct who,
            cursor(select * from chosen c where c.order_id = o.id order by 1 desc limit 1) as latest,
            cursor(select count(*) total, o.who from chosen where order_id = o.id group by order_id) as sums,
            cursor(with two as (select 2 as n) select * from two union all select o.id order by 1) as numbers
        from orders o where id = 1";
    let server = App::new(setup).sql(ORDERS).page("any", "", &cells("id-attribute='' tag-case='lower'", sql)).serve();
    let expected = "<who>Ada</who>
        <latest><latest_row><id>11</id><order_id>1</order_id><price>20.00</price></latest_row></latest>
        <sums><sums_row><total>2</total><who>Ada</who></sums_row></sums>
        <numbers><numbers_row><n>1</n></numbers_row><numbers_row><n>2</n></numbers_row></numbers>";
    assert_eq!(content(&server, "/any.xsql?ids=10&ids=11&ids=12"), compact(expected));
}

fn many_rows_keep_their_own_cursors(setup: Setup) {
    let tables = "create table numbers (n integer primary key);
        with recursive up (n) as (select 1 union all select n + 1 from up where n < 20000)
        insert into numbers select n from up";
    let sql = "select n, cursor(select n from numbers where n between o.n - 2 and o.n order by n desc) as c
        from numbers o order by n";
    let server = App::new(setup).sql(tables).page("many", "", &query(sql)).serve();
    let expected: Vec<_> = (1..=20_000).flat_map(|n: i32| (1.max(n - 2)..=n).rev()).map(|n| n.to_string()).collect();
    assert!(server.admin().get("/many.xsql").expect(200).texts("ROWSET/ROW/c/c_ROW/n") == expected);
}

fn composites_arrays_and_xml_become_elements(setup: Setup) {
    let tables = r#"create domain stamp as timestamp;
        create type stop as (town text, gone integer, at stamp, open boolean, codes bytea[], memo xml);
        alter type stop drop attribute gone;
        create domain route as stop[];
        create table trips (route route, grid integer[], words text[], boxes box[], shifted integer[], doc xml);
        insert into trips values (
            array[row('a "b", \c', '2025-04-07 10:30', true, array['\x00fe'::bytea], '<m/>')::stop,
                null, row(null, null, null, null, null)::stop],
            '{{1,2},{3,NULL}}', array['NULL', '', ' {,} '],
            array[box '(1,1),(0,0)', box '(3,3),(2,2)'], '[0:1]={7,8}',
            '<?xml version="1.0" standalone="yes"?>a &amp; <p:b xmlns:p="urn:p" c="d"/>')"#;
    let app = App::new(setup)
        .sql(tables)
        .page("trips", "", &cells("", "select *, '{}'::int[] as none, row(1, 2) as pair from trips"))
        .page("inner", "", &cells("", "select cursor(select * from trips) as c"))
        .page("stop", "", &cells("", "select route[1] as s from trips"))
        .page("spaced", "xmlns='urn:shop'", &cells("", "select xmlelement(name a) as x"))
        .page("doctype", "", &cells("", "select xmlparse(document '&lt;!DOCTYPE a>&lt;a/>') as old"));
    let server = app.serve();
    let expected = compact(
        r#"<route><route_ITEM><town>a "b", \c</town><at>2025-04-07T10:30:00</at><open>true</open>
            <codes><codes_ITEM>00FE</codes_ITEM></codes><memo><m/></memo></route_ITEM>
            <route_ITEM NULL="Y"/><route_ITEM></route_ITEM></route>
        <grid><grid_ITEM><grid_ITEM>1</grid_ITEM><grid_ITEM>2</grid_ITEM></grid_ITEM>
            <grid_ITEM><grid_ITEM>3</grid_ITEM><grid_ITEM NULL="Y"/></grid_ITEM></grid>
        <words><words_ITEM>NULL</words_ITEM><words_ITEM></words_ITEM><words_ITEM> {,} </words_ITEM></words>
        <boxes><boxes_ITEM>(1,1),(0,0)</boxes_ITEM><boxes_ITEM>(3,3),(2,2)</boxes_ITEM></boxes>
        <shifted>[0:1]={7,8}</shifted><doc>a &amp; <p:b xmlns:p="urn:p" c="d"/></doc>"#,
    );
    assert_eq!(content(&server, "/trips.xsql"), format!("{expected}<none></none><pair>(1,2)</pair>"));
    assert_eq!(content(&server, "/inner.xsql"), format!(r#"<c><c_ROW num="1">{expected}</c_ROW></c>"#));
    assert!(server.admin().get("/spaced.xsql").expect(200).body.contains(r#"<x><a xmlns=""/></x>"#));
    server.admin().get("/doctype.xsql").expect(500).mentions("`old`");

    assert!(content(&server, "/stop.xsql").starts_with("<s><town>"));
    server.db().run("alter type stop rename attribute town to city");
    assert!(content(&server, "/stop.xsql").starts_with("<s><city>"));
}

fn a_function_gives_its_rows_through_a_cursor(setup: Setup) {
    let functions = "create function up_to(last integer, c refcursor, label text) returns refcursor as $$ begin
            open c for execute format('select n as %I from generate_series(1, $1) n', label) using last;
            return c;
        end $$ language plpgsql;
        create function nothing() returns refcursor language sql as 'select null::refcursor'";
    let call = |attributes: &str, call: &str| {
        format!("<xsql:ref-cursor-function {attributes}>{call}</xsql:ref-cursor-function>")
    };
    let twice = call("max-rows='{@max}' skip-rows='1'", "public.up_to({@n}, '{@c}', 'a');")
        + &call("", "up_to(0, '{@c}', 'b')<xsql:no-rows-query>select 'none' as b</xsql:no-rows-query>")
        + &call("", "up_to(1, '{@c}', 'b')");
    let app = App::new(setup).sql(functions).page("twice", "", &twice);
    let server = app.page("null", "", &call("", "nothing")).page("text", "", &call("", "lower('A')")).serve();
    let page = server.admin().get("/twice.xsql?n=5&max=2&c=x%22%3B+close+all%3B--").expect(200);
    assert_eq!([page.texts("//a"), page.texts("//b")], [["2", "3"], ["none", "1"]]);
    assert_eq!(server.admin().get("/twice.xsql?n=50000&c=c").expect(200).count("//a"), 49_999);
    for page in ["/null.xsql", "/text.xsql"] {
        server.admin().get(page).expect(500).mentions("did not return one refcursor");
    }
    let on_sqlite = App::new(Setup::SQLITE).page("call", "", &call("", "f()")).serve();
    on_sqlite.admin().get("/call.xsql").expect(500).mentions("needs PostgreSQL");
}
