//! Exit statuses, and the last words of a command that fails.

use std::io::{self, Write};
use std::process::ExitCode;

use phasefuzz_harness::report::{Report, Verdict};
use phasefuzz_harness::summary::Summary;
use phasefuzz_harness::tune::Tuning;
use phasefuzz_render::printable;

/// How the process ends.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Exit(pub u8);

impl Exit {
    /// Nothing was found.
    pub const CLEAN: Exit = Exit(0);
    /// There are findings or failed tests.
    pub const FOUND: Exit = Exit(1);
    /// Bad usage or input, or a check that means nothing.
    pub const UNUSABLE: Exit = Exit(2);
    /// What a shell reports for a process whose reader went away: 128 plus `SIGPIPE`.
    const CLOSED_PIPE: Exit = Exit(141);

    /// The status for `summary`, whose errors are reported on the way.
    pub fn for_summary(summary: &Summary, must_be_complete: bool) -> Exit {
        report_errors(&summary.errors);
        let is_unusable = summary.means_nothing() || !summary.errors.is_empty();
        match summary.findings.is_empty() {
            false => Exit::FOUND,
            true if is_unusable || (must_be_complete && !summary.complete) => Exit::UNUSABLE,
            true => Exit::CLEAN,
        }
    }

    /// The status for `report`, whose errors are reported on the way.
    pub fn for_report(report: &Report) -> Exit {
        report_errors(&report.summary.errors);
        match report.verdict() {
            Verdict::Clean => Exit::CLEAN,
            Verdict::Found(_) => Exit::FOUND,
            Verdict::Inconclusive(_) => Exit::UNUSABLE,
        }
    }

    /// The status for `tuning`, whose errors are reported on the way.
    pub fn for_tuning(tuning: &Tuning) -> Exit {
        report_errors(&tuning.errors);
        let is_whole = tuning.skipped.is_empty() && tuning.errors.is_empty();
        match tuning.findings.is_empty() {
            false => Exit::FOUND,
            true if is_whole => Exit::CLEAN,
            true => Exit::UNUSABLE,
        }
    }

    /// Reports `error` and gives `status`. A closed pipe is the reader's choice, so it is silent.
    pub fn after_error(error: &anyhow::Error, status: Exit) -> Exit {
        let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
        if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return Exit::CLOSED_PIPE;
        }
        // Errors of files name their path, so a bare one is that of our own streams.
        let doing = if error.is::<io::Error>() { "cannot write the output: " } else { "" };
        let message = format!("{doing}{error:#}");
        // A compiler diagnostic arrives with its own heading.
        let heading = if message.starts_with("error") { "" } else { "error: " };
        complain(&format!("{heading}{message}"));
        status
    }
}

/// Says something that does not change the status.
pub fn warn(message: impl ToString) {
    complain(&format!("warning: {}", printable(&message.to_string())));
}

fn report_errors(errors: &[String]) {
    for error in errors {
        complain(&format!("error: phasefuzz itself is at fault: {}", printable(error)));
    }
}

/// Prints `message`, whose paths and excerpts may hold anything, on standard error.
pub fn complain(message: &str) {
    let lines: Vec<String> = message.trim_end().lines().map(printable).collect();
    // With stderr closed too, the status is all that is left to report with.
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit.0)
    }
}
