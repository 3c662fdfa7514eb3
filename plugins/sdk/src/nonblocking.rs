//! For a plugin with an asynchronous driver: it takes each call at once, and finishes it later from any thread.

use std::sync::Arc;

pub use crate::action::ActionCall;
pub use crate::call::{Call, Operation};
pub use crate::reply::{Outcome, Reply};
pub use crate::request::{Request, Scope};
use crate::{Declaration, Family, Result, Settings};

/// One configured source.
pub trait Plugin: Sized + Send + Sync + 'static {
    const DECLARATION: Declaration;
    const FAMILY: Option<Family> = None;
    /// The handlers that [`Connection::act`] serves, separated by spaces.
    const ACTIONS: &'static str = "";
    /// Which of `MEDIATOR_CAN_SQL` and `MEDIATOR_CAN_TRANSACT` it does not have. The host then never asks for that.
    const LACKS: u64 = 0;
    /// True only for a [`crate::blocking::Plugin`].
    #[doc(hidden)]
    const BLOCKS: bool = false;
    type Connection: Connection;

    /// Checks the settings, without connecting.
    fn open(settings: &Settings<'_>) -> Result<Self>;

    /// A handle, which connects when it gets [`Operation::Connect`]. A shared one gets many calls at once, all of
    /// them [`Operation::Describe`] or [`Scope::Read`].
    fn new_connection(self: &Arc<Self>, shared: bool) -> Self::Connection;
}

/// It is dropped right after it was given [`Operation::Disconnect`].
pub trait Connection: Send + Sync + 'static {
    /// Must not block.
    fn submit(&self, call: Call);

    /// Runs one of [`Plugin::ACTIONS`]. Must not block.
    fn act(&self, call: ActionCall) {
        let error = call.action().unserved();
        call.finish(Err(error));
    }

    /// Makes running and later calls end soon. Must not block.
    fn cancel(&self);
}
