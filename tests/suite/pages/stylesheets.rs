//! Which stylesheet a page's output goes through, and what the answer then is.

use std::io::{Read, Write};

use mediator_tests::{App, Setup, on_each_database};

use super::{query, sheet, styled};
use crate::refunds::{app, approval, changing_nothing, note, notes, under_review};

on_each_database!(
    a_stylesheet_sets_the_type_and_the_encoding,
    a_stylesheet_fails_before_the_commit,
    a_repeated_result_keeps_its_content_type
);

const INSERT: &str = "<xsql:insert-request table='notes'/>";

fn saying(text: &str) -> String {
    sheet(&format!("<xsl:output method='text'/><xsl:template match='/'>{text}</xsl:template>"))
}

fn a_stylesheet_sets_the_type_and_the_encoding(setup: Setup) {
    let list =
        "<xsl:output method='html' encoding='ISO-8859-1' indent='no'/><xsl:param name='title'/><xsl:param name='q'/>
        <xsl:template match='/'><p title='{$title}{$q}'><xsl:value-of select='//name'/><br/></p></xsl:template>";
    let actions = format!(
        "<xsql:set-stylesheet-param name='title'>select city from customers where id = 3</xsql:set-stylesheet-param>{}",
        query("select name from customers where id = 3")
    );
    let page = styled("type='text/xsl' href='list.xsl' client='yes'", "m:public='yes'", &actions);
    let server = app(setup).file("pages/list.xsl", sheet(list)).file("pages/a.xsql", page).serve();
    let (mut stream, mut answer) = (server.connect(), Vec::new());
    let headers = "Host: test\r\nAccept: application/xml\r\nConnection: close";
    write!(stream, "GET /a.xsql?xml-stylesheet=none&q=x HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    stream.read_to_end(&mut answer).unwrap();
    let latin: String = answer.into_iter().map(char::from).collect();
    let (head, body) = latin.split_once("\r\n\r\n").unwrap();
    for header in ["content-type: text/html; charset=iso-8859-1", "x-content-type-options: nosniff", "no-store"] {
        assert!(head.to_lowercase().contains(header), "{head}");
    }
    assert_eq!(body.trim(), "<p title=\"Århus\">Zoë<br></p>");
}

#[test]
fn only_the_page_says_what_may_choose_its_stylesheet() {
    let by_media = "href='a.xsl' media='Mobile'?><?xml-stylesheet href='b.xsl' media='Lynx'";
    let chosen = "<m:parameter name='view' values='a, b'/>
        <xsql:if-param name='other' exists='yes'><xsql:set-page-param name='view' value='{@other}'/></xsql:if-param>";
    let server = App::new(Setup::SQLITE)
        .file("pages/a.xsl", saying("a"))
        .file("pages/b.xsl", saying("b"))
        .file("pages/media.xsql", styled(by_media, "m:media='yes'", ""))
        .file("pages/fixed.xsql", styled("href='a.xsl' media='Mobile'?><?xml-stylesheet href='b.xsl'", "", ""))
        .file("pages/listed.xsql", styled("href='{@view}.xsl'", "", chosen))
        .file("pages/none.xsql", styled("href=''?><?xml-stylesheet type='text/css' href='a.css'", "", "raw"))
        .serve();
    let admin = server.admin();
    for (path, user_agent, body) in [
        ("/media.xsql", "A MOBILE lynx", "a"),
        ("/media.xsql", "lynx", "b"),
        ("/media.xsql", "curl", "b"),
        ("/fixed.xsql", "Mobile", "b"),
        ("/listed.xsql", "curl", "a"),
        ("/listed.xsql?view=b", "curl", "b"),
        ("/listed.xsql?other=b", "curl", "b"),
    ] {
        assert_eq!(admin.request("GET", path).header("User-Agent", user_agent).send().expect(200).body, body, "{path}");
    }
    admin.get("/listed.xsql?view=").problem(422, "invalid");
    admin.get("/listed.xsql?other=c").problem(422, "invalid");
    assert_eq!(admin.get("/none.xsql").expect(200).texts("/node()"), ["type='text/css' href='a.css'", "raw"]);
}

fn a_stylesheet_fails_before_the_commit(setup: Setup) {
    let app = app(setup)
        .set("limits.transform_output", "1KB")
        .file("pages/stop.xsl", saying("<xsl:message terminate='yes'>enough</xsl:message>"))
        .file("pages/long.xsl", saying(&"x".repeat(100_000)))
        .file("pages/stop.xsql", styled("href='stop.xsl'", "m:roles='Clerk'", INSERT))
        .file("pages/long.xsql", styled("href='long.xsl'", "m:roles='Clerk'", INSERT))
        .file("pages/review.xsql", styled("href='stop.xsl'", "", INSERT));
    let server = under_review(app);
    changing_nothing(&server, || {
        let (clerk, result) = (server.client("clerk"), approval().document(note(1, "a")));
        clerk
            .post("/stop.xsql", &note(1, "a"))
            .problem(500, "page-failed")
            .mentions("pages/stop.xsl:1:")
            .mentions("enough");
        clerk.post("/long.xsql", &note(1, "a")).problem(500, "page-failed");
        server.client("manager").complete(RESULT, &result).problem(500, "page-failed");
    });
}

const RESULT: &str = "/review.xsql?wftype=Refund&wfid=r-1&pid=1";

fn a_repeated_result_keeps_its_content_type(setup: Setup) {
    let app = app(setup)
        .file("pages/a.xsl", saying("<xsl:value-of select='//@rows'/> saved"))
        .file("pages/review.xsql", styled("href='a.xsl'", "", INSERT));
    let server = under_review(app);
    for _ in 0..2 {
        let reply = server.client("manager").complete(RESULT, &approval().document(note(1, "a"))).expect(200);
        assert_eq!(reply.header("Content-Type").unwrap().to_lowercase(), "text/plain; charset=utf-8");
        assert_eq!(reply.body, "1 saved");
        server.restart();
    }
    assert_eq!(notes(&server), ["1|a|plain"]);
}

#[test]
fn check_compiles_each_stylesheet_once() {
    let app = App::new(Setup::SQLITE)
        .file("xsl/bad.xsl", sheet("\n<xsl:template match='a['/>"))
        .file("pages/a.xsql", styled("href='../xsl/bad.xsl'", "", ""))
        .file("pages/b.xsql", styled("href='/xsl/bad.xsl'", "", ""))
        .file("pages/missing.xsql", styled("href='{@v}.xsl'", "", "<m:parameter name='v' values='gone'/>"))
        .file("pages/open.xsql", styled("href='{@v}.xsl'", "", ""))
        .file("pages/far.xsql", styled("href='http://shop.example/a.xsl'", "", ""))
        .file("pages/pdf.xsql", styled("href='' serializer='FOP'", "", ""))
        .file("pages/media.xsql", styled("href='' media='Lynx'", "", ""));
    let checked = app.check().expect(1);
    let found = checked.stdout + &checked.stderr;
    for (place, message) in [
        ("xsl/bad.xsl:2:", "error"),
        ("pages/missing.xsql:1:1", "pages/gone.xsl"),
        ("pages/open.xsql:1:1", "listed values"),
        ("pages/far.xsql:1:1", "http://shop.example/a.xsl"),
        ("pages/pdf.xsql:1:1", "`serializer` is not supported"),
        ("pages/media.xsql:1:1", "warning: `media` has no effect"),
    ] {
        let count = found.lines().filter(|line| line.contains(place) && line.contains(message)).count();
        assert_eq!(count, 1, "`{message}` at {place} in {found}");
    }
}
