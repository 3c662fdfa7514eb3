//! Forms from parameters and XML Schema types.

mod label;

pub use label::label;
