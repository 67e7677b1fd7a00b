//! A report as JUnit XML. It has a failure or an error exactly when the job fails.

use std::io::{self, Write};
use std::time::Duration;

use phasefuzz_harness::report::{Part, Report};
use phasefuzz_harness::summary::{Finding, PassSummary};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::content::findings::{self, Standing};
use crate::content::{label, status};
use crate::terminal::write_section;
use crate::text::printable;

/// Writes a test for each finding, one for the coverage, and one for each pass that broke nothing.
pub fn write_report_junit(out: impl Write, report: &Report) -> io::Result<()> {
    let mut tests = vec![coverage(report)];
    for (standing, finding) in findings::by_urgency(report) {
        tests.push(finding_test(finding, failure(finding, standing)?));
    }
    let fixed = report.against.iter().flat_map(|against| &against.fixed);
    tests.extend(fixed.map(|finding| finding_test(finding, TestCaseStatus::success())));
    let mut first = TestSuite::new("findings");
    first.add_test_cases(tests);

    let mut junit = quick_junit::Report::new("phasefuzz");
    junit.set_time(Duration::try_from_secs_f64(report.summary.seconds).unwrap_or_default());
    junit.add_test_suite(first).add_test_suites(report.sweeps.iter().map(passes));
    junit.serialize(out).map_err(io::Error::other)
}

fn test(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut test = TestCase::new(printable(name), status);
    test.set_classname(printable(class));
    test
}

fn coverage(report: &Report) -> TestCase {
    let mut result = TestCaseStatus::success();
    if let gaps @ [_, ..] = &report.gaps()[..] {
        result = TestCaseStatus::non_success(NonSuccessKind::Error);
        result.set_message(printable(&gaps.join("; ")));
    }
    let totals = status::totals(&report.summary).into_iter().map(|line| format!("{line}\n"));
    let mut test = test("sweep", "coverage", result);
    test.set_system_out(String::from_iter(totals) + &status::completeness(report));
    test
}

fn finding_test(finding: &Finding, status: TestCaseStatus) -> TestCase {
    test(&format!("{}.findings", finding.subject), &finding.id, status)
}

fn failure(finding: &Finding, standing: Standing) -> io::Result<TestCaseStatus> {
    let mut status = match standing {
        Standing::Known => TestCaseStatus::skipped(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let (section, mut text) = (findings::section(finding), Vec::new());
    let section = findings::with_remark((standing, section));
    write_section(&mut text, &section)?;
    status.set_type(finding.kind.to_string()).set_message(section.title.to_string());
    status.set_description(String::from_utf8_lossy(&text));
    Ok(status)
}

/// A pass that broke a program has its finding for a test. One that changed none was not tested.
fn passes(part: &Part) -> TestSuite {
    let of_pass = |PassSummary { name, effects, .. }: &PassSummary| {
        let mut status = TestCaseStatus::success();
        if effects.changed() == 0 {
            status = TestCaseStatus::skipped();
            status.set_message("it changed no program");
        }
        test(&format!("{}.passes", part.setup.subject), name, status)
    };
    let sound = part.summary.passes.iter().filter(|pass| pass.effects.broke == 0);
    let mut suite = TestSuite::new(label(part).to_string());
    suite.add_test_cases(sound.map(of_pass));
    suite
}
