//! Sequences whose cycles are worked out from the rules of the timing model.

use phasefuzz_isa::Core;
use phasefuzz_machine::{End, Machine, Options, Stalls, Statistics, Timing, Trap};

use crate::{executable, framed};

/// The default core with misses that cost nothing.
fn warm() -> Core {
    let mut core = Core::DEFAULT;
    (core.instruction_cache.miss_penalty, core.data_cache.miss_penalty) = (0, 0);
    core
}

/// Times `body`, which starts a line and is followed by an `ebreak` that does not count.
fn time_on(core: Core, body: &str) -> Statistics {
    let program =
        executable("main", &format!("{body}\nebreak\n.data; .balign 64; data: .zero 65536"));
    let mut timing = Timing::new(&core);
    let outcome =
        Machine::new().run_attached(&program, &Options::default(), None, Some(&mut timing));
    assert_eq!(outcome.end, End::Trap(Trap::Breakpoint));
    let statistics = timing.statistics();
    let idle: u64 = statistics.stalls.by_cause().iter().map(|(_, cycles)| cycles).sum();
    assert_eq!(statistics.issuing + statistics.library + idle, statistics.cycles);
    statistics
}

fn time(body: &str) -> (u64, Stalls) {
    let statistics = time_on(warm(), body);
    (statistics.cycles, statistics.stalls)
}

#[test]
fn independent_instructions_pair_and_dependent_ones_do_not() {
    let independent = "li a0, 1; li a1, 2; li a2, 3; li a3, 4";
    assert_eq!(time(independent), (2, Stalls::default()));
    assert_eq!(time_on(Core { issue_width: 1, ..warm() }, independent).cycles, 4);
    assert_eq!(time("li a0, 1; addi a0, a0, 1; addi a0, a0, 1; li a1, 0"), (3, Stalls::default()));
}

#[test]
fn there_is_one_memory_unit() {
    // Cycles 0, 1, 1.
    assert_eq!(time("ld a0, 0(sp); ld a1, 8(sp); li a2, 0").0, 2);
}

#[test]
fn a_result_is_waited_for() {
    // The load starts in cycle 0, and its use in cycle 3.
    assert_eq!(
        time("ld a0, 0(sp); addi a0, a0, 1"),
        (4, Stalls { load_use: 2, ..Stalls::default() })
    );
    // Cycles 0, 5, 10.
    let chain = "fadd.d fa0, fa0, fa0; fmul.d fa0, fa0, fa0; fmv.x.d a0, fa0";
    assert_eq!(time(chain), (11, Stalls { dependency: 8, ..Stalls::default() }));
}

#[test]
fn a_divider_takes_one_division_at_a_time() {
    // Cycles 0, 1, 20.
    let body = "div a0, a1, a2; mul a3, a1, a2; div a4, a1, a2";
    assert_eq!(time(body), (21, Stalls { divider: 18, ..Stalls::default() }));
}

#[test]
fn a_jump_into_the_last_word_of_a_line_issues_alone() {
    let jump_to = |offset| time(&format!("j 1f; .zero {}; 1: li a0, 1; li a1, 2", offset - 4)).0;
    assert_eq!([jump_to(56), jump_to(60), jump_to(64)], [2, 3, 2]);
}

#[test]
fn a_loop_is_guessed_wrongly_only_at_its_end() {
    // `li` in cycle 0, ten trips of two cycles, and five for the wrong guess.
    let statistics = time_on(warm(), "li a0, 10; 1: addi a0, a0, -1; bnez a0, 1b");
    assert_eq!((statistics.cycles, statistics.branches, statistics.mispredicted), (26, 10, 1));
}

#[test]
fn history_learns_an_alternating_branch() {
    let body = "li a0, 1000; 1: andi t0, a0, 1; beqz t0, 2f; nop; 2: addi a0, a0, -1; bnez a0, 1b";
    let mut forgetful = warm();
    forgetful.predictor.history = 0;
    assert!(time_on(warm(), body).mispredicted < 10);
    assert!(time_on(forgetful, body).mispredicted >= 500);
}

#[test]
fn returns_are_guessed_up_to_the_depth_of_the_stack() {
    let nested = format!("jal f; j 1f; f: {} g: ret; 1:", framed("jal g"));
    let mut shallow = warm();
    shallow.predictor.return_stack = 1;
    assert_eq!([warm(), shallow].map(|core| time_on(core, &nested).mispredicted), [0, 1]);
}

#[test]
fn a_miss_holds_the_core() {
    // The fetch ends at 20. Then cycles 20 and 21, the load in 22, and its use 20 + 3 later.
    let statistics = time_on(Core::DEFAULT, "lla t0, data; ld a0, 0(t0); addi a0, a0, 1");
    let stalls = Stalls { instruction_cache: 20, data_cache: 20, load_use: 2, ..Stalls::default() };
    assert_eq!((statistics.cycles, statistics.stalls), (46, stalls));
}

#[test]
fn a_set_keeps_its_four_most_recent_lines() {
    let misses = |ways: &str| {
        let body = format!(
            "lla t0, data; .irp way, {ways}; li t1, \\way * 8192; add t1, t1, t0; ld a0, 0(t1); .endr"
        );
        time_on(warm(), &body).data_misses
    };
    assert_eq!(misses("0, 1, 2, 3, 0, 1, 2, 3"), 4);
    assert_eq!(misses("0, 1, 2, 3, 0, 4, 0, 1"), 6);
}

#[test]
fn stack_traffic_is_told_from_other_traffic() {
    let body =
        "addi sp, sp, -16; addi t0, sp, 8; sd a0, 0(t0); ld a0, 8(sp); lla t0, data; ld a0, 0(t0)";
    let Statistics { memory, stack, .. } = time_on(warm(), body);
    assert_eq!([memory.loads, memory.stores, stack.loads, stack.stores], [2, 1, 1, 1]);
}

#[test]
fn a_library_call_takes_a_cycle_for_each_instruction_charged() {
    let body = "li a0, -1; call abs";
    assert_eq!(
        time_on(warm(), body).library,
        crate::run(&format!("{body}; ebreak")).instructions - 3
    );
}
