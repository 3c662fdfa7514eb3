//! `parallel`, `parallel for` and `await`.

use super::*;

#[test]
fn a_fork_goes_on_when_all_its_branches_have_ended() {
    let server = serve(
        "process P() {
           parallel {
             branch { activity A() by role Clerk; activity B() by role Clerk; }
             branch { parallel { branch { activity C() by role Clerk; } branch { } } activity D() by role Clerk; }
             branch { }
           }
           activity Joined() by role Clerk;
         }",
    );
    let instance = Instance::start(&server, "P");
    assert_eq!(instance.show().activities(), ["A", "C"]);
    for (performed, open) in [("C", "A D"), ("D", "A"), ("A", "B"), ("B", "Joined")] {
        assert_eq!(instance.pass(performed).activities().join(" "), open);
    }
    assert_eq!(instance.show().text("activity/@pid"), "5");
}

#[test]
fn each_branch_has_its_item_and_its_own_declarations() {
    let server = serve(
        "process P(in order : Order, out total : decimal) {
           documents log : any;
           set $total = 0;
           parallel for $line in $order/line {
             variables price : decimal; documents note : any;
             set $note/sku = $line/@sku;
             activity Price(in line, out price) by role Clerk;
             parallel {
               branch { activity Confirm(in price) by role Clerk; }
               branch { set $price = $price * $line/qty; }
             }
             set $total = $total + $price;
             append $log/n = concat($note/sku, '=', $price);
           }
           parallel for $line in $order/fee { append $log/n = 'never'; }
         }",
    );
    let order = "<order><line sku='a'><qty>1</qty></line><line sku='b'><qty>10</qty></line></order>";
    let (instance, admin) = (Instance::start_with(&server, "P", &document(order)), server.admin());
    let hrefs = instance.show().texts("activity/@href");
    assert_eq!(xml_of(&admin.get(&hrefs[1]), "line"), "<line sku=\"b\"><qty>10</qty></line>");
    admin.complete(&hrefs[1], &variable("price", "0.20")).expect(200);
    admin.complete(&hrefs[0], &variable("price", "0.10")).expect(200);
    assert_eq!(instance.fetch("Confirm").variable("price"), "0.20");
    instance.pass("Confirm");
    let ended = instance.pass("Confirm");
    assert_eq!([ended.state(), logged(&ended), ended.variable("total")], ["completed", "b=2.00 a=0.10", "2.10"]);
}

#[test]
fn thousands_of_branches_wait_and_join() {
    const ITEMS: usize = 3_000;
    let server = serve(
        "process P(in list : any, out total : integer) {
           variables released : boolean = false();
           set $total = 0;
           parallel {
             branch {
               parallel for $item in $list/n {
                 variables share : integer = $item * 2;
                 if $item mod 1000 = 0 { activity Adjust(inout share) by role Clerk; } else { await $released; }
                 set $total = $total + $share;
               }
             }
             branch { activity Release(out released) by role Clerk; }
           }
         }
         process Many(in list : any) {
           try {
             parallel for $item in $list/n { activity Look(in item) by role Clerk; raise Timeout; }
           } catch Timeout { }
         }",
    );
    let list = document(&format!("<list>{}</list>", (1..=ITEMS).map(|n| format!("<n>{n}</n>")).collect::<String>()));
    let (instance, many) = (Instance::start_with(&server, "P", &list), Instance::start_with(&server, "Many", &list));
    server.restart();
    assert_eq!(instance.fetch("Adjust").variable("share"), "2000");
    instance.perform("Adjust", &variable("share", 2001));
    instance.perform("Release", &variable("released", true));
    instance.pass("Adjust");
    let ended = instance.pass("Adjust");
    assert_eq!(
        [ended.state(), ended.variable("total")],
        ["completed".to_owned(), (ITEMS * (ITEMS + 1) + 1).to_string()]
    );

    let (admin, last) = (server.admin(), format!("{}/{ITEMS}", many.path.replace("workflows", "activities")));
    assert_eq!(admin.get(&last).field("item"), ITEMS.to_string());
    assert_eq!(admin.complete(&last, &Message::new()).state(), "completed");
    assert_eq!(admin.get("/worklist").count("activity"), 0);
}

#[test]
fn end_in_a_branch_ends_the_instance_and_withdraws_the_rest() {
    let server = serve(
        "process P() {
           documents log : any;
           parallel {
             branch { activity Slow() by role Clerk; append $log/n = 'never'; }
             branch { raise Timeout; }
             branch { wait 1h; }
             branch { parallel { branch { activity Stop() by role Clerk; end; } } }
           }
           append $log/n = 'never';
         }",
    );
    let (instance, admin) = (Instance::start(&server, "P"), server.admin());
    let slow = instance.href("Slow");
    let ended = instance.pass("Stop");
    assert_eq!(
        (ended.state().as_str(), logged(&ended).as_str(), ended.count("activity | incident")),
        ("completed", "", 0)
    );
    admin.complete(&slow, &Message::new()).problem(409, "activity-finished");
    assert_eq!(admin.get("/worklist").count("*") + admin.get("/incidents").count("*"), 0);
}

#[test]
fn await_goes_on_when_a_sibling_makes_it_hold() {
    let server = serve(
        "process P() {
           variables level : integer = 0; documents log : any, form : any;
           set $form/name = '';
           parallel {
             branch { await $level = 3; append $log/n = 'third'; }
             branch { await $level = 2 and $form/signed; append $log/n = 'second'; set $level = 3; }
             branch { await $level = 0; append $log/n = 'first'; }
             branch { activity Raise(out level) by role Clerk; activity Sign(inout form) by role Clerk; }
           }
         }",
    );
    let instance = Instance::start(&server, "P");
    assert_eq!(logged(&instance.perform("Raise", &variable("level", 2))), "first");
    let ended = instance.perform("Sign", &document("<form><signed>true</signed></form>"));
    assert_eq!([ended.state(), logged(&ended)], ["completed", "first second third"]);
}

#[test]
fn a_variable_sent_back_unchanged_does_not_undo_a_sibling() {
    let server = serve(
        "process P(out n : integer) {
           set $n = 1;
           parallel { branch { activity Echo(inout n) by role Clerk; } branch { set $n = 2; } }
         }",
    );
    let instance = Instance::start(&server, "P");
    assert_eq!(instance.fetch("Echo").variable("n"), "1");
    assert_eq!(instance.perform("Echo", &variable("n", 1)).variable("n"), "2");
}

#[test]
fn results_for_one_document_merge_by_field() {
    let server = serve(
        "process P(inout o : Order) {
           parallel {
             branch { activity Edit(inout o) by role Clerk; }
             branch { append $o/line = $o/line; set $o/@priority = 1; }
           }
         }",
    );
    let instance = Instance::start_with(&server, "P", &document("<o><line><qty>1</qty></line></o>"));
    let result = document("<o><customer>Ann</customer><line><qty>2</qty></line></o>");
    let refused = instance.post("Edit", &result).problem(409, "conflict");
    assert_eq!(refused.texts("p:conflict[@field = 'line']/p:theirs/line/qty"), ["1", "1"]);
    let ended = instance.perform("Edit", &result.version(refused.text("p:version")));
    assert_eq!(xml_of(&ended, "o"), "<o priority=\"1\"><customer>Ann</customer><line><qty>2</qty></line></o>");
}
