//! People without an account: public starts, and the links of their activities.

mod files;
mod in_browser;
mod links;
mod pages;
mod screens;
mod starting;

use mediator_tests::*;

use crate::driver::{self, variable};

const SCRIPT: &str = "
    process Apply(in name : string, out answer : string) startedBy anyone {
      variables city : string, honest : boolean;
      activity Details(in name, out city) by starter;
      parallel {
        branch { activity Review(in city, out answer) by role Clerk; }
        branch { activity Reference(in name, out honest) by guest subject concat('About ', $name); }
      }
      activity Sign() by starter;
    }
    process Ask(out honest : boolean) startedBy role Clerk {
      parallel {
        branch { activity Reference(out honest) by guest subject '<b>Bold</b>'; }
        branch { activity Second() by guest within 1h; }
        branch { activity Review() by agent bob; }
      }
    }
    process Hurry() { activity Reference() by guest within 1s; }";

const RANDOM: &str = "4f1d0c9a7be2486db3a5";

fn app(setup: Setup) -> App {
    driver::app(setup).workflow(SCRIPT)
}

fn apply(server: &Server, name: &str) -> Reply {
    server.anonymous().start("Apply", RANDOM, &variable("name", name))
}

#[track_caller]
fn link(workflow: &Reply, activity: &str) -> String {
    workflow.text(&format!("activity[@name = '{activity}']/@link"))
}

fn instance_path(workflow: &Reply) -> String {
    format!("/workflows/{}/{}", workflow.text("@wftype"), workflow.text("@wfid"))
}
