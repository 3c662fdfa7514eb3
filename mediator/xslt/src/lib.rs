//! XSLT 1.0.

pub mod exslt;
pub mod format;
