//! `rand`, with glibc's sequence: an additive generator, x[n] = x[n - 31] + x[n - 3].

use crate::Library;

const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Random {
    recent: [i32; LONG_LAG],
    /// The index in `recent` of x[n - 3].
    behind: usize,
}

impl Random {
    fn new(seed: i32) -> Self {
        let mut recent = [if seed == 0 { 1 } else { seed }; LONG_LAG];
        for index in 1..LONG_LAG {
            let product = 16807 * i64::from(recent[index - 1]);
            recent[index] = product.rem_euclid(i32::MAX.into()) as i32;
        }
        let mut random = Self { recent, behind: 0 };
        for _ in 0..10 * LONG_LAG {
            random.step();
        }
        random
    }

    fn step(&mut self) -> i32 {
        let oldest = (self.behind + SHORT_LAG) % LONG_LAG;
        self.recent[oldest] = self.recent[oldest].wrapping_add(self.recent[self.behind]);
        self.behind = (self.behind + 1) % LONG_LAG;
        (self.recent[oldest] as u32 >> 1) as i32
    }
}

pub(crate) fn srand(library: &mut Library, seed: i32) {
    library.random = Some(Random::new(seed).into());
}

pub(crate) fn rand(library: &mut Library) -> i32 {
    library.random.get_or_insert_with(|| Random::new(1).into()).step()
}
