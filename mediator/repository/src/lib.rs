//! Where instances are stored: SQLite or PostgreSQL.
