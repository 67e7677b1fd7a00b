//! The usual way to try an order of passes: `opt | llc`, `ld`, `qemu-riscv64`.
//!
//! The loop is given every advantage. The C is compiled to bitcode once and outside the timing,
//! `llc` runs at `-O0`, and the program starts on a runtime of a few lines in place of glibc's.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use phasefuzz_crosscheck::{Scratch, Tool, children_cpu_time};

/// LLVM's counterparts of the core passes.
pub const PASSES: [&str; 8] =
    ["mem2reg", "instsimplify", "early-cse", "dce", "simplifycfg", "loop-rotate", "dse", "sccp"];

/// Its `printf` only hashes the integers that it is given.
const RUNTIME: &str = r#"
#include <stdarg.h>
int main(void);
static unsigned long hash;
static void system_call(long number, long a, long b, long c) {
    register long a0 __asm__("a0") = a, a1 __asm__("a1") = b, a2 __asm__("a2") = c;
    register long a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}
int putchar(int c) { hash = hash * 31 + c; return c; }
int puts(const char *text) { while (*text) putchar(*text++); return 0; }
int printf(const char *format, ...) {
    va_list list;
    va_start(list, format);
    for (; *format; format++)
        if (*format == '%') { int value = va_arg(list, int); if (format[1] != 's') putchar(value); }
    va_end(list);
    return 0;
}
void exit(int status) { putchar(status); system_call(64, 1, (long)&hash, 8); system_call(93, 0, 0, 0); }
void _start(void) { exit(main()); }
"#;

/// The loop, set up for one program.
pub struct UsualLoop {
    scratch: Scratch,
    bitcode: Vec<u8>,
    libraries: Vec<PathBuf>,
    baseline_output: Vec<u8>,
}

impl UsualLoop {
    /// Compiles `source` to bitcode, and runs it once without passes.
    pub fn new(source: &[u8]) -> Result<UsualLoop> {
        let scratch = Scratch::new()?;
        let runtime = scratch.path().join("runtime.o");
        let from_stdin = ["-w", "-fno-pie", "-fno-stack-protector", "-c", "-xc", "-", "-o"];
        let gcc = Tool::GCC.args(["-O2", "-ffreestanding"]).args(from_stdin);
        gcc.arg(&runtime).stdin(RUNTIME).succeed()?;
        let clang = Tool::CLANG.args(["-O0", "-Xclang", "-disable-O0-optnone", "-emit-llvm"]);
        let bitcode = clang.args(from_stdin).arg("-").stdin(source).succeed()?;
        let mut usual =
            UsualLoop { scratch, bitcode, libraries: vec![runtime], baseline_output: Vec::new() };
        // Searching archives takes time, so only a program that needs them gets them.
        if usual.run("verify").is_err() {
            for name in ["libm.a", "libc.a", "libgcc.a"] {
                let path = Tool::GCC.args([format!("-print-file-name={name}")]).succeed()?;
                usual.libraries.push(String::from_utf8(path)?.trim().into());
            }
        }
        usual.baseline_output = usual.run("verify")?;
        Ok(usual)
    }

    /// The CPU time of one order, as the mean of `count` random ones.
    pub fn time_per_order(&self, count: u32) -> Result<Duration> {
        let (mut passes, mut random) = (PASSES, fastrand::Rng::with_seed(0));
        let before = children_cpu_time();
        for _ in 0..count {
            random.shuffle(&mut passes);
            let order = passes.join(",").replace("loop-rotate", "loop(loop-rotate)");
            ensure!(self.run(&order)? == self.baseline_output, "LLVM's {order} changed the output");
        }
        Ok((children_cpu_time() - before) / count)
    }

    fn run(&self, order: &str) -> Result<Vec<u8>> {
        let [object, program] = ["program.o", "program"].map(|name| self.scratch.path().join(name));
        let opt = Tool::OPT.args([format!("-passes=function({order})")]);
        let optimised = opt.stdin(self.bitcode.clone()).succeed()?;
        Tool::LLC.args(["-O0", "-filetype=obj", "-o"]).arg(&object).stdin(optimised).succeed()?;
        let ld = Tool::LD.args(["--no-relax", "-o"]).arg(&program).arg(&object);
        ld.args(&self.libraries).succeed()?;
        Tool::QEMU.args([&program]).succeed()
    }
}
