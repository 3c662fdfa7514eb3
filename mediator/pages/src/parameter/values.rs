//! The values of parameters in one run, and the order in which they are looked up.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::listed::Listed;
use super::{AGENT, ONCE, Parameter, split_list};
use crate::browser::{Browser, Cookie, MAX_SESSION_BYTES, Session};
use crate::request::{Head, Request};
use crate::run::PageError;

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
pub(crate) struct Scope<'a> {
    listed: &'a [Listed],
    /// The names of the cookies that the page may read.
    readable: &'a BTreeSet<String>,
    /// The names that neither a cookie nor the request can give.
    trusted: &'a BTreeSet<String>,
    /// Excepted from `trusted` while their own setter works out its value.
    pub being_set: Vec<String>,
    pub cookies: Vec<(String, String)>,
    private: Settings,
    /// From the query string of `xsql:include-xsql`. They take the place of the request's.
    pub passed: Vec<(String, String)>,
    pub of_stylesheets: BTreeMap<String, String>,
}

impl<'a> Scope<'a> {
    pub fn new(listed: &'a [Listed], readable: &'a BTreeSet<String>, trusted: &'a BTreeSet<String>) -> Self {
        let (being_set, cookies, private, passed, of_stylesheets) = Default::default();
        Self { listed, readable, trusted, being_set, cookies, private, passed, of_stylesheets }
    }
}

pub(crate) struct Parameters<'a> {
    agent: Option<&'a str>,
    is_operator: bool,
    pub scope: Scope<'a>,
    requested: &'a [(String, String)],
    browser: Option<&'a Browser>,
    /// Once an action has changed it.
    new_session: Option<Session>,
    new_cookies: Vec<Cookie>,
    once: OnceLock<String>,
}

/// The first place that has a name.
enum Found<'p> {
    Set(&'p Setting),
    Among(&'p [(String, String)]),
}

impl<'a> Parameters<'a> {
    pub fn new(request: &Request<'a>, scope: Scope<'a>) -> Result<Self, PageError> {
        let Request { agent, is_operator, parameters: requested, browser, .. } = *request;
        let (new_session, new_cookies, once) = Default::default();
        let mut parameters = Self { agent, is_operator, scope, requested, browser, new_session, new_cookies, once };
        parameters.refresh().map(|()| parameters)
    }

    /// To be called when the scope has been changed for another.
    pub fn refresh(&mut self) -> Result<(), PageError> {
        let immediate = self.new_cookies.iter().rev().filter(|cookie| cookie.immediate);
        let sent = self.browser.iter().flat_map(|browser| &browser.cookies).map(|(name, value)| (name, value));
        self.scope.cookies.clear();
        for (name, value) in immediate.map(|cookie| (&cookie.name, &cookie.value)).chain(sent) {
            if self.scope.readable.contains(name) && value_of(&self.scope.cookies, name).is_none() {
                self.scope.cookies.push((name.clone(), value.clone()));
            }
        }
        self.check_listed()
    }

    pub fn set(&mut self, name: &str, setting: Setting) -> Result<(), PageError> {
        self.scope.private.insert(name.to_owned(), setting);
        self.check_listed()
    }

    /// Leaves the parameter without a value, whatever the request says.
    pub fn hide(&mut self, name: &str) {
        self.scope.private.insert(name.to_owned(), Setting::Values(Vec::new()));
    }

    pub fn has_browser(&self) -> bool {
        self.browser.is_some()
    }

    pub fn session(&self) -> &Settings {
        static EMPTY: Settings = Settings::new();
        self.new_session.as_ref().or(self.browser.map(|browser| &browser.session)).map_or(&EMPTY, |session| &session.0)
    }

    pub fn set_in_session(&mut self, name: &str, setting: Setting) -> Result<(), PageError> {
        let mut session = Session(self.session().clone());
        session.0.insert(name.to_owned(), setting);
        if session.encode().len() > MAX_SESSION_BYTES {
            return Err(PageError::Invalid(format!("with `{name}`, the session is over {MAX_SESSION_BYTES} bytes")));
        }
        self.new_session = Some(session);
        self.check_listed()
    }

    pub fn has_cookie(&self, name: &str) -> bool {
        value_of(&self.scope.cookies, name).is_some() || self.new_cookies.iter().any(|cookie| cookie.name == name)
    }

    pub fn set_cookie(&mut self, cookie: Cookie) -> Result<(), PageError> {
        self.new_cookies.push(cookie);
        self.refresh()
    }

    /// What the browser is to keep.
    pub fn for_browser(&self) -> Head {
        Head { cookies: self.new_cookies.clone(), session: self.new_session.clone(), ..Head::default() }
    }

    /// Where a name is looked up if no action has set it, and whether a client has written that.
    fn pairs(&self) -> [(&[(String, String)], bool); 3] {
        [(&self.scope.cookies, true), (&self.scope.passed, false), (self.requested, !self.is_operator)]
    }

    fn accepts(&self, name: &str, is_from_client: bool) -> bool {
        !is_from_client || !self.scope.trusted.contains(name) || self.scope.being_set.iter().any(|own| own == name)
    }

    fn find(&self, name: &str) -> Option<Found<'_>> {
        let set = self.scope.private.get(name).or_else(|| self.session().get(name)).map(Found::Set);
        let mut places = self.pairs().into_iter().filter(|(_, is_from_client)| self.accepts(name, *is_from_client));
        set.or_else(|| places.find_map(|(pairs, _)| value_of(pairs, name).map(|_| Found::Among(pairs))))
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
        if parameter.name == ONCE {
            return Some(self.once.get_or_init(random_key));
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

    /// The values of `p[]`.
    pub fn all<'p>(&'p self, parameter: &'p Parameter) -> Vec<&'p str> {
        self.items(&parameter.name).unwrap_or_else(|| match parameter.default.as_deref() {
            Some(whole) if parameter.listed.iter().flatten().any(|listed| listed == whole) => vec![whole],
            default => split_list(default.unwrap_or_default()).collect(),
        })
    }

    /// The values that are not empty, of `p[]` or of a `p` that was set to a list.
    pub fn list<'p>(&'p self, parameter: &'p Parameter) -> Option<Vec<&'p str>> {
        let is_list =
            parameter.is_array || matches!(self.find(&parameter.name), Some(Found::Set(Setting::List { .. })));
        is_list.then(|| self.all(parameter).into_iter().filter(|item| !item.is_empty()).collect())
    }

    /// What `xsql:if-param` compares. Only a missing parameter gives nothing: one that was set to NULL is empty.
    pub fn tested<'p>(&'p self, parameter: &'p Parameter) -> Vec<&'p str> {
        let values = if parameter.is_array { self.all(parameter) } else { Vec::from_iter(self.get(parameter)) };
        if values.is_empty() && matches!(self.find(&parameter.name), Some(Found::Set(_))) { vec![""] } else { values }
    }

    /// Every value that a lookup could find, but for defaults.
    pub fn visible(&self) -> Vec<(&str, &str)> {
        let mut hidden = HashSet::from([AGENT]);
        let mut all: Vec<_> = self.agent.map(|agent| (AGENT, agent)).into_iter().collect();
        for (name, setting) in self.scope.private.iter().chain(self.session()) {
            if hidden.insert(name) {
                all.extend(setting.values().iter().map(|value| (name.as_str(), value.as_str())));
            }
        }
        for (pairs, is_from_client) in self.pairs() {
            let pairs = pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let pairs = pairs.filter(|(name, _)| self.accepts(name, is_from_client));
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

    /// Refuses a value that the page does not list.
    fn check_listed(&self) -> Result<(), PageError> {
        let check = |listed: &Listed| self.items(&listed.name).iter().flatten().try_for_each(|it| listed.check(it));
        self.scope.listed.iter().try_for_each(check)
    }
}

/// The first value under `name`.
pub(crate) fn value_of<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

fn random_key() -> String {
    let half = || getrandom::u64().expect("the system has a source of randomness");
    format!("{:016x}{:016x}", half(), half())
}
