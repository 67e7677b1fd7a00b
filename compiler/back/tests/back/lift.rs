//! What the lifter proves about assembly, and what it leaves as text.

use phasefuzz_back::Faults;
use phasefuzz_back::emit::{SourceLines, assembly};
use phasefuzz_back::ir::Program;
use phasefuzz_back::lift::lift;
use phasefuzz_back::passes::{Order, Settings};

/// The statements of `text` after `order`, joined by semicolons, and the functions that did not lift.
fn after(order: &str, text: &str) -> (String, Vec<String>) {
    let lifted = lift(text.as_bytes());
    let faults = Faults::NONE;
    let run = |program: Program, step: &phasefuzz_back::passes::Step| {
        step.run(&program, Settings::new(&faults)).unwrap().changed.unwrap_or(program)
    };
    let program = order.parse::<Order>().unwrap().0.iter().fold(lifted.program, run);
    let text = assembly(&program, &faults, SourceLines::Omitted).unwrap();
    let statements: Vec<&str> = text.lines().map(str::trim).collect();
    (statements.join("; "), lifted.unlifted.into_iter().map(|(name, _)| name).collect())
}

#[test]
fn a_function_that_no_pass_changes_is_printed_as_it_came() {
    let text = ".globl f; f:; lui a0,%hi(x); lw a0,%lo(x)(a0); jr ra; .data; x:; .word 7";
    assert_eq!(after("copyprop,dce", text), (text.to_owned(), vec![]));
}

#[test]
fn restores_and_moves_of_the_stack_pointer_are_not_dead() {
    let text = ".globl f; f: addi sp,sp,-16; sd s0,0(sp); mv s0,sp; sub sp,sp,a0; li t3,1; call g; mv sp,s0; ld s0,0(sp); addi sp,sp,16; ret";
    let (text, _) = after("dce", text);
    assert!(text.contains("sub sp, sp, a0; call g; mv sp, s0; ld s0, 0(sp)"), "{text}");
}

#[test]
fn a_temporary_lives_over_a_call_that_leaves_it_alone() {
    let text = ".globl f; g: li a0,1; ret; f: li t4,9; li t3,5; call g; add a0,a0,t3; ret";
    let (text, unlifted) = after("dce", text);
    assert!(unlifted.is_empty() && text.contains("f:; li t3, 5; call g"), "{text}");
}

#[test]
fn a_private_convention_keeps_both_sides_as_text() {
    let result_in_t3 = ".globl f; g: li t3,1; ret; f: call g; mv a0,t3; ret";
    assert_eq!(after("dce", result_in_t3).1, ["g", "f"]);
    let argument_in_t3 = ".globl f; g: mv a0,t3; li t3,0; ret; f: li t3,1; call g; ret";
    assert_eq!(after("dce", argument_in_t3).1, ["f"]);
}

#[test]
fn a_store_through_an_anchor_may_change_any_global() {
    let text = ".globl f; f: sw a0,x,t3; sw a1,anchor+4,t3; lw a0,x; ret; .data; anchor: .word 0; x: .word 0";
    assert!(after("storefwd", text).0.contains("lw a0,x"));
}

#[test]
fn the_labels_of_a_jump_table_become_numbers() {
    let text = ".globl f; f: li t3,0; lw a0,0(a0); jr a0; .section .rodata; .word .L1, .L2; .text; .L1: li a0,1; ret; .L2: li a0,2; ret";
    let (text, unlifted) = after("dce", text);
    assert!(unlifted.is_empty() && text.contains(".set .L1, 0; .set .L2, 4"), "{text}");
}

#[test]
fn an_instruction_that_the_ir_lacks_keeps_only_its_function_as_text() {
    let text = ".globl f, g; f: li t3,0; amoadd.w a0,a1,(a0); ret; g: li t3,0; ret";
    let (text, unlifted) = after("dce", text);
    assert_eq!(unlifted, ["f"]);
    assert!(text.contains("f:; li t3,0") && text.ends_with("g:; ret"), "{text}");
}

#[test]
fn a_quiet_comparison_is_lifted_unless_the_program_reads_the_flags() {
    let text = ".globl f, g; f: li t3,0; frflags a4; flt.d a0,fa0,fa1; fsflags a4; ret";
    assert!(after("dce", text).0.ends_with("f:; flt.d a0, fa0, fa1; ret"));
    assert_eq!(after("dce", &format!("{text}; g: frflags a0; ret")).1, ["f", "g"]);
}

#[test]
fn a_function_with_no_register_to_spare_keeps_the_one_that_its_store_names() {
    let text = ".globl f; f: li t2,0; li t3,0; li t4,0; li t5,0; li t6,0; sw a0,x,a1; ret; .data; x: .word 0";
    assert!(after("dce", text).0.contains("f:; lla a1, x; sw a0, 0(a1); ret"));
}
