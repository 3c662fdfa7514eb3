//! What a binding can ask of the runtime. Each command decides for itself whether its caller may.

mod activities;
mod admission;
mod claims;
mod descriptions;
mod forms;
mod guests;
mod health;
mod incidents;
mod inspection;
mod instances;
mod lists;
mod local_page;
mod once;
mod pages;
mod results;
mod starts;
mod stored_answer;

pub use activities::ActivityKey;
pub(crate) use activities::finished;
pub(crate) use admission::Admission;
pub use descriptions::{ActivityDescription, StartDescription, may_start};
pub use guests::{GuestLink, GuestPass, Standing};
pub use health::{Health, Probe};
pub use incidents::Repair;
pub use inspection::{Assignment, Comparison, Few, InspectedActivity, Inspection, Internals, Original};
pub use instances::{Control, HistoryEntry, Workflow};
pub use local_page::{LocalVisit, run_page};
pub use pages::PageCall;
pub use results::{Answer, Submission};
pub use starts::new_wfid;

use mediator_app::Agent;

use crate::error::{Code, Error};

/// How often a command starts over when another node got there first, or its commit was in doubt.
const ATTEMPTS: usize = 5;

/// Commands are idempotent, so starting over is safe whatever became of the attempt before.
async fn until_uncontended<T, F: Future<Output = Result<T, Error>>>(attempt: impl Fn() -> F) -> Result<T, Error> {
    for _ in 1..ATTEMPTS {
        match attempt().await {
            Err(error) if error.code == Code::Contended => {}
            outcome => return outcome,
        }
    }
    attempt().await
}

fn require_admin(agent: &Agent, action: &str) -> Result<(), Error> {
    if agent.is_admin() { Ok(()) } else { Err(Error::new(Code::Forbidden, format!("only an admin may {action}"))) }
}
