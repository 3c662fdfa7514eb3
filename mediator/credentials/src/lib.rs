//! The means by which a caller proves who they are. Nothing here is stored, or knows of agents.

pub mod openid;
pub mod password;
mod rate_limiter;
pub mod secret;

pub use rate_limiter::RateLimiter;
