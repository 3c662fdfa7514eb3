//! The values of the exact dialect, and its rules for converting, comparing and calculating.

mod arithmetic;
mod compare;
mod convert;
mod decimal;
mod duration;
mod moment;

pub(crate) use arithmetic::{calculate, negate};
pub(crate) use compare::{comparands, compare, order};
pub use convert::same_value;
pub use decimal::Decimal;
pub(crate) use decimal::Rounding;
pub use duration::Duration;
pub use moment::Moment;
