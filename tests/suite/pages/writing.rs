//! Pages that insert rows, outside any workflow.

use mediator_tests::{Server, Setup, on_each_database};

use super::{bare, query};
use crate::refunds::{app, approval, changing_nothing, note, notes, under_review};

on_each_database!(posted_rows_are_inserted, a_page_is_one_transaction, what_a_page_does_not_insert);

const INSERT: &str = "<xsql:insert-request table='notes'/>";
const CLERKS: &str = "m:roles='Clerk'";

fn serve(setup: Setup) -> Server {
    let app = app(setup)
        .file("pages/add.xsql", bare("insert-request", &format!("table='notes' {CLERKS}"), ""))
        .page("count", CLERKS, &format!("{INSERT}{}", query("select count(*) as n from notes")))
        .page("fail", CLERKS, &format!("{INSERT}{}", query("select missing from notes")));
    under_review(app)
}

fn posted_rows_are_inserted(setup: Setup) {
    let server = serve(setup);
    let clerk = server.client("clerk");
    let rows = "<ROWSET>
      <ROW num='1'><CUSTOMER_ID>1</CUSTOMER_ID><REMARK>first</REMARK></ROW>
      <ROW num='2'><remark>second</remark><customer_id>2</customer_id><kind NULL='Y'/></ROW>
    </ROWSET>";
    let status = clerk.post("/add.xsql", rows).expect(200);
    status.validate();
    assert_eq!(status.texts("@*"), ["xsql:insert-request", "2"]);
    assert_eq!(clerk.post("/count.xsql", &note(3, "third")).expect(200).text("//n"), "3");
    assert_eq!(notes(&server), ["1|first|plain", "2|second|NULL", "3|third|plain"]);
}

fn a_page_is_one_transaction(setup: Setup) {
    let server = serve(setup);
    let clerk = server.client("clerk");
    changing_nothing(&server, || {
        let rows = format!("<ROWSET>{}{}{}</ROWSET>", note(1, "a"), note(1, "b"), note(1, "a"));
        clerk.post("/add.xsql", &rows).problem(422, "source-refused").mentions("row 3").mentions("remark");
        clerk.post("/fail.xsql", &note(1, "a")).problem(500, "source-failed").mentions("missing");
    });
}

fn what_a_page_does_not_insert(setup: Setup) {
    let server = serve(setup);
    let clerk = server.client("clerk");
    changing_nothing(&server, || {
        let status = clerk.get("/add.xsql?customer_id=1&remark=a").expect(200);
        status.validate();
        assert_eq!(status.text("@result"), "No posted document to process");
        server.client("guest").post("/add.xsql", &note(1, "a")).problem(403, "forbidden");
        clerk.post("/add.xsql", "<ROWSET><ROW>").problem(400, "ill-formed");
        clerk
            .post("/add.xsql", "<ROWSET><note><remark>a</remark></note></ROWSET>")
            .problem(422, "invalid")
            .mentions("nothing but rows");
        clerk.complete("/add.xsql", &approval().document(note(1, "a"))).problem(422, "invalid").mentions("variable");
        let form = clerk.request("POST", "/add.xsql").body("application/x-www-form-urlencoded", "remark=a").send();
        form.problem(415, "unsupported-media-type");
    });
}
