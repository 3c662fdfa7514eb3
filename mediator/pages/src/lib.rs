//! XSQL pages.
