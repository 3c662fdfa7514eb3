//! The text forms of values that have no SQL type of their own.

use diesel::QueryResult;
use diesel::result::Error;

use crate::{ActivityChange, Assignee};

pub(crate) fn assignee(assignee: &Assignee) -> String {
    match assignee {
        Assignee::Role(role) => format!("role:{role}"),
        Assignee::Agent(agent) => format!("agent:{agent}"),
    }
}

pub(crate) fn parse_assignee(column: &str) -> QueryResult<Assignee> {
    match column.split_once(':') {
        Some(("role", role)) => Ok(Assignee::Role(role.to_owned())),
        Some(("agent", agent)) => Ok(Assignee::Agent(agent.to_owned())),
        _ => Err(Error::DeserializationError(format!("`{column}` is not an assignee").into())),
    }
}

pub(crate) fn is_role(assignee: &str) -> bool {
    assignee.starts_with("role:")
}

pub(crate) fn pids(changes: &[ActivityChange]) -> Option<String> {
    changes.iter().map(|change| change.pid().to_string()).reduce(|pids, pid| pids + " " + &pid)
}

pub(crate) fn parse_pids(column: &str) -> impl Iterator<Item = i64> {
    column.split(' ').filter_map(|pid| pid.parse().ok())
}

/// Text as it is searched. The way through upper case makes `ß` one with `ss`, and `ς` with `σ`.
pub(crate) fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // `İ` in lower case is an `i` and a dot to put above it.
    let lower = text.chars().flat_map(char::to_lowercase).filter(|letter| *letter != '\u{307}');
    lower.flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// `None` where the databases' own `lower` folds the text.
pub(crate) fn folded_beyond_ascii(text: &str) -> Option<String> {
    (!text.is_ascii()).then(|| folded(text))
}

/// A list of agents, in which [`listed_agent`] occurs for exactly those that are on it.
pub(crate) fn agent_list(agents: &[String]) -> String {
    agents.iter().map(|agent| listed_agent(agent)).collect()
}

pub(crate) fn listed_agent(agent: &str) -> String {
    format!("<{}>", agent.replace('%', "%25").replace('<', "%3C").replace('>', "%3E").replace('\0', "%00"))
}

/// Text for people to read, which is worth storing even if a character of it cannot be.
pub(crate) fn prose(text: &str) -> String {
    text.replace('\0', "\u{FFFD}")
}

/// PostgreSQL's text cannot hold NUL. So that both databases behave alike, no name in either does.
pub(crate) fn is_storable(name: &str) -> bool {
    !name.contains('\0')
}
