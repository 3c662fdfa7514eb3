//! The values of parameters in one run, and the order in which they are looked up.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::listed::Listed;
use super::{AGENT, Parameter, split_list};
use crate::run::{PageError, Request};

/// What an action has set a parameter to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Setting {
    /// With no value, it still hides what the request says.
    Values(Vec<String>),
    /// One value that spells out a list, which SQL binds item by item.
    List { text: String, items: Vec<String> },
}

impl Setting {
    pub fn values(&self) -> &[String] {
        match self {
            Self::Values(values) => values,
            Self::List { text, .. } => std::slice::from_ref(text),
        }
    }

    fn items(&self) -> &[String] {
        match self {
            Self::Values(items) | Self::List { items, .. } => items,
        }
    }
}

pub(crate) type Settings = BTreeMap<String, Setting>;

/// The parameters of one page, which a page that it includes does not share.
#[derive(Default)]
pub(crate) struct Scope<'a> {
    pub listed: &'a [Listed],
    pub private: Settings,
    /// From the query string of `xsql:include-xsql`. They take the place of the request's.
    pub passed: Vec<(String, String)>,
    /// Those that the page may read.
    pub cookies: Vec<(String, String)>,
}

pub(crate) struct Parameters<'a> {
    agent: Option<&'a str>,
    pub scope: Scope<'a>,
    pub session: Settings,
    requested: &'a [(String, String)],
}

/// The first place that has a name.
enum Found<'p> {
    Set(&'p Setting),
    Among(&'p [(String, String)]),
}

impl<'a> Parameters<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        Self { agent: request.agent, scope: Scope::default(), session: Settings::new(), requested: request.parameters }
    }

    fn pairs(&self) -> [&[(String, String)]; 3] {
        [&self.scope.cookies, &self.scope.passed, self.requested]
    }

    fn find(&self, name: &str) -> Option<Found<'_>> {
        let set = self.scope.private.get(name).or_else(|| self.session.get(name)).map(Found::Set);
        set.or_else(|| self.pairs().into_iter().find(|pairs| value_of(pairs, name).is_some()).map(Found::Among))
    }

    /// `None` if only a default could give a value.
    fn items(&self, name: &str) -> Option<Vec<&str>> {
        Some(match self.find(name)? {
            Found::Set(setting) => setting.items().iter().map(String::as_str).collect(),
            Found::Among(pairs) => pairs.iter().filter(|(key, _)| key == name).map(|(_, it)| it.as_str()).collect(),
        })
    }

    /// The first value. That of a listed parameter is the page's own text.
    pub fn get<'p>(&'p self, parameter: &'p Parameter) -> Option<&'p str> {
        if parameter.is_agent() {
            return self.agent;
        }
        let value = match self.find(&parameter.name) {
            Some(Found::Set(setting)) => setting.values().first().map(String::as_str),
            Some(Found::Among(pairs)) => value_of(pairs, &parameter.name),
            None => parameter.default.as_deref(),
        };
        let Some(listed) = parameter.listed() else { return value };
        let own = |value| listed.iter().map(String::as_str).find(|listed| Some(*listed) == value);
        own(value).or_else(|| own(parameter.default.as_deref())).or(listed.first().map(String::as_str))
    }

    /// The values that are not empty, of `p[]` or of a `p` that was set to a list.
    pub fn list<'p>(&'p self, parameter: &'p Parameter) -> Option<Vec<&'p str>> {
        if !parameter.is_array && !matches!(self.find(&parameter.name), Some(Found::Set(Setting::List { .. }))) {
            return None;
        }
        let mut items = self.items(&parameter.name).unwrap_or_else(|| match parameter.default.as_deref() {
            Some(whole) if parameter.listed.iter().flatten().any(|listed| listed == whole) => vec![whole],
            default => split_list(default.unwrap_or_default()).collect(),
        });
        items.retain(|item| !item.is_empty());
        Some(items)
    }

    /// Every value that a lookup could find, but for defaults.
    pub fn visible(&self) -> Vec<(&str, &str)> {
        let mut hidden = HashSet::from([AGENT]);
        let mut all: Vec<_> = self.agent.map(|agent| (AGENT, agent)).into_iter().collect();
        for (name, setting) in self.scope.private.iter().chain(&self.session) {
            if hidden.insert(name) {
                all.extend(setting.values().iter().map(|value| (name.as_str(), value.as_str())));
            }
        }
        for pairs in self.pairs() {
            let pairs = pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            all.extend(pairs.clone().filter(|(name, _)| !hidden.contains(name)));
            hidden.extend(pairs.map(|(name, _)| name));
        }
        all
    }

    /// The request's parameters as this page gets them.
    pub fn requested(&self) -> impl Iterator<Item = &(String, String)> {
        let passed = &self.scope.passed;
        self.requested.iter().filter(|(name, _)| value_of(passed, name).is_none()).chain(passed)
    }

    /// Refuses a value that the page does not list. To be called whenever one has been set.
    pub fn check_listed(&self) -> Result<(), PageError> {
        let check = |listed: &Listed| self.items(&listed.name).iter().flatten().try_for_each(|it| listed.check(it));
        self.scope.listed.iter().try_for_each(check)
    }
}

/// The first value under `name`.
pub(crate) fn value_of<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}
