//! Finding the features of C that a compiler lacks, when it refuses most generated programs.
//!
//! Starting from none, each feature is added in turn, and kept if most programs that use it compile.
//! A feature of which only a part is lacking may get through that. So a larger sample follows, and
//! the feature that best explains its refusals is dropped, for as long as that helps.

use std::fmt;

use phasefuzz_generator::{self as generator, Feature, Features, Options, features_used};
use rayon::prelude::*;

use crate::failure::{Failure, Kind, NoBaseline};
use crate::program::Specimen;
use crate::subject::Subject;

/// The programs that show whether a compiler refuses most.
const FIRST_LOOK: u64 = 6;
/// The programs that are searched for three that use a feature.
const SEEDS_PER_FEATURE: u64 = 200;
/// The programs on which advice is tried before it is given.
const SAMPLE: u64 = 32;
/// A feature explains refusals if the share of them is this much higher with it than without.
const TELLING_GAP: f64 = 0.3;

/// A compiler's refusal of most programs, and the way round it.
#[derive(Debug)]
pub struct Shortfall {
    /// What to add to `--without`.
    pub without: Features,
    /// One of the refusals.
    example: Failure,
    /// How many of the sample are refused even so.
    still_refused: usize,
}

impl Shortfall {
    /// Whether the compiler says that it refuses the programs, and does not crash on them.
    pub fn is_deliberate(&self) -> bool {
        self.example.kind == Kind::Rejected
    }
}

/// One program, put to the compiler.
struct Trial {
    used: Features,
    refusal: Option<Failure>,
}

struct Probe<'a> {
    subject: &'a dyn Subject,
    options: Options,
}

/// None if `subject` compiles most programs of `options`, or if avoiding features does not help.
pub fn probe(subject: &dyn Subject, options: Options) -> Option<Shortfall> {
    let (probe, wanted) = (Probe { subject, options }, options.allowed());
    let at_first = probe.sample(wanted, FIRST_LOOK);
    if refused(&at_first) * 2 <= at_first.len() {
        return None;
    }
    let (mut kept, mut without) = (Features::default(), Features::default());
    for feature in wanted.iter() {
        let more = kept.iter().chain([feature]).collect();
        if probe.keeping(more).allowed().contains(feature) {
            if probe.lacks(feature, more) { without.insert(feature) } else { kept = more }
        }
    }
    let mut sample = probe.sample(kept, SAMPLE);
    while let Some(feature) = likeliest_cause(kept, &sample)
        && let fewer = kept.minus(Features::of(&[feature]))
        && let next = probe.sample(fewer, SAMPLE)
        && refused(&next) < refused(&sample)
    {
        without.insert(feature);
        (kept, sample) = (fewer, next);
    }
    let refusals = at_first.into_iter().filter_map(|trial| trial.refusal);
    let example = refusals.min_by_key(|it| it.kind != Kind::Rejected)?;
    let still_refused = refused(&sample);
    let helps = still_refused * 2 <= sample.len() && !without.is_empty();
    helps.then_some(Shortfall { without, example, still_refused })
}

impl Probe<'_> {
    fn keeping(&self, kept: Features) -> Options {
        Options { without: self.options.dialect.features().minus(kept), ..self.options }
    }

    /// Whether two of three programs that use `feature` are refused.
    fn lacks(&self, feature: Feature, kept: Features) -> bool {
        let used = |seed| features_used(&generator::from_seed(seed, &self.keeping(kept)).unit);
        let mut seeds = (0..SEEDS_PER_FEATURE).filter(|&seed| used(seed).contains(feature));
        let is_refused =
            |seed: Option<u64>| seed.is_some_and(|it| self.trial(kept, it).refusal.is_some());
        let (first, second) = (seeds.next(), seeds.next());
        let (first, second) = rayon::join(|| is_refused(first), || is_refused(second));
        if first == second { first } else { is_refused(seeds.next()) }
    }

    fn sample(&self, kept: Features, count: u64) -> Vec<Trial> {
        (0..count).into_par_iter().map(|seed| self.trial(kept, SEEDS_PER_FEATURE + seed)).collect()
    }

    fn trial(&self, kept: Features, seed: u64) -> Trial {
        let unit = generator::from_seed(seed, &self.keeping(kept)).unit;
        let used = features_used(&unit);
        let start = |specimen: Specimen| self.subject.start(&specimen.program).err();
        let refusal = match Specimen::generated(unit, String::new()).ok().and_then(start) {
            Some(NoBaseline::Wrong(it)) if matches!(it.kind, Kind::Rejected | Kind::Crash) => {
                Some(it)
            }
            _ => None,
        };
        Trial { used, refusal }
    }
}

fn refused<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> usize {
    trials.into_iter().filter(|trial| trial.refusal.is_some()).count()
}

fn likeliest_cause(kept: Features, sample: &[Trial]) -> Option<Feature> {
    let gap = |feature| {
        let (with, others): (Vec<&Trial>, Vec<&Trial>) =
            sample.iter().partition(|it| it.used.contains(feature));
        let share = |trials: Vec<&Trial>| {
            refused(trials.iter().copied()) as f64 / trials.len().max(1) as f64
        };
        if others.is_empty() { 0.0 } else { share(with) - share(others) }
    };
    let gaps = kept.iter().map(|feature| (feature, gap(feature))).filter(|it| it.1 >= TELLING_GAP);
    gaps.max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shortfall { without, example, still_refused } = self;
        writeln!(
            f,
            "the compiler fails on most generated programs; on one, {}",
            example.in_full()
        )?;
        let accepted = SAMPLE as usize - still_refused;
        writeln!(f, "It compiles {accepted} of {SAMPLE} programs that avoid what it lacks. Add:")?;
        write!(f, "  --without {without}")
    }
}
