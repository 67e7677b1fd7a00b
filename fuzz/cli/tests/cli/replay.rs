use std::collections::BTreeSet;
use std::path::Path;

use phasefuzz_harness::back::Fault;
use serde_json::Value;

use crate::sandbox::{Sandbox, repository};
use crate::sweep::SUM;

const CASE: &str = "phasefuzz-out/sweep-0001/dce-dead.c";

/// A sandbox with a case for `dce-stores`, whose comment has been edited.
fn with_case(old: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    sandbox.json("sweep sum.c --passes dce --fault dce-stores --no-reduce", 1);
    let case = sandbox.read(CASE);
    assert!(case.contains(old), "{case}");
    sandbox.write(CASE, case.replace(old, new));
    sandbox
}

#[track_caller]
fn assert_replays(sandbox: &Sandbox, flags: &str, exit: i32, status: &str, detail: &str) {
    let replayed = &sandbox.json(&format!("replay {CASE} {flags}"), exit)["cases"][0];
    assert_eq!(replayed["status"], status, "{replayed:#}");
    assert!(replayed["detail"].as_str().unwrap().contains(detail), "{replayed:#}");
}

fn cases(result: &Value) -> &[Value] {
    result["cases"].as_array().unwrap()
}

#[test]
fn a_case_fails_with_its_fault_and_passes_without_however_it_is_saved() {
    let sandbox = with_case("\n", "\r\n");
    sandbox.write(CASE, format!("\u{feff}{}", sandbox.read(CASE)));
    assert_replays(&sandbox, "", 1, "fails", "recorded order");
    assert_replays(&sandbox, "--no-faults", 0, "passes", "so is the culprit on its saved input");
}

#[test]
fn a_case_keeps_the_core_that_it_was_compiled_for() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    sandbox.write("core.toml", "[latency]\nload = 9\n");
    sandbox.json("sweep sum.c --passes dce --fault dce-stores --no-reduce --core core.toml", 1);
    assert_replays(&sandbox, "", 1, "fails", "recorded order");
    sandbox.write(CASE, sandbox.read(CASE).replace("load = 9", "lode = 9"));
    assert_replays(&sandbox, "", 2, "cannot-run", "lode");
}

#[test]
fn another_kind_of_failure_is_told_apart() {
    assert_replays(
        &with_case(" * kind: ", " * kind: abi\n * was: "),
        "",
        1,
        "fails-differently",
        "recorded",
    );
}

#[test]
fn a_bug_that_is_no_longer_set_up_shows_on_the_saved_input() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", "int g; int main(void) { int x = 1, y = x; x = 2; g = y + x; return g; }");
    let order = "regalloc:all,regstack,copyprop";
    let found = sandbox.json(
        &format!(
            "sweep x.c --passes {order} --orders fixed --no-reduce --fault copyprop-stale-source"
        ),
        1,
    );
    let case = found["findings"][0]["case"].as_str().unwrap();
    sandbox.write(case, sandbox.read(case).replace(order, "copyprop"));
    let replayed = &sandbox.json(&format!("replay {case}"), 1)["cases"][0];
    assert!(replayed["detail"].as_str().unwrap().contains("saved input"), "{replayed:#}");
}

#[test]
fn a_bug_that_moved_shows_under_a_nearby_order() {
    let sandbox = with_case("passes: dce", "passes: isel");
    assert_replays(&sandbox, "", 1, "fails-differently", "nearby order");
}

#[test]
fn a_case_that_cannot_run_does_not_pass() {
    for (old, new, reason) in [
        ("subject: phasefuzz", "subject: llvm", "`llvm`"),
        ("passes: dce", "passes: gone", "no pass `gone`"),
        ("format 1", "format 9", "format 9"),
        ("/* phasefuzz", "/*", "not a case"),
        ("total += i", "total += i / (i - 1)", "no one right answer"),
    ] {
        assert_replays(&with_case(old, new), "", 2, "cannot-run", reason);
    }
}

/// The planted fault that a case in the repository is named for.
fn fault_of(case: &Value) -> &'static Fault {
    let path = Path::new(case["case"].as_str().unwrap());
    Fault::named(path.file_stem().unwrap().to_str().unwrap()).unwrap()
}

/// Whether `finding` has the rule of its fault as the guilty one, or among those that set it up.
fn names_its_rule(finding: &Value) -> bool {
    let fault = fault_of(finding);
    let is_planted = |pass: &Value, rule: &Value| {
        pass.as_str().unwrap().split(':').next() == Some(fault.site) && rule.as_str() == fault.rule
    };
    let mut set_up = finding["set_up"].as_array().unwrap().iter();
    is_planted(&finding["culprit"], &finding["rule"])
        || set_up.any(|it| is_planted(&it["pass"], &it["rule"]))
}

#[test]
fn every_planted_fault_has_a_case_that_fails_and_is_blamed_on_its_rule() {
    let result =
        Sandbox::new().json(&format!("replay '{}'", repository("reports/cases/planted")), 1);
    let failing = cases(&result).iter().filter(|case| case["status"] == "fails");
    let failing: BTreeSet<&str> = failing.map(|case| fault_of(case).name).collect();
    let without: Vec<_> =
        Fault::all().map(|it| it.name).filter(|it| !failing.contains(it)).collect();
    assert!(
        without.is_empty(),
        "no case fails for {without:?}; docs/cases.md says how to make one"
    );

    let findings = result["findings"].as_array().unwrap();
    let in_passes: Vec<_> = findings.iter().filter(|it| fault_of(it).rule.is_some()).collect();
    let missed: Vec<_> =
        in_passes.iter().filter(|it| !names_its_rule(it)).map(|it| &it["case"]).collect();
    assert!(missed.len() * 20 <= in_passes.len(), "blame missed more than 5%: {missed:?}");
}

#[test]
fn every_case_passes_on_the_compiler_as_it_is() {
    let cases = repository("reports/cases");
    Sandbox::new().json(&format!("replay --no-faults '{cases}/planted' '{cases}/real'"), 0);
}
