//! Failures that a page shows as `<xsql-error>`, and what is settled before its first byte.

use mediator_tests::{Setup, on_each_database};

use super::{bare, names, query, sheet, styled};
use crate::refunds::{REVIEW, app, approval, changing_nothing, note, under_review};

on_each_database!(
    error_param_lets_a_page_go_on_after_a_rollback,
    a_stylesheet_that_looks_for_errors_gets_them,
    a_setter_that_fails_leaves_no_room_for_the_request,
    the_head_is_settled_before_the_first_byte,
);

const INSERT: &str = "<xsql:insert-request table='notes'/>";
const FAIL: &str = "<xsql:query error-param='e'>select missing, 'private' from notes</xsql:query>";

fn error_param_lets_a_page_go_on_after_a_rollback(setup: Setup) {
    let after = format!(
        "{INSERT}<xsql:if-param name='e' equals='Error'><sorry/></xsql:if-param>{}",
        query("select count(*) as n from notes")
    );
    let actions = format!("<xsql:set-cookie name='saved' value='yes'/>{INSERT}{FAIL}{after}");
    let nested =
        format!("<xsql:include-xsql href='add.xsql'/><xsql:include-xsql href='fail.xsql' error-param='e'/>{after}");
    let app = app(setup)
        .page("flat", "m:roles='Clerk'", &actions)
        .page("add", "m:roles='Clerk'", INSERT)
        .page("fail", "", FAIL)
        .page("nested", "m:roles='Clerk'", &nested)
        .file("pages/root.xsql", bare("query", "error-param='e'", "select missing from notes"))
        .page("review", "", &actions);
    let server = under_review(app);
    changing_nothing(&server, || {
        for path in ["/flat.xsql", "/nested.xsql"] {
            let page = server.client("clerk").post(path, &note(1, "a")).expect(500);
            assert_eq!(page.texts("//xsql-status/@*[name() != 'action']"), ["Rolled back", "Skipped after an error"]);
            assert_eq!(page.texts("//xsql-error/@action | //n"), ["xsql:query", "0"]);
            assert!(page.text("//xsql-error/message").contains("missing") && !page.body.contains("private"));
            assert_eq!((page.count("sorry"), page.header("Set-Cookie")), (1, None));
        }
        server.admin().get("/root.xsql").expect(500).validate();
        server.client("manager").complete(REVIEW, &approval().document(note(1, "a"))).problem(500, "source-failed");
    });
}

fn a_stylesheet_that_looks_for_errors_gets_them(setup: Setup) {
    let report = "<xsl:template match='/'><p><xsl:value-of select='//xsql-error/message'/></p></xsl:template>";
    let app = app(setup)
        .file("xsl/careful.xsl", sheet(report))
        .file("xsl/blind.xsl", sheet("<xsl:template match='/'><saved/></xsl:template>"))
        .file("pages/careful.xsql", styled("href='../xsl/careful.xsl'", "m:roles='Clerk'", INSERT))
        .file("pages/blind.xsql", styled("href='../xsl/blind.xsl'", "m:roles='Clerk'", INSERT));
    let server = under_review(app);
    let (clerk, twice) = (server.client("clerk"), format!("<ROWSET>{}</ROWSET>", note(1, "a").repeat(2)));
    changing_nothing(&server, || {
        assert!(clerk.post("/careful.xsql", &twice).expect(422).text("/p").contains("row 2"));
        clerk.post("/blind.xsql", &twice).problem(422, "source-refused");
    });
}

fn a_setter_that_fails_leaves_no_room_for_the_request(setup: Setup) {
    let guarded = format!(
        "<xsql:set-page-param name='allowed' error-param='e'>select missing from notes</xsql:set-page-param>
         <xsql:if-param name='allowed' equals='yes'>{}</xsql:if-param>",
        query("select name from customers")
    );
    let server = app(setup).page("a", "", &guarded).serve();
    assert!(names(&server.admin().get("/a.xsql?allowed=yes").expect(500)).is_empty());
}

fn the_head_is_settled_before_the_first_byte(setup: Setup) {
    let large = query(&format!(
        "with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n &lt; 1000)
         select n, '{}' as filler from numbers",
        "x".repeat(1000)
    ));
    let cookie = "<xsql:set-cookie name='c' value='1'/>";
    let server = app(setup)
        .page("large", "", &large)
        .page("early", "", &format!("{cookie}<xsql:include-xsql href='large.xsql'/>"))
        .page("late", "", &format!("{large}{cookie}"))
        .page("failed", "", &format!("{FAIL}{large}"))
        .page("failing", "", &format!("{large}{FAIL}"))
        .serve();
    for (page, status, has_cookie, is_streamed) in [
        ("early", 200, true, true),
        ("late", 200, true, false),
        ("failed", 500, false, true),
        ("failing", 500, false, false),
    ] {
        let reply = server.admin().get(&format!("/{page}.xsql")).expect(status);
        let head = (reply.header("Set-Cookie").is_some(), reply.header("Transfer-Encoding").is_some());
        assert_eq!((head, reply.count("//n")), ((has_cookie, is_streamed), 1000), "{page}");
    }
}
