//! A report as one page that needs no network: tables made here, and charts drawn by its script.

mod charts;
mod tour;

use std::io::{self, Write};

use askama::Template;
use phasefuzz_harness::report::{Part, Report};

use self::charts::Charts;
use crate::content::findings::{self, Standing};
use crate::content::{label, pairs, passes, programs, status};
use crate::json::verdict_word;
use crate::outline::{Block, Cell, Language, Section, Text};
use crate::table::Align;
use crate::text::grouped;

/// So many findings start unfolded.
const OPEN_FINDINGS: usize = 3;

/// Writes the page.
pub fn write_report_html(mut out: impl Write, report: &Report) -> io::Result<()> {
    let charts = Vec::from_iter(report.sweeps.iter().map(|it| Charts::new(&it.summary.scorecard)));
    let page = Page {
        verdict: verdict_word(report),
        headline: status::headline(report),
        completeness: status::completeness(report),
        news: status::news(report),
        warnings: status::warnings(report),
        figures: figures(report),
        findings: findings::sections(report),
        changes: status::changes(report),
        cards: report.sweeps.iter().zip(&charts).map(Card::new).collect(),
        coverage: status::coverage(report),
        // In JSON a `<` can only be in a string, and without one nothing can end the script.
        data: serde_json::to_string(&charts)?.replace('<', "\\u003c"),
    };
    page.write_into(&mut out)?;
    out.flush()
}

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page {
    verdict: &'static str,
    headline: String,
    completeness: String,
    news: Option<Text>,
    warnings: Vec<Text>,
    figures: Vec<(String, &'static str)>,
    findings: Vec<(Standing, Section)>,
    changes: Option<Section>,
    cards: Vec<Card>,
    coverage: Vec<Section>,
    data: String,
}

/// The scorecard of one sweep, in the places that the page has for its sections.
struct Card {
    label: Text,
    passes: Vec<Section>,
    pairs: Option<Section>,
    sizes: Option<Section>,
    programs: Vec<Section>,
    has_tours: bool,
}

impl Card {
    fn new((part, charts): (&Part, &Charts<'_>)) -> Card {
        let (summary, card) = (&part.summary, &part.summary.scorecard);
        let passes = [
            passes::worth(summary),
            passes::cases(card),
            passes::effects(summary),
            passes::rules(summary),
        ];
        Card {
            label: label(part),
            passes: passes.into_iter().flatten().collect(),
            pairs: pairs::strongest(card),
            sizes: programs::sizes(card),
            programs: programs::spreads(card).into_iter().chain(programs::orders(card)).collect(),
            has_tours: charts.has_tours(),
        }
    }
}

fn figures(Report { summary, .. }: &Report) -> Vec<(String, &'static str)> {
    let figures = [
        (Some(summary.programs.into()), "programs"),
        (summary.orders, "orders"),
        (summary.broken_orders, "broken orders"),
        (Some(summary.states.into()), "distinct programs"),
        (Some(summary.skipped.into()), "skipped"),
    ];
    figures.into_iter().filter_map(|(count, name)| Some((grouped(count?), name))).collect()
}

/// The attributes by which a cell is sorted and gets its bar. They hold only numbers.
fn attributes(cell: &Cell) -> String {
    let value = cell.value.map(|value| format!(" data-value=\"{value:.3}\""));
    let class = if cell.merit > 0.0 { "good" } else { "bad" };
    // The root gives a gain of a few per cent a bar that can be seen.
    let width = cell.merit.abs().sqrt() * 100.0;
    let bar =
        (cell.merit != 0.0).then(|| format!(" class=\"{class}\" style=\"--bar:{width:.0}%\""));
    value.into_iter().chain(bar).collect()
}

fn line_class(language: &Language, line: &str) -> &'static str {
    match (language, line.bytes().next()) {
        (Language::Diff, Some(b'+')) => "added",
        (Language::Diff, Some(b'-')) => "removed",
        (Language::Diff, Some(b'@')) => "fold",
        _ => "",
    }
}

fn caption(language: &Language) -> &'static str {
    match language {
        Language::C => "The program",
        Language::Diff => "What the pass changed",
        Language::Messages => "Messages",
    }
}

fn is_numeric(align: &Align) -> bool {
    *align == Align::Right
}
