//! Mediator's plugin for SQLite.
