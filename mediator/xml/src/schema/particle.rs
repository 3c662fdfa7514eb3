//! A content model as the schema writes it: sequences, choices and how often each occurs.

use super::{Field, Notes};

#[derive(Clone, Debug)]
pub struct Particle<F = Field> {
    pub min: u32,
    /// `None` for unbounded.
    pub max: Option<u32>,
    pub term: Term<F>,
}

#[derive(Clone, Debug)]
pub enum Term<F = Field> {
    Element(F),
    /// Also `xs:all`.
    Sequence(Vec<Particle<F>>, Notes),
    /// Also a substitution group.
    Choice(Vec<Particle<F>>, Notes),
    Wildcard,
}

impl<F> Particle<F> {
    pub(super) fn once(term: Term<F>) -> Self {
        Self { min: 1, max: Some(1), term }
    }

    pub(super) fn map<G>(&self, convert: &impl Fn(&F) -> G) -> Particle<G> {
        let all = |particles: &[Self]| particles.iter().map(|particle| particle.map(convert)).collect();
        let term = match &self.term {
            Term::Element(field) => Term::Element(convert(field)),
            Term::Sequence(particles, notes) => Term::Sequence(all(particles), notes.clone()),
            Term::Choice(particles, notes) => Term::Choice(all(particles), notes.clone()),
            Term::Wildcard => Term::Wildcard,
        };
        Particle { min: self.min, max: self.max, term }
    }
}
