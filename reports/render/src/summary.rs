//! The result of a sweep, a reduction or a replay, for a terminal.

use std::collections::BTreeMap;
use std::io::{self, Write};

use phasefuzz_harness::replay::{Replays, Status};
use phasefuzz_harness::summary::{Finding, PassSummary, Summary};

use crate::table::{Align, Table};
use crate::text::{counted, grouped, printable};

/// Longer sources and diffs are cut; the case file and the JSON have the whole.
const MAX_LINES: usize = 40;

/// Writes what each pass did, the findings, and what was covered.
pub fn write_sweep(mut out: impl Write, summary: &Summary) -> io::Result<()> {
    if summary.programs > 0 && !summary.passes.is_empty() {
        writeln!(out, "{}", effects_table(&summary.passes))?;
        write_unfired(&mut out, &summary.passes)?;
    }
    for finding in &summary.findings {
        write_finding(&mut out, finding)?;
    }
    write_notes(&mut out, summary)?;
    write_coverage(&mut out, summary)
}

/// Writes the reduced case, or that there was nothing to reduce.
pub fn write_reduction(mut out: impl Write, summary: &Summary) -> io::Result<()> {
    for finding in &summary.findings {
        write_finding(&mut out, finding)?;
    }
    if summary.findings.is_empty() {
        write_notes(&mut out, summary)?;
        write_coverage(&mut out, summary)?;
    }
    Ok(())
}

/// Writes a line for each case. A case that is replayed alone is also shown in full.
pub fn write_replays(mut out: impl Write, replays: &Replays) -> io::Result<()> {
    if let ([_], [finding]) = (&replays.cases[..], &replays.summary.findings[..]) {
        write_finding(&mut out, finding)?;
    }
    for replayed in &replays.cases {
        let status = match replayed.status {
            Status::Fails => "fails",
            Status::FailsDifferently => "fails differently",
            Status::Passes => "passes",
            Status::CannotRun => "cannot run",
        };
        write_reason(&mut out, &format!("{}: {status}", replayed.case), &replayed.detail)?;
    }
    Ok(())
}

fn effects_table(passes: &[PassSummary]) -> Table {
    let counts = ["shrank", "grew", "same size", "left alone", "broke", "faster", "slower"];
    let columns = counts.map(|heading| (heading, Align::Right));
    let mut table = Table::new([("pass", Align::Left)].into_iter().chain(columns));
    let mut passes: Vec<&PassSummary> = passes.iter().collect();
    passes.sort_by_key(|pass| &pass.name);
    for PassSummary { name, effects: it, .. } in passes {
        let counts =
            [it.shrank, it.grew, it.same_size, it.unchanged, it.broke, it.faster, it.slower];
        table.row([name.clone()].into_iter().chain(counts.map(grouped)));
    }
    table
}

/// A rule that never fired was never tested, however clean the sweep.
fn write_unfired(mut out: impl Write, passes: &[PassSummary]) -> io::Result<()> {
    let mut fired = BTreeMap::<&str, BTreeMap<&str, bool>>::new();
    for pass in passes {
        // A pass has the same rules whatever its parameters.
        let rules = fired.entry(pass.name.split(':').next().unwrap_or_default()).or_default();
        for rule in pass.rules.iter().filter(|rule| rule.rewrites) {
            *rules.entry(&rule.name).or_default() |= rule.count > 0;
        }
    }
    let unfired_of = |(pass, rules): (&str, BTreeMap<&str, bool>)| {
        let names: Vec<&str> =
            rules.into_iter().filter(|rule| !rule.1).map(|rule| rule.0).collect();
        (!names.is_empty()).then(|| format!("{pass}: {}", names.join(", ")))
    };
    let unfired: Vec<String> = fired.into_iter().filter_map(unfired_of).collect();
    if unfired.is_empty() {
        return writeln!(out, "Every rewrite rule fired.\n");
    }
    writeln!(out, "Rewrite rules that never fired:\n  {}\n", unfired.join("\n  "))
}

fn write_finding(mut out: impl Write, finding: &Finding) -> io::Result<()> {
    let Finding { id, kind, culprit, count, .. } = finding;
    writeln!(out, "{id}: {kind} in {culprit}, seen {}", counted(*count, "time"))?;
    writeln!(out)?;
    write_indented(&mut out, &finding.source)?;
    writeln!(out)?;
    for (label, value) in facts(finding) {
        writeln!(out, "  {label:<9} {}", printable(&value))?;
    }
    if let Some(diff) = &finding.diff {
        writeln!(out)?;
        write_indented(&mut out, diff)?;
    }
    writeln!(out)
}

fn facts(finding: &Finding) -> Vec<(&'static str, String)> {
    let passes = if finding.passes.is_empty() { "none".into() } else { finding.passes.join(",") };
    let mut facts = vec![("passes", passes)];
    for set_up in &finding.set_up {
        let rule = set_up.rule.as_ref().map(|rule| format!(", by its rule {rule}"));
        facts.push(("set up by", set_up.pass.clone() + &rule.unwrap_or_default()));
    }
    if let (Some(rule), Some(number)) = (&finding.rule, finding.rewrite) {
        let place =
            finding.function.as_ref().map(|name| format!(", in {name}")).unwrap_or_default();
        facts.push(("rule", format!("{rule}, rewrite {number} of {}{place}", finding.culprit)));
    }
    if let (Some(rule), None) = (&finding.rule, finding.rewrite) {
        facts.push(("rule", format!("{rule}, the last that {} applied", finding.culprit)));
    }
    if let Some(latent) = &finding.latent_since {
        let rule = latent.rule.as_deref().unwrap_or_default();
        facts.push((
            "latent",
            format!("right only by luck since the rule {rule} of {}", latent.pass),
        ));
    }
    facts.extend([("expected", finding.expected.clone()), ("actual", finding.actual.clone())]);
    if !finding.confirmed {
        let doubt = "the reference did not judge this program, so it may have undefined behaviour";
        facts.push(("caution", doubt.into()));
    }
    facts.push(("replay", format!("phasefuzz replay {}", shell_word(&finding.case))));
    facts
}

fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.into(), String::from)
}

fn write_indented(mut out: impl Write, text: &str) -> io::Result<()> {
    for line in text.lines().take(MAX_LINES) {
        writeln!(out, "{}", format!("    {}", printable(line)).trim_end())?;
    }
    match text.lines().count().saturating_sub(MAX_LINES) {
        0 => Ok(()),
        more => writeln!(out, "    ... and {}", counted(more as u64, "more line")),
    }
}

fn write_reason(mut out: impl Write, heading: &str, reason: &str) -> io::Result<()> {
    let (first, rest) = reason.split_once('\n').unwrap_or((reason, ""));
    writeln!(out, "{}: {}", printable(heading), printable(first.trim_start_matches("error: ")))?;
    write_indented(out, rest)
}

fn write_notes(mut out: impl Write, summary: &Summary) -> io::Result<()> {
    for note in &summary.notes {
        let what = if note.skipped { "Skipped" } else { "Cut short" };
        write_reason(&mut out, &format!("{what} {}", note.program), &note.reason)?;
    }
    let unnamed = summary.skipped + summary.unfinished - summary.notes.len() as u64;
    if unnamed > 0 {
        writeln!(out, "... and {}", counted(unnamed, "more program"))?;
    }
    Ok(())
}

fn write_coverage(mut out: impl Write, summary: &Summary) -> io::Result<()> {
    let orders = summary.orders.map_or("sequences of any length".into(), |n| counted(n, "order"));
    let seed = summary.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    writeln!(
        out,
        "Checked {orders} of {} in {:.1} s: {}, {}{seed}.",
        counted(summary.programs, "program"),
        summary.seconds,
        counted(summary.states, "distinct program"),
        counted(summary.simulations, "simulation"),
    )?;
    if let Some(depth) = summary.depth {
        writeln!(
            out,
            "Each file got every order of up to {depth} passes, and longer random ones."
        )?;
    }
    if summary.unconfirmed > 0 {
        let programs = counted(summary.unconfirmed, "program");
        writeln!(out, "For {programs} the baseline was the only judge, without the reference.")?;
    }
    let found = match (summary.findings.len() as u64, summary.broken_orders) {
        (0, _) if summary.means_nothing() => "Too little was checked to say anything".into(),
        (0, _) if !summary.errors.is_empty() => "The result cannot be trusted".into(),
        (0, _) => "No findings".into(),
        (n, Some(broken)) => {
            format!("{}, {}", counted(n, "finding"), counted(broken, "broken order"))
        }
        (n, None) => counted(n, "finding"),
    };
    writeln!(out, "{found}. {}", completeness(summary))
}

fn completeness(summary: &Summary) -> String {
    if summary.complete {
        return "The sweep was complete.".into();
    }
    let gaps = [(summary.skipped, "skipped"), (summary.unfinished, "cut short")];
    let gaps = gaps.iter().filter(|gap| gap.0 > 0);
    let gaps = gaps.map(|&(programs, what)| format!("; {} {what}", counted(programs, "program")));
    format!("The sweep was not complete{}.", gaps.collect::<String>())
}
