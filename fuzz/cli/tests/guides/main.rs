//! The examples of the guides, run as they are printed. They need Python, GCC, LLVM and QEMU.

mod manual;
#[path = "../cli/sandbox.rs"]
#[expect(dead_code, reason = "the other tests use the rest")]
mod sandbox;

use sandbox::{Sandbox, repository};

fn follow(page: &str) {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shell(&format!("cp -R '{}'/* .", repository("docs/examples"))).status, 0);
    sandbox.follow(page);
}

#[test]
fn your_compiler() {
    follow("docs/your-compiler.md");
}

#[test]
fn gcc_and_llvm() {
    follow("docs/gcc-and-llvm.md");
}

#[test]
fn your_pass() {
    follow("docs/your-pass.md");
}

#[test]
fn the_default_orders_find_the_bug_of_the_example_pass() {
    let pass = format!("--pass-cmd 'mydce=python3 \"{}\"'", repository("docs/examples/dce.py"));
    let result = Sandbox::new().json(&format!("sweep {pass} --random 50 --seed 1 --fail-fast"), 1);
    let finding = &result["findings"][0];
    assert_eq!(finding["culprit"], "mydce");
    assert!(finding["source"].as_str().unwrap().lines().count() <= 15, "{finding:#}");
}

#[test]
fn our_passes_change_much_of_what_gcc_writes_and_no_result() {
    for level in ["-O0", "-O2"] {
        let gcc =
            format!("riscv64-linux-gnu-gcc {level} -w -ffp-contract=off -S {{in}} -o {{out}}");
        let args = format!("sweep --lift --cc '{gcc}' --random 20 --orders random:2 --seed 5");
        let summary = Sandbox::new().json(&format!("{args} --score-every 0 --require-complete"), 0);
        let [lifted, changed, unlifted] =
            ["lifted", "changed", "unlifted"].map(|key| summary["lifting"][key].as_u64().unwrap());
        assert!(
            lifted >= 19 * unlifted && 2 * changed > lifted + unlifted,
            "{}",
            summary["lifting"]
        );
    }
}

#[test]
fn what_a_compiler_may_do_otherwise_is_no_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.c", "int main(void) { return 3; }");
    sandbox.write(
        "fused.c",
        "volatile double x = 0.7; int main(void) { return x * x - 0.49 < -1e-17 * 5.6; }",
    );
    sandbox.write("char.c", "int main(void) { char c = 100; c += 100; return c > 0; }");
    sandbox.write("gnu.c", "int main(void) { return __builtin_popcount(7); }");
    let compilers = [
        ("--cc 'riscv64-linux-gnu-gcc -O2 -S {in} -o {out}'", "./fused.c"),
        ("--cc 'gcc -fsigned-char -ffp-contract=off {in} -o {out}' --run '{out}'", "./char.c"),
        ("--cc 'riscv64-linux-gnu-gcc -D__builtin_popcount=@ -S {in} -o {out}'", "./gnu.c"),
    ];
    for (options, skipped) in compilers {
        let result = sandbox.json(&format!("sweep . {options}"), 0);
        assert_eq!(
            (&result["programs"], &result["notes"][0]["program"]),
            (&3.into(), &skipped.into())
        );
    }
}

#[test]
fn the_cases_of_other_compilers_still_fail_there_and_build_by_their_own_commands() {
    for folder in ["gcc", "clang", "llvm", "tcc"] {
        let options = match folder {
            "tcc" => "--cc 'tcc {in} -o {out} -lm' --run '{out}' --timeout 2s".into(),
            preset => format!("--subject {preset}"),
        };
        let sandbox = Sandbox::new();
        let cases = repository(&format!("reports/cases/outside/{folder}"));
        assert_eq!(sandbox.shell(&format!("cp '{cases}'/* .")).status, 0);
        let result = sandbox.json(&format!("replay . {options}"), 1);
        let all = |key: &str| result[key].as_array().unwrap().iter();
        assert!(all("cases").all(|it| it["status"] == "fails"), "{result:#}");
        for finding in all("findings").filter(|it| it["actual"] != "out of fuel") {
            let run = sandbox.shell(finding["command"].as_str().unwrap());
            // QEMU does not check the calling convention.
            let is_same = finding["actual"]
                .as_str()
                .unwrap()
                .starts_with(&format!("exit status {}", run.status));
            assert!(run.stderr.is_empty() && (is_same || finding["kind"] == "abi"), "{run:#?}");
        }
    }
}
