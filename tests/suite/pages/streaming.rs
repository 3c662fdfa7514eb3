use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;

use mediator_tests::{App, Kind, Server, Setup, on_each_database, token};

use super::query;

on_each_database!(
    a_large_page_is_streamed,
    a_page_that_fails_midway_cannot_pass_for_complete,
    a_reader_that_stalls_or_leaves_keeps_no_connection
);

/// A page of `rows` rows of a kilobyte each, and then a second query. An integer overflows in the row `bad`, or in
/// the second query if that is 0.
fn numbers(setup: Setup) -> App {
    numbers_before(setup, "")
}

fn numbers_before(setup: Setup, last: &str) -> App {
    let large = |n| format!("abs(-9223372036854775807 - case {n} when {{@bad}} then 1 else 0 end) as large");
    let rows = format!(
        "with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n &lt; {{@rows}})
         select n, '{}' as filler, {} from numbers",
        "x".repeat(1000),
        large("n")
    );
    App::new(setup).page("numbers", "bad='-1'", &(query(&rows) + &query(&format!("select {}", large("0"))) + last))
}

fn ask(server: &Server, query: &str, version: &str) -> TcpStream {
    let mut stream = server.connect();
    let headers = format!("Host: test\r\nAuthorization: Bearer {}", token("admin"));
    write!(stream, "GET /numbers.xsql?{query} HTTP/{version}\r\n{headers}\r\n\r\n").unwrap();
    stream
}

#[cfg(target_os = "linux")]
fn peak_memory_bytes(server: &Server) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let kilobytes = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    kilobytes.parse::<usize>().unwrap() * 1024
}

fn a_large_page_is_streamed(setup: Setup) {
    let server = numbers(setup).serve();
    let page = server.admin().get("/numbers.xsql?rows=150000").expect(200);
    assert_eq!(page.header("Transfer-Encoding"), Some("chunked"));
    let numbers = page.body.split("<n>").skip(1).map(|row| row[..row.find('<').unwrap()].parse::<u32>().unwrap());
    assert!(numbers.eq(1..=150_000));
    assert!(page.body.trim_end().ends_with("</ROW></ROWSET></page>"));
    #[cfg(target_os = "linux")]
    assert!(peak_memory_bytes(&server) < page.body.len() / 2, "{} bytes", peak_memory_bytes(&server));
}

fn a_page_that_fails_midway_cannot_pass_for_complete(setup: Setup) {
    let server = numbers(setup).serve();
    let admin = server.admin();
    admin.get("/numbers.xsql?rows=5000&bad=2").problem(422, "source-refused");
    admin.get("/numbers.xsql?rows=3&bad=0").problem(422, "source-refused");
    admin.try_get("/numbers.xsql?rows=5000&bad=0").unwrap_err();
    server.wait_for_log("`numbers.xsql` broke off");

    let within_a_query = admin.try_get("/numbers.xsql?rows=5000&bad=4000");
    match setup.source {
        // It runs a query to its end before it hands over a row.
        Kind::Sqlite => drop(within_a_query.unwrap().problem(422, "source-refused")),
        Kind::Postgres => drop(within_a_query.unwrap_err()),
    }
    assert_eq!(admin.get("/numbers.xsql?rows=3").expect(200).texts("//n"), ["1", "2", "3"]);
}

fn a_reader_that_stalls_or_leaves_keeps_no_connection(setup: Setup) {
    let server = numbers(setup).set("sources.db.pool_size", 2).set("limits.slow_client", "2s").serve();
    let start_reading = || {
        let mut stream = ask(&server, "rows=50000", "1.1");
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
        stream
    };
    drop(start_reading());
    let _stalled = start_reading();
    assert_eq!(server.admin().get("/numbers.xsql?rows=3").expect(200).count("//n"), 3);
}

#[test]
fn output_that_waits_for_a_cookie_is_limited() {
    let server = numbers_before(Setup::SQLITE, "<xsql:set-cookie name='seen' value='1'/>").serve();
    let below = server.admin().get("/numbers.xsql?rows=5000").expect(200);
    assert!(below.header("Set-Cookie").is_some() && below.count("//n") == 5000);
    let above = server.admin().get("/numbers.xsql?rows=65000").problem(422, "invalid");
    assert!(above.header("Set-Cookie").is_none() && above.body.contains("limited to 64 MiB"));
}

#[test]
fn without_chunks_a_failure_resets_the_connection() {
    let server = numbers(Setup::SQLITE).serve();
    let read = |query| std::io::read_to_string(ask(&server, query, "1.0"));
    assert!(read("rows=5000").unwrap().ends_with("</ROWSET></page>\n"));
    assert_eq!(read("rows=5000&bad=0").map(|page| page.len()).unwrap_err().kind(), ErrorKind::ConnectionReset);
}

#[cfg(target_os = "linux")]
#[test]
fn a_reader_that_stalls_loses_its_socket() {
    let server = numbers(Setup::SQLITE).set("limits.slow_client", "1s").serve();
    let sockets = || {
        let files = std::fs::read_dir(format!("/proc/{}/fd", server.pid())).unwrap();
        let targets = files.filter_map(|file| std::fs::read_link(file.ok()?.path()).ok());
        targets.filter(|target| target.to_string_lossy().starts_with("socket:")).count()
    };
    let idle = sockets();
    let mut stalled = ask(&server, "rows=50000", "1.1");
    stalled.read_exact(&mut [0; 12]).unwrap();
    mediator_tests::eventually("the socket to close", || (sockets() <= idle).then_some(()));
}
