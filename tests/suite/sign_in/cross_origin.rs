//! Writes that another site's page has made a browser send.

use mediator_tests::{App, Client, Reply, Server, Setup, password};

use super::{app, assert_holds, who};

type Headers<'a> = &'a [(&'a str, &'a str)];

const FOREIGN: [Headers; 6] = [
    &[("Origin", "https://a.example")],
    &[("Origin", "null")],
    &[("Origin", "http://127.0.0.1:1")],
    &[("Sec-Fetch-Site", "cross-site")],
    &[("Sec-Fetch-Site", "same-site"), ("Origin", "http://127.0.0.1:1")],
    &[("Sec-Fetch-Site", "cross-site"), ("Origin", "https://partner.example.org")],
];

fn notes() -> App {
    let insert = "<xsql:dml>insert into notes values ({@m:agent})</xsql:dml>";
    app(Setup::SQLITE)
        .sql("create table notes (author text)")
        .page("private", "m:roles='Clerk'", insert)
        .page("public", "m:public='yes'", insert)
        .workflow("process Plain() startedBy role Clerk { end; }")
}

/// With no headers but those given.
fn post(client: &Client, path: &str, cookies: &str, headers: Headers) -> Reply {
    let request = client.request("POST", path).header("Cookie", cookies);
    headers
        .iter()
        .fold(request, |request, (name, value)| request.header(name, value))
        .body("text/plain; a=\"application/xml\"", "")
        .send()
}

fn authors(server: &Server) -> Vec<String> {
    server.db().rows("select coalesce(author, 'nobody') from notes")
}

#[test]
fn another_site_writes_nothing_in_a_person_s_name() {
    let server = notes().serve();
    let browser = server.signed_in("ada");
    for path in ["/private.xsql", "/workflows/Plain", "/activities", "/sign-out", "/sign-in"] {
        for headers in FOREIGN {
            post(&server.anonymous(), path, &browser.cookies(), headers).problem(403, "cross-origin");
            // As behind a proxy that adds the token.
            post(&server.client("ada"), path, "", headers).problem(403, "cross-origin");
        }
        post(&server.anonymous(), path, &browser.cookies(), &[]).problem(403, "cross-origin");
    }
    let stranger = server.visitor();
    let form = stranger.request("POST", "/sign-in").header("Origin", "https://a.example");
    let refused = form.form(&[("name", "ada"), ("password", &password("ada"))]).send().expect(403);
    assert_holds(&refused.body, "<html");
    assert_eq!([&browser, &stranger].map(who), ["ada", ""]);
    assert!(authors(&server).is_empty());
    browser.request("GET", "/clerks.xsql").header("Sec-Fetch-Site", "cross-site").send().expect(200);
}

#[test]
fn own_pages_trusted_sites_and_programs_write() {
    let app = notes()
        .set("server.url", "http://work.example")
        .set("server.trusted_origins", vec!["https://Partner.example:443/"]);
    let server = app.serve();
    let cookies = server.signed_in("ada").cookies();
    let trusted: [Headers; 4] = [
        &[("Origin", &server.url())],
        &[("Origin", "http://work.example")],
        &[("Sec-Fetch-Site", "same-origin"), ("Origin", "https://as-a-proxy-is-called.example")],
        &[("Sec-Fetch-Site", "same-site"), ("Origin", "https://partner.example")],
    ];
    for headers in trusted {
        post(&server.anonymous(), "/private.xsql", &cookies, headers).expect(200);
    }
    post(&server.client("ada"), "/private.xsql", &cookies, &[]).expect(200);
    post(&server.anonymous(), "/private.xsql", &cookies, FOREIGN[5]).expect(403);
    let post_xml = |client: Client| {
        let request = client.request("POST", "/private.xsql").header("Origin", "https://a.example");
        request.header("Cookie", &cookies).xml("").send().status
    };
    assert_eq!([server.client("ada"), server.anonymous()].map(post_xml), [200, 403]);
    assert_eq!(authors(&server), ["ada"; 6]);
}

#[test]
fn another_site_posts_to_a_public_page_as_a_stranger() {
    let server = notes().serve();
    let browser = server.signed_in("ada");
    for headers in FOREIGN {
        post(&server.client("ada"), "/public.xsql", &browser.cookies(), headers).expect(200);
    }
    post(&server.anonymous(), "/public.xsql", &browser.cookies(), &[]).expect(200);
    assert_eq!(authors(&server), ["nobody"; 7]);
    browser.post_form("/public.xsql", &[]).expect(200);
    assert_eq!(authors(&server)[7], "ada");
}
