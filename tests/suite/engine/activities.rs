//! Who may perform an activity, and what its result must hold.

use super::*;

on_each_database!(except_performer_keeps_earlier_performers_away, four_eyes_hold_across_parallel_branches);

fn worklist(server: &Server, agent: &str) -> String {
    server.client(agent).get("/worklist").expect(200).activities().join(" ")
}

fn except_performer_keeps_earlier_performers_away(setup: Setup) {
    let script = "process P() { activity Write() by role Clerk; call Approval(); }
        process Approval() {
          activity Check() by role Clerk except performer(Write);
          activity Sign() by role Clerk except performer(Write, Check);
        }";
    let server = app(setup, script).serve();
    let (instance, ada, bob) = (Instance::start(&server, "P"), server.client("ada"), server.client("bob"));
    let check = ada.complete(&instance.href("Write"), &Message::new()).expect(200).href("Check");
    assert_eq!(["ada", "bob"].map(|agent| worklist(&server, agent)), ["", "Check"]);
    ada.get(&check).problem(403, "forbidden");
    ada.complete(&check, &Message::new()).problem(403, "forbidden");
    bob.complete(&check, &Message::new()).expect(200);
    assert_eq!(["ada", "bob", "admin"].map(|agent| worklist(&server, agent)), ["", "", "Sign"]);

    Instance::start(&server, "P").pass("Write");
    assert_eq!(worklist(&server, "ada"), "Check");
}

fn four_eyes_hold_across_parallel_branches(setup: Setup) {
    let script = "process P(in seats : any) {
          parallel for $seat in $seats/* { activity Vote() by role Clerk except performer(Vote); }
        }";
    let server = app(setup, script).serve();
    let hrefs = Instance::start_with(&server, "P", &document("<seats><a/><b/><c/></seats>")).show().texts("*/@href");
    server.client("ada").complete(&hrefs[1], &Message::new()).expect(200);
    assert_eq!(["ada", "bob"].map(|agent| worklist(&server, agent)), ["", "Vote Vote"]);
    server.client("ada").complete(&hrefs[0], &Message::new()).problem(403, "forbidden");
    server.client("bob").complete(&hrefs[0], &Message::new()).expect(200);
    assert_eq!(["ada", "bob", "admin"].map(|agent| worklist(&server, agent)), ["", "", "Vote"]);
}

#[test]
fn the_starter_or_a_named_agent_performs() {
    let server = serve(
        "process P() startedBy role Clerk { call Ask(); activity Named() by agent bob; }
         process Ask() { activity Own() by starter; }",
    );
    let (ada, bob) = (server.client("ada"), server.client("bob"));
    let own = ada.start("P", "1", &Message::new()).expect(201).href("Own");
    assert_eq!(["ada", "bob", "admin"].map(|agent| worklist(&server, agent)), ["Own", "", ""]);
    server.admin().complete(&own, &Message::new()).problem(403, "forbidden");
    let named = ada.complete(&own, &Message::new()).expect(200).href("Named");
    assert_eq!(["ada", "bob"].map(|agent| worklist(&server, agent)), ["", "Named"]);
    assert_eq!(bob.complete(&named, &Message::new()).expect(200).state(), "completed");
}

#[test]
fn a_result_holds_its_out_arguments_and_nothing_else() {
    let server = serve(
        "process P() {
           variables shown : integer = 1, needed : integer, extra : integer = 7; documents address : Address;
           activity Fill(in shown, out needed, out extra?, out address) by role Clerk;
         }",
    );
    let instance = Instance::start(&server, "P");
    assert_eq!(instance.fetch("Fill").texts("*/*/@name"), ["shown"]);
    let (needed, address) = (variable("needed", 2), "<address><city>Oslo</city></address>");
    for (result, cause) in [
        (document(address), "needed"),
        (needed.clone(), "address"),
        (needed.clone().document("<address/>"), "city"),
        (needed.clone().document(address).variable("shown", 1), "shown"),
        (needed.clone().document(address).document("<other/>"), "other"),
    ] {
        instance.post("Fill", &result).problem(422, "invalid").mentions(cause);
    }
    assert_eq!(instance.perform("Fill", &needed.document(address)).texts("*/variable/@value"), ["1", "2", "7"]);
}

#[test]
fn a_repeating_field_in_a_result_is_the_whole_list() {
    let server = serve("process P(inout o : Order) { while true() { activity Edit(inout o) by role Clerk; } }");
    let line = |qty| format!("<line><qty>{qty}</qty></line>");
    let order = |content: &str| format!("<o><customer>Ann</customer>{content}</o>");
    let instance = Instance::start_with(&server, "P", &document(&order(&(line(1) + &line(2)))));
    for (sent, expected) in [
        ("<total>1</total>".to_owned(), line(1) + &line(2) + "<total>1</total>"),
        (line(2), line(2) + "<total>1</total>"),
        ("<line xsi:nil='true'/>".to_owned(), "<total>1</total>".to_owned()),
    ] {
        assert_eq!(xml_of(&instance.perform("Edit", &document(&format!("<o>{sent}</o>"))), "o"), order(&expected));
    }
}
