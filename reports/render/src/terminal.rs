//! Reports for a terminal. What matters most comes last, where the eye is when the output stops.

use std::borrow::Cow;
use std::io::{self, Write};

use phasefuzz_harness::replay::{Replays, Status};
use phasefuzz_harness::report::Report;
use phasefuzz_harness::summary::Summary;

use crate::content::{self, findings, passes, programs, status};
use crate::outline::{Block, Section, Sheet, Text, code};
use crate::table::Table;
use crate::text::counted;

/// Longer sources and diffs are cut; the case file and the JSON have the whole.
const MAX_LINES: usize = 40;

/// Writes what each pass did, the findings, and what was covered.
pub fn write_sweep(mut out: impl Write, report: &Report) -> io::Result<()> {
    let summary = &with_users_passes_only(&report.summary);
    let card = &summary.scorecard;
    write_spaced(&mut out, passes::effects_table(summary).as_slice())?;
    write_spaced(&mut out, &passes::unfired(summary).unwrap_or_default())?;
    // A few generated programs say too little to be worth the room.
    if !card.files.is_empty() {
        write_sections(
            &mut out,
            passes::worth(summary).into_iter().chain(programs::spreads(card)),
        )?;
    }
    write_findings(&mut out, report)?;
    write_blocks(&mut out, &status::notes(summary))?;
    write_verdict(&mut out, report)
}

/// Someone who tests a pass of their own among ours cares for ours only if they break.
fn with_users_passes_only(summary: &Summary) -> Cow<'_, Summary> {
    if !summary.passes.iter().any(|pass| pass.outside) {
        return Cow::Borrowed(summary);
    }
    let mut summary = summary.clone();
    summary.passes.retain(|pass| pass.outside || pass.effects.broke > 0);
    summary.scorecard.passes.retain(|name, _| summary.passes.iter().any(|it| it.name == *name));
    Cow::Owned(summary)
}

/// Writes the whole scorecard of each sweep, the findings, and what has changed.
pub fn write_report(mut out: impl Write, report: &Report) -> io::Result<()> {
    for (part, coverage) in report.sweeps.iter().zip(status::coverage(report)) {
        write_sections(&mut out, [coverage].into_iter().chain(content::scorecard(&part.summary)))?;
    }
    write_findings(&mut out, report)?;
    write_verdict(&mut out, report)
}

/// Writes the reduced case, or that there was nothing to reduce.
pub fn write_reduction(mut out: impl Write, summary: &Summary) -> io::Result<()> {
    if !summary.findings.is_empty() {
        return write_sections(out, summary.findings.iter().map(findings::section));
    }
    write_blocks(&mut out, &status::notes(summary))?;
    write_lines(&mut out, &status::totals(summary))?;
    let found = status::without_findings(summary, summary.means_nothing());
    writeln!(out, "{found}. {}", status::completeness_of(summary, true))
}

/// Writes a line for each case. A case that is replayed alone is also shown in full.
pub fn write_replays(mut out: impl Write, replays: &Replays) -> io::Result<()> {
    if let ([_], [finding]) = (&replays.cases[..], &replays.summary.findings[..]) {
        write_section(&mut out, &findings::section(finding))?;
    }
    for replayed in &replays.cases {
        let status = match replayed.status {
            Status::Fails => ": fails",
            Status::FailsDifferently => ": fails differently",
            Status::Passes => ": passes",
            Status::CannotRun => ": cannot run",
        };
        let heading = code(&replayed.case).words(status);
        write_blocks(&mut out, &status::reason(heading, &replayed.detail))?;
    }
    Ok(())
}

fn write_findings(out: impl Write, report: &Report) -> io::Result<()> {
    let findings = findings::sections(report).into_iter().map(findings::with_remark);
    write_sections(out, findings.chain(status::changes(report)))
}

fn write_verdict(mut out: impl Write, report: &Report) -> io::Result<()> {
    write_lines(&mut out, &status::totals(&report.summary))?;
    write_lines(&mut out, status::news(report).as_slice())?;
    write_lines(&mut out, &status::warnings(report))?;
    let broken = report.summary.broken_orders.filter(|&broken| broken > 0);
    let broken = broken.map(|it| format!(", {}", counted(it, "broken order"))).unwrap_or_default();
    writeln!(out, "{}{broken}. {}", status::headline(report), status::completeness(report))
}

pub(crate) fn write_sections(
    mut out: impl Write,
    sections: impl IntoIterator<Item = Section>,
) -> io::Result<()> {
    sections.into_iter().try_for_each(|section| write_section(&mut out, &section))
}

pub(crate) fn write_section(mut out: impl Write, section: &Section) -> io::Result<()> {
    writeln!(out, "{}\n", section.title)?;
    write_spaced(out, &section.blocks)
}

/// Writes each block and an empty line, but for one between a line and the list that it leads to.
fn write_spaced(mut out: impl Write, blocks: &[Block]) -> io::Result<()> {
    for group in blocks.chunk_by(|a, b| matches!((a, b), (Block::Paragraph(_), Block::List(_)))) {
        write_blocks(&mut out, group)?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_blocks(mut out: impl Write, blocks: &[Block]) -> io::Result<()> {
    blocks.iter().try_for_each(|block| match block {
        Block::Paragraph(text) => writeln!(out, "{text}"),
        Block::List(items) => items.iter().try_for_each(|item| writeln!(out, "  {item}")),
        Block::Facts(facts) => {
            facts.iter().try_for_each(|(label, value)| writeln!(out, "  {label:<9} {value}"))
        }
        Block::Listing(listing) => (listing.first_lines(MAX_LINES).iter())
            .try_for_each(|line| writeln!(out, "{}", format!("    {line}").trim_end())),
        Block::Sheet(sheet) => write_sheet(&mut out, sheet),
    })
}

fn write_sheet(mut out: impl Write, sheet: &Sheet) -> io::Result<()> {
    let mut table = Table::new(sheet.columns.iter().cloned());
    for row in sheet.rows.iter().take(Sheet::MAX_ROWS_IN_TEXT) {
        table.row(row.iter().map(|cell| cell.text.to_string()));
    }
    write!(out, "{table}")?;
    sheet.overflow().iter().try_for_each(|rest| writeln!(out, "{rest}"))
}

fn write_lines(mut out: impl Write, lines: &[Text]) -> io::Result<()> {
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))
}
