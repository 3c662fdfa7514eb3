//! `[agents.*]`.

use super::section::Section;
use super::values::{self, Refusal};
use crate::{Agent, Agents};

pub(super) fn read(section: Section) -> Agents {
    let mut agents = Agents::default();
    for (name, mut section) in section.named_sections() {
        let mut roles = section.list("roles", values::plain_name);
        roles.sort();
        roles.dedup();
        section.screen("token", values::bare_variable);
        let token = section.optional("token", |token| own_token(token, &agents));
        section.finish();
        agents.add(Agent { name, roles }, token.as_deref());
    }
    agents
}

fn own_token(token: String, others: &Agents) -> Result<String, Refusal> {
    let hint = "give each agent a random token of its own, such as the output of `openssl rand -hex 20`";
    if token.is_empty() {
        Err(Refusal::new("is empty", hint))
    } else if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        Err(Refusal::new("holds a space, a line break or a character outside ASCII, so no client could send it", hint))
    } else if let Some(other) = others.by_token(&token) {
        Err(Refusal::new(format!("is also the token of the agent `{}`", other.name.escape_debug()), hint))
    } else {
        Ok(token)
    }
}
