//! Other people's compilers. Here they are shell scripts around our own `cc`.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repository};

const SQUARE: &str = "int square(int x) { return x * x; }\nint main(void) { return square(5); }\n";
const MYCC: &str = "--cc 'sh mycc.sh {in} {out}'";

/// A compiler that does `mischief` after it has compiled any program that multiplies.
fn misbehaving(mischief: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("square.c", SQUARE);
    let script =
        format!("phasefuzz cc \"$1\" -o \"$2\"\nif grep -q mulw \"$2\"; then {mischief}\nfi\n");
    sandbox.write("mycc.sh", script);
    sandbox
}

#[track_caller]
fn only_finding(result: &Value) -> &Value {
    assert_eq!(result["findings"].as_array().unwrap().len(), 1, "{result:#}");
    &result["findings"][0]
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn each_way_of_failing_is_reported_as_what_it_is() {
    let ways = [
        ("echo busy >&2; sleep 30", "hang", "timed out after 1s", "busy"),
        ("echo dying >&2; kill -SEGV $$", "crash", "killed by SIGSEGV", "dying"),
        ("yes", "crash", "flooded its output", ""),
        ("yes >\"$2\"", "crash", "flooded its output", ""),
        (
            "echo 'error: no \x1b[2J' >&2; exit 1",
            "rejected",
            "status 1: error: no  [2J",
            "error: no",
        ),
        ("echo 'internal compiler error' >&2; exit 1", "crash", "internal compiler", "internal"),
        ("rm \"$2\"", "rejected", "wrote no file", ""),
        ("sed -i s/mulw/mull/ \"$2\"", "invalid-code", "unknown instruction `mull`", ""),
        ("echo \"label$$:\" >>\"$2\"", "nondeterministic", "it gave two", ""),
    ];
    for (mischief, kind, actual, stderr) in ways {
        let sandbox = misbehaving(mischief);
        let timeout = if kind == "hang" { "1s" } else { "1m" };
        let result =
            sandbox.json(&format!("sweep square.c {MYCC} --timeout {timeout} --no-reduce"), 1);
        let finding = only_finding(&result);
        assert_eq!(finding["kind"], kind, "{mischief}: {finding:#}");
        assert!(text(&finding["actual"]).contains(actual), "{mischief}: {finding:#}");
        let (command, said) = text(&finding["stderr"]).split_at("$ sh mycc.sh in.c out.s".len());
        assert!(command == "$ sh mycc.sh in.c out.s" && said.contains(stderr), "{finding:#}");
        assert_eq!(sandbox.leftovers(), 0);
    }
}

#[test]
fn a_pass_that_hangs_is_not_waited_for_in_every_order() {
    let sandbox = misbehaving("case $3 in *slow*) echo >>waits; sleep 30; esac");
    let cc = "--cc 'sh mycc.sh {in} {out} {passes}' --passes a,b,c,slow --timeout 1s";
    let result = sandbox.json(&format!("sweep square.c {cc} --no-reduce -j1"), 1);
    assert_eq!(only_finding(&result)["id"], "slow-hang");
    assert_eq!(sandbox.read("waits").lines().count(), 2);
}

#[test]
fn a_compiler_that_is_wrong_only_once_gives_two_results() {
    let sandbox = misbehaving("[ -e done ] || sed -i s/mulw/addw/ \"$2\"; touch done");
    sandbox.write("a.c", "int main(void) { return 0; }");
    let result = sandbox.json(&format!("sweep a.c square.c {MYCC} --no-reduce -j1"), 1);
    assert_eq!(only_finding(&result)["kind"], "nondeterministic");
}

#[test]
fn what_the_simulator_lacks_is_no_finding_and_no_all_clear() {
    let sandbox = misbehaving("sed -i s/mulw/clmul/ \"$2\"");
    let result = sandbox.json(&format!("sweep square.c {MYCC}"), 2);
    assert_eq!((&result["findings"], &result["skipped"]), (&json!([]), &json!(1)));
    assert!(text(&result["notes"][0]["reason"]).contains("beyond the simulator"));
}

#[test]
fn a_wrong_set_up_is_one_error() {
    let sandbox = misbehaving(":");
    let set_ups = [
        ("--cc 'no-such-compiler {in}'", "cannot run `no-such-compiler {in}`"),
        ("--cc 'cat {in}'", "int main(void) { return 42; }"),
        (&format!("{MYCC} --run 'false {{out}}'"), "ends with exit status 1\n  $ false out.s"),
        (&format!("{MYCC} --toggle=-x"), "{flags}"),
        ("--cc 'phasefuzz cc {in} --passes {passes}' --passes dce,dec", "`dec` fails on a trivial"),
        (&format!("{MYCC} --no-reference"), "nothing to compare"),
        ("--subject lvm", "the nearest is `llvm`"),
        ("--run '{out}'", "goes with --cc"),
    ];
    for (options, message) in set_ups {
        let run = sandbox.run(&format!("sweep square.c {options}"));
        assert!(run.status == 2 && run.stderr.contains(message), "{options}: {run:#?}");
    }
    sandbox
        .write("phasefuzz.toml", "subjects.mine = { extends = 'gcc', tools.gcc.program = 'none' }");
    assert!(sandbox.run("sweep --subject mine").stderr.contains("package gcc-riscv64-linux-gnu"));
    assert!(!sandbox.path("phasefuzz-out").exists());
}

#[test]
fn a_case_is_reduced_and_replays_only_on_its_compiler() {
    let sandbox = misbehaving("sed -i s/mulw/addw/ \"$2\"");
    let result = sandbox.json(&format!("sweep square.c {MYCC}"), 1);
    let finding = only_finding(&result);
    assert!(text(&finding["source"]).len() < SQUARE.len(), "{finding:#}");
    let case = text(&finding["case"]);
    let (compiling, _) = text(&finding["command"]).split_once("&&").unwrap();
    let by_hand = format!("cd $(dirname {case}) && {compiling} && grep -q addw *.0.s");
    assert_eq!(sandbox.shell(&by_hand).status, 0, "{by_hand}");
    assert_eq!(finding["replay_options"], MYCC);
    let status = |options: &str| sandbox.run(&format!("replay {case} {options}")).status;
    assert_eq!([status(""), status(MYCC), status("--cc 'phasefuzz cc {in}'")], [2, 1, 0]);
}

#[test]
fn a_case_cannot_give_a_compiler_options_or_a_shell_words() {
    let sandbox = misbehaving(":");
    for (pass, cc) in [
        ("-o=made", "phasefuzz cc {in} {passes}"),
        ("a>made", "sh -c \"phasefuzz cc {in}; : {passes}\""),
    ] {
        let header =
            format!("/* phasefuzz case, format 1\n * subject: cc.x\n * passes: {pass}\n */");
        sandbox.write("case.c", header + SQUARE);
        assert_eq!(sandbox.run(&format!("replay case.c --cc '{cc}'")).status, 2);
        assert!(!sandbox.path("made").exists());
    }
}

#[test]
fn every_combination_of_flags_and_order_of_passes_is_one_command() {
    let sandbox = misbehaving(":");
    let cc =
        "--cc 'phasefuzz cc {in} --passes {passes} {flags}' --toggle=--on=jumps --toggle=--iter=2";
    let result = sandbox.json(&format!("sweep square.c {cc} --passes regalloc,copyprop"), 0);
    assert_eq!((&result["orders"], &result["complete"]), (&json!(4 * 5), &json!(true)));
    let idle = "--cc 'sh mycc.sh {in} {out} {passes}' --passes a,b";
    assert_eq!(sandbox.run(&format!("sweep square.c {idle}")).status, 2);
}

#[test]
fn several_compilers_keep_their_findings_apart() {
    let sandbox = misbehaving("sed -i s/mulw/$3/ \"$2\"");
    let all = ["addw", "mulw", "subw"]
        .map(|op| format!("--cc 'sh mycc.sh {{in}} {{out}} {op}'"))
        .join(" ");
    let result = sandbox.json(&format!("sweep square.c {all} --no-reduce"), 1);
    let subjects: Vec<_> =
        result["findings"].as_array().unwrap().iter().map(|it| &it["subject"]).collect();
    assert_eq!(subjects, ["cc.mycc.sh", "cc.mycc.sh.3"]);
}

/// Its IR is C, to which `a` adds a variable and `b` only a line that is ignored. When they share a
/// process, they break the program.
const STAGED: &str = r#"
[subjects.toy]
front = "cat"
pass = "sh -c 'cat {in}; case {pass} in a) echo int a\\;;; b) echo //$$; esac'"
together = "sh -c 'cat {in}; case {passes} in *a*b*) echo int broken = 1\\;; esac'"
back = "phasefuzz cc {in}"
suffix = "c"
ignore = ["//"]
passes = ["a", "b"]
"#;

#[test]
fn staged_orders_meet_and_whole_ones_also_run_in_one_process() {
    let sandbox = Sandbox::new();
    sandbox.write("phasefuzz.toml", STAGED);
    sandbox.write("p.c", "int broken;\nint main(void) { return broken; }\n");
    let result = sandbox.json("sweep p.c --subject toy --no-reduce", 1);
    assert_eq!([&result["orders"], &result["states"]], [5, 2]);
    let finding = only_finding(&result);
    assert_eq!(finding["passes"], json!(["in-one-process", "a", "b"]));
    let case = text(&finding["case"]);
    assert!(sandbox.read(&format!("{case}.after.ir")).contains("broken = 1"));
    assert_eq!(sandbox.run(&format!("replay {case} --subject toy")).status, 1);
}

#[test]
fn a_course_has_its_own_declarations_and_runtime() {
    let sandbox = Sandbox::new();
    sandbox.write("course.h", "void show(int n);\n");
    sandbox.write("course.c", "#include <stdio.h>\nvoid show(int n) { printf(\"%d\\n\", n); }\n");
    sandbox.write("course.s", ".globl show\nshow: addi a0, a0, 48\ntail putchar\n");
    sandbox.write("p.c", "int main(void) { int x = 3, unused = 4; show(x * x); return 0; }\n");
    // It knows `show` by heart, and takes no declaration of it.
    let script = "! grep -q 'void show' \"$1\" && phasefuzz cc -std=c89 \"$1\" | sed s/mulw/$2/";
    sandbox.write("mycc.sh", script);
    let sweep = |op, runtime, status| {
        sandbox.json(
            &format!("sweep p.c --cc 'sh mycc.sh {{in}} {op}' --prelude course.h --link {runtime}"),
            status,
        )
    };
    assert_eq!(sweep("mulw", "course.c", 0)["unconfirmed"], 0);
    assert_eq!(sweep("mulw", "course.s", 0)["unconfirmed"], 1);
    assert_eq!(only_finding(&sweep("addw", "course.s", 1))["confirmed"], false);
    assert!(!text(&only_finding(&sweep("addw", "course.c", 1))["source"]).contains("unused"));
    assert_eq!(sandbox.json("sweep p.c --prelude course.h --link course.c -O1", 0)["programs"], 1);
}

#[test]
fn another_simulator_runs_the_programs() {
    let run = "--run 'phasefuzz run {out}'";
    let sandbox = misbehaving("sed -i s/mulw/addw/ \"$2\"");
    let result = sandbox.json(&format!("sweep square.c {MYCC} {run} --no-reduce"), 1);
    assert_eq!(only_finding(&result)["actual"], "exit status 10");
    let program = repository("fixed17");
    assert_eq!(
        sandbox.json(&format!("test '{program}' --cc 'phasefuzz cc {{in}}' {run}"), 0)["passed"],
        17
    );
}

#[test]
fn nothing_outlives_an_interrupt() {
    let sandbox = misbehaving(
        "sleep 300 & echo $! >child.tmp; mv child.tmp child; touch \"$TMPDIR/own\"; wait",
    );
    let mut command = sandbox.command(&format!("sweep square.c {MYCC} --timeout 5m"));
    let mut sweep = command.stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path("child").exists() {
        assert!(sweep.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(10));
    }
    // A shell's background job, as this test may be, ignores SIGINT.
    assert_eq!(sandbox.shell(&format!("kill -TERM {}", sweep.id())).status, 0);
    assert_eq!(sweep.wait().unwrap().signal(), Some(15));
    assert_eq!(sandbox.leftovers(), 0);
    assert_child_is_gone(&sandbox);
}

#[test]
fn nothing_outlives_a_sweep_even_in_a_session_of_its_own() {
    let sandbox = misbehaving("[ -e child ] || { setsid sleep 300 & echo $! >child; sleep 0.2; }");
    assert_eq!(sandbox.run(&format!("sweep square.c {MYCC}")).status, 0);
    assert_child_is_gone(&sandbox);
}

#[track_caller]
fn assert_child_is_gone(sandbox: &Sandbox) {
    let wait = "for _ in $(seq 99); do grep -q '^State:.[RS]' /proc/$(cat child)/status || exit 0; sleep 0.1; done; exit 1";
    assert_eq!(sandbox.shell(wait).status, 0);
}
