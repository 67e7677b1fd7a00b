//! The result of `tune`: the figures, each order, and exactly what is known of it.

use std::borrow::Cow;
use std::io::{self, Write};

use phasefuzz_harness::tune::{Extent, Figure, Row, Tuned, Tuning};

use crate::Align::{Left, Right};
use crate::content::findings;
use crate::measure::explanation;
use crate::terminal::write_sections;
use crate::{Table, counted, grouped, printable};

/// Writes the findings and what was skipped, and then the figures and the orders.
pub fn write_tuning(mut out: impl Write, tuning: &Tuning) -> io::Result<()> {
    write_sections(&mut out, tuning.findings.iter().map(findings::section))?;
    for skipped in &tuning.skipped {
        writeln!(out, "{}", explanation("skipped", skipped))?;
    }
    if tuning.rows.is_empty() {
        return writeln!(out, "Nothing was tuned.");
    }
    writeln!(out, "{}", table(tuning))?;
    for rows in tuning.rows.chunk_by(|a, b| a.search == b.search) {
        if tuning.searches.len() > 1 {
            writeln!(out, "{}", printable(&rows[0].program))?;
        }
        let order = printable(&rows[0].config);
        writeln!(out, "--passes={}", shlex::try_quote(&order).unwrap_or(Cow::Borrowed(&order)))?;
        writeln!(out, "{}\n", standing(&tuning.searches[rows[0].search]))?;
    }
    closing(tuning).iter().try_for_each(|line| writeln!(out, "{line}"))
}

/// Every figure, and how those of the goal have changed.
fn table(tuning: &Tuning) -> Table {
    let goal: Vec<Figure> = Figure::ALL.into_iter().filter(|&it| tuning.goal.has(it)).collect();
    let against = |row: &Row| tuning.searches[row.search].against.clone().unwrap_or_default();
    let changes = goal.iter().map(|figure| format!("{figure} change"));
    let figures = Figure::ALL.iter().map(Figure::to_string).chain(changes).map(|it| (it, Right));
    let columns = [("program".into(), Left)].into_iter().chain(figures);
    let mut table = Table::new(columns.chain([("from".into(), Left)]));
    for row in &tuning.rows {
        let counts = Figure::ALL.map(|figure| row.reading.get(figure).map_or("-".into(), grouped));
        let changes = goal.iter().map(|&figure| change([row], figure));
        table.row(
            [row.program.clone()].into_iter().chain(counts).chain(changes).chain([against(row)]),
        );
    }
    if let [first, rest @ ..] = &tuning.rows[..]
        && !rest.is_empty()
        && rest.iter().all(|row| against(row) == against(first))
    {
        let changes = goal.iter().map(|&figure| change(&tuning.rows, figure));
        let blanks = ["geometric mean", "", "", ""].map(String::from);
        table.row(blanks.into_iter().chain(changes).chain([against(first)]));
    }
    table
}

/// The geometric mean of the change in `figure`.
fn change<'a>(rows: impl IntoIterator<Item = &'a Row>, figure: Figure) -> String {
    let ratio = |row: &Row| Some(row.reading.get(figure)? as f64 / row.before?.get(figure)? as f64);
    rows.into_iter().map(ratio).collect::<Option<Vec<_>>>().map_or("-".into(), |ratios| {
        let mean = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
        format!("{:+.1}%", mean.exp_m1() * 100.0)
    })
}

fn standing(search: &Tuned) -> String {
    let steps = counted(search.passes.len() as u64, "step");
    let tries = counted(search.tries, "order");
    let mut text = match (search.proven, search.minimal) {
        (true, _) => format!("{steps}. Proven best, and no shorter order is as good."),
        (false, true) => format!("{steps}, each needed. Not proven best: {tries} tried."),
        (false, false) => {
            format!("{steps}, perhaps not all needed. Not proven best: {tries} tried.")
        }
    };
    for (count, what) in [(search.wrong, "went wrong"), (search.unjudged, "could not be judged")] {
        if count > 0 {
            text += &format!(" Left out: {} that {what}.", counted(count, "order"));
        }
    }
    text
}

fn closing(tuning: &Tuning) -> Vec<String> {
    let simulations: u64 = tuning.searches.iter().map(|search| search.simulations).sum();
    let mut lines = vec![
        format!("Searched {}.", extent(&tuning.space)),
        format!(
            "Verified by compiling afresh and running. {:.1} s, {}, seed {}.",
            tuning.seconds,
            counted(simulations, "simulation"),
            tuning.seed
        ),
    ];
    let unconfirmed = tuning.rows.iter().filter(|row| !row.confirmed).count() as u64;
    if unconfirmed > 0 {
        let programs = counted(unconfirmed, "program");
        lines.push(format!(
            "For {programs} the baseline was the only judge, without the reference."
        ));
    }
    if !tuning.findings.is_empty() {
        let findings = counted(tuning.findings.len() as u64, "finding");
        lines.push(format!("{findings} on the way; `phasefuzz reduce` shrinks a case."));
    }
    lines
}

fn extent(Extent { passes, repeats, depth }: &Extent) -> String {
    let length = depth.map(|depth| format!(" of up to {}", counted(depth as u64, "step")));
    let repeats = match repeats {
        true => "with repeats",
        false => "each at most once; `--orders closure` allows repeats",
    };
    let (length, members) = (length.unwrap_or_default(), passes.len());
    let noun = if members == 1 { "pass" } else { "passes and settings" };
    format!("the orders{length} of {members} {noun}, {repeats}")
}
