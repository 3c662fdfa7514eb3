//! How many wrong passwords may be tried.

use std::net::IpAddr;
use std::time::Duration;

use mediator_credentials::RateLimiter;

#[derive(Clone, Copy, Hash)]
pub(super) enum Guesser<'a> {
    /// A browser that has signed in under this name before. It has turns that no stranger can use up.
    Familiar {
        name: &'a str,
    },
    Stranger {
        name: &'a str,
        address: IpAddr,
    },
}

pub(super) struct Throttle {
    by_guesser: RateLimiter,
    by_address: RateLimiter,
    /// Refills faster than `by_guesser`, so that no single address can keep an account shut.
    by_name: RateLimiter,
    /// Each visit to a provider's addresses may cost a request to that provider.
    pub provider_visits: RateLimiter,
}

impl Default for Throttle {
    fn default() -> Self {
        let limiter = |burst, seconds| RateLimiter::new(burst, Duration::from_secs(seconds));
        Self {
            by_guesser: limiter(5, 60),
            by_address: limiter(30, 10),
            by_name: limiter(20, 20),
            provider_visits: RateLimiter::new(200, Duration::from_millis(200)),
        }
    }
}

impl Throttle {
    /// Counts an attempt before it is checked, so that many at once gain nothing.
    pub fn admit(&self, guesser: Guesser) -> Result<(), Duration> {
        let Guesser::Stranger { name, address } = guesser else { return self.by_guesser.take(&guesser) };
        self.by_address.take(&address)?;
        let admitted = self
            .by_guesser
            .take(&guesser)
            .and_then(|()| self.by_name.take(&name).inspect_err(|_| self.by_guesser.give_back(&guesser)));
        admitted.inspect_err(|_| self.by_address.give_back(&address))
    }

    /// For an attempt that was no wrong guess.
    pub fn forgive(&self, guesser: Guesser) {
        self.by_guesser.give_back(&guesser);
        if let Guesser::Stranger { name, address } = guesser {
            self.by_address.give_back(&address);
            self.by_name.give_back(&name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stranger(name: &str, host: u8) -> Guesser<'_> {
        Guesser::Stranger { name, address: [192, 0, 2, host].into() }
    }

    #[test]
    fn guesses_are_counted_by_name_and_by_address() {
        let throttle = Throttle::default();
        let admitted = |guesser: &Guesser| throttle.admit(*guesser).is_ok();
        assert_eq!((0..100).map(|_| stranger("ada", 1)).filter(admitted).count(), 5);
        assert_eq!((2..100).map(|host| stranger("ada", host)).filter(admitted).count(), 15);
        assert_eq!((0..100).map(|_| Guesser::Familiar { name: "ada" }).filter(admitted).count(), 5);
        let names: Vec<_> = (0..100).map(|number| number.to_string()).collect();
        assert_eq!(names.iter().map(|name| stranger(name, 1)).filter(admitted).count(), 25);
    }

    #[test]
    fn right_passwords_are_not_counted() {
        let throttle = Throttle::default();
        for _ in 0..100 {
            throttle.admit(stranger("ada", 1)).unwrap();
            throttle.forgive(stranger("ada", 1));
        }
    }
}
