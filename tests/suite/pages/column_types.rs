//! Every type of column gives its right text, also inside a cursor or an array, and fits the inline schema.

use mediator_tests::{App, Kind, Setup, Xml, on_each_database};
use mediator_xml::{Element, SchemaFile, Schemas};

use super::{cells, content};

on_each_database!(values_arrive_unchanged, odd_and_repeated_names_are_kept, the_inline_schema_validates_the_rows);

/// A column's type, a literal, and the text that it must give.
type Case = (&'static str, &'static str, &'static str);

const BOTH: &[Case] = &[
    ("bigint", "9007199254740993", "9007199254740993"),
    ("bigint", "-9223372036854775807", "-9223372036854775807"),
    ("numeric(10, 2)", "100", "100.00"),
    ("numeric", "0.72", "0.72"),
    ("double precision", "0.30000000000000004", "0.30000000000000004"),
    ("boolean", "true", "true"),
    ("date", "'2025-04-07'", "2025-04-07"),
    ("time", "'10:30'", "10:30:00"),
    ("timestamp", "'2025-04-07 00:00:00.25'", "2025-04-07T00:00:00.25"),
    ("text", "'007'", "007"),
    ("text", "''", ""),
    ("text", "'NULL'", "NULL"),
    ("varchar(30)", "' a\r\n\tb\r '", " a\r\n\tb\r "),
    ("text", "'\"(a'',\\\"\")]]> <&> é😀'", "\"(a',\\\"\")]]> <&> é😀"),
    ("text", "'a\u{1a}b\u{ffff}'", "a\u{fffd}b\u{fffd}"),
];

const SQLITE: &[Case] = &[
    ("real", "1e21", "1000000000000000000000"),
    ("real", "1.2345678901234567e-5", "0.000012345678901234568"),
    ("real", "9e999", "INF"),
    ("real", "-9e999", "-INF"),
    ("money", "1.005", "1.005"),
    ("numeric(10, 2)", "1.005", "1.005"),
    ("blob", "x'00fe'", "00FE"),
    ("blob", "x''", ""),
    ("text", "x'6162'", "ab"),
    ("text", "'a' || char(0) || '\"b'", "a\u{fffd}\"b"),
    ("", "'X''00'''", "X'00'"),
    ("integer", "'many\nmore'", "many\nmore"),
    ("date", "'soon'", "soon"),
    ("datetime", "1744000000", "1744000000"),
    ("json", "json('{\"a\": null}')", "{\"a\":null}"),
];

const POSTGRES: &[Case] = &[
    ("numeric", "12345678901234567890.120", "12345678901234567890.120"),
    ("numeric", "'NaN'", "NaN"),
    ("numeric", "'-Infinity'", "-INF"),
    ("real", "0.1", "0.1"),
    ("double precision", "1e21", "1e+21"),
    ("double precision", "'Infinity'", "INF"),
    ("double precision", "'NaN'", "NaN"),
    ("money", "1234.5", "$1,234.50"),
    ("char(4)", "'ab'", "ab  "),
    ("timestamptz", "'2025-04-07 10:30+00'", "2025-04-07T13:30:00+03:00"),
    ("timestamptz", "'1900-01-01 00:00+00'", "1900-01-01T01:39:49+01:39:49"),
    ("timestamp", "'-infinity'", "-infinity"),
    ("date", "'0044-03-15 BC'", "0044-03-15 BC"),
    ("timetz", "'10:30+15'", "10:30:00+15:00"),
    ("time", "'24:00'", "24:00:00"),
    ("interval", "'1 year 3 days 90 minutes'", "P1Y3DT1H30M"),
    ("bytea", "'\\x00fe'", "00FE"),
    ("bytea", "''", ""),
    ("uuid", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    ("json", "'{\"a\":  null, \"b\":\"\\\"\"}'", "{\"a\":  null, \"b\":\"\\\"\"}"),
    ("jsonb", "'[1.10,null]'", "[1.10, null]"),
    ("mood", "'so, so'", "so, so"),
    ("price", "1.5", "1.500"),
    ("int4range", "'[1,3]'", "[1,4)"),
    ("tsrange", "'[2025-04-07,)'", "[\"2025-04-07 00:00:00\",)"),
    ("bit(4)", "B'0010'", "0010"),
    ("varbit", "B''", ""),
    ("inet", "'10.0.0.1'", "10.0.0.1"),
    ("point", "'(1,2.5)'", "(1,2.5)"),
    ("tsvector", "'a b'", "'a' 'b'"),
    ("int2vector", "'1 2'", "1 2"),
];

/// The table `t` has a row of the values and a row of NULLs, in columns `c0`, `c1` and so on.
fn table_of_all(setup: Setup) -> (App, Vec<Case>) {
    let mut app = App::new(setup);
    let cases = [BOTH, if setup.source == Kind::Sqlite { SQLITE } else { POSTGRES }].concat();
    if setup.source == Kind::Postgres {
        let database = format!("alter database {} set", app.db().name());
        app = app.sql(&format!(
            "create type mood as enum ('so, so'); create domain price as numeric(8, 3); set lc_monetary = 'C';
             {database} timezone = 'Europe/Helsinki'; {database} lc_monetary = 'C'; {database} datestyle = 'German'"
        ));
    }
    let columns: Vec<_> = cases.iter().enumerate().map(|(index, case)| format!("c{index} {}", case.0)).collect();
    let values: Vec<_> = cases.iter().map(|case| case.1).collect();
    let (columns, values) = (columns.join(", "), values.join(", "));
    (
        app.sql(&format!(
            "create table t ({columns}); insert into t values ({values}); insert into t (c0) values (null)"
        )),
        cases,
    )
}

fn values_arrive_unchanged(setup: Setup) {
    let (mut app, cases) = table_of_all(setup);
    let mut forms =
        vec![("select * from t", "*"), ("select cursor(select cursor(select * from t) as b) as a", "a/*/b/*/*")];
    if setup.source == Kind::Postgres {
        forms.extend([("select t from t", "t/*"), ("select array[t] as a from t", "a/*/*")]);
    }
    for (index, (sql, _)) in forms.iter().enumerate() {
        app = app.page(&format!("form{index}"), "", &cells("", sql));
    }
    let server = app.env("TZ", "Pacific/Auckland").serve();
    for (index, (sql, path)) in forms.iter().enumerate() {
        let texts = server.admin().get(&format!("/form{index}.xsql")).expect(200).texts(path);
        assert_eq!(texts, cases.iter().map(|case| case.2).collect::<Vec<_>>(), "{sql}");
    }
}

#[test]
fn text_that_is_not_utf8_is_an_error_that_names_the_column() {
    let sql = "select cast(x'ff' as text) as legacy";
    let app = App::new(Setup::SQLITE).page("plain", "", &cells("", sql));
    let server = app.page("inner", "", &cells("", &format!("select cursor({sql}) as old"))).serve();
    server.admin().get("/plain.xsql").expect(500).mentions("legacy");
    server.admin().get("/inner.xsql").expect(500).mentions("old");
}

fn odd_and_repeated_names_are_kept(setup: Setup) {
    let sql = r#"select 1 as "Unit Price", 2 as "2024", 3 as "count(*)", 4 as a, 'x' as a, 6 as "a:b", 7 as "_x0020_""#;
    let expected = "<Unit_x0020_Price>1</Unit_x0020_Price><_x0032_024>2</_x0032_024><count_x0028__x002A__x0029_>3\
        </count_x0028__x002A__x0029_><a>4</a><a>x</a><a_x003A_b>6</a_x003A_b><_x005F_x0020_>7</_x005F_x0020_>";
    let app = App::new(setup).page("plain", "", &cells("", sql));
    let server = app.page("inner", "", &cells("", &format!("select cursor({sql}) as c"))).serve();
    assert_eq!(content(&server, "/plain.xsql"), expected);
    assert_eq!(content(&server, "/inner.xsql"), format!(r#"<c><c_ROW num="1">{expected}</c_ROW></c>"#));
}

/// Whether the elements beside the schema in `DOCUMENT`, once `edit`ed, are valid by it.
fn validate(page: &Xml, edit: impl Fn(&str) -> String) -> Result<(), String> {
    let text = &page.body[page.body.find("<xs:schema").unwrap()..];
    let text = text.split_inclusive("</xs:schema>").next().unwrap().to_owned();
    let schemas = Schemas::compile(&[SchemaFile { path: "inline.xsd".to_owned(), text }]).unwrap();
    let root = Element::parse(&edit(&page.body)).unwrap();
    let mut results = root.elements().next().unwrap().elements().skip(1).peekable();
    assert!(results.peek().is_some());
    results
        .try_for_each(|result| schemas.shape(&result.name.local).unwrap().validate(result).map_err(|it| it.to_string()))
}

fn the_inline_schema_validates_the_rows(setup: Setup) {
    let own = if setup.source == Kind::Postgres {
        ", t, array[[1], [null::integer]] as a, xmlelement(name b) as x"
    } else {
        ""
    };
    let sql = format!(
        r#"select t.*, c0 as "@key", cursor(select c2, c6, 1 as twice, 'a' as twice from t) as inner_rows {own} from t"#
    );
    let forms = [
        "",
        "null-indicator='yes'",
        "date-format='d MMM'",
        "rowset-element=''",
        "row-element=''",
        "m:nest='g(c1, h(c2))'",
    ];
    let mut app = table_of_all(setup).0;
    for (index, form) in forms.iter().enumerate() {
        let sql = if form.starts_with("row-") { sql.replace("@key", "key") } else { sql.clone() };
        let query = format!("<xsql:query include-schema='yes' {form}>{sql}</xsql:query>");
        app = app.page(&format!("form{index}"), if index % 2 == 0 { "" } else { "xmlns='urn:shop'" }, &query);
    }
    let server = app.serve();
    for (index, form) in forms.iter().enumerate() {
        let page = server.admin().get(&format!("/form{index}.xsql")).expect(200);
        assert_eq!(validate(&page, str::to_owned), Ok(()), "{form}");
        assert!(validate(&page, |body| body.replace("<c0>", "<other/><c0>")).is_err(), "{form}");
        let wrong_type = validate(&page, |body| body.replace("<c0>", "<c0>x"));
        assert_eq!(wrong_type.is_err(), setup.source == Kind::Postgres, "{form}");
    }
}
