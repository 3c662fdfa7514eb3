//! A content model in the terms of a form.

use std::collections::{HashMap, HashSet};

use mediator_xml::{Field, Name, Notes, Particle, Shape, Term};

pub(crate) enum Slot {
    Field {
        field: Field,
        min: usize,
        max: Option<usize>,
    },
    /// An optional sequence: its required fields are needed once any of it is filled in.
    Together(Vec<Slot>),
    Choice(Choice),
}

pub(crate) struct Choice {
    /// Tells it from the other choices of the type.
    pub number: usize,
    pub branches: Vec<Branch>,
    pub required: bool,
    pub notes: Notes,
}

pub(crate) struct Branch {
    pub slots: Vec<Slot>,
    pub notes: Notes,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub slots: Vec<Slot>,
    /// The order of the fields and wildcards.
    pub ranks: HashMap<Name, usize>,
    pub wildcard_ranks: Vec<usize>,
    /// The order of the children says something that fields cannot show.
    needs_xml: bool,
    choices: usize,
}

impl Layout {
    /// `None` for content that is edited as XML text.
    pub fn of(shape: &Shape) -> Option<Self> {
        let mut layout = Self::default();
        let mut slots = layout.sequence(shape.particles());
        let mut seen = HashSet::new();
        let mut twice = fields_in(&slots).into_iter().filter(|field| !seen.insert(&field.name.local)).peekable();
        if twice.peek().is_some() {
            // Branches that share a field cannot each have an input for it, so the choice is left to validation.
            let is_one_field =
                |field: &Field| shape.field(&field.name.local).is_some_and(|it| it.name == field.name && !it.repeats);
            layout.needs_xml |= !twice.all(is_one_field);
            let slot =
                |field: Field| Slot::Field { min: field.required.into(), max: (!field.repeats).then_some(1), field };
            slots = shape.fields().map(slot).collect();
        }
        let is_free = shape.is_mixed() || shape.is_open() && slots.is_empty();
        (!layout.needs_xml && !is_free).then_some(Self { slots, ..layout })
    }

    fn sequence(&mut self, particles: Vec<Particle>) -> Vec<Slot> {
        particles.into_iter().flat_map(|particle| self.particle(particle)).collect()
    }

    fn particle(&mut self, Particle { min, max, term }: Particle) -> Vec<Slot> {
        let (min, max) = (min as usize, max.map(|max| max as usize));
        let rank = self.ranks.len() + self.wildcard_ranks.len();
        match term {
            Term::Wildcard => {
                self.wildcard_ranks.push(rank);
                Vec::new()
            }
            Term::Element(field) => {
                self.ranks.entry(field.name.clone()).or_insert(rank);
                vec![Slot::Field { field, min, max }]
            }
            Term::Choice(particles, notes) if particles.len() > 1 => {
                let branches: Vec<_> = particles.into_iter().map(|particle| self.branch(particle)).collect();
                if max != Some(1) {
                    return branches.into_iter().flat_map(|branch| self.repeated(branch.slots, 0, max)).collect();
                }
                let required = min > 0 && branches.iter().all(|branch| branch.slots.iter().any(Slot::is_required));
                let branches: Vec<_> = branches.into_iter().filter(|branch| !branch.slots.is_empty()).collect();
                self.choices += 1;
                let choice = Choice { number: self.choices, branches, required, notes };
                if choice.branches.is_empty() { Vec::new() } else { vec![Slot::Choice(choice)] }
            }
            Term::Sequence(particles, _) | Term::Choice(particles, _) => {
                let slots = self.sequence(particles);
                self.repeated(slots, min, max)
            }
        }
    }

    fn branch(&mut self, particle: Particle) -> Branch {
        let notes = match &particle.term {
            Term::Sequence(_, notes) => notes.clone(),
            _ => Notes::default(),
        };
        Branch { slots: self.particle(particle), notes }
    }

    fn repeated(&mut self, mut slots: Vec<Slot>, least: usize, most: Option<usize>) -> Vec<Slot> {
        match slots.as_mut_slice() {
            [] => {}
            [Slot::Field { min, max, .. }] => {
                *min = min.saturating_mul(least);
                *max = max.zip(most).map(|(max, most)| max.saturating_mul(most));
            }
            _ if most != Some(1) => self.needs_xml = true,
            _ if least == 0 => return vec![Slot::Together(slots)],
            _ => {}
        }
        slots
    }
}

impl Slot {
    fn is_required(&self) -> bool {
        match self {
            Self::Field { min, .. } => *min > 0,
            Self::Together(_) => false,
            Self::Choice(choice) => choice.required,
        }
    }
}

pub(crate) fn fields_in(slots: &[Slot]) -> Vec<&Field> {
    let nested = slots.iter().map(|slot| match slot {
        Slot::Field { field, .. } => vec![field],
        Slot::Together(slots) => fields_in(slots),
        Slot::Choice(choice) => choice.branches.iter().flat_map(|branch| fields_in(&branch.slots)).collect(),
    });
    nested.flatten().collect()
}
