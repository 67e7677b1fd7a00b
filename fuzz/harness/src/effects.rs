//! What a pass did, counted over the distinct programs that it was given.

use std::cmp::Ordering;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::judge::Cost;

/// Each run of the pass is one of `shrank`, `grew`, `same_size`, `unchanged` and `broke`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Effects {
    /// It left fewer machine instructions.
    pub shrank: u64,
    /// It left more.
    pub grew: u64,
    /// It changed the program, but not its size.
    pub same_size: u64,
    /// It left the program alone.
    pub unchanged: u64,
    /// It failed, or the program was wrong after it.
    pub broke: u64,
    /// The program executed fewer instructions after it.
    pub faster: u64,
    /// The program executed more.
    pub slower: u64,
}

impl Effects {
    /// The runs that left another correct program.
    pub fn changed(&self) -> u64 {
        self.shrank + self.grew + self.same_size
    }

    pub(crate) fn count_change(&mut self, before: Cost, after: Cost) {
        match after.size.cmp(&before.size) {
            Ordering::Less => self.shrank += 1,
            Ordering::Equal => self.same_size += 1,
            Ordering::Greater => self.grew += 1,
        }
        self.faster += u64::from(after.executed < before.executed);
        self.slower += u64::from(after.executed > before.executed);
    }
}

impl AddAssign for Effects {
    fn add_assign(&mut self, other: Effects) {
        self.shrank += other.shrank;
        self.grew += other.grew;
        self.same_size += other.same_size;
        self.unchanged += other.unchanged;
        self.broke += other.broke;
        self.faster += other.faster;
        self.slower += other.slower;
    }
}
