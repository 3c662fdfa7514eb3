use mediator_tests::{App, Message, Server, Setup, on_each_database, on_each_setup};

use super::{Case, follow_readme, with};

on_each_setup!(every_way_through_an_application);
on_each_database!(the_readme_leads_to_an_accepted_application);

const FIRST_CUSTOMER: &str = "select city, rating, cast(credit_limit as integer) from customers where id = 1";

fn apply<'s>(server: &'s Server, wfid: &str, customer: u32, amount: &str, currency: &str) -> Case<'s> {
    let fields =
        format!("<customer_id>{customer}</customer_id><amount>{amount}</amount><currency>{currency}</currency>");
    Case::start(server, "Credit", wfid, &Message::new().document(format!("<application>{fields}</application>")))
}

#[track_caller]
fn reject(case: &Case, reason: &str) {
    assert_eq!(case.fetch("sales", "Reject").variable("reason"), reason);
    case.perform("sales", "Reject", Message::new(), &[]);
    assert_eq!(case.outcome("accepted"), "false");
}

fn every_way_through_an_application(setup: Setup) {
    let server = App::example("credit", setup).serve();
    just_over_the_threshold(&server);
    at_the_threshold_and_not_approved(&server);
    the_rate_is_read_when_it_is_needed(&server);

    let case = apply(&server, "invalid", 1, "10", "EUR");
    case.perform("sales", "Validate", with("valid", false), &["Reject"]);
    reject(&case, "not valid");

    for (wfid, customer, currency) in [("no-customer", 99, "EUR"), ("no-currency", 1, "CHF")] {
        let case = apply(&server, wfid, customer, "10", currency);
        case.perform("sales", "Validate", with("valid", true), &["Reject"]);
        reject(&case, "unknown customer or currency");
    }
    assert_eq!(server.admin().get("/incidents").expect(200).count("incident"), 0);
}

fn just_over_the_threshold(server: &Server) {
    let case = apply(server, "large", 1, "62500.01", "USD");
    case.perform("sales", "Validate", with("valid", true), &["CheckCredibility"]);
    assert_eq!(case.fetch("control", "CheckCredibility").field("customer/rating"), "B");
    server.db().run("update customers set city = 'Tromsø' where id = 1");
    let rated = "<customer><rating>A</rating><credit_limit>70000.00</credit_limit></customer>";
    case.perform("control", "CheckCredibility", Message::new().document(rated), &["CheckApplication"]);
    assert_eq!(server.db().row(FIRST_CUSTOMER), "Tromsø|A|70000");

    server.db().run("update customers set city = 'Bodø' where id = 1");
    let shown = case.fetch("clerk", "CheckApplication");
    assert_eq!(shown.texts("business-data/customer/*"), ["1", "Ingrid Halvorsen", "Bodø", "A", "70000.00"]);
    case.perform("clerk", "CheckApplication", with("approved", true), &["Accept"]);
    case.perform("sales", "Accept", Message::new(), &[]);
    assert_eq!(case.outcome("accepted"), "true");
}

fn at_the_threshold_and_not_approved(server: &Server) {
    let case = apply(server, "small", 2, "62500.00", "USD");
    case.perform("sales", "Validate", with("valid", true), &["CheckApplication"]);
    case.perform("clerk", "CheckApplication", with("approved", false), &["Reject"]);
    reject(&case, "not approved");
}

fn the_rate_is_read_when_it_is_needed(server: &Server) {
    let case = apply(server, "pounds", 3, "30000", "GBP");
    server.db().run("update exchange_rates set euros = 2 where currency = 'GBP'");
    case.perform("sales", "Validate", with("valid", true), &["CheckCredibility"]);
}

fn the_readme_leads_to_an_accepted_application(setup: Setup) {
    let server = App::example("credit", setup).serve();
    let answers = follow_readme(&server);
    assert_eq!(answers[2].activities(), ["CheckCredibility"]);
    assert_eq!(answers.last().unwrap().variable("accepted"), "true");
    assert_eq!(server.db().row(FIRST_CUSTOMER), "Bergen|A|70000");
}
