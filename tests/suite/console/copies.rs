//! Copies beside their originals.

use super::*;

on_each_database!(a_copy_is_compared_without_being_touched, a_locked_source_leaves_the_page_standing);

const SCRIPT: &str = "process Refund() {
      documents customer : Customer accessedBy customers refreshOnDemand pushOnDemand onConflict overwrite;
      documents fresh : Customer accessedBy customers doNotRefresh pushOnDemand;
      openDocument(customer, 1);
      activity Edit(inout customer) by role Manager;
      activity Send() by role Manager;
      forcePush(customer);
      set $fresh/name = 'Bo';
      activity Rest() by role Manager;
    }";

fn serve(setup: Setup) -> Server {
    let server = app(setup).workflow(SCRIPT).page("review", "", "").serve();
    server.admin().start("Refund", "r-1", &Message::new()).expect(201);
    server
}

fn a_copy_is_compared_without_being_touched(setup: Setup) {
    let server = serve(setup);
    let (admin, manager) = (server.signed_in("admin"), server.client("manager"));
    let copies = || {
        let history = || server.admin().get(&tab("history")).body.clone();
        let (before, screen) = (history(), read(&admin, &tab("copies")));
        assert_eq!(history(), before);
        screen
    };
    let facts = "Collection customers in db Key 1 Policies refreshOnDemand , pushOnDemand On conflict overwrite";
    assert_says(&copies(), &["Customer Same as original", facts, "UTC Last push none recorded"]);

    manager.complete(REVIEW, &Message::new().document("<customer><city>Bergen</city></customer>")).expect(200);
    server.db().run("update customers set phone = null");
    assert_says(
        &copies(),
        &[
            "Customer Changes not pushed Differs from original",
            "In the original now customer/city Bergen Oslo customer/phone 555 01 none",
            "Changed here and not pushed Field Before In the copy customer/city Oslo Bergen",
        ],
    );
    assert_eq!(server.admin().get(INSTANCE).field("customer/phone"), "555 01");

    manager.complete(PAY, &Message::new()).expect(200);
    assert_says(
        &copies(),
        &["Customer Same as original", "UTC Compared with", "Fresh Changes not pushed No original yet"],
    );
    server.db().run("delete from customers where id = 1");
    assert_says(&copies(), &["Customer Original is gone"]);
}

fn a_locked_source_leaves_the_page_standing(setup: Setup) {
    let server = serve(setup);
    let (admin, mut session) = (server.signed_in("admin"), server.db().session());
    session.run(match server.db().kind() {
        Kind::Sqlite => "begin exclusive",
        Kind::Postgres => "begin; lock table customers",
    });
    assert_says(&read(&admin, &tab("copies")), &["Customer Not compared", "Key 1", "It could not be read"]);
    assert_says(&read(&admin, INSTANCE), &["City Oslo"]);
    session.run("rollback");
    assert_says(&read(&admin, &tab("copies")), &["Customer Same as original"]);
}

#[test]
fn the_times_are_those_of_the_last_transfers() {
    let server = serve(Setup::SQLITE);
    let times = || {
        let screen = server.signed_in("admin").get(&tab("copies"));
        let facts = screen.body.split_once("Last pull").unwrap().1;
        Vec::from_iter(facts.split("datetime=\"").skip(1).map(|rest| rest.split_once('"').unwrap().0.to_owned()))
    };
    let before = times();
    let edit = Message::new().document("<customer><city>Bergen</city></customer>");
    server.client("manager").complete(REVIEW, &edit).expect(200);
    server.client("manager").complete(PAY, &Message::new()).expect(200);
    server.restart();

    let (after, history) = (times(), server.admin().get(&tab("history")));
    let at = |kind: &str| history.text(&format!("event[@kind = '{kind}']/@at"));
    assert_eq!((before.as_slice(), after.len()), (&after[..1], 2));
    assert!(
        [&at("started"), &after[0], &at("pulled"), &at("activity-completed"), &after[1], &at("pushed")].is_sorted()
    );
}
