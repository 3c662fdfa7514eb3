//! Pages that read an activity's flow-control data, or take its result.

use mediator_tests::{Message, Setup, on_each_database};

use super::{bare, names, query};
use crate::refunds::{
    INSTANCE, REVIEW, app, approval, change, changing_nothing, first_customer, note, notes, under_review,
};

on_each_database!(
    a_page_reads_the_variables_of_the_callers_activity,
    a_result_posted_to_its_page_is_answered_by_the_page,
    a_page_runs_for_its_own_activity_alone,
    any_page_with_ctrl_put_takes_a_result,
);

const OF_REVIEW: &str = "wftype=Refund&wfid=r-1&pid=1";
const OF_PAY: &str = "wftype=Refund&wfid=r-1&pid=2";

fn a_page_reads_the_variables_of_the_callers_activity(setup: Setup) {
    let set = "<xsql:mlite-set-page-param name='id' variable='owner'/>";
    let app = app(setup)
        .file("pages/variables.xsql", bare("mlite-ctrl-get", "", ""))
        .page("secret", "", "<xsql:mlite-ctrl-get name='secret'/>")
        .page("owner", "", &format!("{set}{}", query("select name from customers where id = {@id}")));
    let server = under_review(app);
    let manager = server.client("manager");
    changing_nothing(&server, || {
        let variables = manager.get(&format!("/variables.xsql?{OF_REVIEW}")).expect(200);
        variables.validate();
        assert_eq!(variables.texts("variable/@*"), ["owner", "1", "desk", "north"]);
        assert_eq!(manager.get(&format!("/secret.xsql?{OF_REVIEW}")).expect(200).count("//variable"), 0);
        assert_eq!(names(&manager.get(&format!("/owner.xsql?{OF_REVIEW}&id=2")).expect(200)), ["Ada"]);
        let naming = "<activity wftype='Refund' wfid='r-1' pid='1'/>";
        assert_eq!(names(&manager.post("/owner.xsql", naming).expect(200)), ["Ada"]);

        server.client("cashier").get(&format!("/owner.xsql?{OF_REVIEW}")).problem(403, "forbidden");
        manager.get(&format!("/owner.xsql?{OF_PAY}")).problem(404, "not-found");
        manager.get("/owner.xsql?id=2").problem(422, "invalid").mentions("wftype");
    });
    manager.complete(REVIEW, &approval()).expect(200);
    manager.get(&format!("/owner.xsql?{OF_REVIEW}")).problem(409, "activity-finished");
}

fn a_result_posted_to_its_page_is_answered_by_the_page(setup: Setup) {
    let server = under_review(app(setup));
    let manager = server.client("manager");
    let result = change("<city>Bergen</city>").document(format!("<notes>{}{}</notes>", note(1, "a"), note(2, "b")));
    let addressed = result.to_result().replacen("<activity", "<activity wftype='Refund' wfid='r-1' pid='1'", 1);
    let page = manager.post("/review.xsql", &addressed).expect(200);
    assert_eq!(
        page.texts("xsql-status/@*"),
        ["xsql:insert-request", "2", "xsql:mlite-ctrl-put", "1 variables inserted"]
    );
    assert_eq!(notes(&server), ["1|a|plain", "2|b|plain"]);
    assert_eq!(first_customer(&server), "Bergen|555 01|10");
    changing_nothing(&server, || {
        assert_eq!(manager.complete(&format!("/review.xsql?{OF_REVIEW}"), &result).expect(200).body, page.body);
        assert_eq!(manager.complete(REVIEW, &result).expect(200).activities(), ["Pay"]);
    });
}

fn a_page_runs_for_its_own_activity_alone(setup: Setup) {
    let server = under_review(app(setup));
    let (manager, cashier) = (server.client("manager"), server.client("cashier"));
    changing_nothing(&server, || {
        manager.post("/review.xsql", &note(1, "a")).problem(422, "invalid");
        manager.get(&format!("/review.xsql?{OF_REVIEW}")).problem(403, "forbidden");
    });
    manager.complete(REVIEW, &approval()).expect(200);
    changing_nothing(&server, || {
        let rows = Message::new().document(note(1, "a"));
        cashier.complete(&format!("/review.xsql?{OF_PAY}"), &rows).problem(403, "forbidden").mentions("review.xsql");
        cashier.complete("/activities/Refund/r-1/2", &rows).problem(422, "invalid").mentions("`row`");
    });
}

fn any_page_with_ctrl_put_takes_a_result(setup: Setup) {
    let put = "<xsql:mlite-ctrl-put/>";
    let app = app(setup)
        .page("decide", "m:roles='Manager'", &format!("{put}{}", query("select remark as name from notes")))
        .page("pay", "m:roles='Cashier'", &format!("{put}<xsql:insert-request table='notes'/>"));
    let server = under_review(app);
    let (manager, cashier) = (server.client("manager"), server.client("cashier"));
    let result = approval().document(note(1, "reviewed"));
    changing_nothing(&server, || {
        manager.complete(&format!("/pay.xsql?{OF_REVIEW}"), &result).problem(403, "forbidden");
        manager.get(&format!("/decide.xsql?{OF_REVIEW}&approved=true")).expect(200);
    });
    // The activity's own page has run first.
    assert_eq!(names(&manager.complete(&format!("/decide.xsql?{OF_REVIEW}"), &result).expect(200)), ["reviewed"]);

    let pay = |remark| cashier.complete(&format!("/pay.xsql?{OF_PAY}"), &Message::new().document(note(1, remark)));
    changing_nothing(&server, || pay("reviewed").problem(422, "source-refused"));
    pay("paid").expect(200);
    assert_eq!(notes(&server), ["1|reviewed|plain", "1|paid|plain"]);
    assert_eq!(server.admin().get(INSTANCE).state(), "completed");
}
