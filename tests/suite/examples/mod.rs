//! The examples from end to end, and the main job on real data.

pub mod chinook;
mod credit;
mod in_browser;
mod shop;

use mediator_tests::{Message, Reply, Server, Xml, shell};

/// One instance of an example, led from activity to activity.
struct Case<'s> {
    server: &'s Server,
    address: String,
}

impl<'s> Case<'s> {
    #[track_caller]
    fn start(server: &'s Server, wftype: &str, wfid: &str, input: &Message) -> Self {
        let started = server.client("sales").start(wftype, wfid, input).expect(201);
        Self { server, address: started.header("Location").unwrap().to_owned() }
    }

    /// As its starter sees it.
    fn workflow(&self) -> Reply {
        self.server.client("sales").get(&self.address).expect(200)
    }

    #[track_caller]
    fn fetch(&self, agent: &str, activity: &str) -> Reply {
        self.server.client(agent).get(&self.workflow().href(activity)).expect(200)
    }

    /// Completes an activity, and expects the answer to list `next`.
    #[track_caller]
    fn perform(&self, agent: &str, activity: &str, result: Message, next: &[&str]) {
        let answer = self.server.client(agent).complete(&self.workflow().href(activity), &result).expect(200);
        assert_eq!(answer.activities(), next, "after {activity}: {answer:?}");
    }

    #[track_caller]
    fn outcome(&self, variable: &str) -> String {
        let workflow = self.workflow();
        assert_eq!(workflow.state(), "completed", "{workflow:?}");
        workflow.variable(variable)
    }
}

fn with(variable: &str, value: impl std::fmt::Display) -> Message {
    Message::new().variable(variable, value)
}

/// Runs commands that are written for the default address against this server, and gives each answer.
#[track_caller]
pub fn follow<'a>(server: &Server, commands: &str, tokens: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Xml> {
    let output = shell(&commands.replace("http://127.0.0.1:8080", &server.url()), tokens);
    output.split("<?xml").skip(1).map(|answer| Xml::new(format!("<?xml{answer}"))).collect()
}

/// Follows every `sh` block of the app's README.
#[track_caller]
fn follow_readme(server: &Server) -> Vec<Xml> {
    let readme = server.app().read("README.md");
    let blocks = readme.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    follow(server, &blocks.collect::<String>(), server.app().environment())
}
