//! One document of a result: what its performer changed, and how that comes into the copy.

use std::collections::BTreeSet;

use mediator_document::{Conflict, Document, OnConflict, changed_fields, conflicts, copy_fields, overlay};
use mediator_xml::Element;

use crate::copy::{Copy, Declared};
use crate::data::Refusal;
use crate::graph::Argument;
use crate::instance::Instance;
use crate::state::{Address, Seen};

pub(super) type Fields = BTreeSet<String>;

/// Why a result was not accepted.
pub(super) enum Rejection {
    Refused(Refusal),
    /// Another branch has changed the same fields. The `Seen` has taken note of that.
    Contested(Box<Seen>, Vec<Conflict>),
}

impl<T: Into<Refusal>> From<T> for Rejection {
    fn from(refusal: T) -> Self {
        Rejection::Refused(refusal.into())
    }
}

pub(super) fn may_change(argument: &Argument, field: &str) -> bool {
    argument.fields.as_ref().is_none_or(|fields| fields.iter().any(|allowed| allowed == field))
}

pub(super) fn patch(document: &mut Option<Document>, from: &Element, fields: &Fields, declared: Declared) {
    if !fields.is_empty() {
        copy_fields(
            document.get_or_insert_with(|| Document::new(declared.empty())).edit(),
            from,
            fields,
            declared.shape,
        );
    }
}

/// The stages of a copy on its way through a result, so that the history can tell whose each change is.
pub(super) struct Revision {
    pub address: Address,
    /// With what the performer was shown of outside changes.
    pub refreshed: Option<Document>,
    /// With the performer's own changes too.
    pub edited: Option<Document>,
}

/// A document as its performer left it.
pub(super) struct Edited<'a> {
    pub declared: Declared<'a>,
    pub address: Address,
    seen: &'a Seen,
    /// The copy to bring it into.
    copy: &'a Copy,
    /// It was shown from the source, and not from the copy.
    follows_source: bool,
    root: Element,
    changed: Fields,
    /// Sent as nil or empty for a document with no original.
    cleared: Fields,
}

impl<'a> Edited<'a> {
    pub fn new(
        instance: &'a Instance,
        argument: &Argument,
        seen: &'a Seen,
        address: Address,
        posted: &Element,
        literal: &Fields,
    ) -> Result<Self, Refusal> {
        let declared = instance.declared(&instance.definition, address);
        let empty = declared.empty();
        let shown = seen.shown.as_ref().map_or(&empty, Document::root);
        let root = overlay(shown, posted, literal, declared.shape);
        let mut changed = changed_fields(shown, &root, declared.shape);
        if declared.is_file && !changed.is_empty() {
            // A merge must not mix the fields of two files.
            changed.extend(root.elements().map(|field| field.name.local.clone()));
        }

        // If another branch has bound the variable to another original, the result still belongs to the one it saw.
        let key = |copy: &'a Copy| copy.base.as_ref().map(|base| declared.key_of(base.root()));
        let live = instance.copy(address);
        let copy = if seen.copy.base.is_none() || key(live) == key(&seen.copy) { live } else { &seen.copy };

        let follows_source = argument.mode.reads() && declared.refreshes();
        let mut cleared = Fields::new();
        if copy.base.is_none() && declared.binding.is_some() {
            let names = |root: &Element| root.elements().map(|field| field.name.local.clone()).collect::<Fields>();
            cleared = &names(posted) - &names(&root);
            cleared.retain(|field| !declared.is_key(field) && may_change(argument, field));
        }
        let edited = Self { declared, address, seen, copy, follows_source, root, changed, cleared };
        edited.validate(&edited.root)?;
        for field in &edited.changed {
            let name = declared.name;
            if copy.base.is_some() && declared.is_key(field) {
                return Err(Refusal::Invalid(format!("{name}/{field}: the key cannot be changed")));
            }
            if !may_change(argument, field) {
                let allowed = argument.fields.as_deref().unwrap_or_default().join(", ");
                return Err(Refusal::Invalid(format!("{name}/{field}: this activity may change only {allowed}")));
            }
        }
        Ok(edited)
    }

    fn validate(&self, root: &Element) -> Result<(), Refusal> {
        Ok(self.declared.validate_for(self.copy, root, self.declared.pushes_at_once())?)
    }

    fn differences(&self, a: &Option<Document>, b: &Option<Document>) -> Fields {
        let empty = self.declared.empty();
        changed_fields(
            a.as_ref().map_or(&empty, Document::root),
            b.as_ref().map_or(&empty, Document::root),
            self.declared.shape,
        )
    }

    /// The copy with the performer's changes, and with its base set to the values that the performer started from.
    pub fn bring_in(&self) -> Result<(Copy, Revision), Rejection> {
        let Self { declared, seen, changed, .. } = self;
        let rule = declared.binding.map_or(OnConflict::Merge, |binding| binding.on_conflict);
        let moved = self.differences(&seen.copy.current, &self.copy.current);
        let unpushed = if self.copy.base.is_some() {
            self.differences(&self.copy.base, &self.copy.current)
        } else {
            moved.clone()
        };

        // What a sibling has pushed or pulled is in the source, where the push will meet it.
        let mut contested = changed & &moved;
        contested.retain(|field| rule != OnConflict::Overwrite && (!self.follows_source || unpushed.contains(field)));
        if !contested.is_empty() {
            return Err(self.contest(&contested));
        }

        let mut copy = self.copy.clone();
        copy.cleared.extend(self.cleared.iter().cloned());
        if let Some(original) = &seen.original {
            let mut newer = seen.acknowledged.clone();
            if self.follows_source && rule == OnConflict::Fail {
                newer.extend(self.differences(&copy.base, &seen.original));
            } else if self.follows_source {
                newer.extend(&self.differences(&seen.copy.base, &seen.original) - &moved);
                newer.extend(changed.iter().cloned());
            }
            newer.retain(|field| changed.contains(field) || !unpushed.contains(field));
            patch(&mut copy.base, original.root(), &newer, *declared);
            patch(&mut copy.current, original.root(), &newer, *declared);
        }
        let refreshed = copy.current.clone();
        let merged = copy.current.get_or_insert_with(|| Document::new(declared.empty())).edit();
        if moved.is_empty() && seen.original.is_none() {
            merged.clone_from(&self.root);
        } else {
            copy_fields(merged, &self.root, changed, declared.shape);
            self.validate(merged)?;
        }
        let revision = Revision { address: self.address, refreshed, edited: copy.current.clone() };
        Ok((copy, revision))
    }

    fn contest(&self, fields: &Fields) -> Rejection {
        let empty = self.declared.empty();
        let theirs = self.copy.current.as_ref().map_or(&empty, Document::root);
        let mut seen = self.seen.clone();
        patch(&mut seen.shown, theirs, fields, self.declared);
        patch(&mut seen.copy.current, theirs, fields, self.declared);
        seen.acknowledged.retain(|field| !fields.contains(field));
        Rejection::Contested(Box::new(seen), conflicts(fields, &self.root, theirs))
    }
}
