//! A content model, as it is written and flattened into a list of fields.

use super::shape::Member;
use super::{Particle, Term};

#[derive(Default)]
pub(super) struct Content {
    pub fields: Vec<Member>,
    pub particles: Vec<Particle<Member>>,
    pub open: bool,
    pub mixed: bool,
    /// The order of children says more than the order of the fields does.
    pub interleaved: bool,
}

impl Content {
    pub fn one(field: Member) -> Self {
        Self { particles: vec![Particle::once(Term::Element(field.clone()))], fields: vec![field], ..Self::default() }
    }

    pub fn wildcard() -> Self {
        Self { particles: vec![Particle::once(Term::Wildcard)], open: true, ..Self::default() }
    }

    /// Makes one particle of all.
    pub fn grouped(self, term: impl FnOnce(Vec<Particle<Member>>) -> Term<Member>) -> Self {
        Self { particles: vec![Particle::once(term(self.particles))], ..self }
    }

    pub fn then(self, next: Self) -> Self {
        self.join(next, |first, second| {
            first.required |= second.required;
            first.repeats = true;
        })
    }

    pub fn or(mut self, mut other: Self) -> Self {
        self.require_only_what_is_in(&other);
        other.require_only_what_is_in(&self);
        self.join(other, |first, second| first.repeats |= second.repeats)
    }

    /// `max` is `None` for unbounded.
    pub fn occurring(mut self, min: u32, max: Option<u32>) -> Self {
        if max == Some(0) {
            return Self::default();
        }
        for particle in &mut self.particles {
            (particle.min, particle.max) = (min, max);
        }
        let repeats = max != Some(1);
        self.interleaved |= repeats && self.fields.len() > 1;
        for field in &mut self.fields {
            field.required &= min > 0;
            field.repeats |= repeats;
        }
        self
    }

    fn require_only_what_is_in(&mut self, other: &Self) {
        for field in self.fields.iter_mut().filter(|field| field.required) {
            field.required = other.fields.iter().any(|found| found.required && found.name == field.name);
        }
    }

    fn join(mut self, other: Self, merge: impl Fn(&mut Member, Member)) -> Self {
        self.particles.extend(other.particles);
        self.open |= other.open;
        self.mixed |= other.mixed;
        self.interleaved |= other.interleaved;
        for field in other.fields {
            self.interleaved |= self.fields.iter().any(|found| found.name.local == field.name.local);
            match self.fields.iter_mut().find(|found| found.name == field.name) {
                Some(first) => merge(first, field),
                None => self.fields.push(field),
            }
        }
        self
    }
}
