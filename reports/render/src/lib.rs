//! Tables and JSON for the results of phasefuzz.

mod run;
mod summary;
mod table;
mod text;

use std::io::{self, Write};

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
