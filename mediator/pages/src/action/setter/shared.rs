//! What the setters of an app's pages say about parameters in all of them.

use std::collections::BTreeSet;

use super::written_names;
use crate::XSQL;
use crate::parameter::split_brackets;

#[derive(Default)]
pub(crate) struct SharedNames {
    pub cookies: BTreeSet<String>,
    /// Kept in the session, where no client may stand in for them.
    pub trusted: BTreeSet<String>,
}

impl SharedNames {
    pub fn of_pages<'a>(texts: impl Iterator<Item = &'a String>) -> Self {
        let mut shared = Self::default();
        let mut chosen_by_clients = BTreeSet::new();
        for page in texts.filter_map(|text| mediator_xml::parse(text).ok()) {
            for action in page.descendants().filter(|node| node.tag_name().namespace() == Some(XSQL)) {
                for name in written_names(action).into_iter().map(|written| split_brackets(written).0) {
                    let is_copied = action.attribute("value").is_some_and(|value| is_just(name, value));
                    let names = match action.tag_name().name() {
                        "set-cookie" => &mut shared.cookies,
                        "set-session-param" if is_copied => &mut chosen_by_clients,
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

/// Whether `value` is `{@name}` or `{@name[]}`.
fn is_just(name: &str, value: &str) -> bool {
    let inside = value.strip_prefix("{@").and_then(|rest| rest.strip_suffix('}'));
    inside.is_some_and(|inside| split_brackets(inside).0 == name)
}
