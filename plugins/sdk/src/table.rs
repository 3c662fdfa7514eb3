//! The C table of a Rust plugin. Each function relies on the host keeping the header's rules, and catches panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::Arc;

use mediator_plugin_abi as abi;

use crate::Settings;
use crate::call::{Call, Lent};
use crate::nonblocking::{ActionCall, Connection, Plugin, Reply};

/// The table that [`crate::export!`] exports. A host may also link it in.
pub const fn table<P: Plugin>() -> abi::Plugin {
    let declaration = P::DECLARATION;
    let threading = if P::BLOCKS { abi::MEDIATOR_BLOCKS } else { abi::MEDIATOR_PIPELINES };
    let writers = if declaration.one_writer { abi::MEDIATOR_ONE_WRITER } else { 0 };
    let actions = if P::ACTIONS.is_empty() { 0 } else { abi::MEDIATOR_CAN_ACT };
    let usual = (abi::MEDIATOR_CAN_SQL | abi::MEDIATOR_CAN_TRANSACT) & !P::LACKS;
    let family = if let Some(family) = P::FAMILY { family.flag } else { 0 };
    abi::Plugin {
        size: size_of::<abi::Plugin>(),
        version: abi::MEDIATOR_ABI_VERSION,
        capabilities: usual | actions | threading | writers | family,
        option_keys: abi::Text::new(declaration.option_keys),
        placeholder: abi::Text::new(declaration.placeholder),
        quote: abi::Text::new(declaration.quote),
        row_lock: abi::Text::new(declaration.row_lock),
        open: Some(open::<P>),
        close: Some(close::<P>),
        new_connection: Some(new_connection::<P>),
        connect: Some(connect::<P>),
        cancel: Some(cancel::<P>),
        disconnect: Some(disconnect::<P>),
        execute: Some(execute::<P>),
        fetch: Some(fetch::<P>),
        commit: Some(commit::<P>),
        rollback: Some(rollback::<P>),
        describe: Some(describe::<P>),
        action_names: abi::Text::new(P::ACTIONS),
        act: Some(act::<P>),
        write_part: Some(write_part::<P>),
        kind_of_type: Some(kind_of_type::<P>),
    }
}

/// A call that the panic drops reports it to the host.
fn catch<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

unsafe extern "C" fn open<P: Plugin>(settings: *const abi::Settings, done: abi::Completion) -> *mut abi::Source {
    let opened = catch(|| {
        // SAFETY: the host lends the settings until the call completes.
        let (call, opened) = unsafe { (Call::new(Lent::Connect, done), P::open(&Settings::new(&*settings))) };
        call.finish(opened.as_ref().map(|_| Reply::Done).map_err(Clone::clone));
        opened.ok()
    });
    opened.flatten().map_or(ptr::null_mut(), |plugin| Box::into_raw(Box::new(Arc::new(plugin))).cast())
}

unsafe extern "C" fn close<P: Plugin>(source: *mut abi::Source) {
    // SAFETY: `open` made the handle, and the host closes it once, last.
    catch(|| drop(unsafe { Box::from_raw(source.cast::<Arc<P>>()) }));
}

unsafe extern "C" fn new_connection<P: Plugin>(source: *mut abi::Source, shared: bool) -> *mut abi::Connection {
    // SAFETY: `open` made the handle, and it is not closed.
    let plugin = unsafe { &*source.cast::<Arc<P>>() };
    catch(|| Box::into_raw(Box::new(plugin.new_connection(shared))).cast()).unwrap_or(ptr::null_mut())
}

unsafe extern "C" fn cancel<P: Plugin>(connection: *mut abi::Connection) {
    // SAFETY: `new_connection` made the handle, and it is not disconnected.
    catch(|| unsafe { &*connection.cast::<P::Connection>() }.cancel());
}

/// # Safety
/// The arguments must be those of a call from the host.
unsafe fn submit<P: Plugin>(connection: *mut abi::Connection, lent: Lent, done: abi::Completion) {
    // SAFETY: the caller's promise; `new_connection` made the handle, and it is not disconnected.
    catch(|| unsafe { (*connection.cast::<P::Connection>()).submit(Call::new(lent, done)) });
}

unsafe extern "C" fn connect<P: Plugin>(connection: *mut abi::Connection, done: abi::Completion) {
    // SAFETY: the host's own arguments.
    unsafe { submit::<P>(connection, Lent::Connect, done) }
}

unsafe extern "C" fn execute<P: Plugin>(
    connection: *mut abi::Connection,
    request: *const abi::Request,
    done: abi::Completion,
) {
    // SAFETY: the host's own arguments.
    unsafe { submit::<P>(connection, Lent::Execute(request), done) }
}

unsafe extern "C" fn fetch<P: Plugin>(connection: *mut abi::Connection, done: abi::Completion) {
    // SAFETY: the host's own arguments.
    unsafe { submit::<P>(connection, Lent::Fetch, done) }
}

unsafe extern "C" fn commit<P: Plugin>(connection: *mut abi::Connection, done: abi::Completion) {
    // SAFETY: the host's own arguments.
    unsafe { submit::<P>(connection, Lent::Commit, done) }
}

unsafe extern "C" fn rollback<P: Plugin>(connection: *mut abi::Connection, done: abi::Completion) {
    // SAFETY: the host's own arguments.
    unsafe { submit::<P>(connection, Lent::Rollback, done) }
}

unsafe extern "C" fn describe<P: Plugin>(connection: *mut abi::Connection, name: abi::Text, done: abi::Completion) {
    // SAFETY: the host's own arguments.
    unsafe { submit::<P>(connection, Lent::Describe(name), done) }
}

unsafe extern "C" fn act<P: Plugin>(
    connection: *mut abi::Connection,
    action: *const abi::Action,
    done: abi::Completion,
) {
    // SAFETY: the host's own arguments; `new_connection` made the handle, and it is not disconnected.
    catch(|| unsafe { (*connection.cast::<P::Connection>()).act(ActionCall::new(action, done)) });
}

unsafe extern "C" fn disconnect<P: Plugin>(connection: *mut abi::Connection, done: abi::Completion) {
    // SAFETY: the host's own arguments.
    unsafe { submit::<P>(connection, Lent::Disconnect, done) }
    // SAFETY: `new_connection` made the handle, and this is the last call on it.
    catch(|| drop(unsafe { Box::from_raw(connection.cast::<P::Connection>()) }));
}

unsafe extern "C" fn write_part<P: Plugin>(part: abi::Text, own_type: u32, out: abi::Sink) -> bool {
    let written = catch(|| {
        // SAFETY: the host lends the part until the call returns.
        let part = str::from_utf8(unsafe { part.bytes() }).ok()?;
        let mut text = String::with_capacity(part.len());
        (P::FAMILY?.write_part)(&mut text, part, own_type)?;
        // SAFETY: the host's own sink, and the text outlives the call.
        unsafe { (out.append)(out.context, abi::Text::new(&text)) };
        Some(())
    });
    written.flatten().is_some()
}

extern "C" fn kind_of_type<P: Plugin>(own_type: u32) -> u32 {
    let kind = P::FAMILY.and_then(|family| catch(|| (family.kind_of_type)(own_type)));
    kind.map_or(abi::MEDIATOR_KIND_OTHER, |kind| kind as u32)
}
