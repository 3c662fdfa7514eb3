use std::io::{Read, Write};

use mediator_tests::{Server, Setup, Xml, token};

use crate::refunds::{REVIEW, app, approval, change, changing_nothing, under_review};

/// Sends what no ordinary client would, and reads until the server closes the connection.
fn exchange(server: &Server, request: &str) -> String {
    let mut stream = server.connect();
    stream.write_all(request.as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

/// Posts to the review with one header about its body. Gives the problem's status and code.
fn post_raw(server: &Server, header: &str, body: &str) -> Vec<String> {
    let headers = format!("Host: test\r\nAuthorization: Bearer {}\r\nConnection: close\r\n{header}", token("manager"));
    let answer = exchange(server, &format!("POST {REVIEW} HTTP/1.1\r\n{headers}\r\n\r\n{body}"));
    let problem = Xml::new(answer.split_once("\r\n\r\n").unwrap().1.to_owned());
    problem.validate();
    problem.texts("p:status | p:code")
}

#[test]
fn a_body_may_be_as_large_as_the_limit_and_no_larger() {
    let server = under_review(app(Setup::SQLITE).set("limits.body", "2KB"));
    let result = |bytes| format!("{:bytes$}", approval().to_result());
    changing_nothing(&server, || {
        for path in [REVIEW, "/workflows/Refund", "/review.xsql"] {
            server.client("manager").post(path, &result(2049)).problem(413, "too-large").mentions("2048 bytes");
        }
        let chunks = format!("801\r\n{}\r\n0\r\n\r\n", result(0x801));
        assert_eq!(post_raw(&server, "Transfer-Encoding: chunked", &chunks), ["413", "too-large"]);
    });
    server.client("manager").post(REVIEW, &result(2048)).expect(200);
}

#[test]
fn the_default_limit_is_16_megabytes() {
    const LIMIT: usize = 16 << 20;
    let server = under_review(app(Setup::SQLITE));
    // Refused on its word, before any of it is sent.
    assert_eq!(post_raw(&server, &format!("Content-Length: {}", LIMIT + 1), ""), ["413", "too-large"]);
    let result = approval().to_result();
    let padding = " ".repeat(LIMIT - result.len());
    server.client("manager").post(REVIEW, &(result + &padding)).expect(200);
}

#[test]
fn xml_that_is_too_deep_or_too_wide_is_refused() {
    let server = under_review(app(Setup::SQLITE));
    let deep = "<a>".repeat(50_000) + &"</a>".repeat(50_000);
    let wide = format!("<city {}/>", (0..257).map(|n| format!("a{n}='' ")).collect::<String>());
    changing_nothing(&server, || {
        for (fields, cause) in [(deep, "limit of 100"), (wide, "limit of 256")] {
            server.client("manager").complete(REVIEW, &change(&fields)).problem(413, "too-large").mentions(cause);
        }
    });
}

#[test]
fn a_client_that_stalls_is_let_go() {
    let server = under_review(app(Setup::SQLITE).set("limits.slow_client", "2s"));
    changing_nothing(&server, || {
        let result = approval().to_result();
        assert_eq!(post_raw(&server, &format!("Content-Length: {}", result.len() + 1), &result), ["408", "too-slow"]);
        assert_eq!(exchange(&server, "GET /health HTTP/1.1\r\nHost: te"), "");
    });
}
