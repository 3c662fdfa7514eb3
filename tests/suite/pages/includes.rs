//! Pages that include files, selected documents, what was posted, and other pages.

use mediator_tests::{App, Setup, on_each_database};

use super::{bare, encoded, names, query, sheet, styled};
use crate::refunds::{REVIEW, app, approval, changing_nothing, note, notes, under_review};

on_each_database!(
    a_query_gives_a_document,
    an_included_page_shares_the_transaction,
    a_skipped_write_does_not_drop_what_was_posted
);

fn include(href: &str) -> String {
    format!("<xsql:include-xsql href='{href}'/>")
}

fn a_query_gives_a_document(setup: Setup) {
    let select = "<xsql:include-xml>select '{@xml}' from customers where id &lt;= {@rows}</xsql:include-xml>";
    let server = app(setup).page("a", "rows='1'", select).serve();
    let get = |xml, rows| server.admin().get(&format!("/a.xsql?xml={}&rows={rows}", encoded(xml)));
    assert_eq!(get("<?xml version='1.0'?><a b='1'>&amp;</a>", 1).expect(200).texts("a | a/@b"), ["&", "1"]);
    assert_eq!(get("<a/>", 0).expect(200).count("*"), 0);
    get("<a/>", 2).problem(500, "page-failed").mentions("several rows");
    get("</page><page>", 1).problem(500, "page-failed").mentions("no XML document");
}

#[test]
fn an_included_document_keeps_its_namespaces() {
    let actions = "<m:parameter name='lang' values='en, no'/><xsql:include-xml href='../text/{@lang}.xml'/>
        <xsql:include-posted-xml/><xsql:include-xsql href='/inner.xsql'/>";
    let server = app(Setup::SQLITE)
        .file("text/en.xml", "<!DOCTYPE t [<!ENTITY hi 'Hello'>]><t>&hi;</t>")
        .file("text/no.xml", b"<?xml version='1.0' encoding='ISO-8859-1'?><t>P\xE5 gjensyn</t>")
        .page("inner", "", "<i/>")
        .page("a", "xmlns='urn:outer'", actions)
        .serve();
    let page = server.admin().post("/a.xsql", "<x:p xmlns:x='urn:x' type='x:a'><q/></x:p>").expect(200);
    assert_eq!((page.text("t"), page.count("*/q | page/i")), ("Hello".into(), 2));
    assert_eq!(page.text("name(*[2])"), "x:p");
    assert_eq!(server.admin().get("/a.xsql?lang=no").expect(200).text("t"), "På gjensyn");
    server.admin().get("/a.xsql?lang=../mediator").problem(422, "invalid").mentions("en, no");
}

#[test]
fn an_included_page_gets_the_request_and_its_query_string_but_no_page_parameters() {
    let show =
        "<xsql:include-param name='own'/><xsql:include-param name='passed[]'/><xsql:include-param name='asked'/>";
    let set = |value| format!("<xsql:set-page-param name='own' value='{value}'/>");
    let outer = format!("{}{}{show}", set("outer"), include("parts/inner.xsql?passed={@asked}&amp;passed=a+b"));
    let server = app(Setup::SQLITE)
        .page("outer", "", &outer)
        .page("parts/inner", "", &format!("{show}{}{}", set("inner"), include("../last.xsql")))
        .page("last", "", show)
        .serve();
    let page = server.admin().get("/outer.xsql?asked=1%26own%3D2&passed=request").expect(200);
    let values = |at: &str| page.texts(&format!("{at}/own | {at}/passed/value | {at}/asked"));
    assert_eq!(values("."), ["outer", "request", "1&own=2"]);
    assert_eq!(values("page"), ["", "1&own=2", "a b", "1&own=2"]);
    assert_eq!(values("page/page"), values("page"));
}

#[test]
fn an_included_page_goes_through_its_own_stylesheet() {
    let markup =
        "<xsl:template match='/'>text<p><xsl:value-of select='//v' disable-output-escaping='yes'/></p></xsl:template>";
    let server = app(Setup::SQLITE)
        .file("xsl/a.xsl", sheet(&format!("<xsl:output method='html'/>{markup}")))
        .file("pages/inner.xsql", styled("href='/xsl/a.xsl'", "", "<xsql:include-param name='v'/>"))
        .page("plain", "", &include("inner.xsql"))
        .page("reparse", "", "<xsql:include-xsql href='inner.xsql' reparse='yes'/>")
        .serve();
    let get = |page, value| server.admin().get(&format!("/{page}.xsql?v={}", encoded(value)));
    assert_eq!(get("plain", "<b>1</b>").expect(200).texts("text() | p"), ["text", "<b>1</b>"]);
    assert_eq!(get("reparse", "<b>1</b>").expect(200).text("p/b"), "1");
    get("reparse", "<b>").problem(500, "page-failed").mentions("inner.xsql");
}

#[test]
fn the_roles_of_an_included_page_hold() {
    let app = app(Setup::SQLITE)
        .page("staff", "m:roles='Clerk'", "<secret/>")
        .page("signed", "", "<secret/>")
        .page("a", "", "<xsql:include-xsql href='staff.xsql' error-param='e'/>")
        .page("open", "m:public='yes'", &include("signed.xsql"));
    assert!(problems(&app, 0).contains("this page is public, but `signed.xsql` is not"));
    let server = app.serve();
    assert_eq!(server.client("clerk").get("/a.xsql").expect(200).count("//secret"), 1);
    server.client("guest").get("/a.xsql").problem(403, "forbidden").mentions("staff.xsql");
    assert_eq!(server.client("guest").get("/open.xsql").expect(200).count("//secret"), 1);
    server.anonymous().get("/open.xsql").problem(403, "forbidden");
}

fn an_included_page_shares_the_transaction(setup: Setup) {
    let list = format!("{}{}", include("add.xsql"), include("list.xsql"));
    let server = under_review(
        app(setup)
            .file("pages/add.xsql", bare("insert-request", "table='notes' m:roles='Clerk Manager'", ""))
            .page("list", "", &query("select remark as name from notes order by id"))
            .page("both", "m:roles='Clerk'", &list)
            .page("fail", "m:roles='Clerk'", &format!("{list}{}", query("select missing from notes")))
            .page("review", "", &list),
    );
    let clerk = server.client("clerk");
    changing_nothing(&server, || clerk.post("/fail.xsql", &note(1, "lost")).problem(500, "source-failed"));
    assert_eq!(names(&clerk.post("/both.xsql", &note(1, "a")).expect(200)), ["a"]);
    server.client("manager").complete(REVIEW, &approval().document(note(2, "b"))).expect(200);
    assert_eq!(notes(&server), ["1|a|plain", "2|b|plain"]);
}

fn a_skipped_write_does_not_drop_what_was_posted(setup: Setup) {
    let guarded = "<xsql:if-param name='save' exists='yes'><xsql:insert-request table='notes'/></xsql:if-param>";
    let server = under_review(app(setup).page("add", "m:roles='Clerk'", guarded).page("review", "", guarded));
    let (clerk, result) = (server.client("clerk"), approval().document(note(1, "a")));
    changing_nothing(&server, || {
        clerk.post("/add.xsql", &note(1, "a")).problem(422, "invalid").mentions("if-param");
        server.client("manager").complete(REVIEW, &result).problem(422, "invalid").mentions("if-param");
    });
    clerk.post("/add.xsql?save=1", &note(1, "a")).expect(200);
    assert_eq!(notes(&server), ["1|a|plain"]);
}

#[track_caller]
fn problems(app: &App, code: i32) -> String {
    let checked = app.check().expect(code);
    checked.stdout + &checked.stderr
}

#[test]
fn check_follows_includes() {
    let mut app = app(Setup::SQLITE)
        .page("one", "", &include("two.xsql"))
        .page("two", "", &include("one.xsql"))
        .page("missing", "", &include("tow.xsql"))
        .page("above", "", &include("../mediator.toml"))
        .page("chosen", "", &include("{@page}.xsql"))
        .page("secret", "", "<xsql:include-xml href='../mediator.toml'/>")
        .page("activity", "m:roles='Clerk'", &include("review.xsql"))
        .page("add", "m:roles='Clerk'", "<xsql:insert-request table='notes'/>")
        .page("open", "", &include("add.xsql"))
        .file("pages/apart.xsql", format!("<p xmlns:xsql='urn:oracle-xsql'>{}</p>", include("add.xsql")))
        .page("owa", "", "<xsql:include-owa>a.b;</xsql:include-owa>")
        .page("deep17", "", "")
        .page("wide5", "", "");
    for level in 0..17 {
        app = app.page(&format!("deep{level}"), "", &include(&format!("deep{}.xsql", level + 1)));
    }
    for level in 0..5 {
        app = app.page(&format!("wide{level}"), "", &include(&format!("wide{}.xsql", level + 1)).repeat(10));
    }
    let found = problems(&app, 1);
    for (page, message) in [
        ("two", "one.xsql includes two.xsql includes one.xsql"),
        ("missing", "there is no page `tow.xsql`"),
        ("above", "a page of the app"),
        ("chosen", "listed values"),
        ("secret", "mediator.toml"),
        ("activity", "runs only for the results"),
        ("open", "does not say who may run it"),
        ("apart", "writes to another source"),
        ("owa", "xsql:include-owa is not supported"),
        ("deep", "over 16 deep"),
        ("wide1", "over 10000 actions"),
    ] {
        let is_it = |line: &str| line.contains(&format!("pages/{page}")) && line.contains(message);
        assert!(found.lines().any(is_it), "no `{message}` for {page} in {found}");
    }
}
