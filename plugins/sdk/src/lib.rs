//! Write a Mediator plugin in safe Rust: implement [`blocking::Plugin`], or [`nonblocking::Plugin`] for an
//! asynchronous driver, or [`handlers::Plugin`] for page actions alone, and call [`export!`] in a `cdylib`. No panic
//! leaves the plugin.

#[allow(unsafe_code)]
mod action;
pub mod blocking;
#[allow(unsafe_code)]
mod call;
mod error;
pub mod handlers;
pub mod nonblocking;
mod reply;
#[allow(unsafe_code)]
mod request;
mod spool;
#[allow(unsafe_code)]
mod table;
#[cfg(test)]
#[allow(unsafe_code)]
mod tests;

use std::time::Duration;

pub use action::{Action, escape};
pub use error::{Error, ErrorKind, Result};
pub use mediator_plugin_abi as abi;
pub use reply::{Batch, Column, Kind, Table, Values};
pub use request::{Param, Settings, Statement};
pub use table::table;

/// How long a statement may hold a shared connection before it should fail with [`Error::too_heavy`].
pub const SHARED_TIME: Duration = Duration::from_millis(abi::MEDIATOR_SHARED_MILLISECONDS as u64);

/// What a plugin tells the host about itself.
pub struct Declaration {
    /// The keys that it takes in `mediator.toml`, separated by spaces.
    pub option_keys: &'static str,
    /// How SQL refers to a parameter, with `#` for its number: `$#`, `?#` or `?`.
    pub placeholder: &'static str,
    /// What stands on both sides of an identifier.
    pub quote: &'static str,
    /// What a SELECT ends with to lock its rows.
    pub row_lock: &'static str,
    /// The source has one writer at a time, so the host should queue writing transactions.
    pub one_writer: bool,
}

/// A database whose SQL and types the host knows, and what the host needs in order to give values within values.
pub struct Family {
    /// One of the `MEDIATOR_LIKE_` flags of [`abi`].
    pub flag: u64,
    /// Serves [`abi::Plugin::write_part`].
    pub write_part: fn(out: &mut String, part: &str, own_type: u32) -> Option<()>,
    /// Serves [`abi::Plugin::kind_of_type`].
    pub kind_of_type: fn(own_type: u32) -> Kind,
}

/// Exports a plugin from a shared library.
#[macro_export]
macro_rules! export {
    ($plugin:ty) => {
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        pub extern "C" fn mediator_plugin() -> *const $crate::abi::Plugin {
            static TABLE: $crate::abi::Plugin = $crate::table::<$plugin>();
            &TABLE
        }
    };
}
