//! Finds a plugin's table, linked in or in a shared library, and checks it.

use std::error::Error;
use std::mem::{self, offset_of};
use std::path::Path;
use std::ptr;

use mediator_plugin_abi as abi;

use super::copy_text;
use crate::{Dialect, Family, PluginChoice};

pub const LINKED_PLUGINS: [&str; 2] = ["sqlite", "postgres"];

/// The keys that a linked plugin takes.
pub fn linked_plugin_options(plugin: &str) -> Option<Vec<String>> {
    Some(Plugin::linked(plugin).ok()?.option_keys)
}

type Call = unsafe extern "C" fn(*mut abi::Connection, abi::Completion);
type CallWith<T> = unsafe extern "C" fn(*mut abi::Connection, T, abi::Completion);

/// The size of the table in the first release.
const SHORTEST_TABLE: usize = offset_of!(abi::Plugin, action_names);

/// A table that has every function that the host will call.
pub(super) struct Plugin {
    pub capabilities: u64,
    pub option_keys: Vec<String>,
    pub action_names: Vec<String>,
    pub dialect: Dialect,
    pub open: unsafe extern "C" fn(*const abi::Settings, abi::Completion) -> *mut abi::Source,
    pub close: unsafe extern "C" fn(*mut abi::Source),
    pub new_connection: unsafe extern "C" fn(*mut abi::Source, bool) -> *mut abi::Connection,
    pub connect: Call,
    pub cancel: unsafe extern "C" fn(*mut abi::Connection),
    pub disconnect: Call,
    // Each of the rest is there if the plugin has a capability that calls for it.
    pub execute: Option<CallWith<*const abi::Request>>,
    pub fetch: Option<Call>,
    pub commit: Option<Call>,
    pub rollback: Option<Call>,
    pub describe: Option<CallWith<abi::Text>>,
    pub act: Option<CallWith<*const abi::Action>>,
    pub write_part: Option<unsafe extern "C" fn(abi::Text, u32, abi::Sink) -> bool>,
    pub kind_of_type: Option<unsafe extern "C" fn(u32) -> u32>,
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
        // SAFETY: the caller's promise.
        let table = unsafe { widened(table) }.ok_or("is no Mediator plugin: its table is missing or too short")?;
        if table.version > abi::MEDIATOR_ABI_VERSION {
            let (needed, ours) = (table.version, abi::MEDIATOR_ABI_VERSION);
            return Err(format!("is too new: it needs plugin interface {needed}, and this Mediator has {ours}"));
        }
        let [sql, transacts, acts] = [abi::MEDIATOR_CAN_SQL, abi::MEDIATOR_CAN_TRANSACT, abi::MEDIATOR_CAN_ACT]
            .map(|capability| table.capabilities & capability != 0);
        if !sql && !acts {
            return Err("neither runs SQL nor serves actions".into());
        }
        // SAFETY: a table's text lives as long as the table.
        let [keys, actions, placeholder, quote, row_lock] =
            [table.option_keys, table.action_names, table.placeholder, table.quote, table.row_lock]
                .map(|text| unsafe { copy_text(text) });
        let family = family(table.capabilities);
        Ok(Plugin {
            capabilities: table.capabilities,
            option_keys: keys.split_whitespace().map(str::to_owned).collect(),
            action_names: actions.split_whitespace().map(str::to_owned).collect(),
            dialect: Dialect { family, placeholder, quote, row_lock },
            open: required(table.open, "open")?,
            close: required(table.close, "close")?,
            new_connection: required(table.new_connection, "new_connection")?,
            connect: required(table.connect, "connect")?,
            cancel: required(table.cancel, "cancel")?,
            disconnect: required(table.disconnect, "disconnect")?,
            execute: required_if(sql, table.execute, "execute")?,
            fetch: required_if(sql, table.fetch, "fetch")?,
            commit: required_if(transacts, table.commit, "commit")?,
            rollback: required_if(sql || transacts, table.rollback, "rollback")?,
            describe: required_if(sql, table.describe, "describe")?,
            act: required_if(acts, table.act, "act")?,
            write_part: required_if(family != Family::Other, table.write_part, "write_part")?,
            kind_of_type: required_if(family == Family::Postgres, table.kind_of_type, "kind_of_type")?,
        })
    }
}

/// A copy of a table of any version, with zeros in the fields that it is too old to have.
///
/// # Safety
/// `table` must be null or point at as many bytes as its `size` says.
unsafe fn widened(table: *const abi::Plugin) -> Option<abi::Plugin> {
    // SAFETY: every version starts with its size, no more than that is read, and zeros are valid in every field.
    unsafe {
        let size = *table.cast::<usize>().as_ref().filter(|size| **size >= SHORTEST_TABLE)?;
        let mut copy: abi::Plugin = mem::zeroed();
        ptr::copy_nonoverlapping(table.cast::<u8>(), (&raw mut copy).cast(), size.min(size_of::<abi::Plugin>()));
        Some(copy)
    }
}

fn family(capabilities: u64) -> Family {
    let flags = [(abi::MEDIATOR_LIKE_POSTGRES, Family::Postgres), (abi::MEDIATOR_LIKE_SQLITE, Family::Sqlite)];
    flags.into_iter().find(|(flag, _)| capabilities & flag != 0).map_or(Family::Other, |(_, family)| family)
}

fn required<F>(function: Option<F>, name: &str) -> Result<F, String> {
    function.ok_or_else(|| format!("lacks the function {name}"))
}

fn required_if<F>(needed: bool, function: Option<F>, name: &str) -> Result<Option<F>, String> {
    needed.then(|| required(function, name)).transpose()
}
