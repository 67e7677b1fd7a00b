//! A user's passes, given as commands.

use std::collections::HashSet;

use serde_json::json;

use crate::sandbox::Sandbox;

const SWAP: &str = "--pass-cmd 'swap=sed s/addw/subw/'";
/// It is correct, and changes only the function `add`.
const PAD: &str = r#"--pass-cmd 'pad=sed "s/^add:/add: nop/"'"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.c",
        "int add(int a, int b) { return a + b; }
        int main(void) { int n = 1; while (n < 9) n = add(n, n); return n - 16; }",
    );
    sandbox
}

#[test]
fn a_case_names_its_pass_and_never_runs_it() {
    let sandbox = sandbox();
    let finding = &sandbox.json(&format!("sweep t.c {SWAP}"), 1)["findings"][0];
    assert_eq!((&finding["passes"], &finding["function"]), (&json!(["swap"]), &json!("main")));
    let case = finding["case"].as_str().unwrap();
    let alone = sandbox.run(&format!("replay {case}"));
    assert!(alone.status == 2 && alone.stdout.contains("--pass-cmd 'swap=COMMAND'"), "{alone:?}");
    sandbox.json(&format!("replay {case} {SWAP}"), 1);
    sandbox.json(&format!("reduce {case} {SWAP}"), 1);
    sandbox.json(&format!("replay {case} --pass-cmd swap=cat"), 0);
}

#[test]
fn a_pass_that_changes_nothing_costs_later_ones_nothing_and_is_not_all_clear() {
    let sandbox = sandbox();
    let compiled =
        |order| sandbox.run(&format!("cc t.c --pass-cmd id=cat --passes {order}")).stdout;
    assert_eq!(compiled("id,mem2reg,id,ipra,id,dce"), compiled("mem2reg,ipra,dce"));
    assert_ne!(compiled("id,mem2reg,id,ipra,id,dce"), compiled("id"));
    sandbox.json("sweep t.c --pass-cmd id=cat --passes id,regalloc", 2);
    assert_eq!(sandbox.run(&format!("sweep t.c {PAD} --passes regalloc")).status, 2);
}

#[test]
fn facts_in_comments_let_a_later_cc_do_as_well_as_on_the_c() {
    let sandbox = sandbox();
    assert_eq!(sandbox.run("cc t.c --emit facts -o t.s").status, 0);
    assert_eq!(sandbox.run("cc t.s -O1").stdout, sandbox.run("cc t.c -O1").stdout);
}

#[test]
fn what_the_pass_printed_is_what_is_measured() {
    let sandbox = sandbox();
    let rows = &sandbox.json(&format!("measure t.c {PAD}"), 0)["rows"];
    let count = |row: usize, key: &str| rows[row][key].as_u64().unwrap();
    assert_eq!(count(1, "static"), count(0, "static") + 1);
    assert_eq!(count(1, "dynamic"), count(0, "dynamic") + 4);
    assert_eq!(sandbox.json(&format!("cc t.c {PAD}"), 0)["steps"][0]["after"], rows[1]["static"]);
    sandbox.json(&format!("test t.c {PAD}"), 0);
    sandbox.json(&format!("test t.c {SWAP} --fuel 100000"), 1);
}

#[test]
fn each_distinct_input_is_sent_once_but_for_a_sample() {
    let sandbox = sandbox();
    sandbox.write(
        "log.sh",
        "tee \"$TMPDIR/in\" | sed 's/^add:/add: nop/'; cksum < \"$TMPDIR/in\" >> log",
    );
    let args = "sweep t.c --pass-cmd 'pad=sh log.sh' --passes pad,regalloc,copyprop,dce,isel";
    let summary = sandbox.json(args, 0);
    assert_eq!((&summary["orders"], &summary["complete"]), (&json!(326), &json!(true)));
    let log = sandbox.read("log");
    let (sent, distinct) = (log.lines().count(), log.lines().collect::<HashSet<_>>().len());
    assert!(distinct > 10 && sent <= distinct + distinct / 4 + 1, "{sent} for {distinct}");
}

#[test]
fn each_way_of_failing_is_reported_as_what_it_is() {
    let sandbox = sandbox();
    for (script, kind, sign) in [
        ("exit 3", "crash", "status 3"),
        ("kill -SEGV $$", "crash", "SIGSEGV"),
        ("sed s/addw/addd/", "invalid-code", "addd"),
        ("sed /^add:/d", "invalid-code", "add"),
        ("true", "invalid-code", "no assembly"),
        ("cat; echo x$$:", "nondeterministic", "two"),
    ] {
        sandbox.write("p.sh", format!("echo last words >&2; {script}"));
        let summary =
            sandbox.json("sweep t.c --pass-cmd 'p=sh p.sh' --passes p,dce --no-reduce", 1);
        let [finding] = &summary["findings"].as_array().unwrap()[..] else { panic!("{summary}") };
        assert_eq!((&finding["kind"], &finding["culprit"]), (&json!(kind), &json!("p")));
        assert!(finding["actual"].as_str().unwrap().contains(sign), "{finding}");
        assert_eq!(finding["stderr"], "$ sh p.sh\nlast words");
    }
}

#[test]
fn a_pass_that_hangs_is_waited_for_on_few_inputs() {
    let sandbox = sandbox();
    sandbox.write("p.sh", "echo >> log; sleep 60");
    let args = "sweep t.c --pass-cmd 'p=sh p.sh' --timeout 200ms --no-reduce --jobs 1";
    let summary = sandbox.json(args, 1);
    assert_eq!((&summary["findings"][0]["kind"], &summary["errors"]), (&json!("hang"), &json!([])));
    assert!(sandbox.read("log").lines().count() <= 2);
}

#[test]
fn what_the_simulator_lacks_is_no_finding_and_not_all_clear() {
    let summary = sandbox().json("sweep t.c --pass-cmd 'p=sed s/addw/clmul/' --passes p,dce", 2);
    assert_eq!((&summary["findings"], &summary["complete"]), (&json!([]), &json!(false)));
}

#[test]
fn the_coverage_counts_the_functions_that_stay_as_text() {
    let atomic = r#"--pass-cmd 'p=sed "s/^add:/add: fence/"'"#;
    let summary = sandbox().json(&format!("sweep t.c {atomic} --passes p --score-every 0"), 0);
    assert_eq!(summary["lifting"], json!({ "lifted": 1, "changed": 0, "unlifted": 1 }));
}

#[test]
fn a_wrong_set_up_is_refused() {
    let sandbox = sandbox();
    for (args, hint) in [
        ("--pass-cmd cat", "a name and a command"),
        ("--pass-cmd dce=cat", "`mydce`"),
        ("--pass-cmd a,b=cat", "cannot name a pass"),
        ("--pass-cmd p=no-such-command", "on PATH"),
        ("--pass-cmd p=cat --pass-cmd p=tac", "two passes"),
        ("--pass-cmd mine=cat --passes mien", "nearest is `mine`"),
        ("--pass-cmd p=cat --passes p:x=1", "no parameters"),
    ] {
        let run = sandbox.run(&format!("sweep t.c {args}"));
        assert!(run.status == 2 && run.stderr.contains(hint), "{run:?}");
    }
}
