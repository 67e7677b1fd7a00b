//! The examples of the guides, run as they are printed. They need Python, GCC, LLVM and QEMU.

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
