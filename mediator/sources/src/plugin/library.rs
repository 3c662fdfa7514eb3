//! Finds a plugin's table, linked in or in a shared library, and checks it.

use std::error::Error;
use std::path::Path;

use mediator_plugin_abi as abi;

use super::copy_text;
use crate::{Dialect, Family, PluginChoice};

pub const LINKED_PLUGINS: [&str; 2] = ["sqlite", "postgres"];

/// The keys that a linked plugin takes.
pub fn linked_plugin_options(plugin: &str) -> Option<Vec<String>> {
    Some(Plugin::linked(plugin).ok()?.option_keys)
}

type Call = unsafe extern "C" fn(*mut abi::Connection, abi::Completion);

/// A table that has every function that the host will call.
pub(super) struct Plugin {
    pub capabilities: u64,
    pub option_keys: Vec<String>,
    pub dialect: Dialect,
    pub open: unsafe extern "C" fn(*const abi::Settings, abi::Completion) -> *mut abi::Source,
    pub close: unsafe extern "C" fn(*mut abi::Source),
    pub new_connection: unsafe extern "C" fn(*mut abi::Source, bool) -> *mut abi::Connection,
    pub connect: Call,
    pub cancel: unsafe extern "C" fn(*mut abi::Connection),
    pub disconnect: Call,
    pub execute: unsafe extern "C" fn(*mut abi::Connection, *const abi::Request, abi::Completion),
    pub fetch: Call,
    /// Only with transactions.
    pub commit: Option<Call>,
    pub rollback: Call,
    pub describe: unsafe extern "C" fn(*mut abi::Connection, abi::Text, abi::Completion),
}

impl Plugin {
    pub fn load(choice: &PluginChoice, app_folder: &Path) -> Result<Plugin, String> {
        match choice {
            PluginChoice::Linked(name) => Plugin::linked(name),
            PluginChoice::Library(path) => {
                // The dot keeps the system's loader from searching its own folders for a bare name.
                let path = Path::new(".").join(app_folder).join(path);
                Plugin::from_library(&path).map_err(|cause| format!("{} {cause}", path.display()))
            }
        }
    }

    fn linked(name: &str) -> Result<Plugin, String> {
        let table: &'static abi::Plugin = match name {
            "sqlite" => &mediator_plugin_sqlite::TABLE,
            "postgres" => &mediator_plugin_postgres::TABLE,
            _ => return Err(format!("there is no plugin {name}; built in are {}", LINKED_PLUGINS.join(", "))),
        };
        // SAFETY: the SDK made this table, and it is static.
        unsafe { Plugin::from_table(table) }
    }

    fn from_library(path: &Path) -> Result<Plugin, String> {
        // SAFETY: loading runs the library's code. Whoever configures a plugin trusts it to keep the header's rules.
        let library = unsafe { libloading::Library::new(path) }
            .map_err(|error| format!("cannot be loaded: {}", error.source().unwrap_or(&error)))?;
        // Its threads and thread-local destructors may outlive every handle, so it is never unloaded.
        let library = Box::leak(Box::new(library));
        // SAFETY: the header gives the symbol this type.
        let entry = unsafe { library.get::<unsafe extern "C" fn() -> *const abi::Plugin>("mediator_plugin") }
            .map_err(|_| "is no Mediator plugin: it does not export mediator_plugin")?;
        // SAFETY: by the header, the function returns a table that lives as long as the process.
        unsafe { Plugin::from_table(entry()) }
    }

    /// # Safety
    /// `table` must be null or point at a table of any version that lives as long as the process.
    unsafe fn from_table(table: *const abi::Plugin) -> Result<Plugin, String> {
        // SAFETY: every version starts with its size, and nothing else is read unless that covers it.
        if table.is_null() || unsafe { (*table).size } < size_of::<abi::Plugin>() {
            return Err("is no Mediator plugin: its table is missing or too short".into());
        }
        // SAFETY: the size was checked above.
        let table = unsafe { &*table };
        if table.version > abi::MEDIATOR_ABI_VERSION {
            let (needed, ours) = (table.version, abi::MEDIATOR_ABI_VERSION);
            return Err(format!("is too new: it needs plugin interface {needed}, and this Mediator has {ours}"));
        }
        if table.capabilities & abi::MEDIATOR_CAN_SQL == 0 {
            return Err("does not run SQL".into());
        }
        // SAFETY: a table's text lives as long as the table.
        let [keys, placeholder, quote, row_lock] =
            [table.option_keys, table.placeholder, table.quote, table.row_lock].map(|text| unsafe { copy_text(text) });
        let transacts = table.capabilities & abi::MEDIATOR_CAN_TRANSACT != 0;
        Ok(Plugin {
            capabilities: table.capabilities,
            option_keys: keys.split_whitespace().map(str::to_owned).collect(),
            dialect: Dialect { family: family(table.capabilities), placeholder, quote, row_lock },
            open: required(table.open, "open")?,
            close: required(table.close, "close")?,
            new_connection: required(table.new_connection, "new_connection")?,
            connect: required(table.connect, "connect")?,
            cancel: required(table.cancel, "cancel")?,
            disconnect: required(table.disconnect, "disconnect")?,
            execute: required(table.execute, "execute")?,
            fetch: required(table.fetch, "fetch")?,
            commit: transacts.then(|| required(table.commit, "commit")).transpose()?,
            rollback: required(table.rollback, "rollback")?,
            describe: required(table.describe, "describe")?,
        })
    }
}

fn family(capabilities: u64) -> Family {
    let flags = [(abi::MEDIATOR_LIKE_POSTGRES, Family::Postgres), (abi::MEDIATOR_LIKE_SQLITE, Family::Sqlite)];
    flags.into_iter().find(|(flag, _)| capabilities & flag != 0).map_or(Family::Other, |(_, family)| family)
}

fn required<F>(function: Option<F>, name: &str) -> Result<F, String> {
    function.ok_or_else(|| format!("lacks the function {name}"))
}
