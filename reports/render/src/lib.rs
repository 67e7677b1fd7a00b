//! The results of phasefuzz for the terminal, and as JSON, Markdown, HTML and JUnit.
//!
//! The `content` of a report is an `outline` of sections and tables, which each format then writes.

mod content;
mod flow;
mod html;
mod json;
mod junit;
mod markdown;
mod measure;
mod outline;
mod passes;
mod run;
mod table;
mod terminal;
mod text;
mod tune;

use std::io::{self, Write};

pub use flow::{TooLargeToDraw, flow_svg, write_flow_dot, write_flow_tables};
pub use html::write_report_html;
pub use json::write_report_json;
pub use junit::write_report_junit;
pub use markdown::write_report_markdown;
pub use measure::write_measurements;
pub use passes::{
    compilation_json, faults_json, passes_json, write_faults, write_passes, write_steps,
};
pub use run::{write_profile, write_statistics, write_tests};
pub use table::{Align, Table};
pub use terminal::{write_reduction, write_replays, write_report, write_sweep};
pub use text::{counted, grouped, printable};
pub use tune::write_tuning;

/// Writes `value` as one JSON object and a newline.
pub fn write_json(mut out: impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
