//! Remembers which statements are quick and small enough to share a connection.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use crate::pool::lock;

/// Well under what a shared connection tolerates, so that a statement near the line does not go back and forth.
const QUICK: Duration = Duration::from_millis(50);
/// The light runs after which a statement that was heavy is trusted again.
const PROBATION: u8 = 8;
const MAX_STATEMENTS: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) enum Weight {
    /// Asked about for the first time.
    New,
    /// Asked about before, but no run has finished.
    Unproven,
    Light,
    Heavy {
        light_runs_owed: u8,
    },
}

#[derive(Default)]
pub(crate) struct Weights(Mutex<HashMap<String, Weight>>);

impl Weights {
    pub fn of(&self, sql: &str) -> Weight {
        let mut weights = lock(&self.0);
        if let Some(weight) = weights.get(sql) {
            return *weight;
        }
        if weights.len() >= MAX_STATEMENTS {
            weights.clear();
        }
        weights.insert(sql.to_owned(), Weight::Unproven);
        Weight::New
    }

    pub fn record_run(&self, sql: &str, took: Duration, small: bool) {
        if small && took <= QUICK { self.record_light(sql) } else { self.record_heavy(sql) }
    }

    /// On a shared connection, the time may have gone to other statements. So a slow run only raises a doubt.
    pub fn record_shared_run(&self, sql: &str, before: Weight, took: Duration) {
        match before {
            Weight::Light if took > 2 * QUICK => drop(lock(&self.0).remove(sql)),
            Weight::Light => {}
            _ => self.record_light(sql),
        }
    }

    fn record_light(&self, sql: &str) {
        if let Some(weight) = lock(&self.0).get_mut(sql) {
            *weight = match *weight {
                Weight::Heavy { light_runs_owed: owed @ 2.. } => Weight::Heavy { light_runs_owed: owed - 1 },
                _ => Weight::Light,
            };
        }
    }

    pub fn record_heavy(&self, sql: &str) {
        if let Some(weight) = lock(&self.0).get_mut(sql) {
            *weight = Weight::Heavy { light_runs_owed: PROBATION };
        }
    }
}
