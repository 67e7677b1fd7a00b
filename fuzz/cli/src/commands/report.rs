//! `phasefuzz report`

use std::path::{Path, PathBuf};
use std::{fs, io, slice};

use anyhow::{Context, ensure};
use phasefuzz_harness::back::Faults;
use phasefuzz_harness::choice::Choice;
use phasefuzz_harness::files::FileError;
use phasefuzz_harness::replay::replay;
use phasefuzz_harness::report::{Recorded, Report};
use phasefuzz_harness::summary::Finding;
use phasefuzz_render as render;
use phasefuzz_store as store;

use crate::exit::{Exit, warn};
use crate::options::{JobsOption, SubjectOptions, VerdictOptions};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasefuzz report phasefuzz-out --html report.html
  phasefuzz report tonight/shard-* --against last-night --known known.txt")]
pub struct Args {
    /// A sweep's folder; an --out folder, for its newest sweep; or a folder of such folders
    #[arg(value_name = "DIR", default_value = phasefuzz_harness::results::DEFAULT_FOLDER)]
    folders: Vec<PathBuf>,

    /// Compare with these earlier results, and replay their findings to see which are fixed
    #[arg(long, value_name = "DIR")]
    against: Vec<PathBuf>,

    /// Write the report as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Write the report as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,

    /// Write the findings as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    jobs: JobsOption,

    #[command(flatten)]
    subjects: SubjectOptions,

    #[command(flatten)]
    verdict: VerdictOptions,
}

type Writer = fn(&mut Vec<u8>, &Report) -> io::Result<()>;

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let known = args.verdict.known()?;
    let recorded = read(&args.folders)?;
    let mut report = Report::of(&recorded)?;
    if !args.against.is_empty() {
        let earlier = earlier_report(&args.against, &recorded)?;
        let choice = args.subjects.choice()?;
        args.jobs.install(|| compare(&mut report, &earlier, &choice))??;
        carry_on(&mut report, &recorded).context(
            "the earlier findings that still fail cannot be kept for the next comparison",
        )?;
    }
    report.judge_by(&known, args.verdict.require_complete);
    let formats: [(_, Writer); 3] = [
        (&args.html, |out, report| render::write_report_html(out, report)),
        (&args.markdown, |out, report| render::write_report_markdown(out, report)),
        (&args.junit, |out, report| render::write_report_junit(out, report)),
    ];
    for (path, write) in formats {
        let Some(path) = path else { continue };
        let mut bytes = Vec::new();
        write(&mut bytes, &report)?;
        // In place, since it may be a device, or a file that the CI system has made.
        fs::write(path, bytes).map_err(FileError::during("write", path))?;
    }
    if args.json {
        render::write_report_json(io::stdout().lock(), &report)?;
    } else {
        render::write_report(io::stdout().lock(), &report)?;
    }
    Ok(Exit::for_report(&report))
}

fn read(folders: &[PathBuf]) -> anyhow::Result<Vec<Recorded>> {
    let mut recorded = Vec::new();
    for folder in folders {
        recorded.extend(store::read_all(folder)?);
    }
    Ok(recorded)
}

/// The report of `folders`, with the findings that were carried into them.
fn earlier_report(folders: &[PathBuf], later: &[Recorded]) -> anyhow::Result<Report> {
    let recorded = read(folders)?;
    let mut report = Report::of(&recorded)?;
    let real = |path: &Path| fs::canonicalize(path).ok();
    for Recorded { folder, .. } in &recorded {
        ensure!(
            later.iter().all(|other| real(&other.folder) != real(folder)),
            "{} would be compared with itself; give --against the folder of an earlier sweep",
            folder.display()
        );
        store::carried_in(folder)?.into_iter().for_each(|finding| report.carry(finding));
    }
    for gap in report.gaps() {
        warn(format!("in the earlier results, {gap}"));
    }
    Ok(report)
}

fn compare(report: &mut Report, earlier: &Report, choice: &Choice) -> anyhow::Result<()> {
    let build = store::this_build()?;
    if report.sweeps.iter().any(|part| part.setup.build != build) {
        warn("cases are replayed by this build of phasefuzz, which did not make all the results");
    }
    report.compare(earlier, |finding: &Finding, with_faults: bool| {
        let choice = Choice { faults: (!with_faults).then_some(Faults::NONE), ..choice.clone() };
        replay(slice::from_ref(&PathBuf::from(&finding.case)), &choice).cases.remove(0)
    });
    Ok(())
}

/// Each shard gets a copy, so that a finding outlives the loss of any of them.
fn carry_on(report: &mut Report, recorded: &[Recorded]) -> Result<(), FileError> {
    for finding in report.carried_findings() {
        for Recorded { folder, .. } in recorded.iter().rev() {
            *finding = store::carry(finding, folder)?;
        }
    }
    Ok(())
}
