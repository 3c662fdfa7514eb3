//! A signed-in connection: how it is set up, brought to rest between calls, and closed.

use std::sync::Arc;
use std::time::Duration;

use mediator_plugin_sdk::{Error, Result, SHARED_TIME};
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;
use tokio::time::timeout;
use tokio_postgres::CancelToken;
use tokio_postgres::config::TargetSessionAttrs;

use crate::dial::{self, Address};
use crate::pipeline::{CONTROLS, Step};
use crate::statements::Statements;
use crate::wire::Wire;
use crate::{Postgres, errors};

const CLOSING_PATIENCE: Duration = Duration::from_secs(2);
/// The server ignores a cancellation that arrives before its statement starts.
const CANCEL_INTERVAL: Duration = Duration::from_millis(200);

/// Text forms that `types` relies on, and commits that are on disk when they are acknowledged.
const SETTINGS: &str = "SET DateStyle = ISO; SET IntervalStyle = iso_8601; SET bytea_output = hex;
    SET extra_float_digits = 3; SET standard_conforming_strings = on;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

pub(crate) struct Session {
    pub source: Arc<Postgres>,
    pub wire: Wire,
    pub statements: Statements,
    /// The statement whose remaining rows wait in the socket.
    pub unfetched: Option<Step>,
    /// The host has begun a transaction. Any other is the plugin's wrapping of a read.
    pub host_transaction: bool,
    /// The transaction has run a statement that may have changed the schema.
    pub has_altered: bool,
    address: Address,
    cancel_token: CancelToken,
}

impl Session {
    /// Tries the URL's hosts in order.
    pub async fn open(source: &Arc<Postgres>, shared: bool) -> Result<Session> {
        let config = source.connector.config();
        let patience = config.get_connect_timeout().copied().unwrap_or(source.timeout);
        let mut result = Err(errors::unreachable("the URL names no host"));
        for address in dial::addresses(config) {
            let attempt = timeout(patience, Session::open_at(source, address, shared)).await;
            result = attempt.unwrap_or_else(|_| Err(errors::unreachable(format!("no answer within {patience:?}"))));
            if result.is_ok() {
                break;
            }
        }
        result
    }

    async fn open_at(source: &Arc<Postgres>, address: Address, shared: bool) -> Result<Session> {
        let (socket, cancel_token) = dial::sign_in(&source.connector, &address).await?;
        let mut wire = Wire::new(socket);
        set_up(&mut wire, source.timeout, shared).await?;
        check_target(&mut wire, source.connector.config().get_target_session_attrs()).await?;
        let (source, statements) = (source.clone(), Statements::new());
        Ok(Session {
            source,
            wire,
            statements,
            unfetched: None,
            host_transaction: false,
            has_altered: false,
            address,
            cancel_token,
        })
    }

    /// Skips what is left of the last answer, and ends a transaction that is not the host's.
    pub async fn settle(&mut self) -> Result<()> {
        self.unfetched = None;
        self.wire.exchange(drop).await?;
        if self.wire.in_transaction() && !self.host_transaction {
            self.wire.queue_simple_query("ROLLBACK")?;
            if let Some(refusal) = self.wire.exchange(drop).await? {
                return Err(Error::lost(refusal));
            }
        }
        Ok(())
    }

    /// Stops what is running and waits for the server to let go, so that a replacement is never one too many.
    pub async fn close(mut self) {
        let running = !self.wire.is_quiet();
        let close = async {
            self.wire.hang_up().await;
            let keep_cancelling = async {
                loop {
                    dial::cancel(&self.source.connector, &self.address, &self.cancel_token).await;
                    tokio::time::sleep(CANCEL_INTERVAL).await;
                }
            };
            tokio::select! {
                biased;
                () = self.wire.closed() => {}
                () = keep_cancelling, if running => {}
            }
        };
        let _ = timeout(CLOSING_PATIENCE, close).await;
    }
}

async fn set_up(wire: &mut Wire, idle_timeout: Duration, shared: bool) -> Result<()> {
    let milliseconds = idle_timeout.as_millis().clamp(1, i32::MAX as u128);
    wire.queue_simple_query(&format!("{SETTINGS}; SET idle_in_transaction_session_timeout = {milliseconds}"))?;
    for control in CONTROLS {
        frontend::parse(control.name, control.sql, [], &mut wire.outbox).map_err(Error::lost)?;
    }
    wire.queue_sync();
    if shared {
        wire.queue_simple_query(&format!("SET statement_timeout = {}", SHARED_TIME.as_millis()))?;
    }
    wire.exchange(drop).await?.map_or(Ok(()), |refusal| Err(errors::unreachable(refusal)))
}

async fn check_target(wire: &mut Wire, target: TargetSessionAttrs) -> Result<()> {
    let read_only = match target {
        TargetSessionAttrs::ReadWrite => "off",
        TargetSessionAttrs::ReadOnly => "on",
        _ => return Ok(()),
    };
    wire.queue_simple_query(&format!("SELECT WHERE current_setting('transaction_read_only') = '{read_only}'"))?;
    let mut suits = false;
    wire.exchange(|message| suits |= matches!(message, Message::DataRow(_))).await?;
    if suits { Ok(()) } else { Err(errors::unreachable("the server does not match target_session_attrs")) }
}
