//! The library's validator cannot leave its thread, so each thread compiles and keeps its own.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use xsd_schema::SchemaSet;
use xsd_schema::validation::{SchemaValidator, ValidationFlags};

use super::Model;
use super::compile::{Problem, compile};
use super::extract::Keys;

/// A validator remembers every name that documents show it. Past this many bytes of them it is replaced.
const MAX_NAME_GROWTH: usize = 1 << 20;

self_cell::self_cell!(
    struct Prepared {
        owner: SchemaSet,
        #[not_covariant]
        dependent: SchemaValidator,
    }
);

pub(super) struct Validator {
    prepared: Prepared,
    pub keys: Keys,
    initial_name_bytes: usize,
}

thread_local! {
    static VALIDATORS: RefCell<Vec<(Weak<Model>, Validator)>> = const { RefCell::new(Vec::new()) };
}

impl Validator {
    pub fn new(set: SchemaSet, keys: Keys) -> Self {
        let prepared = Prepared::new(set, |set| SchemaValidator::new(set, ValidationFlags::PROCESS_ASSERTIONS));
        Self { initial_name_bytes: prepared.borrow_owner().name_table.heap_bytes(), prepared, keys }
    }

    pub fn set(&self) -> &SchemaSet {
        self.prepared.borrow_owner()
    }

    pub fn run<T>(&self, work: impl FnOnce(&SchemaValidator) -> T) -> T {
        self.prepared.with_dependent(|_, validator| work(validator))
    }

    pub fn problems(&self) -> Vec<Problem> {
        let problem = |key, reason: &str| Problem {
            source: self.set().arenas.complex_types[key].source.clone(),
            message: reason.to_owned(),
        };
        self.run(|validator| {
            validator.content_model_failures().into_iter().map(|(key, why)| problem(key, why)).collect()
        })
    }
}

pub(super) fn keep(model: &Arc<Model>, validator: Validator) {
    VALIDATORS.with_borrow_mut(|kept| {
        kept.retain(|(model, _)| model.strong_count() > 0);
        kept.push((Arc::downgrade(model), validator));
    });
}

pub(super) fn with_validator<T>(model: &Arc<Model>, work: impl FnOnce(&Validator) -> T) -> T {
    let validator = take(model).unwrap_or_else(|| compile(&model.files).expect("these files compiled before").1);
    let names = &validator.set().name_table;
    let known = names.len();
    let result = work(&validator);
    if names.len() == known || names.heap_bytes() <= validator.initial_name_bytes + MAX_NAME_GROWTH {
        keep(model, validator);
    }
    result
}

fn take(model: &Arc<Model>) -> Option<Validator> {
    VALIDATORS.with_borrow_mut(|kept| {
        let index = kept.iter().position(|(owner, _)| owner.as_ptr() == Arc::as_ptr(model))?;
        Some(kept.swap_remove(index).1)
    })
}
