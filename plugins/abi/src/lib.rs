//! The C table between Mediator and a plugin.
