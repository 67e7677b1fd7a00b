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
