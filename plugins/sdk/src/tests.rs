//! A plugin's bugs reach the host as errors. The host's own tests cover plugins that work.

use std::ffi::c_void;
use std::ptr;

use crate::blocking::{self, Canceller, RowWriter};
use crate::*;

struct Faulty;

impl blocking::Plugin for Faulty {
    const DECLARATION: Declaration =
        Declaration { option_keys: "", placeholder: "?", quote: "\"", row_lock: "", one_writer: false };
    type Connection = Faulty;

    fn open(_: &Settings<'_>) -> Result<Faulty> {
        Ok(Faulty)
    }

    fn connect(&self, _: bool) -> Result<Faulty> {
        Ok(Faulty)
    }
}

impl blocking::Connection for Faulty {
    fn canceller(&self) -> Canceller {
        Box::new(|| panic!("in cancel"))
    }

    fn begin(&mut self, _: bool) -> Result<()> {
        Ok(())
    }

    fn execute(&mut self, _: Statement<'_>, _: bool, rows: &mut RowWriter) -> Result<u64> {
        rows.set_columns([Column::new("without a value", Kind::Text)]);
        rows.add_row(|_| Ok(())).map(|()| 0)
    }

    fn commit(&mut self) -> Result<()> {
        panic!("in commit")
    }

    fn rollback(&mut self) -> Result<()> {
        Ok(())
    }

    fn describe(&mut self, name: &str) -> Result<Table> {
        Err(Error::no_such_table(name))
    }
}

export!(Faulty);

/// For each completion, whether it said that the connection is broken and the call in doubt.
unsafe extern "C" fn record(context: *mut c_void, reply: *const abi::Reply) {
    // SAFETY: the test passes its list as the context, and the reply is lent.
    let (faults, error) = unsafe { (&mut *context.cast::<Vec<bool>>(), (*reply).error.as_ref()) };
    faults.push(error.is_some_and(|error| error.broken && error.in_doubt));
}

#[test]
fn every_call_completes_once_and_no_panic_escapes() {
    let mut faults = Vec::<bool>::new();
    let context = ptr::from_mut(&mut faults).cast();
    let done = || abi::Completion { context, complete: record };
    let settings = abi::Settings {
        size: size_of::<abi::Settings>(),
        folder: abi::Text::new(""),
        timeout_milliseconds: 1,
        options: ptr::null(),
        option_count: 0,
    };
    let statement = abi::Statement { sql: abi::Text::new(""), params: ptr::null(), param_count: 0 };
    let request = abi::Request {
        size: size_of::<abi::Request>(),
        scope: abi::MEDIATOR_SCOPE_BEGIN_WRITE,
        stream: false,
        statements: &statement,
        statement_count: 1,
    };
    // SAFETY: each handle is used until it is freed, and all that is lent outlives the calls.
    unsafe {
        let table = &*mediator_plugin();
        let source = table.open.unwrap()(&settings, done());
        let connection = table.new_connection.unwrap()(source, false);
        table.connect.unwrap()(connection, done());
        table.execute.unwrap()(connection, &request, done());
        table.commit.unwrap()(connection, done());
        table.cancel.unwrap()(connection);
        table.disconnect.unwrap()(connection, done());
        table.close.unwrap()(source);
    }
    assert_eq!(faults, [false, false, true, true, false]);
}
