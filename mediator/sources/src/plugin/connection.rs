//! A plugin's handles, which free themselves.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use mediator_plugin_abi as abi;

use super::call::{Answer, Call, Operation};
use super::lent::lend_pair;
use super::library::Plugin;
use super::reply::Reply;
use crate::error::Failure;
use crate::{Dialect, ErrorKind, SourceError, SourceSettings};

/// A source that its plugin has opened.
pub(crate) struct OpenSource {
    pub(super) plugin: Plugin,
    handle: Handle<abi::Source>,
    pub name: Arc<str>,
    pub timeout: Duration,
}

struct Handle<T>(*mut T);

// SAFETY: the header lets any thread hold a handle, and says which calls may overlap. The pools keep to that.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

impl OpenSource {
    /// Its errors are for whoever starts the server, so they may name paths.
    pub fn new(settings: &SourceSettings) -> Result<OpenSource, SourceError> {
        let name = settings.name.as_str();
        let refuse = |cause: String| SourceError::new(ErrorKind::Other, name, cause);
        let plugin = Plugin::load(&settings.plugin, &settings.app_folder).map_err(refuse)?;
        if let Some(key) = settings.options.keys().find(|key| !plugin.option_keys.contains(key)) {
            return Err(refuse(format!("unknown key {key}; its plugin takes {}", plugin.option_keys.join(", "))));
        }
        let folder = settings.app_folder.to_str().ok_or_else(|| refuse("the app's path is not UTF-8".into()))?;
        let options: Vec<_> = settings.options.iter().map(|(key, value)| lend_pair(key, value)).collect();
        let lent = abi::Settings {
            size: size_of::<abi::Settings>(),
            folder: abi::Text::new(folder),
            timeout_milliseconds: u64::try_from(settings.timeout.as_millis()).unwrap_or(u64::MAX),
            options: options.as_ptr(),
            option_count: options.len(),
        };
        let (done, mut answer) = Call::for_open(name.into());
        // SAFETY: `open` completes before it returns, and the settings outlive that.
        let handle = unsafe { (plugin.open)(&lent, done) };
        if handle.is_null() {
            let failure = answer.try_recv().ok().and_then(Result::err);
            return Err(failure.map_or_else(|| refuse("its plugin failed and gave no reason".into()), Into::into));
        }
        Ok(OpenSource { plugin, handle: Handle(handle), name: name.into(), timeout: settings.timeout })
    }

    pub fn has(&self, capability: u64) -> bool {
        self.plugin.capabilities & capability != 0
    }

    pub fn action_names(&self) -> &[String] {
        &self.plugin.action_names
    }

    pub fn dialect(&self) -> &Dialect {
        &self.plugin.dialect
    }

    pub fn error(&self, kind: ErrorKind, cause: impl std::fmt::Display) -> SourceError {
        SourceError::new(kind, &self.name, cause.to_string())
    }
}

impl Drop for OpenSource {
    fn drop(&mut self) {
        // SAFETY: each connection holds the source until its `disconnect` completes, so none is left.
        unsafe { (self.plugin.close)(self.handle.0) }
    }
}

/// Dropping it cancels what is running and disconnects.
pub(crate) struct Connection {
    source: Arc<OpenSource>,
    handle: Handle<abi::Connection>,
    /// The way to the thread of a plugin that blocks.
    thread: Option<mpsc::Sender<(Call, Handle<abi::Connection>)>>,
    held: Option<Box<dyn Send + Sync>>,
}

impl Connection {
    /// A handle that is not connected yet.
    pub fn new(source: &Arc<OpenSource>, shared: bool) -> Result<Connection, SourceError> {
        let exhausted = || source.error(ErrorKind::Unavailable, "there is no room for another connection");
        let thread = source.has(abi::MEDIATOR_BLOCKS).then(|| spawn_thread(source.clone()));
        let thread = thread.transpose().map_err(|_| exhausted())?;
        // SAFETY: the source is open, and any thread may call this at any time.
        let handle = unsafe { (source.plugin.new_connection)(source.handle.0, shared) };
        if handle.is_null() {
            return Err(exhausted());
        }
        Ok(Connection { source: source.clone(), handle: Handle(handle), thread, held: None })
    }

    /// After a broken failure, or if the future is dropped, only a pipelined connection may get another call.
    pub async fn call(&self, operation: Operation) -> Result<Reply, Failure> {
        let source = &self.source;
        if matches!(operation, Operation::Execute(_) | Operation::Describe(_)) && !source.has(abi::MEDIATOR_CAN_SQL) {
            return Err(source.error(ErrorKind::Other, "its plugin runs no SQL").into());
        }
        let error = match tokio::time::timeout(source.timeout, self.start(operation)).await {
            Ok(Ok(result)) => return result,
            Ok(Err(_)) => source.error(ErrorKind::Other, "its plugin did not take the call"),
            Err(_) => source.error(ErrorKind::Timeout, format_args!("no answer within {:?}", source.timeout)),
        };
        Err(Failure::unknown(error))
    }

    pub fn cancel(&self) {
        // SAFETY: the handle lives until `self` is dropped, and any thread may cancel at any time before that.
        unsafe { (self.source.plugin.cancel)(self.handle.0) }
    }

    /// Disconnects, and drops `held` once the source has let go of the connection.
    pub fn close_holding(mut self, held: impl Send + Sync + 'static) {
        self.held = Some(Box::new(held));
    }

    fn start(&self, operation: Operation) -> Answer {
        let (call, answer) = Call::new(operation, self.source.name.clone());
        match &self.thread {
            // If the thread is gone, the call is dropped and its answer says so.
            Some(thread) => drop(thread.send((call, Handle(self.handle.0)))),
            // SAFETY: the handle is live, and the pools make calls in the order that the header asks for.
            None => unsafe { call.start(&self.source.plugin, self.handle.0) },
        }
        answer
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.cancel();
        let held = Arc::new((self.source.clone(), self.held.take()));
        drop(self.start(Operation::Disconnect { _held: held }));
    }
}

fn spawn_thread(source: Arc<OpenSource>) -> std::io::Result<mpsc::Sender<(Call, Handle<abi::Connection>)>> {
    let (sender, calls) = mpsc::channel::<(Call, Handle<abi::Connection>)>();
    std::thread::Builder::new().name("source".into()).spawn(move || {
        for (call, handle) in calls {
            // SAFETY: calls run one at a time and in order, and the one that frees the handle is sent last.
            unsafe { call.start(&source.plugin, handle.0) }
        }
    })?;
    Ok(sender)
}
