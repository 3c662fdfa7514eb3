//! `[sign_in]` and `[providers.*]`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use mediator_diagnostic::suggest;
use url::{Host, Url};

use super::DAY;
use super::section::Section;
use super::values::{self, Refusal};
use crate::Agents;

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Copy, Debug)]
pub struct SignInSettings {
    /// How long a browser stays signed in without being used.
    pub idle: Duration,
    /// How long it stays signed in at most.
    pub lifetime: Duration,
}

/// An OpenID Connect provider. Not `Debug`, because it holds a secret.
#[derive(Clone)]
pub struct ProviderSettings {
    pub label: String,
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub scopes: Vec<String>,
    pub name_claim: String,
    pub roles_claim: String,
    /// The roles that each value of `roles_claim` gives.
    pub roles: BTreeMap<String, Vec<String>>,
    /// The configured agents that people sign in as, by subject.
    pub agents: BTreeMap<String, String>,
}

impl ProviderSettings {
    /// Sorted. A value that is not mapped gives nothing, whatever it is called.
    pub fn roles_for(&self, values: &[String]) -> Vec<String> {
        let roles: BTreeSet<_> = values.iter().filter_map(|value| self.roles.get(value)).flatten().collect();
        roles.into_iter().cloned().collect()
    }
}

pub(super) fn read(mut section: Section) -> SignInSettings {
    let mut duration = |key| section.optional(key, values::duration(SECOND..=DAY * 365));
    let (idle, lifetime) = (duration("idle"), duration("lifetime"));
    section.finish();
    SignInSettings { idle: idle.unwrap_or(2 * HOUR), lifetime: lifetime.unwrap_or(12 * HOUR) }
}

pub(super) fn read_providers(section: Section, agents: &Agents) -> BTreeMap<String, ProviderSettings> {
    let read = |(name, section): (String, Section)| {
        if let Some(refusal) = objection_to_name(&name, agents) {
            section.refuse_whole(refusal);
        }
        let provider = read_provider(section, &name, agents);
        (name, provider)
    };
    section.named_sections().into_iter().map(read).collect()
}

/// A provider's people are called `PROVIDER:NAME`, and none of them may get the name of somebody else.
fn objection_to_name(name: &str, agents: &Agents) -> Option<Refusal> {
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
        let hint = "use ASCII letters, digits, `_` and `-`";
        return Some(Refusal::new("cannot be a provider's name", hint));
    }
    let agent = agents.iter().find(|agent| agent.name.split_once(':').is_some_and(|(prefix, _)| prefix == name))?;
    Some(Refusal::new(
        format!("could give one of its people the name of the agent `{}`", agent.name.escape_debug()),
        format!("rename that agent; `[providers.{name}.agents]` lets somebody sign in as it"),
    ))
}

fn read_provider(mut section: Section, name: &str, agents: &Agents) -> ProviderSettings {
    section.screen("client_secret", values::bare_variable);
    let scopes = section.optional("scopes", Ok).unwrap_or_else(|| "profile email".to_owned());
    let provider = ProviderSettings {
        label: section.optional("label", values::plain_name).unwrap_or_else(|| name.to_owned()),
        issuer: section.required("issuer", "https://id.example.com", issuer).unwrap_or_default(),
        client_id: section.required("client_id", "mediator", values::filled).unwrap_or_default(),
        client_secret: section.optional("client_secret", values::filled),
        scopes: scopes.split_whitespace().filter(|scope| *scope != "openid").map(str::to_owned).collect(),
        name_claim: section.optional("name_claim", values::filled).unwrap_or_else(|| "sub".to_owned()),
        roles_claim: section.optional("roles_claim", values::filled).unwrap_or_else(|| "groups".to_owned()),
        roles: table(section.section("roles"), |roles, value| Some(roles.list(value, values::plain_name))),
        agents: table(section.section("agents"), |linked, subject| {
            linked.optional(subject, |name| known_agent(name, agents))
        }),
    };
    section.finish();
    provider
}

fn table<T>(mut section: Section, read: impl Fn(&mut Section, &str) -> Option<T>) -> BTreeMap<String, T> {
    section.other_keys().into_iter().filter_map(|key| read(&mut section, &key).map(|value| (key, value))).collect()
}

fn known_agent(name: String, agents: &Agents) -> Result<String, Refusal> {
    if agents.by_name(&name).is_some() {
        return Ok(name);
    }
    let names = agents.iter().map(|agent| agent.name.as_str());
    Err(Refusal::new("names no agent", suggest(&name, names, "name one of `[agents]`")))
}

/// Kept as it is written, since the provider's own spelling must match to the letter.
fn issuer(text: String) -> Result<String, Refusal> {
    let is_loopback = |url: &Url| match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    match Url::parse(&text) {
        Ok(url) if url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url)) => Ok(text),
        _ => Err(Refusal::new("is not an https URL", "write the provider's issuer; http will do only on loopback")),
    }
}
