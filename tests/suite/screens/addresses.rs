//! The screens' addresses hide no page, and their links hold any name.

use std::collections::BTreeSet;

use mediator_tests::{App, Client, Message, Setup};

use super::{assert_shows, browse};

const SCRIPT: &str = "
    process StockCheck id \"7\"() startedBy role Clerk {
      variables a : integer;
      parallel {
        branch { activity Count() by role Clerk; }
        branch { activity Confirm() by guest within 1d; }
        branch { set $a = 0; set $a = 1 div $a; }
      }
    }";

const ODD: &str = "a/b ?c#d%2F&e\"f<g'+ø雪";

#[test]
fn a_page_is_served_wherever_it_lies() {
    let names = "console console/a console/processes/a assets/a assets/1/a guest/a guest/a/files/b sign-in/a \
        sign-in/a/start files/a incidents/a workflows/a workflows/a/b workflows/a/b/files/c activities/a/b/1/files/c";
    let app = names.split(' ').fold(App::new(Setup::SQLITE), |app, name| app.page(name, "", name));
    let server = app.serve();
    for name in names.split(' ') {
        let (admin, address) = (server.admin(), format!("/{name}.xsql"));
        for reply in [admin.get(&address), browse(&admin, &address), admin.post(&address, "")] {
            assert_eq!(reply.expect(200).text("."), name);
        }
    }
}

#[test]
fn check_warns_of_a_page_at_the_address_of_an_instance() {
    let app = App::new(Setup::SQLITE).agent("ada", &["Clerk"]).workflow(SCRIPT);
    let report = app.page("workflows/7/a", "", "").page("workflows/8/a", "", "").check().expect(0).stdout;
    assert!(report.contains("takes `/workflows/7/a.xsql`, which is an address of the workflow `7`"), "{report}");
    assert!(!report.contains("workflows/8"), "{report}");
}

/// Follows every link, and returns the actions of the forms that are posted.
fn crawl(client: &Client) -> BTreeSet<String> {
    let (mut seen, mut actions, mut waiting) = (BTreeSet::new(), BTreeSet::new(), vec!["/worklist".to_owned()]);
    while let Some(address) = waiting.pop() {
        let screen = &client.get(&address).expect(200).body;
        assert!(!screen.contains("e\"f<g"), "{address}: {screen}");
        let after = |start| screen.split(start).skip(1).map(|it| it.split('"').next().unwrap().replace("&amp;", "&"));
        waiting.extend(after(" href=\"").filter(|link| link.starts_with('/') && seen.insert(link.clone())));
        actions.extend(after("method=\"post\" action=\""));
    }
    actions
}

#[test]
fn every_link_and_button_works_whatever_the_wfid_and_the_agent_are_called() {
    let app = App::new(Setup::SQLITE).agent(ODD, &["Clerk"]).set(&format!("agents.{ODD}.token"), "odd");
    let server = app.agent("bo", &["Clerk"]).workflow(SCRIPT).serve();
    server.client_with_token("odd").start("7", ODD, &Message::new()).expect(201);
    let (agent, admin) = (server.signed_in(ODD), server.signed_in("admin"));
    let press = |client: &Client, button: &str| {
        let actions = crawl(client);
        let action = actions.iter().find(|action| action.ends_with(button)).expect(button);
        let reply = client.post_form(action, &[]).expect(303);
        client.get(reply.header("Location").unwrap()).expect(200)
    };
    assert_shows(&press(&agent, "/claim"), "Claimed. ");
    assert_shows(&press(&admin, "/release"), "Released. ");
    assert_shows(&press(&admin, "/link"), "has a new link");
    assert_shows(&press(&admin, "/suspend"), "is suspended");
    assert_shows(&press(&admin, "/resume"), "is resumed");
    assert_shows(&press(&agent, "/cancel"), "is cancelled");
}

#[test]
fn a_workflow_goes_by_its_name_and_not_by_its_id() {
    let server = App::new(Setup::SQLITE).agent("ada", &["Clerk"]).workflow(SCRIPT).serve();
    let count = server.client("ada").start("7", "s-1", &Message::new()).expect(201).href("Count");
    assert_shows(&browse(&server.client("ada"), &count), ">Stock check</a>");
    for list in ["/guests", "/incidents"] {
        assert_shows(&browse(&server.admin(), list), ">Stock check s-1</a>");
    }
}
