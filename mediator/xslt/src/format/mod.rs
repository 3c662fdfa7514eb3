//! Numbers and the order of text, as people write them.

mod collation;
mod digits;
mod numbering;
mod picture;
#[cfg(test)]
mod tests;

pub use collation::Collation;
pub use numbering::Numbering;
pub use picture::{DecimalFormat, Picture};
