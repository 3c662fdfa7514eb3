//! The ways to run one app.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Sqlite,
    Postgres,
}

impl Kind {
    /// The name of its plugin.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sqlite => "sqlite",
            Self::Postgres => "postgres",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Linked,
    /// From its shared library.
    Loaded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub source: Kind,
    pub plugin: Plugin,
    pub repository: Kind,
}

impl Setup {
    pub const SQLITE: Self = Self { source: Kind::Sqlite, plugin: Plugin::Linked, repository: Kind::Sqlite };
    pub const POSTGRES: Self = Self { source: Kind::Postgres, plugin: Plugin::Linked, repository: Kind::Postgres };
}

/// Makes two tests of each named `fn(Setup)`: one all on SQLite, and one all on PostgreSQL.
#[macro_export]
macro_rules! on_each_database {
    ($($test:ident),+ $(,)?) => {$(
        $crate::on_setups!($test: sqlite(Sqlite, Linked, Sqlite), postgres(Postgres, Linked, Postgres));
    )+};
}

/// Makes four tests of each named `fn(Setup)`: those of [`on_each_database`], and both again with a shared library.
#[macro_export]
macro_rules! on_each_plugin {
    ($($test:ident),+ $(,)?) => {$(
        $crate::on_setups!($test:
            sqlite(Sqlite, Linked, Sqlite),
            sqlite_loaded(Sqlite, Loaded, Sqlite),
            postgres(Postgres, Linked, Postgres),
            postgres_loaded(Postgres, Loaded, Postgres)
        );
    )+};
}

/// Makes eight tests of each named `fn(Setup)`, called `SOURCE_PLUGIN_on_REPOSITORY`.
#[macro_export]
macro_rules! on_each_setup {
    ($($test:ident),+ $(,)?) => {$(
        $crate::on_setups!($test:
            sqlite_linked_on_sqlite(Sqlite, Linked, Sqlite),
            sqlite_linked_on_postgres(Sqlite, Linked, Postgres),
            sqlite_loaded_on_sqlite(Sqlite, Loaded, Sqlite),
            sqlite_loaded_on_postgres(Sqlite, Loaded, Postgres),
            postgres_linked_on_sqlite(Postgres, Linked, Sqlite),
            postgres_linked_on_postgres(Postgres, Linked, Postgres),
            postgres_loaded_on_sqlite(Postgres, Loaded, Sqlite),
            postgres_loaded_on_postgres(Postgres, Loaded, Postgres)
        );
    )+};
}

/// Makes a test of a `fn(Setup)` for each `name(source, plugin, repository)`.
#[macro_export]
macro_rules! on_setups {
    ($test:ident: $($name:ident($source:ident, $plugin:ident, $repository:ident)),+) => {
        mod $test {$(
            #[test]
            fn $name() {
                use $crate::{Kind, Plugin, Setup};
                super::$test(Setup { source: Kind::$source, plugin: Plugin::$plugin, repository: Kind::$repository });
            }
        )+}
    };
}
