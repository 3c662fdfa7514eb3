//! The browser's binding. It turns forms into the runtime's commands, and their outcomes into XML for the stylesheets
//! in `xsl/`. It decides nothing.

mod assets;
mod console;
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
use mediator_runtime::Runtime;

pub use self::fields::{Fields, Query};
pub use self::negotiation::in_front_of;
pub use self::notice::{Notice, local_address, see_other};
pub use self::screen::{OpenScreen, Screen};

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
