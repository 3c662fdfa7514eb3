//! The hooks by which SQLite asks whether to go on, to keep waiting, or to allow a statement.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use mediator_plugin_sdk::SHARED_TIME;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

const STEPS_BETWEEN_CHECKS: i32 = 4000;
/// SQLite's own handler backs off to 100 ms, and then seldom meets the gaps between a busy writer's commits.
const BUSY_PAUSE: Duration = Duration::from_micros(500);

/// Pragmas whose argument names what to describe.
const DESCRIBING_PRAGMAS: [&str; 7] =
    ["table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list"];
/// Pragmas that only report when they have no argument. Virtual tables use the first two.
const REPORTING_PRAGMAS: [&str; 5] = ["data_version", "page_size", "user_version", "synchronous", "foreign_keys"];

pub(crate) struct Guard {
    shared: bool,
    busy_limit: Duration,
    created: Instant,
    /// When the running statement started, in microseconds after `created`.
    started: AtomicU64,
    cancelled: AtomicBool,
    /// The running statement is the plugin's own.
    trusted: AtomicBool,
}

impl Guard {
    pub fn install(
        database: &mut rusqlite::Connection,
        timeout: Duration,
        shared: bool,
    ) -> rusqlite::Result<Arc<Guard>> {
        let (started, cancelled, trusted) = Default::default();
        // Ending before the host's time-out turns a commit that could not get its lock into a plain refusal.
        let busy_limit = timeout - timeout / 5;
        let guard = Arc::new(Guard { shared, busy_limit, created: Instant::now(), started, cancelled, trusted });
        let [progress, busy, authorizer] = std::array::from_fn(|_| guard.clone());
        database.progress_handler(STEPS_BETWEEN_CHECKS, Some(move || progress.should_stop()))?;
        database.busy_handler(Some(move |_| busy.wait_for_lock()))?;
        database.authorizer(Some(move |context: AuthContext<'_>| authorizer.authorize(context.action)))?;
        Ok(guard)
    }

    pub fn start_statement(&self, trusted: bool) {
        self.started.store(self.created.elapsed().as_micros() as u64, Relaxed);
        self.trusted.store(trusted, Relaxed);
    }

    /// A flag rather than `sqlite3_interrupt`, which misses a statement that is about to start.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    fn running_for(&self) -> Duration {
        self.created.elapsed().saturating_sub(Duration::from_micros(self.started.load(Relaxed)))
    }

    fn should_stop(&self) -> bool {
        self.cancelled.load(Relaxed) || (self.shared && self.running_for() > SHARED_TIME)
    }

    fn wait_for_lock(&self) -> bool {
        std::thread::sleep(BUSY_PAUSE);
        !self.cancelled.load(Relaxed) && self.running_for() < self.busy_limit
    }

    fn authorize(&self, action: AuthAction<'_>) -> Authorization {
        let allowed = match action {
            _ if self.trusted.load(Relaxed) => true,
            AuthAction::Transaction { .. } | AuthAction::Savepoint { .. } => false,
            // An ATTACH whose file name is an expression comes as unknown.
            AuthAction::Attach { .. } | AuthAction::Detach { .. } | AuthAction::Unknown { .. } => false,
            AuthAction::Pragma { pragma_name, pragma_value } => {
                let among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(pragma_name));
                among(&DESCRIBING_PRAGMAS) || (pragma_value.is_none() && among(&REPORTING_PRAGMAS))
            }
            _ => true,
        };
        if allowed { Authorization::Allow } else { Authorization::Deny }
    }
}
