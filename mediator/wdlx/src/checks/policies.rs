//! Whether what is done to a document agrees with its declaration.

use std::collections::HashSet;

use mediator_engine::graph::{Binding, Mode, Op, Push, Refresh};

use super::usage::{COMMANDS, DocumentId, Usage};
use crate::facts::{Access, AccessKind, Action};
use crate::report::{At, Report, Warning};
use crate::syntax::Name;

/// Why an action is not allowed: the end of a sentence about the document, and advice.
type Objection = (&'static str, &'static str);

pub fn check_permissions(usage: &Usage, knows_all_calls: bool, report: &mut Report) {
    let called = called_by_others(usage);
    for id in usage.documents() {
        let is_started = usage.graph.processes[id.process].started_by.is_some()
            || (knows_all_calls && !called.contains(&id.process));
        for action in COMMANDS.into_iter().chain([Action::Write]) {
            let Some(objection) = objection(usage, id, is_started, action) else { continue };
            for access in &usage.facts_of(id).accesses {
                if let Some(done_at) = place_of(usage, access, action) {
                    refuse(
                        Name { text: &usage.declaration(id).name, at: access.at },
                        action,
                        done_at,
                        objection,
                        report,
                    );
                }
            }
        }
    }
    for &(item, pass) in usage.facts.iter().flat_map(|facts| &facts.passed_items) {
        for action in COMMANDS {
            if let Some(done_at) = usage.alias(pass).and_then(|parameter| usage.find(parameter, action)) {
                refuse(item, action, done_at, ("is a loop's item", "pass a document with `accessedBy`"), report);
            }
        }
    }
}

fn called_by_others(usage: &Usage) -> HashSet<usize> {
    let calls = usage.graph.processes.iter().enumerate().flat_map(|(caller, process)| {
        process.nodes.iter().filter_map(move |node| match node.op {
            Op::Call { process, .. } if process != caller => Some(process),
            _ => None,
        })
    });
    calls.collect()
}

/// Passing a document `out` or `inout` is a write, whatever the called process does today.
fn place_of(usage: &Usage, access: &Access, action: Action) -> Option<At> {
    match (access.kind, action) {
        (AccessKind::Pass(pass), Action::Write) => {
            usage.graph.processes[pass.process].parameters[pass.position].mode.writes().then_some(access.at)
        }
        _ => usage.find_in(access, action),
    }
}

fn refuse(document: Name, action: Action, done_at: At, (reason, advice): Objection, report: &mut Report) {
    let inside = if done_at == document.at { String::new() } else { format!(" at {}", report.place(done_at)) };
    let message = format!("{}{inside} is not allowed: `{}` {reason}", action.phrase(), document.text);
    report.error(document.at, message, advice);
}

fn objection(usage: &Usage, id: DocumentId, is_started: bool, action: Action) -> Option<Objection> {
    match (&usage.declaration(id).binding, usage.facts_of(id).mode) {
        (Some(binding), _) => objection_of_policy(binding, action),
        _ if action == Action::Write => None,
        (None, None) => Some(("has no `accessedBy`", "add `accessedBy COLLECTION` to its declaration")),
        _ if usage.is_private(id) => {
            Some(("is a private copy, as an `in` parameter that is written", "make it `inout` to work on the caller's"))
        }
        _ if is_started => Some((
            "has no `accessedBy` when this process is started",
            "only a `call` can pass one that has; take the key instead, and open a document declared here",
        )),
        _ => None,
    }
}

fn objection_of_policy(binding: &Binding, action: Action) -> Option<Objection> {
    const REFRESH: &str = "remove the command, or declare the document `refreshOnDemand`";
    const PUSH: &str = "remove the command, or declare the document `pushOnDemand`";
    const WRITE: &str = "choose `immediatePush` or `pushOnDemand`";
    let is_direct = binding.policies.is_none();
    Some(match (action, binding.refresh(), binding.push()) {
        (Action::ForceRefresh, ..) if is_direct => ("has direct access, so every read goes to the source", REFRESH),
        (Action::ForcePush, ..) if is_direct => ("has direct access, so every write goes to the source", PUSH),
        (Action::ForceRefresh, Refresh::Always, _) => ("is declared `refresh`", REFRESH),
        (Action::ForceRefresh, Refresh::Never, _) => ("is declared `doNotRefresh`", REFRESH),
        (Action::ForcePush, _, Push::Immediate) => ("is declared `immediatePush`", PUSH),
        (Action::ForcePush, _, Push::Never) => ("is declared `doNotPush`", PUSH),
        (Action::Delete, _, Push::Never) => ("is declared `doNotPush`", WRITE),
        (Action::Write, Refresh::Always, Push::Never) => ("is read-only under `refresh doNotPush`", WRITE),
        _ => return None,
    })
}

/// Warns of declarations that the script does not live up to.
pub fn check_intent(usage: &Usage, report: &mut Report) {
    for id in usage.documents() {
        let (declaration, facts) = (usage.declaration(id), usage.facts_of(id));
        let name = Name { text: &declaration.name, at: facts.declared_at };
        let lacks = |action| usage.find(id, action).is_none();
        if let Some(binding) = &declaration.binding {
            if binding.refresh() == Refresh::OnDemand && lacks(Action::ForceRefresh) {
                let message = format!("`{}` is declared `refreshOnDemand`, but has no `forceRefresh`", name.text);
                report.warn(Warning::NEVER_REFRESHED, name.at, message, "add one, or declare it `doNotRefresh`");
            }
            if binding.push() == Push::OnDemand && lacks(Action::ForcePush) {
                let message = format!("`{}` is declared `pushOnDemand`, but has no `forcePush`", name.text);
                report.warn(Warning::NEVER_PUSHED, name.at, message, "add one, or declare it `doNotPush`");
            }
        }
        if facts.mode == Some(Mode::Out) && lacks(Action::Open) && !is_written(usage, &facts.accesses) {
            warn_unset(name, report);
        }
        for access in facts.accesses.iter().filter(|it| it.is_shared && usage.find_in(it, Action::Open).is_some()) {
            let message = format!("every branch of this `parallel for` opens the same `{}`", name.text);
            report.warn(Warning::SHARED_OPEN, access.at, message, "declare it inside the loop, so each has its own");
        }
    }
    for &name in usage.facts.iter().flat_map(|facts| &facts.unset_variables) {
        warn_unset(name, report);
    }
}

fn is_written(usage: &Usage, accesses: &[Access]) -> bool {
    accesses.iter().any(|access| place_of(usage, access, Action::Write).is_some())
}

fn warn_unset(name: Name, report: &mut Report) {
    let message = format!("the `out` parameter `{}` is never set", name.text);
    report.warn(Warning::UNSET_OUT, name.at, message, "set it, or remove it");
}
