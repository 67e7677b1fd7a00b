use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const FOUR: &str = "--passes regalloc,copyprop,dce,isel";

pub const SUM: &str = r#"#include <stdio.h>
int total;
int main(void) {
    int count;
    if (scanf("%d", &count) != 1) count = 5;
    for (int i = 1; i <= count; i++) total += i;
    printf("%d\n", total);
}
"#;

fn with_sum() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    sandbox
}

fn strings<'a>(findings: &'a Value, key: &str) -> Vec<&'a str> {
    findings.as_array().unwrap().iter().map(|finding| finding[key].as_str().unwrap()).collect()
}

#[test]
fn each_kind_of_orders_is_counted() {
    let sandbox = with_sum();
    for (flags, orders) in [
        ("", json!(65)),
        ("--depth 2", json!(17)),
        ("--require dce", json!(49)),
        ("--prefix layout --orders all", json!(65)),
        ("--off isel", json!(16)),
        ("--on regalloc:all", json!(326)),
        ("--orders fixed", json!(5)),
        ("--iter 3", json!(13)),
        ("--orders closure", Value::Null),
    ] {
        let result = sandbox.json(&format!("sweep sum.c {FOUR} {flags}"), 0);
        assert_eq!((&result["orders"], &result["complete"]), (&orders, &json!(true)), "{flags}");
    }
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let sandbox = with_sum();
    let [one, four] = [1, 4].map(|jobs| {
        let flags =
            format!("--random 16 --size 40 --seed 3 --fault dce-stores --no-reduce -j {jobs}");
        let mut result = sandbox.json(&format!("sweep sum.c {FOUR} {flags} --out out{jobs}"), 1);
        result["seconds"].take();
        result.to_string().replace(&format!("out{jobs}"), "out")
    });
    assert_eq!(one, four);
}

#[test]
fn a_bad_program_is_skipped_and_never_blamed_on_a_pass() {
    let sandbox = with_sum();
    sandbox.write("more/again.c", SUM);
    sandbox.write("more/overflow.c", "int main(void) {\n int x = 2147483647;\n return x + 1; }");
    sandbox.write("more/typo.c", "int main(void) { retrun 0; }");
    let result = sandbox.json(&format!("sweep . {FOUR}"), 0);
    assert_eq!(
        [&result["programs"], &result["skipped"], &result["complete"]],
        [&json!(2), &json!(2), &json!(false)]
    );
    assert!(strings(&result["notes"], "reason")[0].contains("overflow.c:3"), "{result:#}");
    sandbox.json(&format!("sweep . {FOUR} --require-complete"), 2);
    sandbox.json(&format!("sweep more {FOUR}"), 2);
}

#[test]
fn a_sweep_of_nothing_is_no_all_clear() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/notes.txt", "");
    for args in ["sweep empty", "sweep missing.c", "sweep --random 0"] {
        assert_eq!(sandbox.run(args).status, 2, "{args}");
    }
}

#[test]
fn a_budget_cuts_at_a_whole_level() {
    let result = with_sum().json(&format!("sweep sum.c {FOUR} --max-states 6"), 0);
    assert_eq!(
        [&result["states"], &result["orders"], &result["complete"]],
        [&json!(6), &json!(5), &json!(false)]
    );
}

#[test]
fn a_finding_is_reduced_blamed_and_saved_with_its_input() {
    let sandbox = with_sum();
    sandbox.write("sum.c.stdin", "7\n");
    let result = sandbox.json(&format!("sweep sum.c {FOUR} --fault dce-stores"), 1);
    let [finding] = &result["findings"].as_array().unwrap()[..] else { panic!("{result:#}") };
    assert_eq!(
        [&finding["culprit"], &finding["rule"], &finding["passes"]],
        [&json!("dce"), &json!("dead"), &json!(["dce"])]
    );
    assert!(finding["diff"].as_str().unwrap().contains("\n-    sd"), "{finding:#}");
    let case = finding["case"].as_str().unwrap();
    assert!(finding["source"].as_str().unwrap().len() < SUM.len() / 2);
    assert!(sandbox.read(&format!("{case}.unreduced")).contains(" * stdin: 7\\n\n"));
    assert_eq!(sandbox.read("sum.c"), SUM);
    assert_eq!(sandbox.json(&format!("replay {case}"), 1)["cases"][0]["status"], "fails");
}

#[test]
fn three_faults_are_three_findings() {
    let sandbox = Sandbox::new();
    let body = "signed char c = big; int k = c; int x = big, y = x; x = 2; return k / 8 + y / x;";
    sandbox.write("x.c", format!("int big = 1000; int main(void) {{ {body} }}"));
    let faults = "--fault copyprop-stale-source,dce-stores,storefwd-no-narrowing";
    let passes = "--passes regalloc:all,regstack,isel,copyprop,dce,storefwd";
    let result = sandbox.json(&format!("sweep x.c --no-reduce {passes} {faults}"), 1);
    assert_eq!(strings(&result["findings"], "culprit"), ["copyprop", "dce", "storefwd"]);
}

#[test]
fn faults_that_also_fail_together_are_still_one_finding_each() {
    let faults = "--fault copyprop-stale-source,dce-stores,storefwd-no-narrowing";
    let passes = "--passes isel,regalloc,copyprop,dce,layout,regstack,storefwd,constfold";
    let result = Sandbox::new()
        .json(&format!("sweep --random 100 --seed 1 --no-reduce {passes} {faults}"), 1);
    assert_eq!(strings(&result["findings"], "culprit"), ["copyprop", "dce", "storefwd"]);
}

#[test]
fn a_later_sweep_leaves_an_earlier_ones_results() {
    let sandbox = with_sum();
    sandbox.json("sweep sum.c --passes dce --fault dce-stores --no-reduce", 1);
    let case = sandbox.read("phasefuzz-out/sweep-0001/dce-dead.c");
    assert_eq!(sandbox.json("sweep . --passes dce", 0)["programs"], 1);
    assert_eq!(sandbox.read("phasefuzz-out/sweep-0001/dce-dead.c"), case);
    assert!(sandbox.read("phasefuzz-out/sweep-0002/summary.json").contains(r#""findings": []"#));
}

#[test]
fn fail_fast_stops_at_the_first_failing_program() {
    let result = with_sum().json(
        "sweep sum.c --random 1000 --passes dce --fault dce-stores --fail-fast --no-reduce",
        1,
    );
    assert_eq!([&result["programs"], &result["complete"]], [&json!(1), &json!(false)]);
}

#[test]
fn a_mistyped_name_gets_the_nearest() {
    let sandbox = Sandbox::new();
    for (args, nearest) in
        [("sweep --passes copyprob", "`copyprop`"), ("sweep --fault dce-store", "`dce-stores`")]
    {
        let run = sandbox.run(args);
        assert!(run.status == 2 && run.stderr.contains(nearest), "{run:#?}");
    }
}
