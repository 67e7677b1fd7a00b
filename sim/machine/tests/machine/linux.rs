//! Programs that start at `_start` and make system calls.

use phasefuzz_machine::{End, Machine, Options, Outcome, Unsupported};

use crate::executable;

fn run(body: &str, stdin: &[u8]) -> Outcome {
    let start = executable("_start", &format!("{body}\nli a7, 93; ecall"));
    Machine::new().run(&start, &Options { stdin, ..Options::default() })
}

#[test]
fn input_is_read_into_memory_from_brk_and_written_back() {
    let echo = "li a0, 0; li a7, 214; ecall; mv s0, a0; addi a0, a0, 100; ecall
                li a0, 0; mv a1, s0; li a2, 100; li a7, 63; ecall
                mv a2, a0; li a0, 1; li a7, 64; ecall";
    let outcome = run(echo, b"hello");
    assert_eq!((outcome.end, &outcome.stdout[..]), (End::Exit(5), &b"hello"[..]));
}

#[test]
fn a_mapping_that_is_used_again_is_zero_again() {
    let map = "li a0, 0; li a1, 4096; li a2, 3; li a3, 0x22; li a7, 222; ecall";
    let body = format!(
        "{map}; mv s0, a0; sd a7, 8(a0); li a7, 215; ecall; {map}; ld t0, 8(a0); sub a0, a0, s0; or a0, a0, t0; snez a0, a0"
    );
    assert_eq!(run(&body, b"").end, End::Exit(0));
}

#[test]
fn there_are_no_files_processes_or_sockets() {
    let (no_entry, bad_descriptor) = (End::Exit(-2i8 as u8), End::Exit(-9i8 as u8));
    assert_eq!(run("li a0, -100; ld a1, 8(sp); li a2, 0; li a7, 56; ecall", b"").end, no_entry);
    assert_eq!(run("li a0, 3; mv a1, sp; li a2, 1; li a7, 64; ecall", b"").end, bad_descriptor);
    for number in [198, 220, 221] {
        let end = run(&format!("li a7, {number}; ecall"), b"").end;
        assert_eq!(end, Unsupported::SystemCall(number).into());
    }
}

#[test]
fn the_clock_counts_instructions_and_random_bytes_repeat() {
    assert_eq!(run("mv a1, sp; nop; li a7, 113; ecall; ld a0, 8(sp)", b"").end, End::Exit(3));
    let random =
        "mv a0, sp; li a1, 8; li a7, 278; ecall; li a0, 1; mv a1, sp; li a2, 8; li a7, 64; ecall";
    let bytes = run(random, b"").stdout;
    assert!(bytes.iter().any(|&byte| byte != bytes[0]));
    assert_eq!(run(random, b"").stdout, bytes);
}

#[test]
fn code_is_found_after_data_and_across_pages() {
    // The second half of the word reads as the start of a long instruction.
    let body = "li a0, 0; j 1f; .word 0x00030001; 1: li t0, 1500
                2: .rept 1500; addi a0, a0, 1; .endr; addi t0, t0, -1; bnez t0, 2b";
    assert_eq!(run(body, b"").end, End::Exit((1500 * 1500) as u8));
}
