//! Finding work, claiming it, and following what one has started.

mod claims;
mod model;
mod screens;
mod searching;
mod started;

use mediator_tests::{App, Client, Message, Server, Setup};

const SCRIPT: &str = "
    process Refund(in about : string, in rank : integer) startedBy role Clerk {
      activity Review() by role Manager subject $about priority $rank within 2d;
      activity Confirm() by starter;
    }
    process StockCheck id \"7\"() startedBy role Clerk { activity CountStock() by role Manager within 30m; }
    process Note() startedBy role Manager { activity Write() by starter; }
    process Pair() {
      parallel {
        branch { activity First() by role Manager; }
        branch { activity Second() by role Manager except performer(First); }
      }
    }";

fn app(setup: Setup) -> App {
    let app = App::new(setup).agent("clerk", &["Clerk"]).agent("ada", &["Manager"]).agent("bo", &["Manager"]);
    app.workflow(SCRIPT)
}

/// Returns the address of its review.
fn refund(server: &Server, wfid: &str, about: &str, rank: i64) -> String {
    let input = Message::new().variable("about", about).variable("rank", rank);
    server.client("clerk").start("Refund", wfid, &input).expect(201).href("Review")
}

/// The wfids on all pages.
fn listed(client: &Client, query: &str) -> Vec<String> {
    let fetch = |path: &str| client.get(path).expect(200);
    let first = fetch(&format!("/worklist?{query}"));
    let pages = std::iter::successors(Some(first), |page| Some(fetch(&page.find("@next")?)));
    pages.flat_map(|page| page.texts("activity/@wfid")).collect()
}
