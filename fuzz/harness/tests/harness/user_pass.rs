//! Passes written in Rust, checked in process.

use phasefuzz_harness::failure::Kind;
use phasefuzz_harness::summary::Finding;
use phasefuzz_harness::user::{Broken, PassCheck};
use tempfile::TempDir;

/// Destroys what the psABI lets it, in every other function: temporaries on entry, and after each
/// call all that the callee might have.
fn wreck_temporaries(assembly: &str) -> String {
    let wreck = |registers: &str| -> String {
        registers.split(' ').map(|register| format!("\tli {register}, 77\n")).collect()
    };
    let (mut output, mut is_chosen) = (String::new(), assembly.len().is_multiple_of(2));
    let mut entry = None;
    for line in assembly.lines() {
        output += &format!("{line}\n");
        if let Some(name) = line.strip_suffix(", @function") {
            (entry, is_chosen) = (Some(name.replace("\t.type ", "") + ":"), !is_chosen);
        } else if is_chosen && entry.as_deref() == Some(line) {
            output += &wreck("t0 t1 t2 t3 t4");
        } else if is_chosen && line.starts_with("\tcall ") {
            output += &wreck("t0 t1 t2 t3 t4 a2 a3 a4 a5 a6 a7");
        }
    }
    output
}

fn findings(check: impl FnOnce(&TempDir) -> Result<(), Broken>) -> Vec<Finding> {
    match check(&TempDir::new().unwrap()) {
        Err(Broken::Findings(findings)) => findings,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_pass_that_keeps_to_the_abi_is_never_blamed_and_ours_stay_right_after_it() {
    let out = TempDir::new().unwrap();
    let check = PassCheck::new("wreck", wreck_temporaries).programs(12).out(out.path());
    let lifting = check.sweep().unwrap().lifting;
    assert!(lifting.changed > 0 && lifting.unlifted * 20 < lifting.lifted, "{lifting:?}");
}

#[test]
fn a_wrong_pass_is_blamed_on_one_line() {
    let swap = |assembly: &str| assembly.replace("\taddw ", "\tsubw ");
    let check = |out: &TempDir| PassCheck::new("swap", swap).programs(1).out(out.path()).sweep();
    let [finding] = &findings(|out| check(out).map(drop))[..] else { panic!("several findings") };
    assert_eq!((&*finding.culprit, &finding.passes[..]), ("swap", &["swap".into()][..]));
    let diff = finding.diff.as_ref().unwrap();
    let changed: Vec<_> = diff.lines().filter(|line| line.starts_with(['-', '+'])).collect();
    assert_eq!(changed, ["-\taddw a0, a1, a0", "+\tsubw a0, a1, a0"]);
}

#[test]
fn a_fuzz_target_reports_a_panic_as_a_crash() {
    let check = PassCheck::new("fragile", |_| panic!("no such opcode"));
    let finding = &findings(|out| check.out(out.path()).fuzz(&[7; 80]))[0];
    assert_eq!(finding.kind, Kind::Crash);
    assert!(finding.actual.ends_with("no such opcode"), "{finding:?}");
}

#[test]
fn a_pass_that_changes_nothing_has_not_been_checked() {
    let result = PassCheck::new("idle", str::to_owned).programs(1).sweep();
    assert!(matches!(result, Err(Broken::Unchecked(_))), "{result:?}");
}
