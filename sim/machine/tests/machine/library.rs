//! Calls into the C library, and back out of it.

use phasefuzz_machine::{End, Options, Trap};

use crate::{end, framed, run, run_with};

#[test]
fn variable_arguments_go_on_from_registers_to_the_stack() {
    let body = framed(
        "la a0, format; li a1, 1; li a2, 2; li a3, 3; li a4, 4; li a5, 5; li a6, 6
         li a7, 0x3ff8000000000000; li t0, -8; sd t0, 0(sp); call printf",
    );
    let outcome = run(&format!("{body}.section .rodata; format: .string \"%d%d%d%d%d%d %g %ld\""));
    assert_eq!((outcome.end, &outcome.stdout[..]), (End::Exit(13), &b"123456 1.5 -8"[..]));
}

#[test]
fn a_library_call_scrambles_the_caller_saved_registers() {
    for (write, read) in [("li t3, 7", "mv a0, t3"), ("fmv.d.x ft9, zero", "fmv.x.d a0, ft9")] {
        let main = framed(&format!("{write}; li a0, 1; call abs; {read}; srli a0, a0, 56"));
        assert_eq!(end(&main), End::Exit(Options::default().poison.to_be_bytes()[0]));
    }
}

#[test]
fn a_tail_call_into_the_library_returns_to_the_caller() {
    assert_eq!(end("li a0, -9; tail abs"), End::Exit(9));
    assert!(matches!(end("li s0, 0; tail abs"), End::Abi(_)));
}

#[test]
fn the_library_calls_back() {
    let main = framed(
        "la a0, bytes; li a1, 3; li a2, 1; la a3, compare; call qsort; la a0, bytes; call puts",
    );
    let data = ".data; bytes: .string \"cab\"";
    let compare = "compare: lbu a0, 0(a0); lbu a1, 0(a1); sub a0, a0, a1; ret";
    assert_eq!(run(&format!("{main}{compare}\n{data}")).stdout, b"abc\n");
    assert_eq!(end(&format!("compare: {main}{data}")), End::OutOfStack);
}

#[test]
fn bad_pointers_trap_in_the_library_too() {
    assert_eq!(end("li a0, 8; tail strlen"), Trap::Load(8).into());
    assert_eq!(end("li a0, 8; tail free"), Trap::InvalidFree(8).into());
}

#[test]
fn the_heap_grows_to_its_limit_and_keeps_its_contents() {
    let main = framed(
        "li a0, 8; call malloc; sd a0, 0(sp); li t0, 5; sd t0, 0(a0)
         li a0, 100000000; call malloc; beqz a0, 1f
         li t0, 99999999; add a0, a0, t0; sb t0, 0(a0); ld a0, 0(sp); ld a0, 0(a0); 1:",
    );
    assert_eq!(end(&main), End::Exit(5));
    assert_eq!(run_with(&main, &Options { heap: 1 << 20, ..Options::default() }).end, End::Exit(0));
}

#[test]
fn main_gets_its_arguments() {
    let options = Options { args: &[b"name".to_vec(), b"first".to_vec()], ..Options::default() };
    let outcome =
        run_with(&framed("sd a0, 0(sp); ld a0, 8(a1); call puts; ld a0, 0(sp)"), &options);
    assert_eq!((outcome.end, &outcome.stdout[..]), (End::Exit(2), &b"first\n"[..]));
}

#[test]
fn output_has_a_limit() {
    let options = Options { output_limit: 100, ..Options::default() };
    assert_eq!(run_with("1: li a0, 65; call putchar; j 1b", &options).end, End::OutputLimit);
}
