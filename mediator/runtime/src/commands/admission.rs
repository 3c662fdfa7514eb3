//! How often people without an account may post to a public process.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use mediator_app::{Agent, GuestSettings};
use mediator_credentials::RateLimiter;

use crate::Runtime;

const HOUR: Duration = Duration::from_secs(3600);

pub(crate) struct Admission {
    by_address: RateLimiter,
    in_total: RateLimiter,
}

impl Admission {
    pub fn new(settings: GuestSettings) -> Self {
        let hourly = |count| RateLimiter::new(count, HOUR / count);
        Self { by_address: hourly(settings.starts_per_address), in_total: hourly(settings.starts) }
    }
}

impl Runtime {
    pub fn is_public(&self, wftype: &str) -> bool {
        super::descriptions::startable(&self.app().definition, &Agent::guest_starter(), wftype).is_ok()
    }

    /// The agent to start as, or how long to wait. An address that is over its limit uses up nothing of the others'.
    pub fn admit_guest(&self, address: IpAddr) -> Result<Arc<Agent>, Duration> {
        let Admission { by_address, in_total } = &self.admission;
        by_address.take(&address)?;
        in_total.take(&()).inspect_err(|_| by_address.give_back(&address))?;
        Ok(Agent::guest_starter())
    }
}
