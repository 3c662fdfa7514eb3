//! Decimal digits: finding those of a number, rounding them, and writing them in any script.

use std::io::Write;

/// The number 0.ddd × 10^`point`, without a sign.
pub(super) struct Digits {
    values: [u8; 20],
    /// The last of these many values is not zero.
    count: usize,
    point: isize,
}

impl Digits {
    pub(super) fn of_integer(number: u64) -> Self {
        let count = number.checked_ilog10().map_or(0, |log| log as usize + 1);
        let mut digits = Self { values: [0; 20], count, point: count as isize };
        let mut rest = number;
        for value in digits.values[..count].iter_mut().rev() {
            *value = (rest % 10) as u8;
            rest /= 10;
        }
        digits.trim();
        digits
    }

    /// The digits that `string()` shows of a finite number, times 10^`shift`. Those are the ones that people have in
    /// mind: 1.005 is a tie, although the nearest binary fraction is a little less.
    pub(super) fn of_float(number: f64, shift: isize) -> Self {
        let mut digits = Self::of_integer(0);
        if number == 0.0 {
            return digits;
        }
        let mut buffer = [0; 32];
        write!(&mut buffer[..], "{:e}", number.abs()).expect("17 digits and an exponent fit");
        let mut bytes = buffer.into_iter();
        for byte in bytes.by_ref().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit) {
            digits.values[digits.count] = byte - b'0';
            digits.count += 1;
        }
        let exponent = bytes.filter(u8::is_ascii_digit).fold(0, |sum, byte| sum * 10 + isize::from(byte - b'0'));
        digits.point = 1 + shift + if number.abs() < 1.0 { -exponent } else { exponent };
        digits
    }

    /// Halves go away from zero.
    pub(super) fn round(&mut self, fraction_digits: usize) {
        let kept = self.point + fraction_digits as isize;
        let goes_up = self.at(kept) >= 5;
        self.count = self.count.min(kept.max(0) as usize);
        if goes_up {
            self.increment();
        }
        self.trim();
    }

    fn increment(&mut self) {
        if let Some(last) = self.values[..self.count].iter().rposition(|&value| value < 9) {
            self.values[last] += 1;
            self.count = last + 1;
        } else {
            self.values[0] = 1;
            self.count = 1;
            self.point += 1;
        }
    }

    fn trim(&mut self) {
        self.count = self.values[..self.count].iter().rposition(|&value| value != 0).map_or(0, |last| last + 1);
        if self.count == 0 {
            self.point = 0;
        }
    }

    fn at(&self, index: isize) -> u8 {
        usize::try_from(index).ok().and_then(|index| self.values[..self.count].get(index)).copied().unwrap_or(0)
    }

    pub(super) fn fraction_length(&self) -> usize {
        (self.count as isize - self.point).max(0) as usize
    }

    /// Writes the digits before the point, at least `width` of them. A group size of zero means no groups.
    pub(super) fn write_whole(&self, width: usize, zero: char, (separator, size): (char, usize), out: &mut String) {
        for following in (0..width.max(self.point.max(0) as usize)).rev() {
            out.push(digit(zero, self.at(self.point - 1 - following as isize)));
            if following > 0 && following.is_multiple_of(size) {
                out.push(separator);
            }
        }
    }

    pub(super) fn write_fraction(&self, length: usize, zero: char, out: &mut String) {
        out.extend((0..length as isize).map(|place| digit(zero, self.at(self.point + place))));
    }
}

fn digit(zero: char, value: u8) -> char {
    char::from_u32(u32::from(zero) + u32::from(value)).unwrap_or(char::REPLACEMENT_CHARACTER)
}
