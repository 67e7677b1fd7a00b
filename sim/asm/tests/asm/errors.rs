//! Bad input is refused, with its line and its cause.

use proptest::prelude::*;

use crate::{link, seeded};

#[test]
fn an_error_shows_its_file_line_and_text() {
    let error =
        link(&["main: ret", "nop\n/* two\nlines */\n\tadd a0, fa1, a2 # \x1b[2J\r\n"]).unwrap_err();
    let expected = "b.s:4: expected an integer register, but `fa1` is a floating-point one
    add a0, fa1, a2 #  [2J";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn each_mistake_is_named() {
    let cases = [
        ("fadd.d fa0, a0, fa1", "expected a floating-point register, but `a0` is an integer one"),
        ("add a0, a1, fa2", "`fa2` is a floating-point one"),
        ("addi a0, a0, 2048", "the immediate 2048 is out of range: `addi` takes -2048 to 2047"),
        ("slliw a0, a0, 32", "`slliw` takes 0 to 31"),
        ("sw a0, -2049(sp)", "-2049 is out of range"),
        ("addi a0, a0, LATER; LATER = 5000", "5000 is out of range"),
        ("addi a0, a0, a1", "`a1` is a register"),
        ("lw a0, 8(a9)", "expected an integer register, found `a9`"),
        ("lw a0, 8", "expected `offset(register)`"),
        ("add a0, a1", "`add` takes 3 operands, not 2"),
        ("addi a0, a0, %hi(main)", "`addi` cannot take `%hi`"),
        ("addi a0, a0, %pcrel_lo(main)", "must name the label of an `auipc`"),
        ("vadd.vv v0, v1, v2", "unknown instruction `vadd.vv`"),
        ("call absent", "undefined symbol `absent`"),
        ("j 1f", "no label `1` comes after"),
        ("j 1b", "no label `1` comes before"),
        ("j 1f; .zero 0x100000; 1:", "`jal` reaches from"),
        ("main:", "`main` is already defined on line 1"),
        ("li a0, main", "expected a constant"),
        (".byte 256", "256 does not fit in 8 bits"),
        (".half main", "does not fit in 16 bits"),
        (".word 1 / 0", "division by zero"),
        (".ascii \"open", "the string is not closed"),
        (".bss; .byte 1", "only zeros"),
        (".data; ret", "must be in a section of code"),
        (".balign 3", "a power of two"),
        (".section .tbss", "thread-local storage is not supported"),
        (".section .init_array", "constructors"),
        (".include \"x.s\"", "the directive `.include \"x.s\"` is not supported"),
        (".if 1", "an `.endif` is missing"),
        (".macro m", "has no end"),
        // Limits.
        (".data; .zero 1 << 40", "too large"),
        (".bss; .zero 1 << 40", "too large"),
        (".comm huge, 1 << 62", "too large"),
        ("a = b; b = a; .dword a", "circular"),
        (".macro m; m; .endm; m", "nested more than"),
        (".rept 1 << 60; .endr", "macros expand to more than"),
        (&format!(".word {}1", "(".repeat(100_000)), "more than 128 terms"),
    ];
    for (text, cause) in cases {
        let message = link(&[format!("main:\n{text}")]).expect_err(text).to_string();
        assert!(message.contains(cause), "{text}: {message}");
        assert!(message.starts_with("a.s:2: ") || text.starts_with(".comm"), "{message}");
    }
}

#[test]
fn faults_of_the_whole_program_are_named() {
    let message = |texts: &[&[u8]]| link(texts).unwrap_err().problem.to_string();
    assert_eq!(message(&[b""]), "the program has no `main` or `_start`");
    assert_eq!(
        message(&[b".globl main; main:".as_slice(); 2]),
        "`main` is already defined at a.s:1"
    );
    assert_eq!(message(&[b"\xff\xfem\0"]), "the file is in UTF-16; save it as UTF-8");
    assert!(message(&[b"# sum\r.globl main\rmain: ret\r"]).contains("end in CR alone"));
    let pasted = link(&["main: li\u{a0}a0, 1".as_bytes()]).unwrap_err();
    assert_eq!(pasted.excerpt, "main: li<U+00A0>a0, 1");
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    ";",
    " ",
    " ",
    ",",
    "(",
    ")",
    "\"",
    "'",
    "\\",
    "/*",
    "*/",
    "-",
    "+",
    "<<",
    "=",
    ".",
    "x",
    "x:",
    "1:",
    "1b",
    "1f",
    "0",
    "7",
    "a0",
    "é",
    "lw ",
    "beqz a0,",
    "call ",
    "li a0,",
    "%lo",
    ".word ",
    ".balign ",
    ".zero ",
    ".data",
    ".bss",
    ".set x,",
    ".comm x,",
    ".macro x ",
    ".endm",
    ".rept ",
    ".endr",
    ".if ",
    ".endif",
    ".ascii ",
];

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn any_text_links_or_is_refused_at_one_of_its_lines(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12),
    ) {
        let text = format!("main: {}", pieces.concat());
        if let Err(error) = link(&[&text]) {
            let (_, line) = error.place.expect("a line is at fault");
            prop_assert!((1..=text.split('\n').count()).contains(&(line as usize)));
        }
    }
}
