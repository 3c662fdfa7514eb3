//! Fits captions into shapes. The reader's fonts are unknown, so widths are generous estimates.

use super::{INK, QUIET_INK};
use crate::captions::Line;

pub const LINE_HEIGHT: i32 = 17;
/// In characters of ordinary width.
const MAX_COLUMNS: usize = 32;
const MAX_ROWS: usize = 3;

pub struct Font {
    pub class: &'static str,
    pub size: &'static str,
    pub weight: &'static str,
    pub family: &'static str,
    pub ink: &'static str,
    /// The width of ten characters.
    advance: i32,
}

pub const SANS: &str = "system-ui, sans-serif";
const TITLE: Font = Font { class: "diagram-title", size: "14", weight: "600", family: SANS, ink: INK, advance: 88 };
const NOTE: Font = Font { class: "diagram-note", size: "12", weight: "400", family: SANS, ink: QUIET_INK, advance: 68 };
const CODE: Font = Font {
    class: "diagram-code",
    size: "11.5",
    weight: "400",
    family: "ui-monospace, monospace",
    ink: INK,
    advance: 70,
};

pub struct Row {
    pub font: &'static Font,
    pub text: String,
}

impl Row {
    pub fn width(&self) -> i32 {
        columns(&self.text) as i32 * self.font.advance / 10
    }
}

pub fn rows(lines: &[Line]) -> Vec<Row> {
    // Wrapped statements could not be told apart.
    let is_list = matches!(lines, [Line::Code(_), _, ..]);
    let rows_of = |line: &Line| {
        let font = match line {
            Line::Title(_) => &TITLE,
            Line::Note(_) => &NOTE,
            Line::Code(_) => &CODE,
        };
        wrap(line.text(), if is_list { 1 } else { MAX_ROWS }).into_iter().map(move |text| Row { font, text })
    };
    lines.iter().flat_map(rows_of).collect()
}

/// East Asian characters take two columns.
fn columns_of(character: char) -> usize {
    if character >= '\u{2e80}' { 2 } else { 1 }
}

fn columns(text: &str) -> usize {
    text.chars().map(columns_of).sum()
}

/// Breaks after a space where it can, and ends with an ellipsis if the text is longer still.
fn wrap(mut text: &str, max_rows: usize) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    while !text.is_empty() && rows.len() < max_rows {
        let mut used = 0;
        let too_far = text.find(|character| {
            used += columns_of(character);
            used > MAX_COLUMNS
        });
        let is_last = rows.len() + 1 == max_rows;
        let break_before = |end| text[..end].rfind(' ').filter(|_| !is_last).unwrap_or(end);
        let (row, rest) = text.split_at(too_far.map_or(text.len(), break_before));
        rows.push(row.to_owned());
        text = rest.trim_start();
    }
    if let Some(last) = rows.last_mut().filter(|_| !text.is_empty()) {
        last.push('…');
    }
    rows
}

#[test]
fn text_is_wrapped_and_cut() {
    assert_eq!(wrap("$application/amount * $rate/euros > 50000", 3), ["$application/amount *", "$rate/euros > 50000"]);
    assert_eq!(wrap(&"注".repeat(99), 3), ["注".repeat(16), "注".repeat(16), "注".repeat(16) + "…"]);
}
