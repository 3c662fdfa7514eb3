//! What a page prints goes back in, and compares equal.

use fastrand::Rng;
use mediator_tests::{App, Database, Kind, Server, Setup, on_each_database, on_each_plugin};

use super::changing::{PUBLIC, counts, post};

on_each_plugin!(random_rows_come_back_equal);
on_each_database!(every_layout_comes_back_equal);

/// Serves `out`, which prints the table `original`, and `insert`, `update` and `delete`, which write to `copy`.
fn serve(app: App, columns: &str, (sql, reading): (&str, &str), writing: &str) -> Server {
    app.sql(&format!("create table original ({columns}); create table copy ({columns})"))
        .page("out", "", &format!("<xsql:query {reading}>{sql}</xsql:query>"))
        .page("insert", PUBLIC, &format!("<xsql:insert-request table='copy' {writing}/>"))
        .page("update", PUBLIC, &format!("<xsql:update-request table='copy' key-columns='id' {writing}/>"))
        .page("delete", PUBLIC, &format!("<xsql:delete-request table='copy' {writing}/>"))
        .serve()
}

const ALL: (&str, &str) = ("select * from original order by id", "");

/// The rows, sorted, in a form that tells any two stored values apart: on SQLite also by their storage class.
pub fn exactly(db: &Database, table: &str) -> Vec<String> {
    let mut rows = match db.kind() {
        Kind::Postgres => db.rows(&format!("select t::text from {table} t")),
        Kind::Sqlite => {
            let columns = db.rows(&format!("select name from pragma_table_xinfo('{table}')"));
            let list: Vec<_> = columns.iter().map(|name| format!("typeof(\"{name}\"), \"{name}\"")).collect();
            db.rows(&format!("select {} from {table}", list.join(", ")))
        }
    };
    rows.sort();
    rows
}

#[track_caller]
fn assert_equal(db: &Database, after: &str) {
    let (original, copy) = (exactly(db, "original"), exactly(db, "copy"));
    assert_eq!(original.len(), copy.len(), "after {after}");
    original.iter().zip(&copy).for_each(|(original, copy)| assert_eq!(original, copy, "after {after}"));
}

/// Inserts what the page prints, updates with it, and deletes by all its values.
#[track_caller]
fn out_and_back(server: &Server, what: &str) {
    let printed = server.admin().get("/out.xsql").expect(200).body.clone();
    let rows = [server.db().row("select count(*) from original")];
    for page in ["insert", "update"] {
        assert_eq!(counts(post(server, page, &printed)), rows, "{page}, {what}");
        assert_equal(server.db(), &format!("{page}, {what}"));
    }
    assert_eq!(counts(post(server, "delete", &printed)), rows, "delete, {what}");
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn text(rng: &mut Rng) -> String {
    let pieces = [
        " ", "\r", "\n", "\r\n", "\t", "<", "&", "]]>", "'", "\"", "\\", ",", "{", ")", "NULL", "007", "é", "𝄞",
        "\u{85}", "\u{A0}", "\u{FFFD}",
    ];
    quoted(&(0..rng.usize(..5)).map(|_| *rng.choice(&pieces).unwrap()).collect::<String>())
}

fn one_of(rng: &mut Rng, texts: &[&str]) -> String {
    quoted(rng.choice(texts).unwrap())
}

fn hex(rng: &mut Rng) -> String {
    (0..rng.usize(..4)).map(|_| format!("{:02x}", rng.u8(..))).collect()
}

fn float(rng: &mut Rng) -> String {
    format!("{:e}", (rng.f64() - 0.5) * 10f64.powi(rng.i32(-300..300)))
}

fn day(rng: &mut Rng) -> String {
    format!("{:04}-{:02}-{:02}", rng.u32(1..=9999), rng.u32(1..=12), rng.u32(1..=28))
}

fn time(rng: &mut Rng) -> String {
    format!(
        "{:02}:{:02}:{:02}{}",
        rng.u32(..24),
        rng.u32(..60),
        rng.u32(..60),
        rng.choice(["", ".25", ".000001"]).unwrap()
    )
}

type Column = (&'static str, fn(&mut Rng) -> String);

const ANYWHERE: &[Column] = &[
    ("\"Unit Price\" numeric(12, 2)", |rng| format!("{}.{:02}", rng.i32(..), rng.u32(..100))),
    ("\"2024\" bigint", |rng| rng.i64(..).to_string()),
    ("\"_x0020_\" text", text),
    ("\"straße\" varchar(40)", text),
    ("flag boolean", |rng| rng.bool().to_string()),
    ("ratio double precision", float),
    ("day date", |rng| quoted(&day(rng))),
    ("at timestamp", |rng| quoted(&format!("{} {}", day(rng), time(rng)))),
    ("hour time", |rng| quoted(&time(rng))),
];

const ON_SQLITE: &[Column] = &[
    ("bytes blob", |rng| format!("x'{}'", hex(rng))),
    ("endless real", |rng| rng.choice(["9e999", "-9e999", "1.0"]).unwrap().to_owned()),
    ("untyped", text),
];

const ON_POSTGRES: &[Column] = &[
    ("bytes bytea", |rng| format!("'\\x{}'", hex(rng))),
    ("exact numeric", |rng| one_of(rng, &["12345678901234567890.120", "NaN", "Infinity", "-0.000000000000000000001"])),
    ("small real", |rng| one_of(rng, &["0.1", "NaN", "-Infinity", "3.4e38", "-0"])),
    ("padded char(6)", |rng| one_of(rng, &["", "a", " a"])),
    ("era date", |rng| one_of(rng, &["0044-03-15 BC", "infinity", "12345-01-01"])),
    ("instant timestamptz", |rng| {
        one_of(rng, &["2025-04-07 10:00+02", "1880-01-01 00:00Z", "0001-01-01 00:00Z BC", "-infinity"])
    }),
    ("zoned timetz", |rng| one_of(rng, &["10:00+02", "24:00-05:30", "01:02:03+01:39:49"])),
    ("span interval", |rng| one_of(rng, &["1 year -3 days 00:00:01.5", "0"])),
    ("key uuid", |rng| quoted(&format!("{:032x}", rng.u128(..)))),
    ("raw json", |rng| one_of(rng, &[" {\"a\": null,  \"a\": \"\"} ", "null", "\"<\""])),
    ("parsed jsonb", |rng| one_of(rng, &["{\"a\": 1.50}", "[]"])),
    ("net inet", |rng| one_of(rng, &["127.0.0.1", "::1/64"])),
    ("bits bit varying", |rng| one_of(rng, &["", "0101"])),
    ("words tsvector", |rng| one_of(rng, &["", "a b:2"])),
    ("cash money", |rng| one_of(rng, &["-1234.5", "0"])),
    ("range int4range", |rng| one_of(rng, &["empty", "[1,4)"])),
    ("spot point", |rng| one_of(rng, &["(1,2.5)"])),
    ("boxes box[]", |rng| one_of(rng, &["{(1,1),(0,0);(2,2),(1,1)}"])),
    ("feeling mood", |rng| one_of(rng, &["", "ok"])),
    ("tags text[]", |rng| format!("array[{}, null, {}]", text(rng), text(rng))),
    ("grid integer[]", |rng| one_of(rng, &["{}", "{{1,2},{null,4}}", "[0:1]={7,8}", "{null}"])),
    ("home address", address),
    ("homes address[]", |rng| format!("array[{}, null]", address(rng))),
    ("blocks address[]", |rng| format!("array[[{}], [{}]]", address(rng), address(rng))),
    ("markup xml", |rng| one_of(rng, &["<a b=\"1\">x &amp; <c/></a>", "1 &lt; 2", "<a/>text<b xmlns=\"urn:b\"/>", ""])),
];

const POSTGRES_TYPES: &str = "
  create type mood as enum ('', 'ok');
  create domain code as text;
  create type place as (lat real, seen timestamptz, picture bytea);
  create type address as (\"Street Name\" code, place place, phones text[], main boolean)";

fn address(rng: &mut Rng) -> String {
    let place = format!("row(1.5, '{} {}Z', '\\x{}')::place", day(rng), time(rng), hex(rng));
    let fields = [text(rng), place, format!("array[{}]", text(rng)), "true".to_owned()];
    format!("row({})::address", fields.map(|field| if rng.u8(..4) == 0 { "null".to_owned() } else { field }).join(", "))
}

fn random_rows_come_back_equal(setup: Setup) {
    let app = App::new(setup);
    let (app, id, own) = match setup.source {
        Kind::Sqlite => (app, "integer primary key", ON_SQLITE),
        Kind::Postgres => {
            let zone = format!("alter database {} set timezone = 'Europe/Helsinki'", app.db().name());
            (app.sql(&zone).sql(POSTGRES_TYPES), "integer generated always as identity primary key", ON_POSTGRES)
        }
    };
    let columns = [ANYWHERE, own].concat();
    let declared: Vec<_> = columns.iter().map(|(declared, _)| *declared).collect();
    let declared = format!("id {id}, {}, twice integer generated always as (id * 2) stored", declared.join(", "));
    let (first, writing) = if setup.source == Kind::Sqlite { ("null", "") } else { ("default", "m:loose='yes'") };
    let server = serve(app, &declared, ALL, writing);
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        server.db().run("delete from original");
        for _ in 0..25 {
            let values: Vec<_> = columns
                .iter()
                .map(|(_, value)| if rng.u8(..5) == 0 { "null".to_owned() } else { value(&mut rng) })
                .collect();
            server.db().run(&format!("insert into original values ({first}, {})", values.join(", ")));
        }
        out_and_back(&server, &format!("seed {seed}"));
    }
}

fn every_layout_comes_back_equal(setup: Setup) {
    let columns = "id integer, \"straße\" text, city text, lat real, at timestamp";
    let attributes = "select id as \"@id\", \"straße\" as \"@straße\", city, lat, at from original";
    let nest = "m:nest='address(straße, city, geo(lat))'";
    let (dates, names) = ("date-format='dd.MM.yyyy HH:mm'", "row-element='place' id-attribute='n'");
    for (sql, reading, writing) in [
        (ALL.0, "tag-case='upper' null-indicator='yes'", ""),
        (ALL.0, "include-schema='yes'", ""),
        (ALL.0, "id-attribute='id' id-attribute-column='id'", ""),
        (attributes, "", ""),
        (ALL.0, nest, nest),
        (ALL.0, &format!("{nest} null-indicator='yes' tag-case='upper'"), nest),
        (ALL.0, dates, dates),
        (ALL.0, names, names),
    ] {
        let server = serve(App::new(setup), columns, (sql, reading), writing);
        server.db().run(
            "insert into original values (7, ' a\tb\r\n', '', 1.5, '2025-04-07 09:30:00'), (8, null, 'Oslo', null, null),
               (9, null, null, null, null)",
        );
        out_and_back(&server, reading);
    }
}

const LOOSE_COLUMNS: &str =
    "id integer primary key, n integer, price numeric(8, 2), flag boolean, day date, at datetime, anything";

#[test]
fn sqlite_takes_values_of_other_types_only_when_asked() {
    let rows = "insert into original values (1, 'n/a', 'free', 2, '2025-04-07 09:30:00', 1700000000, 7),
      (2, 1.5, 9e999, 'maybe', 'soon', 2460000.5, 0.25), (3, '', '', '', '', '', '007')";
    let strict = serve(App::new(Setup::SQLITE), LOOSE_COLUMNS, ALL, "");
    strict.db().run(rows);
    post(&strict, "insert", &strict.admin().get("/out.xsql").body)
        .expect(422)
        .mentions("row 1: column n takes an integer");

    let loose = serve(App::new(Setup::SQLITE), LOOSE_COLUMNS, ALL, "m:loose='yes'");
    loose.db().run(rows);
    out_and_back(&loose, "loose");
}

#[test]
fn sqlite_finds_and_keeps_what_it_stores_in_another_spelling() {
    let columns =
        "id datetime, at datetime, day date, hour time, flag boolean, word text collate nocase, bytes blob, anything";
    let server = serve(App::new(Setup::SQLITE), columns, ALL, "");
    server.db().run(
        "insert into original values
           ('2025-04-07T09:30', '2025-04-07', '2025-04-07 00:00:00', '09:30', 'true', x'6869', 'hi', 7),
           ('2025-04-08', '2025-04-07T09:30:00.5Z', '2025-04-07T00:00:00', '09:30+02:00', 'f', 'a', x'00', x'AB');
         insert into copy select * from original",
    );
    let printed = server.admin().get("/out.xsql").body.clone();
    assert_eq!(counts(post(&server, "update", &printed)), ["2"]);
    assert_equal(server.db(), "an update");
    assert_eq!(counts(post(&server, "delete", &printed)), ["2"]);

    counts(post(&server, "insert", &printed));
    let moments = |table| {
        server.db().rows(&format!("select julianday(id), julianday(at), julianday(day), time(hour) from {table}"))
    };
    assert_eq!(moments("copy"), moments("original"));
    counts(post(&server, "update", "<row><id>2025-04-08</id><word>A</word></row>"));
    assert_eq!(server.db().rows("select word from copy order by id"), ["hi", "A"]);
}

#[test]
fn postgres_keeps_xml_that_was_not_edited() {
    let server = serve(App::new(Setup::POSTGRES), "id integer, markup xml", ALL, "");
    server.db().run(
        "insert into original values (1, '<p:a xmlns:p=\"urn:p\"> <!-- why --> <p:b>1</p:b> </p:a>');
         insert into copy select * from original",
    );
    let printed = server.admin().get("/out.xsql").body.clone();
    counts(post(&server, "update", &printed));
    assert_equal(server.db(), "an update");
    counts(post(&server, "update", &printed.replace(">1</p:b>", ">2</p:b>")));
    assert_eq!(server.db().row("select markup from copy"), "<a xmlns=\"urn:p\"><b>2</b></a>");
}

#[test]
fn postgres_refuses_nested_values_that_do_not_fit() {
    let app = App::new(Setup::POSTGRES).sql(POSTGRES_TYPES);
    let server = serve(app, "id integer, home address, grid integer[]", ALL, "");
    for (cell, named) in [
        ("<home><floor>2</floor></home>", "row 1: in column home, there is no field for <floor>"),
        ("<home><main>true</main><MAIN>false</MAIN></home>", "more than once"),
        ("<home>Oslo<main>true</main></home>", "holds text"),
        ("<home><main><a/></main></home>", "holds elements"),
        ("<home><main since='May'>true</main></home>", "since=\"May\" on <main>"),
        ("<grid><row><item unit='m'>1</item></row></grid>", "unit=\"m\" on <item>"),
        ("<grid><row NULL='Y'><item>1</item></row></grid>", "marked as NULL"),
        ("<grid><item>1\",\"2</item></grid>", "row 1, column grid"),
    ] {
        post(&server, "insert", &format!("<row><id>1</id>{cell}</row>")).expect(422).mentions(named);
    }
}

#[test]
fn a_value_is_read_the_same_whatever_else_is_posted() {
    let by_home = "<xsql:delete-request table='copy' key-columns='home'/>";
    let app =
        App::new(Setup::POSTGRES).sql("create type pair as (a integer, b integer)").page("by_home", PUBLIC, by_home);
    let server = serve(app, "id integer, markup xml, home pair", ALL, "");
    post(&server, "insert", "<row><id>1</id><markup>a &amp;amp; b</markup></row>").expect(200);
    assert_eq!(server.db().row("select markup from copy"), "a &amp;amp; b");
    post(&server, "update", "<row><id>1</id><home>(1,2)</home></row>").expect(200);
    assert_eq!(counts(post(&server, "by_home", "<row><home>(1,2)</home></row>")), ["1"]);
}

#[test]
fn an_identity_stays_the_databases_to_choose() {
    let server = serve(App::new(Setup::POSTGRES), "id integer generated always as identity, word text", ALL, "");
    post(&server, "insert", "<row><id>2</id><word>a</word></row>")
        .expect(422)
        .mentions("row 1: column id is numbered by the database");
    post(&server, "insert", "<rows><row><id/><word>b</word></row><row><word>c</word></row></rows>").expect(200);
    assert_eq!(exactly(server.db(), "copy"), ["(1,b)", "(2,c)"]);
}
