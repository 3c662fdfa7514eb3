//! How often each of many strangers may do something.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// About 2 MB when it is full.
const MOST_KEYS: usize = 50_000;

/// Gives each key a number of turns, and a used one back at each interval.
pub struct RateLimiter {
    burst: u32,
    interval: Duration,
    /// Keys are kept as hashes, so their length costs nothing.
    hasher: RandomState,
    /// When each key will have all its turns again.
    restored_at: Mutex<HashMap<u64, Instant>>,
}

impl RateLimiter {
    pub fn new(burst: u32, one_more_every: Duration) -> Self {
        Self { burst, interval: one_more_every, hasher: RandomState::new(), restored_at: Mutex::default() }
    }

    /// Uses a turn, or says how long it is until there is one. A refusal does not make that wait longer.
    pub fn take(&self, key: &impl Hash) -> Result<(), Duration> {
        self.take_at(Instant::now(), key)
    }

    /// Undoes a `take`.
    pub fn give_back(&self, key: &impl Hash) {
        if let Some(restored_at) = self.keys().get_mut(&self.hasher.hash_one(key)) {
            *restored_at = restored_at.checked_sub(self.interval).unwrap_or(*restored_at);
        }
    }

    fn take_at(&self, now: Instant, key: &impl Hash) -> Result<(), Duration> {
        let (key, mut keys) = (self.hasher.hash_one(key), self.keys());
        let owed = keys.get(&key).map_or(Duration::ZERO, |at| at.saturating_duration_since(now)) + self.interval;
        let allowed = self.interval * self.burst;
        if owed > allowed {
            return Err(owed - allowed);
        }
        if keys.len() >= MOST_KEYS {
            forget_lighter_half(&mut keys);
        }
        keys.insert(key, now + owed);
        Ok(())
    }

    fn keys(&self) -> MutexGuard<'_, HashMap<u64, Instant>> {
        self.restored_at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A flood of new keys thus frees none that has used up its turns, and shuts out no newcomer.
fn forget_lighter_half(keys: &mut HashMap<u64, Instant>) {
    let mut all: Vec<_> = keys.drain().collect();
    let (_, _, heavier) = all.select_nth_unstable_by_key(MOST_KEYS / 2, |(_, restored_at)| *restored_at);
    keys.extend(heavier.iter().copied());
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn turns_come_back_one_at_a_time() {
        let (limiter, start) = (RateLimiter::new(2, 10 * SECOND), Instant::now());
        let take = |second, key| limiter.take_at(start + second * SECOND, &key).map_err(|wait| wait.as_secs());
        assert_eq!([0, 0, 0, 4, 10, 10].map(|at| take(at, "a")), [Ok(()), Ok(()), Err(10), Err(6), Ok(()), Err(10)]);
        assert_eq!(take(10, "b"), Ok(()));
        limiter.give_back(&"a");
        assert_eq!([10, 10, 999, 999, 999].map(|at| take(at, "a")), [Ok(()), Err(10), Ok(()), Ok(()), Err(10)]);
    }

    #[test]
    fn no_span_of_time_holds_more_than_the_burst_and_what_came_back() {
        let mut random = fastrand::Rng::with_seed(4);
        let (limiter, start, mut second) = (RateLimiter::new(5, 7 * SECOND), Instant::now(), 0);
        let mut granted = Vec::new();
        for _ in 0..1000 {
            second += if random.u8(..50) == 0 { 100 } else { random.u32(..3) };
            granted.extend(limiter.take_at(start + second * SECOND, &()).map(|()| second));
        }
        assert!(granted.len() > 200);
        for (first, from) in granted.iter().enumerate() {
            assert!((1..).zip(&granted[first..]).all(|(count, to)| count <= 5 + (to - from) / 7));
        }
    }

    #[test]
    fn a_flood_of_keys_takes_bounded_memory_and_frees_nobody() {
        let (limiter, now) = (RateLimiter::new(2, SECOND), Instant::now());
        assert_eq!([(); 3].map(|()| limiter.take_at(now, &"guesser").is_ok()), [true, true, false]);
        assert!((0..3 * MOST_KEYS).all(|key| limiter.take_at(now, &key).is_ok()));
        assert!(limiter.keys().len() <= MOST_KEYS);
        assert!(limiter.take_at(now, &"guesser").is_err());
    }
}
