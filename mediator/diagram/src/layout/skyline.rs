//! How far each row is filled.

use std::collections::BTreeMap;
use std::ops::Range;

/// Holds only the rows where the value changes, so that an arrow costs the same however many rows it passes.
#[derive(Default)]
pub struct Skyline(BTreeMap<usize, i32>);

impl Skyline {
    fn at(&self, row: usize) -> i32 {
        self.0.range(..=row).next_back().map_or(0, |(_, edge)| *edge)
    }

    /// Zero for no rows.
    pub fn highest(&self, rows: Range<usize>) -> i32 {
        if rows.is_empty() {
            return 0;
        }
        self.0.range(rows.clone()).map(|(_, edge)| *edge).fold(self.at(rows.start), i32::max)
    }

    /// Levels the rows at `edge`, or at the highest of them if that is more.
    pub fn raise(&mut self, rows: Range<usize>, edge: i32) {
        if rows.is_empty() {
            return;
        }
        let (edge, after) = (edge.max(self.highest(rows.clone())), self.at(rows.end));
        self.0.extract_if(rows.clone(), |_, _| true).for_each(drop);
        self.0.extend([(rows.start, edge), (rows.end, after)]);
    }
}
