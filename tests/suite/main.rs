//! Tests that drive the real binary from outside. They are one target, so that they link once.

mod driver;
mod engine;
mod synchronization;
mod commit;
mod commands;
mod examples;
mod http;
mod pages;
mod refunds;
