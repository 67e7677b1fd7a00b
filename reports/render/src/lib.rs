//! Tables and JSON for the results of phasefuzz.

mod flow;
mod measure;
mod passes;
mod run;
mod summary;
mod table;
mod text;

use std::io::{self, Write};

pub use flow::{TooLargeToDraw, flow_svg, write_flow_dot, write_flow_tables};
pub use measure::write_measurements;
pub use passes::{
    compilation_json, faults_json, passes_json, write_faults, write_passes, write_steps,
};
pub use run::{write_profile, write_statistics, write_tests};
pub use summary::{write_reduction, write_replays, write_sweep};
pub use table::{Align, Table};
pub use text::{counted, grouped, printable};

/// Writes `value` as one JSON object and a newline.
pub fn write_json(mut out: impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
