//! Write a Mediator plugin in safe Rust.
