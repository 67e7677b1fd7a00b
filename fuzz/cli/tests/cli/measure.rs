//! `measure`.

use serde_json::Value;

use crate::sandbox::{Sandbox, repository};

/// Four instructions, of which three run.
const RETURN_7: &str = ".globl main\nmain: li a0, 3; addi a0, a0, 4; ret; nop";

fn column<'a>(result: &'a Value, key: &str) -> Vec<&'a Value> {
    result["rows"].as_array().unwrap().iter().map(|row| &row[key]).collect()
}

fn with_seven() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("seven.c", "int main(void) { return 7; }");
    sandbox.write("seven.c.s", RETURN_7);
    sandbox
}

#[test]
fn copyprop_and_dce_gain_only_after_regalloc() {
    let programs = ["bubble", "fib_rec", "loop_sum", "matmul", "strops"]
        .map(|name| format!("'{}'", repository(&format!("bench/{name}.c"))));
    let orders = "-O0 --passes copyprop,dce --passes regalloc --passes regalloc,copyprop,dce";
    let result = Sandbox::new().json(&format!("measure {} {orders}", programs.join(" ")), 0);
    for key in ["static", "dynamic"] {
        let total = |first| -> f64 {
            column(&result, key)
                .iter()
                .skip(first)
                .step_by(4)
                .map(|figure| figure.as_f64().unwrap())
                .sum()
        };
        assert!(total(1) > 0.99 * total(0), "{key}");
        assert!(total(3) < 0.95 * total(2), "{key}");
    }
}

#[test]
fn configurations_keep_the_order_given() {
    let sandbox = with_seven();
    let args =
        "measure seven.c --passes dce --cc 'cat {in}.s' -O2 --passes '' --cc 'cp {in}.s {out}'";
    let result = sandbox.json(args, 0);
    assert_eq!(
        column(&result, "config"),
        ["dce", "cat {in}.s", "-O2", "baseline", "cp {in}.s {out}"]
    );
    assert_eq!([column(&result, "static")[1], column(&result, "static")[4]], [4, 4]);
    assert!(sandbox.run(args).stdout.starts_with("static   dce  cat {in}.s"));
}

#[test]
fn a_wrong_result_gets_no_figures() {
    let sandbox = with_seven();
    sandbox.write("seven.c.s", RETURN_7.replace('4', "5"));
    let result = sandbox.json("measure seven.c -O0 --cc 'cat {in}.s'", 1);
    assert_eq!(column(&result, "config"), ["-O0"]);
    assert_eq!(result["failures"][0]["reason"], "expected exit status 7\nbut got  exit status 8");
}

#[test]
fn undefined_behaviour_is_not_blamed_on_a_compiler() {
    let sandbox = with_seven();
    sandbox.write("seven.c", "int main(void) { int x = 2147483647; return x + 1; }");
    let result = sandbox.json("measure seven.c --cc 'cat {in}.s'", 2);
    assert!(result["skipped"][0]["reason"].as_str().unwrap().contains("no one right answer"));
}

#[test]
fn a_bad_program_does_not_stop_the_others() {
    let sandbox = with_seven();
    sandbox.write("bad.c", "int main(");
    sandbox.write(
        "echo.c",
        "#include <stdio.h>\nint main(void) { return *(getchar() == 120 ? \"\" : (char *)0); }",
    );
    sandbox.write("echo.c.stdin", "x");
    let result = sandbox.json("measure .", 2);
    assert_eq!(column(&result, "program"), ["./echo.c", "./seven.c"]);
    assert_eq!(result["skipped"][0]["program"], "./bad.c");
}

#[test]
fn each_way_for_a_command_to_fail_is_named() {
    let sandbox = with_seven();
    let commands = [
        ("./absent {in}", "cannot run `./absent {in}`"),
        (r#"sh -c "echo oops >&2; exit 3" {in}"#, "oops"),
        ("true {in} {out}", "wrote no file"),
        ("cat {in}", "unknown instruction `int`"),
        ("cat {in} > {out}", "without a shell"),
    ];
    for (command, cause) in commands {
        let run = sandbox.run(&format!("measure seven.c --cc '{command}'"));
        assert!(run.status == 2 && (run.stdout + &run.stderr).contains(cause), "{command}");
    }
    let run =
        sandbox.run(r#"measure seven.c --timeout 50ms --cc 'sh -c "sleep 3600 & wait" {in}'"#);
    assert!(run.stdout.contains("timed out after 50ms"), "{run:?}");
}
