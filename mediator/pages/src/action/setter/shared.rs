//! What the setters of an app's pages say about parameters in all of them.

use std::collections::BTreeSet;

use mediator_xml::roxmltree::{Document, Node};

use super::written_names;
use crate::parameter::split_brackets;
use crate::{MEDIATOR, XSQL};

#[derive(Default)]
pub(crate) struct SharedNames {
    pub cookies: BTreeSet<String>,
    /// Kept in the session, where no client may stand in for them.
    pub trusted: BTreeSet<String>,
}

impl SharedNames {
    pub fn of_pages(pages: &[Document]) -> Self {
        let mut shared = Self::default();
        let mut chosen_by_clients = BTreeSet::new();
        for page in pages {
            let mut is_guarded = page.root_element().has_attribute((MEDIATOR, "roles"));
            for action in page.descendants().filter(|node| node.tag_name().namespace() == Some(XSQL)) {
                is_guarded |= may_guard(action);
                for name in written_names(action).into_iter().map(|written| split_brackets(written).0) {
                    let is_copied = action.attribute("value").is_some_and(|value| is_just(name, value));
                    let names = match action.tag_name().name() {
                        "set-cookie" => &mut shared.cookies,
                        "set-session-param" if is_copied && !is_guarded => &mut chosen_by_clients,
                        "set-session-param" => &mut shared.trusted,
                        _ => break,
                    };
                    names.insert(name.to_owned());
                }
            }
        }
        shared.trusted.retain(|name| !chosen_by_clients.contains(name));
        shared
    }
}

/// Whether the action can decide what a later setter copies, or whether it does, as a check of a password would.
fn may_guard(action: Node) -> bool {
    !(["set-session-param", "set-cookie", "set-stylesheet-param"].contains(&action.tag_name().name())
        && action.has_attribute("value"))
}

/// Whether `value` is `{@name}` or `{@name[]}`.
fn is_just(name: &str, value: &str) -> bool {
    let inside = value.strip_prefix("{@").and_then(|rest| rest.strip_suffix('}'));
    inside.is_some_and(|inside| split_brackets(inside).0 == name)
}
