//! Which lines a cache holds.

use phasefuzz_isa::Cache;

const EMPTY: u64 = u64::MAX;

pub(super) struct Lines {
    /// The numbers of the lines in each set, from the most recently used on.
    sets: Vec<u64>,
    ways: usize,
    set_mask: u64,
    line_shift: u32,
}

impl Lines {
    pub(super) fn new(cache: &Cache) -> Lines {
        let (lines, ways) = ((cache.size / cache.line) as usize, usize::from(cache.ways));
        let set_mask = (lines / ways - 1) as u64;
        Lines { sets: vec![EMPTY; lines], ways, set_mask, line_shift: cache.line.ilog2() }
    }

    pub(super) fn line_of(&self, address: u64) -> u64 {
        address >> self.line_shift
    }

    /// Uses a line, and says whether it was there already.
    pub(super) fn touch(&mut self, line: u64) -> bool {
        let set = &mut self.sets[(line & self.set_mask) as usize * self.ways..][..self.ways];
        let mut moving_down = line;
        set.iter_mut().any(|way| {
            std::mem::swap(way, &mut moving_down);
            moving_down == line
        })
    }
}
