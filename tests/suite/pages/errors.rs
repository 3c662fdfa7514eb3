//! What a source's failure tells the caller and the operator.

use mediator_tests::{Setup, on_each_database};

use crate::refunds::{REVIEW, app, change, note, under_review};

on_each_database!(a_failure_names_its_source_once, a_refused_push_names_its_document_and_fields);

fn a_failure_names_its_source_once(setup: Setup) {
    let server = under_review(app(setup).page("add", "m:roles='Clerk'", "<xsql:insert-request table='ntoes'/>"));
    let failure = server.client("clerk").post("/add.xsql", &note(1, "a")).problem(500, "source-failed");
    let expected = "source `db`: there is no table ntoes";
    assert_eq!(failure.text("p:detail"), expected);
    server.wait_for_log(expected);
}

fn a_refused_push_names_its_document_and_fields(setup: Setup) {
    let server = under_review(app(setup));
    let reply = server.client("manager").complete(REVIEW, &change("<city>Rome</city><credit>-1</credit>"));
    let detail = reply.problem(422, "source-refused").text("p:detail");
    assert!(detail.starts_with("source `db`: updating `customer` (city, credit): "), "{detail}");
}
