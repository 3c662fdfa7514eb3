//! Browsers get pages, and everybody else the XML interface.

use mediator_tests::{App, Setup};

use super::{BROWSER, assert_shows, browse};
use crate::refunds::{self, REVIEW, under_review};

#[test]
fn programs_get_xml() {
    let server = under_review(refunds::app(Setup::SQLITE));
    let java = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2";
    for accept in ["*/*", "application/xml", "application/xml, text/html", "text/html;q=0", java] {
        let get = |client: mediator_tests::Client, path| client.request("GET", path).header("Accept", accept).send();
        let worklist = get(server.client("manager"), "/worklist").expect(200);
        assert_eq!((worklist.href("Review").as_str(), worklist.header("Vary")), (REVIEW, Some("Accept")));
        get(server.anonymous(), "/worklist").problem(401, "unauthenticated");
        get(server.admin(), "/").problem(404, "not-found");
    }
}

#[test]
fn whoever_posts_xml_is_a_program() {
    let server = under_review(refunds::app(Setup::SQLITE));
    let manager = server.client("manager");
    manager.request("POST", REVIEW).header("Accept", BROWSER).xml("<activity").send().problem(400, "ill-formed");
}

#[test]
fn errors_are_pages_with_strict_headers() {
    let server = App::new(Setup::SQLITE)
        .agent("ada", &[])
        .page("broken", "", "<xsql:query>select secret from nowhere</xsql:query>")
        .serve();
    let ada = server.client("ada");
    for (path, status, title) in [
        ("/nothing", 404, "Page not found"),
        ("/incidents", 403, "You do not have access to this"),
        ("/broken.xsql", 500, "Something went wrong"),
    ] {
        let page = browse(&ada, path).expect(status);
        assert_shows(&page, &format!("<h1>{title}</h1>"));
        assert!(!page.body.contains("select secret"));
        assert_eq!(page.header("Content-Type"), Some("text/html; charset=utf-8"));
        let policy = page.header("Content-Security-Policy").unwrap();
        assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe"), "{policy}");
        for (name, value) in [
            ("Cache-Control", "no-store"),
            ("Referrer-Policy", "same-origin"),
            ("Vary", "Accept"),
            ("X-Content-Type-Options", "nosniff"),
        ] {
            assert_eq!(page.header(name), Some(value), "{name}");
        }
    }
    let refused = ada.request("DELETE", "/broken.xsql").header("Accept", BROWSER).send().expect(405);
    assert_eq!(refused.header("Allow"), Some("GET,HEAD,POST"));
    assert_shows(&refused, "<h1>This was not accepted</h1>");
}

#[test]
fn markup_in_an_error_stays_text() {
    let server = App::new(Setup::SQLITE).serve();
    let page = browse(&server.admin(), "/workflows/%3Cb%3E/%3Cb%3E/history?%3Cb%3E=1");
    assert_shows(&page, "<code>&lt;b&gt;</code>");
    assert!(!page.body.contains("<b>"));
}

#[test]
fn an_anonymous_browser_is_sent_to_sign_in() {
    let server = App::new(Setup::SQLITE).page("a", "", "private").serve();
    let anonymous = server.anonymous();
    assert_eq!(browse(&anonymous, "/").expect(303).header("Location"), Some("/worklist"));
    let sent = browse(&anonymous, "/a.xsql?x=1&y=%26").expect(303);
    assert_eq!(sent.header("Location"), Some("/sign-in?next=%2Fa.xsql%3Fx%3D1%26y%3D%2526"));
    assert_eq!(browse(&anonymous, "//a.example/").expect(303).header("Location"), Some("/sign-in"));

    let post = anonymous.request("POST", "/a.xsql").header("Accept", BROWSER);
    let sent = post.header("Referer", &format!("{}/form.xsql?x=1", server.url())).send().expect(303);
    assert_eq!(sent.header("Location"), Some("/sign-in?next=%2Fform.xsql%3Fx%3D1"));

    browse(&server.client_with_token("wrong"), "/a.xsql").expect(401);
    assert_eq!(browse(&server.admin(), "/a.xsql").expect(200).text("."), "private");
}

#[test]
fn assets_are_cached_only_under_their_version() {
    let server = App::new(Setup::SQLITE).page("assets/list", "", "mine").serve();
    let page = browse(&server.admin(), "/nothing");
    let addresses: Vec<_> = page.body.split('"').filter(|value| value.starts_with("/assets/")).collect();
    assert!(addresses.len() >= 3);
    for address in addresses {
        let asset = server.anonymous().get(address).expect(200);
        assert_eq!(asset.header("Cache-Control"), Some("public, max-age=31536000, immutable"));
    }
    for address in ["/assets/mediator.css", "/assets/0/mediator.css"] {
        let asset = server.anonymous().get(address).expect(200);
        assert_eq!(asset.header("Cache-Control"), Some("no-cache"));
        assert_eq!(asset.header("Content-Type"), Some("text/css; charset=utf-8"));
    }
    assert_eq!(server.admin().get("/assets/list.xsql").expect(200).text("."), "mine");
}

#[test]
fn a_notice_is_shown_once_and_no_link_makes_one() {
    let server = App::new(Setup::SQLITE).serve();
    let admin = server.admin();
    let with_notice = |destination| {
        let request = admin.request("GET", "/nothing").header("Accept", BROWSER).header("Sec-Fetch-Dest", destination);
        request.header("Cookie", "mediator-notice=success:Saved%20%3Cb%3E").send()
    };
    let page = with_notice("document");
    assert_shows(&page, "Saved &lt;b&gt;");
    assert!(page.header("Set-Cookie").unwrap().starts_with("mediator-notice=; Max-Age=0"));

    // Over plain HTTP, a browser sends no `Sec-Fetch-Dest`.
    let asking = admin.request("GET", "/nothing").header("Accept", BROWSER).header("If-None-Match", "\"1\"");
    let asked = asking.header("Cookie", "mediator-notice=success:Saved").send();
    for page in [asked, with_notice("empty"), browse(&admin, "/nothing?notice=Saved&mediator-notice=success:Saved")] {
        assert!(!page.body.contains("Saved") && page.header("Set-Cookie").is_none());
    }
}
