//! A report in GitHub's Markdown, small enough for the summary of a job.

use std::io::{self, Write};
use std::iter;

use phasefuzz_harness::report::Report;

use crate::content::{self, findings, status};
use crate::outline::{Block, Language, Listing, Section, Sheet, Span, Text, words};
use crate::table::Align;
use crate::text::counted;

/// GitHub refuses a job summary of more than 1 MiB.
const MAX_BYTES: usize = 1000 << 10;
const MAX_LINES: usize = 60;
/// A line or a name is cut at so many characters.
const MAX_WIDTH: usize = 2000;

/// Writes the verdict, the findings, what has changed, and each sweep's coverage and scorecard.
pub fn write_report_markdown(mut out: impl Write, report: &Report) -> io::Result<()> {
    let mut pieces = vec![format!("# phasefuzz: {}\n\n", escaped(&status::headline(report)))];
    let mut opening = status::warnings(report);
    opening.extend(status::news(report));
    opening.extend(status::totals(&report.summary));
    opening.push(words(status::completeness(report)));
    pieces.push(block(&Block::List(opening)));
    let findings = findings::sections(report).into_iter().map(findings::with_remark);
    pieces.extend(findings.chain(status::changes(report)).map(|it| section(&it, "##")));
    for (part, coverage) in report.sweeps.iter().zip(status::coverage(report)) {
        pieces.push(format!("## Scorecard of {}\n\n", inline(&content::label(part))));
        let sections = content::scorecard(&part.summary).into_iter().chain([coverage]);
        pieces.extend(sections.map(|it| section(&it, "###")));
    }
    let (mut room, mut left_out) = (MAX_BYTES, 0u64);
    for piece in &pieces {
        if piece.len() <= room {
            room -= piece.len();
            out.write_all(piece.as_bytes())?;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        writeln!(out, "**{} did not fit here; see the HTML.**", counted(left_out, "section"))?;
    }
    out.flush()
}

fn section(Section { title, blocks, is_detail }: &Section, level: &str) -> String {
    let (title, body) = (inline(title), String::from_iter(blocks.iter().map(block)));
    if *is_detail {
        format!("{level} {title}\n\n<details><summary>Show</summary>\n\n{body}</details>\n\n")
    } else {
        format!("{level} {title}\n\n{body}")
    }
}

fn block(block: &Block) -> String {
    let lines: Vec<String> = match block {
        Block::Paragraph(text) => vec![inline(text)],
        Block::List(items) => items.iter().map(|item| format!("- {}", inline(item))).collect(),
        Block::Facts(facts) => {
            facts.iter().map(|(label, value)| format!("- **{label}:** {}", inline(value))).collect()
        }
        Block::Listing(listing) => fenced(listing),
        Block::Sheet(sheet) => table(sheet),
    };
    lines.join("\n") + "\n\n"
}

/// The fence is longer than any run of backticks in the lines, so none of them can close it.
fn fenced(listing: &Listing) -> Vec<String> {
    let lines = Vec::from_iter(listing.first_lines(MAX_LINES).iter().map(|line| clipped(line)));
    let runs = lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len);
    let fence = "`".repeat(runs.max().unwrap_or(0).max(2) + 1);
    let language = match listing.language {
        Language::C => "c",
        Language::Diff => "diff",
        Language::Messages => "text",
    };
    iter::once(format!("{fence}{language}")).chain(lines).chain([fence]).collect()
}

fn table(sheet: &Sheet) -> Vec<String> {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = |align| if align == Align::Right { "--:" } else { "---" }.to_owned();
    let (headings, rules) = sheet.columns.iter().map(|it| (escaped(&it.0), rule(it.1))).unzip();
    let rows = sheet.rows.iter().take(Sheet::MAX_ROWS_IN_TEXT);
    let rows = rows.map(|row| row.iter().map(|cell| inline(&cell.text)).collect());
    let rest = sheet.overflow().map(|rest| format!("\n{rest}"));
    [headings, rules].into_iter().chain(rows).map(line).chain(rest).collect()
}

fn inline(text: &Text) -> String {
    let span = |Span { text, is_code }: &Span| match clipped(text) {
        text if !is_code => escaped(&text),
        // Between backticks nothing can be escaped, and a table's pipe still ends the cell.
        text if text.contains(['`', '|', '<']) || text.trim() != text => {
            format!("<code>{}</code>", escaped(&text))
        }
        text => format!("`{text}`"),
    };
    text.0.iter().map(span).collect()
}

/// Writes as a character reference whatever could begin markup within a line, or a mention.
fn escaped(text: &str) -> String {
    let character = |c| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' | '@' => {
            format!("&#{};", u32::from(c))
        }
        _ => c.to_string(),
    };
    text.chars().map(character).collect()
}

fn clipped(text: &str) -> String {
    text.char_indices().nth(MAX_WIDTH).map_or(text.into(), |(at, _)| format!("{}...", &text[..at]))
}

#[cfg(test)]
mod tests {
    use phasefuzz_harness::scorecard::{Gain, Measure, Shrunk};
    use serde_json::json;

    use super::*;

    fn markdown(report: &Report) -> String {
        let mut bytes = Vec::new();
        write_report_markdown(&mut bytes, report).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn a_summary_that_would_be_too_large_says_what_it_left_out() {
        let finding = json!({
            "id": "a", "kind": "trap", "passes": [], "culprit": "baseline", "count": 1,
            "case": "a.c", "set_up": [], "expected": "", "actual": "", "confirmed": true,
            "reduced": false, "origin": "", "source": format!("{:9000}\n", ';').repeat(100),
        });
        let mut report = Report::of(&[]).unwrap();
        report.summary.findings = vec![serde_json::from_value(finding).unwrap(); 20];
        let text = markdown(&report);
        let left_out = 20 - text.matches("\n## `a`").count();
        assert!(text.len() < 1 << 20 && text.starts_with("# phasefuzz: 20 findings\n"));
        assert!(
            text.ends_with(&format!("**{left_out} sections did not fit here; see the HTML.**\n"))
        );
    }

    #[test]
    fn a_gain_that_has_shrunk_is_announced_and_listed() {
        let mut report = Report::of(&[]).unwrap();
        let gains = &mut report.against.insert(Default::default()).gains;
        gains.programs = 3;
        gains.shrunk.push(Shrunk {
            pass: Some("cse".into()),
            gain: Gain::Alone,
            measure: Measure::Size,
            programs: 2,
            earlier: 0.25,
            now: 0.125,
            worst_program: "a.c".into(),
        });
        let text = markdown(&report);
        assert!(text.contains("0 new findings, 0 fixed, 1 smaller gain."), "{text}");
        assert!(text.contains("| `cse` | alone | size | 25.0% | 12.5% | 2 | `a.c` |"), "{text}");
    }
}
