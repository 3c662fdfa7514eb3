//! The text forms of values that have no SQL type of their own.

use crate::{Assignee, Status};

pub(crate) fn status(status: Status) -> &'static str {
    match status {
        Status::Running => "running",
        Status::Suspended => "suspended",
        Status::Completed => "completed",
        Status::Cancelled => "cancelled",
    }
}

pub(crate) fn assignee(assignee: &Assignee) -> String {
    match assignee {
        Assignee::Role(role) => format!("role:{role}"),
        Assignee::Agent(agent) => format!("agent:{agent}"),
    }
}

pub(crate) fn parse_assignee(column: &str) -> Option<Assignee> {
    match column.split_once(':')? {
        ("role", role) => Some(Assignee::Role(role.to_owned())),
        ("agent", agent) => Some(Assignee::Agent(agent.to_owned())),
        _ => None,
    }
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
