//! `subject` and `priority`.

use super::*;

fn listed(server: &Server, attribute: &str) -> Vec<String> {
    server.admin().get("/worklist").texts(&format!("activity/@{attribute}"))
}

#[test]
fn a_subject_is_one_short_line() {
    let server = serve("process P(in order : Order) { activity A() by role Clerk subject $order/customer; }");
    for customer in [" Ada &lt;b>\n\t Byron ", &"é".repeat(200), &"é".repeat(201), " "] {
        Instance::start_with(&server, "P", &document(&format!("<order><customer>{customer}</customer></order>")));
    }
    Instance::start_with(&server, "P", &document("<order/>")).href("A");
    assert_eq!(listed(&server, "subject"), ["Ada <b> Byron".to_owned(), "é".repeat(200), "é".repeat(199) + "…"]);
}

#[test]
fn they_read_the_source_when_the_activity_opens_and_then_stay() {
    let server = serve(
        "process P() {
           documents item : any accessedBy stock refresh doNotPush;
           openDocument(item, 1);
           activity First() by role Clerk;
           activity Second() by role Clerk subject concat($item/count, ' left') priority -$item/count;
         }",
    );
    let instance = Instance::start(&server, "P");
    server.db().run("update stock set count = 3 where id = 1");
    instance.pass("First");
    server.db().run("update stock set count = 1 where id = 1");
    instance.fetch("Second");
    assert_eq!([listed(&server, "subject"), listed(&server, "priority")].concat(), ["3 left", "-3"]);
}

#[test]
fn one_that_fails_raises_and_opens_nothing() {
    let cases = [
        ("activity A() by role Clerk subject $unset;", "before it is set"),
        ("activity A() by role Clerk priority 3 div 2;", "integer"),
        ("activity A() by role Clerk priority 2147483648;", "a priority lies between"),
    ];
    for_each_body("() { variables unset : string;", &Message::new(), &cases, |instance, cause| {
        instance.expect_incident("ExpressionError", cause);
        assert_eq!(instance.history().count("event[@kind = 'activity-opened']"), 0);
    });
}
