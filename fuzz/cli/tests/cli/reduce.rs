use crate::sandbox::{Sandbox, repository};

const FAILING: &str = "--passes isel,regalloc,copyprop,dce,layout --fault dce-stores";

fn with_bubble() -> (Sandbox, String) {
    let (sandbox, source) =
        (Sandbox::new(), std::fs::read_to_string(repository("bench/bubble.c")).unwrap());
    sandbox.write("bubble.c", &source);
    (sandbox, source)
}

#[test]
fn a_file_becomes_a_small_case_that_replays_and_reduces_no_further() {
    let (sandbox, source) = with_bubble();
    let finding = &sandbox.json(&format!("reduce bubble.c {FAILING}"), 1)["findings"][0];
    assert_eq!(finding["culprit"], "dce");
    assert!(finding["passes"].as_array().unwrap().len() <= 2, "{finding:#}");
    assert!(finding["source"].as_str().unwrap().lines().count() <= 8, "{finding:#}");
    assert_eq!(sandbox.read("bubble.c"), source);

    let case = finding["case"].as_str().unwrap();
    assert_eq!(sandbox.json(&format!("replay {case}"), 1)["cases"][0]["status"], "fails");
    let again = &sandbox.json(&format!("reduce {case}"), 1)["findings"][0];
    assert_eq!((&again["source"], &again["passes"]), (&finding["source"], &finding["passes"]));
}

#[test]
fn names_and_time_are_the_users_to_choose() {
    let (sandbox, _) = with_bubble();
    let finding = &sandbox.json(&format!("reduce bubble.c {FAILING} --keep-names --time 0s"), 1)["findings"]
        [0];
    assert!(finding["source"].as_str().unwrap().contains("values[j + 1]"), "{finding:#}");
}

#[test]
fn a_program_that_passes_exits_0_and_one_that_cannot_be_judged_2() {
    let (sandbox, _) = with_bubble();
    assert_eq!(sandbox.json("reduce bubble.c --passes dce", 0)["findings"], serde_json::json!([]));
    sandbox.write("bad.c", "int main(void) { int a; return a; }");
    let run = sandbox.run(&format!("reduce bad.c {FAILING}"));
    assert!(run.status == 2 && run.stderr.contains("bad.c:1:"), "{run:#?}");
}
