//! A program's code after each pass of an order, recorded so that a report runs no compiler.
//!
//! Most passes change few functions, and most lines recur. So each distinct line is kept once, and
//! each distinct paragraph, which in a listing is usually a function.

use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::measure::Counts;

/// A scorecard keeps at most so many tours.
const MAX_TOURS: usize = 24;
/// It takes no further file once its tours have this many bytes...
const ROOM_FOR_FILES: usize = 3 << 20;
/// ...and no further generated program at this many.
const ROOM_FOR_GENERATED: usize = 1 << 20;
/// What it takes to store the number of a line or a paragraph.
const BYTES_PER_NUMBER: usize = 5;

/// One program, step by step.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Tour {
    /// It comes first, so that files are kept before generated programs.
    pub is_generated: bool,
    /// That of its [`Profile`](super::Profile).
    pub digest: u64,
    /// A path, or the command that generates it.
    pub origin: String,
    /// The baseline, and then each step that changed the program.
    pub stops: Vec<Stop>,
    /// The pass at which the order went wrong, if it did.
    pub broken_by: Option<String>,
    /// The text of the stops.
    #[serde(flatten)]
    pub listings: Listings,
}

/// The program after one step.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Stop {
    /// The position in the order, from 1; zero for the baseline.
    pub step: usize,
    /// The pass.
    pub pass: String,
    /// Its size and run time.
    pub counts: Counts,
    /// Its listing, as positions in [`Listings::paragraphs`].
    pub paragraphs: Vec<u32>,
}

/// The parts that some listings are made of.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Listings {
    /// The distinct paragraphs, as positions in `lines`.
    pub paragraphs: Vec<Vec<u32>>,
    /// The distinct lines.
    pub lines: Vec<String>,
}

impl Tour {
    /// A tour whose listings take more than about this much to store is not kept.
    pub(super) const MAX_BYTES: usize = 2 << 20;

    /// The text of the program at `stop`.
    pub fn listing(&self, stop: &Stop) -> String {
        let Listings { paragraphs, lines } = &self.listings;
        let positions = stop.paragraphs.iter().filter_map(|&at| paragraphs.get(at as usize));
        let lines = positions.flatten().filter_map(|&at| lines.get(at as usize));
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

/// Drops the tours that there is no room for. Whether one stays depends only on those before it, and
/// not on its own size, so the result is the same however the tours were gathered.
pub(super) fn keep_first(tours: &mut BTreeSet<Tour>) {
    let (mut count, mut bytes) = (0, 0);
    tours.retain(|Tour { is_generated, listings: Listings { paragraphs, lines }, .. }| {
        let room = if *is_generated { ROOM_FOR_GENERATED } else { ROOM_FOR_FILES };
        let is_kept = count < MAX_TOURS && bytes < room;
        count += 1;
        bytes += lines.iter().map(String::len).sum::<usize>();
        bytes += paragraphs.iter().map(Vec::len).sum::<usize>() * BYTES_PER_NUMBER;
        is_kept
    });
}

/// [`Listings`] in the making.
#[derive(Default)]
pub struct Recorder {
    paragraphs: FxHashMap<Vec<u32>, u32>,
    lines: FxHashMap<String, u32>,
    bytes: usize,
}

impl Recorder {
    /// Takes in `listing`, and gives the positions of its paragraphs.
    pub fn add(&mut self, listing: &str) -> Vec<u32> {
        let mut paragraphs = Vec::new();
        for paragraph in listing.split_inclusive("\n\n") {
            let number_line =
                |line: &str| number(&mut self.lines, line.into(), line.len(), &mut self.bytes);
            let lines: Vec<u32> = paragraph.lines().map(number_line).collect();
            let bytes = lines.len() * BYTES_PER_NUMBER;
            paragraphs.push(number(&mut self.paragraphs, lines, bytes, &mut self.bytes));
        }
        self.bytes += paragraphs.len() * BYTES_PER_NUMBER;
        paragraphs
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// All that was taken in.
    pub fn finish(self) -> Listings {
        Listings { paragraphs: by_number(self.paragraphs), lines: by_number(self.lines) }
    }
}

/// The number of `item` in `table`. A new one adds its `bytes` to the `total`.
fn number<T: Hash + Eq>(
    table: &mut FxHashMap<T, u32>,
    item: T,
    bytes: usize,
    total: &mut usize,
) -> u32 {
    let next = table.len() as u32;
    *table.entry(item).or_insert_with(|| {
        *total += bytes;
        next
    })
}

fn by_number<T>(table: FxHashMap<T, u32>) -> Vec<T> {
    let mut entries = Vec::from_iter(table);
    entries.sort_unstable_by_key(|&(_, number)| number);
    entries.into_iter().map(|(item, _)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept<'a>(tours: impl IntoIterator<Item = &'a Tour>) -> BTreeSet<Tour> {
        let mut tours = tours.into_iter().cloned().collect();
        keep_first(&mut tours);
        tours
    }

    #[test]
    fn large_tours_leave_the_same_few_however_they_are_split() {
        let tour = |(digest, kibibytes): (u64, usize)| Tour {
            is_generated: true,
            digest,
            origin: String::new(),
            stops: Vec::new(),
            broken_by: None,
            listings: Listings { paragraphs: Vec::new(), lines: vec![" ".repeat(kibibytes << 10)] },
        };
        let tours = Vec::from_iter((0..).zip([600, 900, 1, 300]).map(tour));
        assert!(kept(&tours).iter().eq(&tours[..2]));
        for split in 0..16 {
            let side = |bit| kept(tours.iter().filter(|it| split >> it.digest & 1 == bit));
            assert!(kept(side(0).union(&side(1))) == kept(&tours), "{split}");
        }
    }
}
