//! Results that arrive at the same moment, on one node or on two.

use mediator_tests::*;

use super::ledger::{self, Case, Way, assert_no_incident, insist, past_503};
use super::{at_once, on_each_pair};

on_each_pair!(the_same_result_is_taken_once, one_of_different_results_wins, results_of_parallel_branches_all_count);
on_each_pair!(a_cancel_comes_wholly_before_or_after_a_result);

const CLIENTS: usize = 8;
const ROUNDS: usize = 3;

/// Two where the repository can be shared. The clients take turns among them.
struct Nodes(Vec<Server>);

impl Nodes {
    fn of(app: &App) -> Self {
        let count = if app.repository().kind() == Kind::Postgres { 2 } else { 1 };
        Self(at_once(0..count, |_| app.serve()))
    }

    fn get(&self, client: usize) -> &Server {
        &self.0[client % self.0.len()]
    }
}

fn the_same_result_is_taken_once(setup: Setup) {
    let nodes = Nodes::of(&ledger::app(setup));
    for (way, round) in Way::ALL.into_iter().flat_map(|way| (0..ROUNDS).map(move |round| (way, round))) {
        let case = Case::start(nodes.get(round), way, &format!("{way:?}-{round}"));
        at_once(0..CLIENTS, |client| case.insist(nodes.get(client)).expect(200));
        case.await_taken(nodes.get(round));
    }
    assert_no_incident(nodes.get(0));
}

fn one_of_different_results_wins(setup: Setup) {
    let nodes = Nodes::of(&ledger::app(setup));
    let ways = [Way::Page, Way::Push, Way::ForcePush];
    for (way, round) in ways.into_iter().flat_map(|way| (0..ROUNDS).map(move |round| (way, round))) {
        let server = nodes.get(round);
        let case = Case::start(server, way, &format!("{way:?}-{round}"));
        let winners = at_once(0..CLIENTS, |client| {
            let reply = insist(nodes.get(client), &case.href(1), &case.result_with(&format!("<note>{client}</note>")));
            if reply.status == 200 {
                return vec![client.to_string()];
            }
            reply.problem(409, "activity-finished");
            Vec::new()
        });
        case.await_taken(server);
        let written = server.db().rows(&format!("select distinct note from entries where tag = '{}'", case.wfid));
        assert_eq!(winners.concat(), written);
    }
    assert_no_incident(nodes.get(0));
}

fn results_of_parallel_branches_all_count(setup: Setup) {
    let branch = r#"branch { activity Enter() by role Clerk page "enter.xsql"; set $total/n = $total/n + 1; }"#;
    let workflow = format!(
        "process Fan() {{
           documents total : Counter accessedBy counters refresh immediatePush;
           openDocument(total, 'total');
           parallel {{ {} }}
         }}",
        branch.repeat(CLIENTS)
    );
    let nodes = Nodes::of(&ledger::app(setup).workflow(&workflow).sql("insert into counters values ('total', 0)"));
    let server = nodes.get(0);
    let hrefs = server.admin().start("Fan", "f", &Message::new()).expect(201).texts("activity/@href");
    at_once(hrefs.iter().enumerate(), |(client, href)| {
        let result = Message::new().document(format!("<row><tag>{client}</tag></row>")).to_result();
        insist(nodes.get(client), href, &result).expect(200)
    });
    eventually("the end", || (server.admin().get("/workflows/Fan/f").state() == "completed").then_some(()));
    let tags = Vec::from_iter((0..CLIENTS).map(|client| client.to_string()));
    assert_eq!(server.db().rows("select tag from entries order by tag"), tags);
    assert_eq!(server.db().row("select n from counters"), CLIENTS.to_string());
}

fn a_cancel_comes_wholly_before_or_after_a_result(setup: Setup) {
    let nodes = Nodes::of(&ledger::app(setup));
    let (server, admin) = (nodes.get(0), nodes.get(1).admin());
    for round in 0..20 {
        let case = Case::start(server, Way::Page, &round.to_string());
        let statuses = at_once([true, false], |is_result| {
            if is_result {
                return case.insist(server).status;
            }
            // Spreads the cancels over the time that a result takes.
            std::thread::sleep(std::time::Duration::from_micros(500 * round));
            past_503(|| admin.post(&format!("{}/cancel", case.path()), "")).status
        });
        assert!(matches!(statuses[..], [200 | 409, 200]), "{statuses:?}");
        let taken = statuses[0] == 200;
        case.assert_written(server, taken);
        let history = admin.get(&format!("{}/history", case.path()));
        assert_eq!(history.count("event[@kind = 'activity-completed']"), usize::from(taken));
        assert_eq!(admin.get(&case.path()).state(), "cancelled");
    }
}
