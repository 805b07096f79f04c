//! Sets of positions in the code.

use std::collections::BTreeMap;
use std::ops::Range;

pub type Position = u32;

/// Disjoint ranges, each end by its start.
#[derive(Clone, Default)]
pub struct RangeSet(BTreeMap<Position, Position>);

impl RangeSet {
    pub fn overlaps(&self, range: &Range<Position>) -> bool {
        self.last_before(range.end).is_some_and(|found| found.end > range.start)
    }

    pub fn overlaps_any(&self, ranges: &[Range<Position>]) -> bool {
        ranges.iter().any(|range| self.overlaps(range))
    }

    pub fn add(&mut self, ranges: &[Range<Position>]) {
        for mut range in ranges.iter().cloned() {
            while let Some(found) = self.last_before(range.end + 1).filter(|found| found.end >= range.start) {
                self.0.remove(&found.start);
                range = range.start.min(found.start)..range.end.max(found.end);
            }
            self.0.insert(range.start, range.end);
        }
    }

    fn last_before(&self, position: Position) -> Option<Range<Position>> {
        self.0.range(..position).next_back().map(|(&start, &end)| start..end)
    }
}
