//! A program's code after each pass of an order, recorded so that a report runs no compiler.
//!
//! Most passes change few functions, and most lines recur. So each distinct line is kept once, and
//! each distinct paragraph, which in a listing is usually a function.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::measure::Counts;

/// A tour that would take more than about this many bytes to store is not kept.
const MAX_BYTES: usize = 400 << 10;
/// What it takes to store the number of a line or a paragraph.
const BYTES_PER_NUMBER: usize = 5;

/// Lines of text, as positions in [`Tour::lines`].
pub type Lines = Vec<u32>;

/// One program, step by step.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Tour {
    /// It comes first, so that files are kept before generated programs.
    is_generated: bool,
    /// That of its [`Profile`](super::Profile).
    digest: u64,
    /// A path, or the command that generates it.
    pub origin: String,
    /// The baseline, and then each step that changed the program.
    pub stops: Vec<Stop>,
    /// The pass at which the order went wrong, if it did.
    pub broken_by: Option<String>,
    /// The distinct paragraphs.
    pub paragraphs: Vec<Lines>,
    /// The distinct lines.
    pub lines: Vec<String>,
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
    /// Its listing, as positions in [`Tour::paragraphs`].
    pub paragraphs: Vec<u32>,
}

impl Tour {
    /// The text of the program at `stop`.
    pub fn listing(&self, stop: &Stop) -> String {
        let lines = stop.paragraphs.iter().filter_map(|&at| self.paragraphs.get(at as usize));
        let lines = lines.flatten().filter_map(|&at| self.lines.get(at as usize));
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

/// A tour in the making.
#[derive(Default)]
pub(super) struct Recorder {
    stops: Vec<Stop>,
    paragraphs: FxHashMap<Lines, u32>,
    lines: FxHashMap<String, u32>,
    bytes: usize,
}

impl Recorder {
    /// Adds a stop, unless the tour has grown too large.
    pub fn add(mut self, step: usize, pass: &str, counts: Counts, listing: &str) -> Option<Self> {
        let mut paragraphs = Vec::new();
        for paragraph in listing.split_inclusive("\n\n") {
            let mut number_line =
                |line: &str| number(&mut self.lines, line.into(), line.len(), &mut self.bytes);
            let lines: Lines = paragraph.lines().map(&mut number_line).collect();
            let bytes = lines.len() * BYTES_PER_NUMBER;
            paragraphs.push(number(&mut self.paragraphs, lines, bytes, &mut self.bytes));
        }
        self.bytes += paragraphs.len() * BYTES_PER_NUMBER;
        self.stops.push(Stop { step, pass: pass.into(), counts, paragraphs });
        (self.bytes <= MAX_BYTES).then_some(self)
    }

    pub fn finish(
        self,
        profile: &super::Profile,
        is_generated: bool,
        broken_by: Option<String>,
    ) -> Tour {
        Tour {
            is_generated,
            digest: profile.digest,
            origin: profile.origin.clone(),
            stops: self.stops,
            broken_by,
            paragraphs: by_number(self.paragraphs),
            lines: by_number(self.lines),
        }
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
