//! Mediator's plugin for PostgreSQL.
