//! Splitting the programs of a sweep among machines that never talk to one another.
//!
//! Programs are dealt in rounds, one to each shard. Each round starts at another shard, chosen by
//! hash, since every eighth generated program is of another sort and no shard may get them all.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The most shards of one sweep.
const MAX_SHARDS: u64 = 100_000;

/// One share of a sweep, spelled `I/N`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    number: u64,
    of: u64,
}

impl Shard {
    /// A sweep that is not split.
    pub const WHOLE: Shard = Shard { number: 1, of: 1 };

    /// Every shard of its sweep, itself included.
    pub fn siblings(self) -> impl Iterator<Item = Shard> {
        (1..=self.of).map(move |number| Shard { number, ..self })
    }

    /// Whether both come of a split into equally many.
    pub fn is_sibling_of(self, other: Shard) -> bool {
        self.of == other.of
    }

    /// How many of the first `count` programs are dealt to it.
    pub fn share_of(self, count: u64) -> u64 {
        count / self.of + u64::from(self.seat_in(count / self.of) < count % self.of)
    }

    /// The program that it is dealt in `round`.
    pub(crate) fn program_in(self, round: u64) -> u64 {
        round * self.of + self.seat_in(round)
    }

    fn seat_in(self, round: u64) -> u64 {
        (xxh3_64(&round.to_le_bytes()) % self.of + self.number) % self.of
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        match text.split_once('/').map(|(number, of)| (number.parse(), of.parse())) {
            Some((Ok(number @ 1..), Ok(of @ ..=MAX_SHARDS))) if number <= of => {
                Ok(Shard { number, of })
            }
            _ => Err(format!("use I/N, such as 2/4, with I from 1 to N and N up to {MAX_SHARDS}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Shard, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> String {
        shard.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn programs(shard: Shard, count: u64) -> impl Iterator<Item = u64> {
        (0..shard.share_of(count)).map(move |round| shard.program_in(round))
    }

    #[test]
    fn each_program_goes_to_exactly_one_shard() {
        for (of, count) in (1..12).flat_map(|of| (0..40).map(move |count| (of, count))) {
            let shards = Shard { number: 1, of }.siblings();
            let mut dealt: Vec<u64> = shards.flat_map(|shard| programs(shard, count)).collect();
            dealt.sort();
            assert_eq!(dealt, Vec::from_iter(0..count), "{count} among {of}");
        }
    }

    #[test]
    fn every_eighth_program_does_not_go_to_one_shard() {
        for shard in (Shard { number: 1, of: 8 }).siblings() {
            let eighths = programs(shard, 8000).filter(|index| index % 8 == 7).count();
            assert!((90..160).contains(&eighths), "{shard} has {eighths}");
        }
    }

    #[test]
    fn shards_are_counted_from_one() {
        assert_eq!("4/4".parse(), Ok(Shard { number: 4, of: 4 }));
        for text in ["0/4", "5/4", "1/0", "2", "1/", "a/b", "1/99999999"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
