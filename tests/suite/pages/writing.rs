//! Pages that insert rows, outside any workflow.

use mediator_tests::{Message, Server, Setup, on_each_database};

use super::{bare, query};
use crate::refunds::{REVIEW, app, approval, changing_nothing, note, notes, under_review};

on_each_database!(
    posted_rows_are_inserted,
    a_page_is_one_transaction,
    what_a_page_does_not_insert,
    posted_data_is_refused_rather_than_dropped,
    a_page_may_pass_over_what_the_activity_keeps
);

const INSERT: &str = "<xsql:insert-request table='notes'/>";
const TWO_COLUMNS: &str = "<xsql:insert-request table='notes' columns='customer_id remark'/>";
const THREE_CELLS: &str = "<row><customer_id>1</customer_id><remark>a</remark><kind>urgent</kind></row>";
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
        form.problem(422, "source-refused").mentions("customer_id");
    });
}

fn posted_data_is_refused_rather_than_dropped(setup: Setup) {
    let server = under_review(app(setup).page("review", "", TWO_COLUMNS).page("add", CLERKS, TWO_COLUMNS));
    let (clerk, manager) = (server.client("clerk"), server.client("manager"));
    changing_nothing(&server, || {
        for (data, named) in [
            (THREE_CELLS.to_owned(), "<kind>"),
            (format!("<lines>{}{THREE_CELLS}</lines>", note(2, "b")), "<kind>"),
            (format!("<lines>{}<total>1</total></lines>", note(1, "a")), "<total>"),
            ("<lines><line><remark>a</remark></line></lines>".to_owned(), "<line>"),
        ] {
            for reply in [
                clerk.post("/add.xsql", &data),
                clerk.complete("/add.xsql", &Message::new().document(&data)),
                manager.complete(REVIEW, &approval().document(&data)),
            ] {
                let detail = reply.problem(422, "invalid").text("p:detail");
                assert!(detail.contains(named), "{detail}");
            }
        }
    });
}

fn a_page_may_pass_over_what_the_activity_keeps(setup: Setup) {
    let workflow = r#"process Refund(out lines : any) startedBy role Clerk {
      activity Review(out lines) by role Manager page "review.xsql";
    }"#;
    let server = app(setup).workflow(workflow).page("review", "", TWO_COLUMNS).serve();
    server.client("clerk").start("Refund", "r-1", &Message::new()).expect(201);
    let lines = Message::new().document(format!("<lines>{THREE_CELLS}</lines>"));
    server.client("manager").complete(REVIEW, &lines).expect(200);
    assert_eq!(notes(&server), ["1|a|plain"]);
    assert_eq!(server.admin().get("/workflows/Refund/r-1").texts("//lines/row/kind"), ["urgent"]);
}
