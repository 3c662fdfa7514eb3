//! `xsql:mlite-ctrl-put`. It only reports: the page's caller hands the variables to the engine, in the page's commit.

use super::push_status;
use crate::run::Request;

pub(super) fn run(request: &Request, out: &mut String) {
    let control = request.posted.root().and_then(|posted| posted.child("workflow-ctrl"));
    let variables = control.map_or(0, |control| control.elements().count());
    push_status(out, "xsql:mlite-ctrl-put", "result", &format!("{variables} variables inserted"));
}
