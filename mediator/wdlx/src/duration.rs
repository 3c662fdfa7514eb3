const DAY: i64 = 86_400_000;
const UNITS: [(&str, i64); 5] = [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000), ("d", DAY)];

/// Short enough that adding it to the present overflows no clock.
pub(crate) const MAX_DAYS: i64 = 36_500;

/// The milliseconds in a whole number with a unit, such as `10s`.
pub fn parse_duration(text: &str) -> Option<i64> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let (_, factor) = UNITS.iter().find(|(name, _)| *name == unit)?;
    number.parse::<i64>().ok()?.checked_mul(*factor).filter(|milliseconds| *milliseconds <= MAX_DAYS * DAY)
}
