//! Finding the features of C that a compiler lacks, when it refuses most generated programs.
//!
//! Starting from none, each feature is added in turn, and kept if programs that use it compile.

use std::fmt;
use std::ops::Range;

use phasefuzz_generator::{self as generator, Feature, Features, Options, features_used};
use rayon::prelude::*;

use crate::failure::{Failure, Kind, NoBaseline};
use crate::program::Specimen;
use crate::subject::Subject;

/// The programs that show whether a compiler refuses most.
const FIRST_LOOK: u64 = 6;
/// The programs that must compile for a feature to be kept...
const PER_FEATURE: usize = 6;
/// ...out of this many, as not every program uses it.
const SEEDS_PER_FEATURE: u64 = 200;
/// The programs on which the advice is tried before it is given.
const LAST_LOOK: u64 = 24;

/// A compiler's refusal of most programs, and the way round it.
#[derive(Debug)]
pub struct Shortfall {
    /// What to add to `--without`.
    pub without: Features,
    /// The first refusal.
    example: Failure,
    /// How many of [`LAST_LOOK`] programs are refused even so.
    still_refused: usize,
}

impl Shortfall {
    /// Whether the compiler says that it refuses the programs, and does not crash on them.
    pub fn is_deliberate(&self) -> bool {
        self.example.kind == Kind::Rejected
    }
}

/// None if `subject` compiles most programs of `options`, or if avoiding features does not help.
pub fn probe(subject: &dyn Subject, options: Options) -> Option<Shortfall> {
    let at_first = refusals(subject, options, 0..FIRST_LOOK);
    if at_first.len() as u64 * 2 <= FIRST_LOOK {
        return None;
    }
    let wanted = options.allowed();
    let keeping =
        |kept: Features| Options { without: options.dialect.features().minus(kept), ..options };
    let (mut kept, mut without) = (Features::default(), Features::default());
    for feature in wanted.iter() {
        let trial = keeping(kept.iter().chain([feature]).collect());
        if !trial.allowed().contains(feature) {
            continue;
        }
        match seeds_using(feature, trial)
            .into_par_iter()
            .find_map_any(|it| refusal(subject, trial, it))
        {
            None => kept.insert(feature),
            Some(_) => without.insert(feature),
        }
    }
    let seeds = SEEDS_PER_FEATURE..SEEDS_PER_FEATURE + LAST_LOOK;
    let still_refused = refusals(subject, keeping(kept), seeds).len();
    let example = at_first.into_iter().min_by_key(|it| it.kind != Kind::Rejected)?;
    let helps = still_refused as u64 * 2 <= LAST_LOOK && !without.is_empty();
    helps.then_some(Shortfall { without, example, still_refused })
}

fn seeds_using(feature: Feature, options: Options) -> Vec<u64> {
    let uses =
        |&seed: &u64| features_used(&generator::from_seed(seed, &options).unit).contains(feature);
    (0..SEEDS_PER_FEATURE).filter(uses).take(PER_FEATURE).collect()
}

fn refusals(subject: &dyn Subject, options: Options, seeds: Range<u64>) -> Vec<Failure> {
    seeds.into_par_iter().filter_map(|seed| refusal(subject, options, seed)).collect()
}

fn refusal(subject: &dyn Subject, options: Options, seed: u64) -> Option<Failure> {
    let specimen =
        Specimen::generated(generator::from_seed(seed, &options).unit, String::new()).ok()?;
    match subject.start(&specimen.program).map(drop) {
        Err(NoBaseline::Wrong(it)) if matches!(it.kind, Kind::Rejected | Kind::Crash) => Some(it),
        _ => None,
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shortfall { without, example, still_refused } = self;
        writeln!(
            f,
            "the compiler fails on most generated programs; on one, {}",
            example.in_full()
        )?;
        let accepted = LAST_LOOK as usize - still_refused;
        writeln!(
            f,
            "It compiles {accepted} of {LAST_LOOK} programs that avoid what it lacks. Add:"
        )?;
        write!(f, "  --without {without}")
    }
}
