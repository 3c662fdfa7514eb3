//! The browser's binding. It turns forms into the runtime's commands, and their outcomes into XML for the stylesheets
//! in `xsl/`. It decides nothing.

pub mod assets;
mod console;
mod copy;
mod fields;
pub mod forms;
mod guests;
mod negotiation;
mod notice;
mod problem;
mod screen;
pub mod sign_in;
mod started;
mod worklist;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use mediator_app::App;
use mediator_forms::label;
use mediator_runtime::Runtime;

pub use self::fields::{Fields, Query};
pub use self::negotiation::Bindings;
pub use self::notice::{Notice, local_address, see_other};
pub use self::screen::{OpenScreen, Screen};

/// On one page of a list.
const ROWS: usize = 50;

fn routes() -> Router<Arc<Runtime>> {
    let features: [Router<Arc<Runtime>>; _] = [
        // One line for each feature.
        worklist::routes(),
        started::routes(),
        forms::routes(),
        console::routes(),
        guests::routes(),
        Router::new().route("/", get(async || see_other("/worklist", None))),
    ];
    features.into_iter().fold(Router::new(), Router::merge)
}

/// After the process's name, since a wftype may be just a number.
fn workflow_label(app: &App, wftype: &str) -> String {
    label(app.definition.find(wftype).map_or(wftype, |process| &app.definition.graph().processes[process].name))
}
