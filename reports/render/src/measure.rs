//! Measurements: a table for each figure, with a row for each program and a column for each
//! configuration.

use std::io::{self, Write};
use std::iter;

use phasefuzz_harness::measure::{Measurements, Row, Unmeasured};

use crate::Align::{Left, Right};
use crate::{Table, grouped, printable};

/// A name longer than this heads its column as a number, which a key explains.
const LONGEST_HEADING: usize = 24;

type Figure = fn(&Row) -> Option<u64>;

const FIGURES: [(&str, Figure); 3] = [
    ("static", |row| row.size),
    ("dynamic", |row| Some(row.dynamic)),
    ("cycles", |row| Some(row.cycles)),
];

/// Writes the tables, and then what could not be measured.
pub fn write_measurements(mut out: impl Write, measurements: &Measurements) -> io::Result<()> {
    let Measurements { configs, rows, failures, skipped } = measurements;
    let mut sections = Vec::new();
    if !rows.is_empty() {
        let is_long = |name: &str| name.len() > LONGEST_HEADING;
        let numbered = || (1..).zip(configs);
        let headings: Vec<_> = numbered()
            .map(|(number, name)| if is_long(name) { format!("[{number}]") } else { name.clone() })
            .collect();
        sections.extend(
            FIGURES.map(|(title, figure)| table(title, figure, &headings, rows).to_string()),
        );
        let long = numbered().filter(|(_, name)| is_long(name));
        sections
            .push(long.map(|(number, name)| format!("[{number}] {}\n", printable(name))).collect());
    }
    sections.extend(failures.iter().map(|failure| explanation("failed", failure)));
    sections.extend(skipped.iter().map(|skip| explanation("skipped", skip)));
    sections.retain(|section| !section.is_empty());
    write!(out, "{}", sections.join("\n"))
}

fn table(title: &str, figure: Figure, headings: &[String], rows: &[Row]) -> Table {
    let changes = headings[1..].iter().flat_map(|heading| [(heading.as_str(), Right), ("", Right)]);
    let mut table = Table::new([(title, Left), (&headings[0], Right)].into_iter().chain(changes));
    let mut totals = vec![Some(0); headings.len()];
    let programs = rows.chunk_by(|a, b| a.program == b.program);
    for program in programs.clone() {
        let mut figures = vec![None; headings.len()];
        program.iter().for_each(|row| figures[row.column] = figure(row));
        // A sum over fewer programs would look like a gain.
        totals =
            iter::zip(totals, &figures).map(|(total, &figure)| Some(total? + figure?)).collect();
        table.row(cells(&program[0].program, &figures));
    }
    if programs.count() > 1 {
        table.row(cells("total", &totals));
    }
    table
}

/// Each figure, and after the first how it differs from that.
fn cells(name: &str, figures: &[Option<u64>]) -> Vec<String> {
    let shown = |figure: Option<u64>| figure.map_or("-".into(), grouped);
    let change = |figure: Option<u64>| match (figures[0], figure) {
        (Some(first @ 1..), Some(figure)) => {
            format!("{:+.1}%", (figure as f64 / first as f64 - 1.0) * 100.0)
        }
        _ => String::new(),
    };
    let others = figures[1..].iter().flat_map(|&figure| [shown(figure), change(figure)]);
    [name.into(), shown(figures[0])].into_iter().chain(others).collect()
}

pub(crate) fn explanation(
    verdict: &str,
    Unmeasured { program, config, reason }: &Unmeasured,
) -> String {
    let under = config.as_ref().map(|config| format!(" under {config}")).unwrap_or_default();
    let lines = reason.lines().map(|line| format!("  {line}"));
    iter::once(format!("{verdict}: {program}{under}"))
        .chain(lines)
        .map(|line| printable(&line) + "\n")
        .collect()
}
