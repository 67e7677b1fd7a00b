//! The words and tables of a report, written once for the terminal, Markdown and HTML.

pub mod findings;
pub mod pairs;
pub mod passes;
pub mod programs;
pub mod status;

use phasefuzz_harness::report::Part;
use phasefuzz_harness::scorecard::{ByMeasure, Measure, Ratios, Scorecard};
use phasefuzz_harness::summary::Summary;

use crate::outline::{Cell, Section, Text, code, words};

/// All the tables of one sweep.
pub fn scorecard(summary: &Summary) -> Vec<Section> {
    let card = &summary.scorecard;
    let sections = [
        passes::worth(summary),
        passes::cases(card),
        passes::effects(summary),
        passes::rules(summary),
        pairs::strongest(card),
        programs::sizes(card),
        programs::spreads(card),
        programs::orders(card),
    ];
    sections.into_iter().flatten().collect()
}

/// What tells one sweep from the others of a report.
pub fn label(part: &Part) -> Text {
    let folder = code(part.folders.first().map_or("", String::as_str));
    if part.setup.subject.is_empty() {
        return folder;
    }
    words(&part.setup.subject).words(" in ").then(folder)
}

fn name_of(measure: Measure) -> &'static str {
    match measure {
        Measure::Size => "size",
        Measure::Executed => "executed",
    }
}

/// The mean change of each measure in words, if either was measured.
fn mean_changes(ratios: &ByMeasure<Ratios>) -> Option<String> {
    let change = |it| Some(format!("{} {}", name_of(it), Cell::change(ratios[it].mean()?).text));
    Measure::BOTH.into_iter().filter_map(change).reduce(|all, more| format!("{all}, {more}"))
}

/// The measures that the subject gives.
fn measures(card: &Scorecard) -> Vec<Measure> {
    Measure::BOTH.into_iter().filter(|&measure| card.best[measure].programs > 0).collect()
}

/// What the order that passes are left out of is called.
pub fn yardstick(card: &Scorecard) -> &'static str {
    if card.yardsticks.iter().all(|it| it.is_o2) { "-O2" } else { "the given order" }
}
