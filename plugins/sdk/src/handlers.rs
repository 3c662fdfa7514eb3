//! For a plugin that only serves page actions, which write nothing. It has no SQL and no transactions.

use std::sync::Arc;

use mediator_plugin_abi as abi;

use crate::blocking::{self, Canceller, RowWriter};
use crate::{Action, Declaration, Error, Result, Settings, Statement, Table};

/// One configured source.
pub trait Plugin: Sized + Send + Sync + 'static {
    /// The keys that it takes in `mediator.toml`, separated by spaces.
    const OPTION_KEYS: &'static str;
    /// The handlers that it serves, separated by spaces.
    const ACTIONS: &'static str;

    fn open(settings: &Settings<'_>) -> Result<Self>;

    /// Gives the XML that takes the element's place. It may block, and runs on several threads at once.
    fn act(&self, action: &Action<'_>) -> Result<String>;
}

/// What to give to [`crate::export!`], as in `export!(Handlers<Mine>)`.
pub struct Handlers<P>(Arc<P>);

impl<P: Plugin> blocking::Plugin for Handlers<P> {
    const DECLARATION: Declaration =
        Declaration { option_keys: P::OPTION_KEYS, placeholder: "", quote: "", row_lock: "", one_writer: false };
    const ACTIONS: &'static str = P::ACTIONS;
    const LACKS: u64 = abi::MEDIATOR_CAN_SQL | abi::MEDIATOR_CAN_TRANSACT;
    type Connection = Self;

    fn open(settings: &Settings<'_>) -> Result<Self> {
        P::open(settings).map(|plugin| Handlers(Arc::new(plugin)))
    }

    fn connect(&self, _shared: bool) -> Result<Self> {
        Ok(Handlers(self.0.clone()))
    }
}

impl<P: Plugin> blocking::Connection for Handlers<P> {
    fn act(&mut self, action: &Action<'_>) -> Result<String> {
        self.0.act(action)
    }

    fn canceller(&self) -> Canceller {
        Box::new(|| {})
    }

    fn begin(&mut self, _read_only: bool) -> Result<()> {
        lacking()
    }

    fn execute(&mut self, _: Statement<'_>, _read_only: bool, _: &mut RowWriter) -> Result<u64> {
        lacking()
    }

    fn commit(&mut self) -> Result<()> {
        lacking()
    }

    fn rollback(&mut self) -> Result<()> {
        lacking()
    }

    fn describe(&mut self, _name: &str) -> Result<Table> {
        lacking()
    }
}

fn lacking<T>() -> Result<T> {
    Err(Error::fault("the host asked for what the plugin does not declare"))
}
