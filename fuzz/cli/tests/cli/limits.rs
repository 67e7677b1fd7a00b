//! Past each limit of `docs/limits.md` there is a message, within a cap on memory and time.

use std::fs::File;

use crate::sandbox::Sandbox;

const MEBIBYTES: u64 = 2048;

/// Runs `name`, which holds `text`.
#[track_caller]
fn assert_refused(name: &str, text: &str, status: i32, words: &str) {
    let sandbox = Sandbox::new();
    sandbox.write(name, text);
    sandbox.run_within(MEBIBYTES, &format!("run {name}")).assert_says(status, words);
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn c_past_a_limit_is_refused() {
    let doubling: String = (0..60).map(|n| format!("#define A{} A{n} A{n}\n", n + 1)).collect();
    let types: String = (0..300).map(|n| format!("typedef t{n} t{}[1];", n + 1)).collect();
    for (text, words) in [
        (format!("int a = {};", nested("(", "0", ")", 50_000)), "limit of 4000"),
        (format!("int a = {}0;", "1 + ".repeat(50_000)), "limit of 4000"),
        (format!("void f(void) {}", nested("{", "", "}", 50_000)), "limit of 4000"),
        (format!("#define A0\n{doubling}A60"), "limit of 32000000"),
        (format!("#define F(x) x\nint a = {};", nested("F(", "0", ")", 600)), "limit of 500"),
        (format!("#if {}\n#endif", nested("(", "0", ")", 50_000)), "limit of 500"),
        ("#include \"x.c\"\n#include \"x.c\"".into(), "limit of 500"),
        (format!("typedef int t0; {types}"), "256"),
        (" ".repeat(33 << 20), "32 MiB"),
        ("char a[2000000000];".into(), "1 GiB"),
        ("char a[900000000]; int main(void) { return a[0]; }".into(), "512 MiB"),
        ("_Alignas(131072) int a;".into(), "65536"),
        ("int a[9999999] = {[0 ... 9999998] = 1};".into(), "2097152"),
        ("int main(void) { char a[300000000]; return *a = 0; }".into(), "256 MiB"),
    ] {
        assert_refused("x.c", &text, 125, words);
    }
}

#[test]
fn assembly_past_a_limit_is_refused() {
    for (text, words) in [
        (".data\n.space 100000000000", "128 MiB"),
        (".p2align 40", "16777216"),
        (&format!("li a0, {}", nested("(", "0", ")", 50_000)), "128 terms"),
        (".macro m\nm\nm\n.endm\nm", "100 deep"),
        (".rept 100000000\n.rept 100000000\n.endr\n.endr", "16 MiB"),
    ] {
        assert_refused("x.s", text, 125, words);
    }
}

#[test]
fn a_program_without_end_is_stopped() {
    let sandbox = Sandbox::new();
    sandbox.write("deep.c", "int f(int n) { return f(n + 1) + 1; } int main(void) { f(0); }");
    sandbox.write("loop.c", "int main(void) { for (;;); }");
    sandbox
        .write("flood.c", "#include <stdio.h>\nint main(void) { for (;;) printf(\"%9999d\", 1); }");
    sandbox.write(
        "heap.c",
        "#include <stdlib.h>\nint main(void) { return malloc(1L << 31) ? 1 : 7; }",
    );
    for (args, status, words) in [
        ("run deep.c", 139, "stack overflow"),
        ("run loop.c --fuel 1000000", 124, "out of fuel"),
        ("run loop.c --fuel 1000000 --reference", 124, "out of fuel"),
        ("run heap.c --stats", 7, "instructions"),
        ("test flood.c -j1", 1, "too much output"),
        ("sweep flood.c --passes dce -j1", 2, "too much output"),
    ] {
        sandbox.run_within(MEBIBYTES, args).assert_says(status, words);
    }
}

#[test]
fn the_deepest_nesting_that_is_accepted_fits_the_stack() {
    let sandbox = Sandbox::new();
    let sum = format!("{}a", "a + ".repeat(1990));
    let body = nested("{", &format!("return {sum} - 1991;"), "}", 1990);
    sandbox.write("x.c", format!("int main(void) {{ int a = 1; {body} }}"));
    sandbox.run_within(MEBIBYTES, "sweep x.c --passes dce -j1").assert_says(0, "No findings");
}

#[test]
fn a_high_register_number_in_ir_costs_no_memory() {
    let sandbox = Sandbox::new();
    let body = "li v16000000, 7\nmv a0, v16000000\nret";
    sandbox.write("x.ir", format!(".function @main() -> (a0.w)\nentry:\n{body}"));
    sandbox.run_within(MEBIBYTES, "cc x.ir -O2").assert_says(0, "li a0, 7");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("x.c")).unwrap().set_len(1 << 32).unwrap();
    for command in ["cc", "cfg", "reduce -j1", "replay -j1", "sweep -j1", "measure -j1", "tune -j1"]
    {
        sandbox.run_within(MEBIBYTES, &format!("{command} x.c")).assert_says(2, "over 256 MiB");
    }
}

#[test]
fn too_little_address_space_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run_within(200, "passes").assert_says(2, "cannot start a thread");
    sandbox.run_within(MEBIBYTES, "sweep --jobs 64").assert_says(2, "fewer --jobs");
}
