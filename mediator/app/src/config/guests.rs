//! `[guests]`.

use std::time::Duration;

use super::section::Section;
use super::{DAY, MILLISECOND, values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuestSettings {
    /// How many posts to public start forms are taken in an hour.
    pub starts_per_address: u32,
    pub starts: u32,
    /// How long a starter's link outlasts its instance.
    pub link_after_end: Duration,
}

pub(super) fn read(mut section: Section) -> GuestSettings {
    let mut count = |key, default| section.optional(key, values::count(1..=1_000_000)).map_or(default, |n| n as u32);
    let (starts_per_address, starts) = (count("starts_per_address", 30), count("starts", 600));
    let link_after_end = section.optional("link_after_end", values::duration(MILLISECOND..=DAY * 3650));
    section.finish();
    GuestSettings { starts_per_address, starts, link_after_end: link_after_end.unwrap_or(DAY * 30) }
}
