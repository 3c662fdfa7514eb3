//! Numbers, dates and the order of text, as people write them.

mod collation;
mod date_pattern;
mod digits;
mod numbering;
mod picture;
#[cfg(test)]
mod tests;

pub(crate) use collation::Collation;
pub use date_pattern::DatePattern;
pub(crate) use date_pattern::Field as DateField;
pub(crate) use numbering::Numbering;
pub(crate) use picture::{DecimalFormat, Picture};
