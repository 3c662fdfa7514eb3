//! Tests that drive the real binary from outside. They are one target, so that they link once.

mod attachments;
mod commands;
mod commit;
mod console;
mod driver;
mod engine;
mod examples;
mod forms;
mod guests;
mod harness;
mod http;
mod pages;
mod refunds;
mod screens;
mod sign_in;
mod synchronization;
mod transform;
mod worklist;
