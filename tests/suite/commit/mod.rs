//! The promise of `docs/commit.md`: a result's business data and its step take effect once, or neither does.

pub mod faults;
mod frozen;
mod kills;
mod ledger;
mod network;
pub mod proxy;
mod races;
mod random;
mod receipts;
mod refusals;
mod restore;
mod several_sources;
mod stored_format;
mod without_receipts;

/// Makes four tests of each named `fn(Setup)`, called `SOURCE_on_REPOSITORY`.
macro_rules! on_each_pair {
    ($($test:ident),+) => {$(
        mediator_tests::on_setups!($test:
            sqlite_on_sqlite(Sqlite, Linked, Sqlite),
            sqlite_on_postgres(Sqlite, Linked, Postgres),
            postgres_on_sqlite(Postgres, Linked, Sqlite),
            postgres_on_postgres(Postgres, Linked, Postgres)
        );
    )+};
}

/// The same for what needs a repository that nodes can share. The tests are called after the source.
macro_rules! on_shared_repository {
    ($($test:ident),+) => {$(
        mediator_tests::on_setups!($test: sqlite(Sqlite, Linked, Postgres), postgres(Postgres, Linked, Postgres));
    )+};
}

use {on_each_pair, on_shared_repository};

/// Runs `work` for all items at the same moment, each on a thread.
fn at_once<I: Send, T: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    let items = Vec::from_iter(items);
    let (gate, work) = (&std::sync::Barrier::new(items.len()), &work);
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(items.into_iter().map(|item| {
            scope.spawn(move || {
                gate.wait();
                work(item)
            })
        }));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
