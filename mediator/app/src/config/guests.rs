//! `[guests]`.

use super::section::Section;
use super::values;

/// How many posts to public start forms are taken in an hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuestSettings {
    pub starts_per_address: u32,
    pub starts: u32,
}

pub(super) fn read(mut section: Section) -> GuestSettings {
    let mut count = |key, default| section.optional(key, values::count(1..=1_000_000)).map_or(default, |n| n as u32);
    let settings = GuestSettings { starts_per_address: count("starts_per_address", 30), starts: count("starts", 600) };
    section.finish();
    settings
}
