//! A crate of its own, because every plugin exports the same symbol and the binary links several.

mediator_plugin_sdk::export!(mediator_plugin_postgres::Postgres);
