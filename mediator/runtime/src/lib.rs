//! Carries out the engine's effects: the commit, recovery and timers.
