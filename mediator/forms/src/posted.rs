//! Posted fields. The walk takes each one that it has a place for, and what is left over is an error.

use std::collections::{BTreeSet, HashMap};

pub(crate) const ROWS: &str = "m:rows:";
pub(crate) const CHOICE: &str = "m:choice:";
pub(crate) const CLEAR: &str = "m:clear:";
pub(crate) const KEEP: &str = "m:keep:";

/// Levels of a document that a form edits. What lies deeper is shown read-only.
pub(crate) const MAX_LEVELS: usize = 16;
pub(crate) const MAX_NEW_ROWS: usize = 10_000;
const MAX_FIELDS: usize = 200_000;
const MAX_KEY: usize = 1_000_000;

/// A post that no form of ours would send.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct BadPost {
    pub message: String,
    pub over_limit: bool,
}

impl BadPost {
    fn new(message: String) -> Self {
        Self { message, over_limit: false }
    }

    fn limit(message: String) -> Self {
        Self { message, over_limit: true }
    }
}

#[derive(Default)]
pub(crate) struct Posted<'p> {
    fields: HashMap<&'p str, &'p str>,
    /// The rows that the names mention, by list.
    mentioned: HashMap<&'p str, BTreeSet<usize>>,
    /// The rows that a list says it has.
    listed: HashMap<&'p str, BTreeSet<usize>>,
    add: Option<&'p str>,
    remove: Option<&'p str>,
    new_rows: usize,
    /// The first value that is none of those on offer.
    misfit: Option<String>,
    /// A button other than the main one was pressed.
    pub is_interim: bool,
}

impl<'p> Posted<'p> {
    pub fn new(fields: &'p [(String, String)]) -> Result<Self, BadPost> {
        if fields.len() > MAX_FIELDS {
            return Err(BadPost::limit(format!("the form has more fields than the limit of {MAX_FIELDS}")));
        }
        let mut posted = Self::default();
        for (name, value) in fields {
            posted.note_rows(name)?;
            if let Some(list) = name.strip_prefix(ROWS) {
                let keys = value.split_ascii_whitespace().map(|key| parse_key(key, name));
                posted.listed.insert(list, keys.collect::<Result<_, _>>()?);
            }
            if posted.fields.insert(name, value).is_some() {
                return Err(BadPost::new(format!("the field `{name:.200}` is sent twice")));
            }
        }
        (posted.add, posted.remove) = (posted.take("m:add"), posted.take("m:remove"));
        posted.is_interim = posted.take("m:refresh").or(posted.add).or(posted.remove).is_some();
        Ok(posted)
    }

    fn note_rows(&mut self, name: &'p str) -> Result<(), BadPost> {
        let path = [ROWS, CHOICE].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        if path.matches('/').count().max(path.matches('[').count()) > MAX_LEVELS + 1 {
            return Err(BadPost::limit(format!("the field `{name:.200}` lies deeper than the limit of {MAX_LEVELS}")));
        }
        for (at, _) in path.match_indices('[') {
            let key = path[at + 1..].split(']').next().unwrap_or_default();
            self.mentioned.entry(&path[..at]).or_default().insert(parse_key(key, name)?);
        }
        Ok(())
    }

    pub fn take(&mut self, name: &str) -> Option<&'p str> {
        self.fields.remove(name)
    }

    pub fn discard_all(&mut self, prefix: &str) {
        self.fields.retain(|name, _| !name.starts_with(prefix));
    }

    pub fn misfit(&mut self, name: &str) {
        self.misfit.get_or_insert_with(|| name.to_owned());
    }

    /// The keys of a list's rows. One that does not say has the `existing` ones, and blank ones up to `at_least`.
    pub fn rows(&mut self, list: &str, existing: usize, at_least: usize) -> Vec<usize> {
        self.take(&format!("{ROWS}{list}"));
        let listed = self.listed.remove(list);
        let unsaid = if listed.is_some() { 0 } else { existing.max(at_least) };
        let mut keys = listed.unwrap_or_default();
        keys.extend(self.mentioned.remove(list).unwrap_or_default());
        self.new_rows += keys.range(existing + 1..).count();
        keys.extend(1..=unsaid);
        keys.into_iter().filter(|key| *key <= existing || self.new_rows <= MAX_NEW_ROWS).collect()
    }

    pub fn adds_to(&mut self, list: &str) -> bool {
        self.add.take_if(|name| *name == list).is_some()
    }

    pub fn removes(&mut self, row: &str) -> bool {
        self.remove.take_if(|name| *name == row).is_some()
    }

    pub fn finish(self) -> Result<(), BadPost> {
        if self.new_rows > MAX_NEW_ROWS {
            return Err(BadPost::limit(format!("the form has more new rows than the limit of {MAX_NEW_ROWS}")));
        }
        if let Some(name) = self.misfit {
            return Err(BadPost::new(format!("the field `{name:.200}` has a value that the form does not offer")));
        }
        match self.fields.into_keys().min().or(self.add).or(self.remove) {
            Some(name) => Err(BadPost::new(format!("the form has no field `{name:.200}` that can be changed"))),
            None => Ok(()),
        }
    }
}

fn parse_key(key: &str, name: &str) -> Result<usize, BadPost> {
    let key = key.parse().ok().filter(|key| (1..=MAX_KEY).contains(key));
    key.ok_or_else(|| BadPost::new(format!("in the field `{name:.200}`, a row must be numbered from 1 to {MAX_KEY}")))
}
