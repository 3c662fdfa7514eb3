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

fn by_form<'a>(headers: Headers<'a>) -> Vec<(&'a str, &'a str)> {
    [headers, &[("Sec-Fetch-Mode", "navigate")]].concat()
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
            post(&server.client("ada"), path, "", &by_form(headers)).problem(403, "cross-origin");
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
        post(&server.client("ada"), "/public.xsql", &browser.cookies(), &by_form(headers)).expect(200);
    }
    post(&server.anonymous(), "/public.xsql", &browser.cookies(), &[]).expect(200);
    assert_eq!(authors(&server), ["nobody"; 7]);
    browser.post_form("/public.xsql", &[]).expect(200);
    assert_eq!(authors(&server)[7], "ada");
}

#[test]
fn another_site_s_script_writes_with_a_token_of_its_own() {
    let server = notes().serve();
    let (ada, cookies) = (server.client("ada"), server.signed_in("bob").cookies());
    let over_tls = [("Origin", "https://a.example"), ("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Mode", "cors")];
    for headers in [&over_tls, FOREIGN[0]] {
        for (path, status) in [("/private.xsql", 200), ("/public.xsql", 200), ("/workflows/Plain", 201)] {
            post(&ada, path, &cookies, headers).expect(status);
        }
        post(&server.client_with_token("wrong"), "/private.xsql", &cookies, headers).problem(401, "unauthenticated");
        post(&server.anonymous(), "/private.xsql", &cookies, headers).problem(403, "cross-origin");
    }
    let with_the_proxy_s_token = [over_tls[0], over_tls[1], ("Sec-Fetch-Mode", "no-cors")];
    post(&ada, "/private.xsql", "", &with_the_proxy_s_token).problem(403, "cross-origin");
    assert_eq!(authors(&server), ["ada"; 4]);
}

/// Over plain HTTP, a proxy that rewrites `Host` makes a site's own forms look like this.
#[test]
fn a_public_page_keeps_the_cookies_of_a_visitor_who_is_not_signed_in() {
    let insert = "<xsql:dml>insert into notes values ({@basket})</xsql:dml>";
    let server = notes().page("order", "m:public='yes' m:cookies='basket'", insert).serve();
    post(&server.anonymous(), "/order.xsql", "basket=tea", FOREIGN[0]).expect(200);
    let signed_in = format!("basket=tea; {}", server.signed_in("ada").cookies());
    post(&server.anonymous(), "/order.xsql", &signed_in, FOREIGN[0]).expect(200);
    assert_eq!(authors(&server), ["tea", "nobody"]);
}

#[test]
fn a_link_that_a_signed_in_browser_follows_changes_nothing() {
    let script = "process Plain() startedBy anyone { parallel {
        branch { activity Check() by role Clerk; } branch { activity Ask() by guest; } } }";
    let server = notes().workflow(script).agent("ada", &["Clerk", "admin"]).serve();
    let link = server.client("ada").post("/workflows/Plain", "<start wfid='p'/>").text("activity/@link");
    let stored = || {
        let tables = ["instances", "activities", "history", "files"];
        tables.map(|table| server.app().repository().rows(&format!("select * from mediator_{table}")))
    };
    let (browser, before) = (server.signed_in("ada"), stored());
    let instance = ["", "/suspend", "/resume", "/cancel"].map(|rest| format!("/workflows/Plain/p{rest}"));
    let activity = ["1", "1/claim", "1/release", "1/files?name=a", "2/link"];
    let activity = activity.map(|rest| format!("/activities/Plain/p/{rest}"));
    let others = ["/workflows/Plain", "/files?wftype=Plain&name=a", "/private.xsql", "/sign-out", &link];
    for path in instance.iter().chain(&activity).map(String::as_str).chain(others) {
        for (method, accept) in [("GET", "text/html"), ("GET", "*/*"), ("HEAD", "text/html"), ("OPTIONS", "*/*")] {
            let request = browser.request(method, path).header("Accept", accept);
            let status = request.header("Sec-Fetch-Site", "cross-site").send().status;
            assert!(matches!(status, 200 | 405), "{status} for {method} {path}");
        }
    }
    assert_eq!((stored(), authors(&server), who(&browser)), (before, vec![], "ada".into()));
}
