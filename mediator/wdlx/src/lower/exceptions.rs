//! The exception hierarchy.

use std::collections::{BTreeMap, HashMap};

use mediator_engine::graph::{BUILT_IN_EXCEPTIONS, EXCEPTION};

use crate::report::Report;
use crate::syntax::{Exception, Name};

const MAX_ANCESTORS: usize = 64;

/// The parent of each declared exception.
pub fn hierarchy(declarations: &[Exception], report: &mut Report) -> BTreeMap<String, String> {
    let mut parents = BTreeMap::new();
    let mut places = HashMap::new();
    for Exception { name, parent } in declarations {
        if built_in().any(|built_in| built_in == name.text) {
            report.error(name.at, format!("exception `{}` is built in", name.text), "use it without declaring it");
        } else if let Some(first) = places.insert(name.text, name.at) {
            report.duplicate("exception", *name, first);
        } else {
            parents.insert(name.text.to_owned(), parent.map_or(EXCEPTION, |parent| parent.text).to_owned());
        }
    }
    for Exception { name, parent } in declarations {
        if let Some(parent) = *parent {
            resolve(parent, &parents, report);
            check_ancestors(*name, &parents, report);
        }
    }
    parents
}

pub fn resolve(name: Name, parents: &BTreeMap<String, String>, report: &mut Report) {
    if !parents.contains_key(name.text) && !built_in().any(|built_in| built_in == name.text) {
        let advice = format!("declare it outside the process: `exception {};`", name.text);
        let candidates = built_in().chain(parents.keys().map(String::as_str));
        report.unknown(name, format!("unknown exception `{}`", name.text), candidates, &advice);
    }
}

fn built_in<'a>() -> impl Iterator<Item = &'a str> {
    BUILT_IN_EXCEPTIONS.into_iter().chain([EXCEPTION])
}

fn check_ancestors(name: Name, parents: &BTreeMap<String, String>, report: &mut Report) {
    let ancestors = || std::iter::successors(parents.get(name.text), |child| parents.get(*child));
    if ancestors().take(MAX_ANCESTORS).any(|ancestor| ancestor == name.text) {
        report.error(name.at, format!("exception `{}` extends itself", name.text), "remove one `extends` of the cycle");
    } else if ancestors().nth(MAX_ANCESTORS).is_some() {
        let message = format!("exception `{}` has more than {MAX_ANCESTORS} ancestors", name.text);
        report.error(name.at, message, "shorten the chain of `extends`, or break its cycle");
    }
}
