//! Every table of the Chinook sample database goes out through a page and back into an empty copy.

use mediator_tests::{App, Database, Setup};

use super::bare;
use super::changing::{PUBLIC, counts};
use super::round_trip::exactly;
use crate::examples::chinook::{script, spell};

/// Each follows those that it refers to.
const TABLES: &str = "[artist] [album] [genre] [media_type] [track] [employee] [customer] [invoice] [invoice_line] \
    [playlist] [playlist_track]";

#[test]
#[cfg_attr(not(feature = "chinook"), ignore = "set MEDIATOR_CHINOOK for tests/run")]
fn out_and_back_on_sqlite() {
    out_and_back(Setup::SQLITE);
}

#[test]
#[cfg_attr(not(feature = "chinook"), ignore = "set MEDIATOR_CHINOOK for tests/run")]
fn out_and_back_on_postgres() {
    out_and_back(Setup::POSTGRES);
}

fn out_and_back(setup: Setup) {
    let (tables, script) = (spell(setup.source, TABLES), script(setup.source));
    let tables: Vec<_> = tables.split(' ').collect();
    let copy = Database::new(setup.source);
    copy.run(&script);
    tables.iter().rev().for_each(|table| copy.run(&format!("delete from {table}")));

    let app = App::new(setup)
        .sql(&script)
        .set("sources.copy.plugin", setup.source.name())
        .set("sources.copy.url", copy.url());
    let listed = format!("<m:parameter name='table' values='{}'/>", tables.join(", "));
    let insert = bare("insert-request", &format!("table='{{@table}}' {PUBLIC}"), &listed).replace("'db'", "'copy'");
    let server = app
        .set("sources.copy.timeout", "30s")
        .file("pages/out.xsql", bare("query", "", &format!("{listed}select * from {{@table}} order by 1")))
        .file("pages/in.xsql", insert)
        .serve();

    let mut total = 0;
    for table in &tables {
        let printed = server.admin().get(&format!("/out.xsql?table={table}")).expect(200);
        let original = exactly(server.db(), table);
        let status = server.admin().post(&format!("/in.xsql?table={table}"), &printed.body);
        assert_eq!(counts(status), [original.len().to_string()], "{table}");
        assert!(exactly(&copy, table) == original, "{table} differs");
        total += original.len();
    }
    assert_eq!(total, 15_607);
}
