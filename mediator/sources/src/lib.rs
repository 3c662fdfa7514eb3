//! The plugin host, table collections and receipts.
