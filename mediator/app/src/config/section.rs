//! Takes values out of TOML tables, and reports each problem at its place.

use std::cell::RefCell;

use mediator_diagnostic::{Diagnostic, Place, nearest, suggest};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::CONFIG_FILE;
use super::values::{self, Environment, Refusal};

type Key<'a> = Spanned<DeString<'a>>;
type Value<'a> = Spanned<DeValue<'a>>;

/// What all sections of one file share.
pub(super) struct Reader<'a> {
    text: &'a str,
    environment: Environment<'a>,
    problems: RefCell<Vec<Diagnostic>>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, environment: Environment<'a>) -> Self {
        Self { text, environment, problems: RefCell::default() }
    }

    pub fn into_problems(self) -> Vec<Diagnostic> {
        self.problems.into_inner()
    }

    fn error(&self, offset: usize, message: String, hint: String) {
        self.problems.borrow_mut().push(Diagnostic::error(Place::at(CONFIG_FILE, self.text, offset), message, hint));
    }
}

/// One table. It remembers the keys that were asked for, and `finish` reports the others.
pub(super) struct Section<'a> {
    reader: &'a Reader<'a>,
    /// Such as `sources.shop`; empty at the root.
    path: String,
    offset: usize,
    /// `None` if it is absent or is no table.
    table: Option<&'a DeTable<'a>>,
    known: Vec<String>,
    missing: Vec<(&'static str, &'static str)>,
    /// The keys whose values `screen` refused.
    screened_out: Vec<&'static str>,
}

impl<'a> Section<'a> {
    pub fn root(reader: &'a Reader<'a>, table: &'a DeTable<'a>) -> Self {
        Self::new(reader, String::new(), 0, Some(table))
    }

    fn new(reader: &'a Reader<'a>, path: String, offset: usize, table: Option<&'a DeTable<'a>>) -> Self {
        Self { reader, path, offset, table, known: Vec::new(), missing: Vec::new(), screened_out: Vec::new() }
    }

    pub fn section(&mut self, key: &str) -> Self {
        let entry = self.take(key);
        self.child(key, entry)
    }

    /// The tables in a section such as `[sources]`, whose keys are names that the user chose.
    pub fn named_sections(self) -> Vec<(String, Self)> {
        let named = |(key, value): (&'a Key<'a>, &'a Value<'a>)| {
            let name = key.get_ref().to_string();
            if let Err(refusal) = values::plain_name(name.clone()) {
                self.refuse(key.span().start, key.get_ref(), refusal);
            }
            (name, self.child(key.get_ref(), Some((key, value))))
        };
        self.entries().map(named).collect()
    }

    /// Looks at a value as it is written, before it is asked for.
    pub fn screen(&mut self, key: &'static str, objection: fn(&DeValue) -> Option<Refusal>) {
        if let Some(value) = self.table.and_then(|table| table.get(key))
            && let Some(refusal) = objection(value.get_ref())
        {
            self.refuse(value.span().start, key, refusal);
            self.screened_out.push(key);
        }
    }

    /// `None` if the key is absent or its value was refused.
    pub fn optional<T>(&mut self, key: &str, parse: impl FnOnce(String) -> Result<T, Refusal>) -> Option<T> {
        let (_, value) = self.take(key).filter(|_| !self.screened_out.contains(&key))?;
        self.scalar(key, value, parse)
    }

    /// `example` is a value to show if the key is missing.
    pub fn required<T>(
        &mut self,
        key: &'static str,
        example: &'static str,
        parse: impl FnOnce(String) -> Result<T, Refusal>,
    ) -> Option<T> {
        if self.table.is_some_and(|table| !table.contains_key(key)) {
            self.missing.push((key, example));
        }
        self.optional(key, parse)
    }

    pub fn list<T>(&mut self, key: &str, parse: impl Fn(String) -> Result<T, Refusal>) -> Vec<T> {
        let Some((_, value)) = self.take(key) else { return Vec::new() };
        if let Some(items) = value.get_ref().as_array() {
            return items.iter().filter_map(|item| self.scalar(key, item, &parse)).collect();
        }
        self.refuse(value.span().start, key, Refusal::new("is not a list", format!("write `{key} = [\"…\"]`")));
        self.scalar(key, value, parse).into_iter().collect()
    }

    /// Refuses a key that is reserved for a feature which this version lacks.
    pub fn unsupported(&mut self, key: &str, hint: &str) {
        if let Some((found, _)) = self.table.and_then(|table| table.get_key_value(key)) {
            self.known.push(key.to_owned());
            self.refuse(found.span().start, key, Refusal::new("is not supported by this version", hint));
        }
    }

    /// Objects to the section itself.
    pub fn refuse_whole(&self, refusal: Refusal) {
        self.reader.error(self.offset, format!("`{}` {}", self.path, refusal.reason), refusal.hint);
    }

    /// The keys that nobody has asked for yet, but for misspellings of a missing one.
    pub fn other_keys(&self) -> Vec<String> {
        let is_misspelt = |key: &str| nearest(key, self.missing.iter().map(|(missing, _)| *missing)).is_some();
        self.unknown().map(|key| key.get_ref().to_string()).filter(|key| !is_misspelt(key)).collect()
    }

    /// Reports unknown and missing keys. A misspelt key is one problem, not both.
    pub fn finish(self) {
        let known = || self.known.iter().map(String::as_str);
        let otherwise = format!("the keys here are {}", self.known.join(", "));
        let mut misspelt = Vec::new();
        for key in self.unknown() {
            let name = key.get_ref();
            self.refuse(key.span().start, name, Refusal::new("is an unknown key", suggest(name, known(), &otherwise)));
            misspelt.extend(nearest(name, known()));
        }
        for (key, example) in self.missing.iter().filter(|(key, _)| !misspelt.contains(key)) {
            self.reader.error(
                self.offset,
                format!("`{}` has no `{key}`", self.path),
                format!("add `{key} = \"{example}\"`"),
            );
        }
    }

    fn entries(&self) -> impl Iterator<Item = (&'a Key<'a>, &'a Value<'a>)> {
        self.table.into_iter().flatten()
    }

    fn unknown(&self) -> impl Iterator<Item = &'a Key<'a>> {
        self.entries().map(|(key, _)| key).filter(|key| !self.known.iter().any(|known| known == key.get_ref()))
    }

    fn take(&mut self, key: &str) -> Option<(&'a Key<'a>, &'a Value<'a>)> {
        self.known.push(key.to_owned());
        self.table?.get_key_value(key)
    }

    fn child(&self, name: &str, entry: Option<(&'a Key<'a>, &'a Value<'a>)>) -> Self {
        let path = self.path_of(name);
        let offset = entry.map_or(0, |(key, _)| key.span().start);
        let table = entry.and_then(|(_, value)| value.get_ref().as_table());
        if entry.is_some() && table.is_none() {
            self.refuse(
                offset,
                name,
                Refusal::new("is not a section", format!("put its keys under a line `[{path}]`")),
            );
        }
        Self::new(self.reader, path, offset, table)
    }

    /// Every value is parsed from text, so a number or a boolean can come from the environment too.
    fn scalar<T>(&self, key: &str, value: &Value, parse: impl FnOnce(String) -> Result<T, Refusal>) -> Option<T> {
        let text = match value.get_ref() {
            DeValue::String(text) => values::substitute(text, self.reader.environment),
            DeValue::Integer(number) => Ok(number.to_string()),
            DeValue::Float(number) => Ok(number.to_string()),
            DeValue::Boolean(truth) => Ok(truth.to_string()),
            _ => Err(vec![Refusal::new("is not text, a number or a boolean", "write one value, with text in quotes")]),
        };
        let parsed = text.and_then(|text| parse(text).map_err(|refusal| vec![refusal]));
        let report = |refusal| self.refuse(value.span().start, key, refusal);
        parsed.map_err(|refusals| refusals.into_iter().for_each(report)).ok()
    }

    fn refuse(&self, offset: usize, key: &str, refusal: Refusal) {
        self.reader.error(offset, format!("`{}` {}", self.path_of(key), refusal.reason), refusal.hint);
    }

    fn path_of(&self, key: &str) -> String {
        let key = if values::is_word(key) && !key.is_empty() { key.to_owned() } else { format!("{key:?}") };
        if self.path.is_empty() { key } else { format!("{}.{key}", self.path) }
    }
}
