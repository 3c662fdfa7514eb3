//! The EXSLT functions.
