//! A report as JSON. The scorecard is given as ratios and counts, not as the sums that are stored.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use phasefuzz_harness::report::{Report, Verdict};
use phasefuzz_harness::scorecard::{
    ByMeasure, Counts, Histogram, Instance, Pair, Profile, Ratios, Scorecard, Spread, Stray,
    Trials, Yardstick,
};
use serde::Serialize;

use crate::content::{pairs, programs};

/// Writes the report's own keys, its verdict, and its scorecard.
pub fn write_report_json(out: impl Write, report: &Report) -> io::Result<()> {
    let parts = report.sweeps.iter().map(|part| Card::new(&part.summary.scorecard));
    let json = Json {
        report,
        verdict: verdict_word(report),
        gaps: report.gaps(),
        scorecard: Card::new(&report.summary.scorecard),
        scorecards: (report.sweeps.len() > 1).then(|| parts.collect()),
    };
    crate::write_json(out, &json)
}

pub(crate) fn verdict_word(report: &Report) -> &'static str {
    match report.verdict() {
        Verdict::Clean => "clean",
        Verdict::Found(_) => "found",
        Verdict::Inconclusive(_) => "inconclusive",
    }
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    report: &'a Report,
    verdict: &'static str,
    gaps: Vec<String>,
    scorecard: Card<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scorecards: Option<Vec<Card<'a>>>,
}

#[derive(Serialize)]
struct Card<'a> {
    scored_files: usize,
    scored_generated: u64,
    yardsticks: &'a BTreeSet<Yardstick>,
    yardstick: Means<'a>,
    best_order: Means<'a>,
    passes: BTreeMap<&'a str, PassWorth<'a>>,
    pairs: Vec<NamedPair<'a>>,
    sizes: &'a Histogram,
    programs: Vec<Program<'a>>,
    stray_count: u64,
    stray: &'a Option<Stray>,
}

type Means<'a> = ByMeasure<Option<Mean<'a>>>;

#[derive(Serialize)]
struct Mean<'a> {
    ratio: f64,
    programs: u64,
    fell: u64,
    rose: u64,
    least: Case<'a>,
    greatest: Case<'a>,
}

#[derive(Serialize)]
struct Case<'a> {
    program: &'a str,
    before: u64,
    after: u64,
}

#[derive(Serialize)]
struct PassWorth<'a> {
    alone: Means<'a>,
    left_out: Means<'a>,
}

#[derive(Serialize)]
struct NamedPair<'a> {
    first: &'a str,
    second: &'a str,
    #[serde(flatten)]
    pair: &'a Pair,
}

#[derive(Serialize)]
struct Program<'a> {
    program: &'a str,
    baseline: Counts,
    #[serde(flatten)]
    spread: &'a Spread,
    #[serde(flatten)]
    trials: &'a Trials,
}

impl<'a> Card<'a> {
    fn new(card: &'a Scorecard) -> Card<'a> {
        let passes = card.passes.iter().map(|(name, it)| {
            (name.as_str(), PassWorth { alone: means(&it.alone), left_out: means(&it.left_out) })
        });
        let pairs = pairs::all(card).map(|(first, second, pair)| NamedPair { first, second, pair });
        let program = |Profile { origin, baseline, spread, trials, .. }: &'a Profile| Program {
            program: origin,
            baseline: *baseline,
            spread,
            trials,
        };
        Card {
            scored_files: card.files.len(),
            scored_generated: card.generated_count,
            yardsticks: &card.yardsticks,
            yardstick: means(&card.yardstick_effect),
            best_order: means(&card.best),
            passes: passes.collect(),
            pairs: pairs.collect(),
            sizes: &card.sizes,
            programs: programs::by_name(card).into_iter().map(program).collect(),
            stray_count: card.stray_count,
            stray: &card.stray,
        }
    }
}

fn means(ratios: &ByMeasure<Ratios>) -> Means<'_> {
    ByMeasure::from_fn(|measure| {
        let it @ &Ratios { programs, fell, rose, .. } = &ratios[measure];
        let (least, greatest) = (case(it.least.as_ref()?), case(it.greatest.as_ref()?));
        Some(Mean { ratio: it.mean()?, programs, fell, rose, least, greatest })
    })
}

fn case(instance: &Instance) -> Case<'_> {
    Case { program: &instance.program, before: instance.before, after: instance.after }
}
