//! `phasefuzz run`.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::sandbox::{Run, Sandbox};

const SQUARES: &str = "\
int square(int n) {
    return n * n;
}
int main(void) {
    return square(3) + square(4);
}
";

fn run(program: &str, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("main.c", program);
    sandbox.run(&format!("run main.c {flags}"))
}

/// The number at the end of the line of `--stats` that starts with `name`.
fn statistic(run: &Run, name: &str) -> u64 {
    let line = run.stderr.lines().find(|line| line.starts_with(name)).unwrap();
    line.rsplit(' ').next().unwrap().replace(',', "").parse().unwrap()
}

#[test]
fn arguments_streams_and_status_pass_through() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "echo.c",
        r#"#include <stdio.h>
        int main(int argc, char **argv) {
            putchar(getchar());
            fputs(argv[1], stderr);
            return argc;
        }"#,
    );
    for mode in ["", "--reference"] {
        let mut command = sandbox.command(&format!("run echo.c {mode} -- -x y"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"in").unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), &*output.stdout, &*output.stderr),
            (Some(3), &b"i"[..], &b"-x"[..])
        );
    }
}

#[test]
fn a_program_that_reads_nothing_does_not_wait_for_input() {
    let sandbox = Sandbox::new();
    sandbox.write("main.c", SQUARES);
    for mode in ["", "--reference"] {
        let mut child =
            sandbox.command(&format!("run main.c {mode}")).stdin(Stdio::piped()).spawn().unwrap();
        let _held_open = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(25));
    }
}

#[test]
fn a_program_can_hold_a_dialogue() {
    let sandbox = Sandbox::new();
    let library = r#"#include <stdio.h>
        int main(void) { for (int n; printf("?"), scanf("%d", &n) == 1;) printf("%d\n", n); }"#;
    sandbox.write("library.c", library);
    let system_calls = "
        .macro io number, descriptor, buffer
        li a7, \\number; li a0, \\descriptor; la a1, \\buffer; ecall
        .endm
        .globl _start
        _start: li a2, 1; io 64, 1, prompt
        li a2, 99; io 63, 0, line; beqz a0, 1f
        mv a2, a0; io 64, 1, line; j _start
        1: li a7, 93; ecall
        .data; prompt: .ascii \"?\"; line: .space 99";
    sandbox.write("calls.s", system_calls);
    for file in ["library.c", "calls.s"] {
        let mut command = sandbox.command(&format!("run {file}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        for (said, wanted) in [("", "?"), ("12\n", "12\n?"), ("7\n", "7\n?")] {
            child.stdin.as_mut().unwrap().write_all(said.as_bytes()).unwrap();
            let mut heard = vec![0; wanted.len()];
            child.stdout.as_mut().unwrap().read_exact(&mut heard).unwrap();
            assert_eq!(heard, wanted.as_bytes(), "{file}");
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn one_read_gets_a_whole_file() {
    let sandbox = Sandbox::new();
    let program = ".globl _start\n_start: li a7, 63; li a0, 0; la a1, room; li a2, 1 << 20; ecall
                   srli a0, a0, 12; li a7, 93; ecall; .bss; room: .space 1 << 20";
    sandbox.write("count.s", program);
    sandbox.write("input", vec![b'x'; 100 << 12]);
    let input = std::fs::File::open(sandbox.path("input")).unwrap();
    assert_eq!(Run::of(sandbox.command("run count.s").stdin(input)).status, 100);
}

#[test]
fn a_closed_pipe_ends_an_endless_program() {
    let sandbox = Sandbox::new();
    sandbox.write("yes.c", "#include <stdio.h>\nint main(void) { for (;;) puts(\"y\"); }");
    let mut child = sandbox.command("run yes.c").stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(141));
}

#[test]
fn c_and_assembly_link_together() {
    let sandbox = Sandbox::new();
    sandbox.write("main.c", "int twice(int);\nint main(void) { return twice(21); }");
    sandbox.write("good.s", ".globl twice\ntwice: add a0, a0, a0\nret\n");
    sandbox.write("bad.s", ".globl twice\ntwice: add s1, a0, a0\nmv a0, s1\nret\n");
    assert_eq!(sandbox.run("run main.c good.s").status, 42);
    let broken = sandbox.run("run main.c bad.s");
    assert_eq!(broken.status, 134);
    assert!(
        broken.stderr.contains("s1 was") && broken.stderr.contains("twice at bad.s:4"),
        "{broken:?}"
    );
    assert_eq!(sandbox.run("run main.c bad.s --abi-checks false").status, 42);
}

#[test]
fn a_trap_names_its_lines() {
    let program = "int get(int *p) {\n    return *p;\n}\nint main(void) {\n    return get(0);\n}";
    let trapped = run(program, "");
    assert_eq!(trapped.status, 139);
    for part in
        ["load from unmapped address 0x0", "in get at main.c:2", "called from main at main.c:5"]
    {
        assert!(trapped.stderr.contains(part), "{trapped:?}");
    }
    let undefined = run(program, "--reference");
    assert!(undefined.status == 134 && undefined.stderr.contains("main.c:2"), "{undefined:?}");
}

#[test]
fn fuel_and_own_errors_have_their_statuses() {
    for mode in ["", "--reference"] {
        assert_eq!(run("int main(void) { for (;;); }", &format!("--fuel 1000 {mode}")).status, 124);
        assert_eq!(run("int main(void) { return }", mode).status, 125);
    }
    assert_eq!(run("\x7fELF", "").status, 125);
    assert_eq!(run(SQUARES, "absent.c").status, 125);
}

#[test]
fn the_trace_the_profile_and_the_statistics_count_alike() {
    let stats = run(SQUARES, "--stats");
    let trace = run(SQUARES, "--trace").stderr;
    let library = statistic(&stats, "  in the C library");
    assert_eq!(trace.lines().count() as u64 + library, statistic(&stats, "instructions "));
    let profile = run(SQUARES, "--profile").stderr;
    for (row, traced) in [("square", "square at"), ("main.c:2", "main.c:2 ")] {
        let line = profile.lines().find(|line| line.ends_with(row)).unwrap();
        let count: usize = line.split_whitespace().next().unwrap().parse().unwrap();
        assert_eq!(count, trace.lines().filter(|line| line.contains(traced)).count());
    }
}

#[test]
fn a_breakpoint_prints_the_registers_each_time() {
    let stopped = run(SQUARES, "--break main.c:2");
    assert_eq!((stopped.status, stopped.stderr.matches("break in square").count()), (25, 2));
    assert!(
        stopped.stderr.contains("a0 0x3 ") && stopped.stderr.contains("a0 0x4 "),
        "{stopped:?}"
    );
    let missed = run(SQUARES, "--break main.c:70");
    assert!(missed.status == 125 && missed.stderr.contains("no instruction comes from main.c:70"));
}

#[test]
fn a_file_describes_another_core() {
    let sandbox = Sandbox::new();
    sandbox.write("main.c", SQUARES);
    sandbox.write("slow.toml", "\u{feff}[latency]\r\nmultiply = 103");
    let cycles = |flags| statistic(&sandbox.run(&format!("run main.c {flags}")), "cycles");
    assert!(cycles("--core slow.toml") > cycles("--stats") + 150);
    for (text, cause) in [("issue_widht = 1", "issue_width"), ("issue_width = 0", "at least 1")] {
        sandbox.write("bad.toml", text);
        let refused = sandbox.run("run main.c --core bad.toml");
        assert!(refused.status == 125 && refused.stderr.contains(cause), "{refused:?}");
    }
}
