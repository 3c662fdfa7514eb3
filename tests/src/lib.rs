//! The harness of the black-box tests in `suite/`: it writes an app, serves it with the real binary, talks HTTP to it
//! and looks at its databases from outside. Whatever goes wrong here panics, and so fails the test.
//!
//! `tests/run` builds the binary and starts the PostgreSQL server that all this needs.

mod app;
mod browser;
mod client;
mod command;
mod database;
mod message;
mod multipart;
mod reply;
mod server;
mod setup;
mod sign_in;
mod wait;

pub use app::{App, token};
pub use browser::{Browser, Control, Look, Scope, keys};
pub use client::{Client, Request, TransportError};
pub use command::{Finished, built, mediator, project_path, run, shell};
pub use database::{Database, Session};
pub use message::Message;
pub use reply::{Reply, Xml};
pub use server::Server;
pub use setup::{Kind, Plugin, Setup};
pub use sign_in::password;
pub use wait::{PATIENCE, eventually};
