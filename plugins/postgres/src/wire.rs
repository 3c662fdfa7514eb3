//! Protocol messages over a socket, and the count of requests that the server has yet to answer.

use std::io;

use bytes::BytesMut;
use mediator_plugin_sdk::{Error, Result};
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;
use tokio::io::{AsyncReadExt, AsyncWriteExt, ReadHalf, WriteHalf};

use crate::dial::Socket;
use crate::errors::ServerError;

const READ_BYTES: usize = 32 * 1024;

pub(crate) struct Wire {
    reader: ReadHalf<Box<dyn Socket>>,
    writer: WriteHalf<Box<dyn Socket>>,
    inbox: BytesMut,
    /// Messages for the next [`Wire::flush`].
    pub outbox: BytesMut,
    /// Each Sync and each simple query is answered by one ReadyForQuery.
    unanswered: usize,
    in_transaction: bool,
}

pub(crate) enum Received {
    Message(Message),
    /// The statement failed, and the server skips to the next Sync.
    Refusal(ServerError),
}

impl Wire {
    pub fn new(socket: Box<dyn Socket>) -> Wire {
        let (reader, writer) = tokio::io::split(socket);
        Wire { reader, writer, inbox: BytesMut::new(), outbox: BytesMut::new(), unanswered: 0, in_transaction: false }
    }

    pub fn is_quiet(&self) -> bool {
        self.unanswered == 0
    }

    /// As of the last answer.
    pub fn in_transaction(&self) -> bool {
        self.in_transaction
    }

    pub fn queue_sync(&mut self) {
        frontend::sync(&mut self.outbox);
        self.unanswered += 1;
    }

    pub fn queue_simple_query(&mut self, sql: &str) -> Result<()> {
        self.unanswered += 1;
        frontend::query(sql, &mut self.outbox).map_err(Error::lost)
    }

    /// Reads while it waits to write, because a server that cannot send stops receiving.
    pub async fn flush(&mut self) -> Result<()> {
        let large = self.outbox.len() > READ_BYTES;
        let write = async {
            self.writer.write_all_buf(&mut self.outbox).await?;
            self.writer.flush().await
        };
        let read = async {
            loop {
                fill(&mut self.reader, &mut self.inbox).await?;
            }
        };
        let written = tokio::select! {
            biased;
            result = write => result,
            result = read => result,
        };
        if large {
            self.outbox = BytesMut::new();
        }
        written.map_err(Error::lost)
    }

    /// The next message that belongs to a request. Nothing is lost if the future is dropped.
    pub async fn receive(&mut self) -> Result<Received> {
        loop {
            match Message::parse(&mut self.inbox).map_err(Error::lost)? {
                None => fill(&mut self.reader, &mut self.inbox).await.map_err(Error::lost)?,
                Some(Message::NoticeResponse(_) | Message::ParameterStatus(_) | Message::NotificationResponse(_)) => {}
                Some(Message::ErrorResponse(body)) => {
                    let error = ServerError::parse(&body)?;
                    return if error.fatal { Err(Error::lost(error)) } else { Ok(Received::Refusal(error)) };
                }
                Some(message) => {
                    if let Message::ReadyForQuery(body) = &message {
                        self.unanswered = self.unanswered.saturating_sub(1);
                        self.in_transaction = body.status() != b'I';
                    }
                    return Ok(Received::Message(message));
                }
            }
        }
    }

    /// Sends what is queued, shows `inspect` every message up to the last answer, and gives the first refusal.
    pub async fn exchange(&mut self, mut inspect: impl FnMut(Message)) -> Result<Option<ServerError>> {
        if !self.outbox.is_empty() {
            self.flush().await?;
        }
        let mut refusal = None;
        while !self.is_quiet() {
            match self.receive().await? {
                Received::Message(message) => inspect(message),
                Received::Refusal(error) => refusal = refusal.or(Some(error)),
            }
        }
        Ok(refusal)
    }

    /// Tells the server that nothing more will come. A request that is half sent stays so.
    pub async fn hang_up(&mut self) {
        if self.is_quiet() {
            frontend::terminate(&mut self.outbox);
            let _ = self.flush().await;
        }
        let _ = self.writer.shutdown().await;
    }

    /// Ends when the server has closed its side.
    pub async fn closed(&mut self) {
        while fill(&mut self.reader, &mut self.inbox).await.is_ok() {
            self.inbox.clear();
        }
    }
}

async fn fill(reader: &mut ReadHalf<Box<dyn Socket>>, inbox: &mut BytesMut) -> io::Result<()> {
    if inbox.capacity() - inbox.len() < READ_BYTES / 8 {
        inbox.reserve(READ_BYTES);
    }
    match reader.read_buf(inbox).await? {
        0 => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the server closed the connection")),
        _ => Ok(()),
    }
}
