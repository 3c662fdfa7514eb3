//! Doubles as XPath reads, writes and computes them.

use std::fmt::Write;

/// Below this, every whole number is a double.
const EXACT_INTEGERS: f64 = 1e15;

/// XPath's `number()`. It knows no plus sign, exponent or spelled-out infinity, all of which Rust would accept.
pub fn parse_double(text: &str) -> f64 {
    let text = text.trim_matches(crate::is_space);
    let plain = text.strip_prefix('-').unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if plain { text.parse().unwrap_or(f64::NAN) } else { f64::NAN }
}

/// XPath's `string()`: the fewest digits that identify the number, and no exponent.
pub fn write_double(number: f64, out: &mut String) {
    if let Some(integer) = small_integer(number) {
        out.push_str(itoa::Buffer::new().format(integer));
    } else if (1e-4..EXACT_INTEGERS).contains(&number.abs()) {
        // Outside this range, zmij writes an exponent.
        out.push_str(zmij::Buffer::new().format_finite(number));
    } else if number.is_infinite() {
        out.push_str(if number > 0.0 { "Infinity" } else { "-Infinity" });
    } else {
        _ = write!(out, "{number}");
    }
}

/// XPath's `round()`. Ties go towards positive infinity, and zero keeps the sign.
pub fn round_double(number: f64) -> f64 {
    // Adding 0.5 first would carry 0.49999999999999994 to 1.
    let floor = number.floor();
    if number - floor >= 0.5 { floor + 1.0 } else { floor }.copysign(number)
}

/// XPath's `mod`. The processor divides integers many times as fast as the library does doubles.
pub(crate) fn remainder(dividend: f64, divisor: f64) -> f64 {
    match (small_integer(dividend), small_integer(divisor)) {
        (Some(whole), Some(by)) if by != 0 => ((whole % by) as f64).copysign(dividend),
        _ => dividend % divisor,
    }
}

fn small_integer(number: f64) -> Option<i64> {
    let integer = number as i64;
    (integer as f64 == number && number.abs() < EXACT_INTEGERS).then_some(integer)
}
