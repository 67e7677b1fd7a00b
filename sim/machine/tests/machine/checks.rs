//! Each check fires when it should, and only then.

use phasefuzz_asm::layout::{DATA, READ_ONLY};
use phasefuzz_isa::Reg;
use phasefuzz_machine::{AbiChecks, End, Machine, Options, Trap, Unsupported, Violation};

use crate::{end, executable, framed, run, run_with};

/// Calls `f` with `a0` at 2, 1 and 0, so that the last call takes the fast path.
fn call_thrice(f: &str) -> End {
    let caller = framed(
        "li a0, 2; 1: sd a0, 0(sp); call f; ld a0, 0(sp); addi a0, a0, -1; bgez a0, 1b; li a0, 0",
    );
    end(&format!("{caller}\nf: bnez a0, 2f\n{f}\n2: ret"))
}

#[test]
fn each_callee_saved_register_must_survive_a_call() {
    for clobbered in Reg::in_mask(Reg::CALLEE_SAVED | Reg::SP.bit()) {
        let write = match clobbered.class() {
            phasefuzz_isa::RegClass::Int => format!("addi {clobbered}, {clobbered}, 16"),
            phasefuzz_isa::RegClass::Float => format!("fmv.d.x {clobbered}, zero"),
        };
        let end = call_thrice(&write);
        assert!(
            matches!(end, End::Abi(Violation::Clobbered { register, .. }) if register == clobbered),
            "{clobbered}: {end}"
        );
    }
    assert_eq!(call_thrice("mv t0, s1; li s1, 0; mv s1, t0; li t6, 1"), End::Exit(0));
}

#[test]
fn swapped_registers_are_noticed() {
    assert!(matches!(end("mv t0, s2; mv s2, s3; mv s3, t0; ret"), End::Abi(_)));
}

#[test]
fn a_return_goes_back_to_its_call() {
    assert!(matches!(call_thrice("addi ra, ra, 4"), End::Abi(Violation::WrongReturn { .. })));
    assert_eq!(call_thrice("mv t0, ra; li ra, 0; jr t0"), End::Exit(0));
    assert!(matches!(call_thrice("mv t0, ra; li s0, 0; jr t0"), End::Abi(_)));
}

#[test]
fn a_jump_to_the_label_after_a_recursive_call_is_no_return() {
    let body = framed("beqz a0, 1f; li a0, 0; call main; 2: j 3f; 1: la t0, 2b; jr t0; 3:");
    assert_eq!(end(&body), End::Exit(0));
}

#[test]
fn a_far_jump_through_ra_is_no_return() {
    assert_eq!(end(&framed("auipc ra, 1; ret; .zero 4088")), End::Exit(1));
}

#[test]
fn sp_is_aligned_at_a_call() {
    let end = call_thrice("addi sp, sp, -8; call main");
    assert!(matches!(end, End::Abi(Violation::MisalignedStack(_))));
}

#[test]
fn nothing_below_sp_may_be_touched() {
    let popped = "addi sp, sp, -16; sd zero, 8(sp); addi sp, sp, 16; ld a0, -8(sp); ret";
    for main in
        [popped, "sb zero, -1(sp); ret", "mv t0, sp; addi sp, sp, -16; mv sp, t0; lw a0, -4(sp)"]
    {
        assert!(matches!(end(main), End::Abi(Violation::BelowStackPointer(_))), "{main}");
    }
    let unchecked = Options { abi_checks: AbiChecks::Never, ..Options::default() };
    assert_eq!(run_with(popped, &unchecked).end, End::Exit(0));
}

#[test]
fn memory_has_bounds_and_permissions() {
    let data = "ret\n.section .rodata\nconstant: .dword 7\n.data\nvariable: .dword 8";
    let end = |main: &str| end(&format!("{main}; {data}"));
    assert_eq!(end("la t0, constant; ld a0, 0(t0)"), End::Exit(7));
    assert_eq!(end("la t0, constant; ld a0, 1(t0)"), Trap::Load(READ_ONLY.start + 8).into());
    assert_eq!(end("la t0, constant; sb a0, 0(t0)"), Trap::ReadOnly(READ_ONLY.start).into());
    assert_eq!(end("la t0, variable; sd a0, 16(t0)"), Trap::Store(DATA.start + 16).into());
    assert_eq!(end("la t0, variable; jr t0"), Trap::Fetch(DATA.start).into());
    assert_eq!(end("ld a0, -1(zero)"), Trap::Load(u64::MAX).into());
    assert_eq!(
        end("la t0, variable + 1; amoadd.w a0, a0, (t0)"),
        Trap::Misaligned(DATA.start + 1).into()
    );
}

#[test]
fn an_unknown_instruction_is_the_simulators_limit() {
    assert_eq!(end(".word 0x02008057"), Unsupported::Instruction(0x0200_8057).into());
    assert_eq!(end(".word 0"), Trap::IllegalInstruction.into());
    assert_eq!(end("unimp"), Trap::IllegalInstruction.into());
    assert_eq!(end("csrwi frm, 5; fadd.d fa0, fa0, fa0"), Trap::IllegalInstruction.into());
}

#[test]
fn the_stack_has_the_size_asked_for() {
    let deep = framed(
        "bnez s1, 1f; 1: addi a0, a0, 1; li t0, 400000; bge a0, t0, 2f; call main; 2: li a0, 0",
    );
    let (executable, mut machine) = (executable("main", &deep), Machine::new());
    let mut end = |stack| machine.run(&executable, &Options { stack, ..Options::default() }).end;
    let ends = [end(1 << 20), end(Options::MAX_STACK), end(1 << 20)];
    assert_eq!(ends, [End::OutOfStack, End::Exit(0), End::OutOfStack]);
}

#[test]
fn fresh_stack_and_registers_hold_the_poison() {
    let options = Options { poison: 0x4200_0000_0000_0000, ..Options::default() };
    for main in ["addi sp, sp, -2048; ld a0, 8(sp); addi sp, sp, 2047; addi sp, sp, 1", "mv a0, t3"]
    {
        assert_eq!(
            run_with(&format!("{main}; srli a0, a0, 56; ret"), &options).end,
            End::Exit(0x42)
        );
    }
}

#[test]
fn a_backtrace_names_the_fault_and_the_calls() {
    let backtrace = run("nop; jal f; f: nop; ld a0, 0(zero)").backtrace;
    assert_eq!(backtrace, [0x1_000c, 0x1_0006]);
}
