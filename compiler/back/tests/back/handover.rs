//! What someone else's pass is given, and what is still known after it.

use phasefuzz_back::Faults;
use phasefuzz_back::emit::{SourceLines, assembly};
use phasefuzz_back::ir::Program;
use phasefuzz_back::lift::{Handover, Lifted, lift};

const TWO_FUNCTIONS: &str = "
.data @count, 4, 4 [static]
.function @bump() -> () [static]
entry:
    li a0, 1
    sw a0, 0(@count) [@count int]
    ret
.function @main() -> (a0.w)
    .slot x, 4, 4, local
entry:
    li a2, 5
    sw a2, 0(x) [x int]
    call @bump() -> ()
    lw a0, 0(x) [x int]
    ret
.effects @bump [writes(@count)]
";

fn handover(ir: &str) -> Handover {
    Handover::new(&ir.parse().unwrap()).unwrap()
}

fn after_edit(from: &str, to: &str) -> Lifted {
    let handover = handover(TWO_FUNCTIONS);
    assert!(handover.text().contains(from), "{}", handover.text());
    handover.take_back(handover.text().replace(from, to).as_bytes()).unwrap().lifted
}

fn symbolic(program: &Program) -> Vec<bool> {
    program.functions.iter().map(|function| function.can_grow_frame()).collect()
}

#[test]
fn spacing_and_comments_are_no_change() {
    let handover = handover(TWO_FUNCTIONS);
    let respelt = handover.text().replace("li a0, 1", "li   a0,1 # one").replace('\n', "\r\n");
    assert!(handover.take_back(format!("\u{feff}{respelt}.ident \"me\"").as_bytes()).is_none());
}

#[test]
fn only_the_function_that_changed_loses_its_facts() {
    let program = after_edit("li a0, 1", "li a0, 2").program;
    assert_eq!(symbolic(&program), [false, true]);
    let listing = program.to_string();
    assert!(listing.contains("@count, 4, 4 [static escaped]"), "{listing}");
    assert!(!listing.contains(".effects") && listing.contains("[slot0 int]"), "{listing}");
}

#[test]
fn a_change_of_data_drops_every_fact() {
    assert_eq!(symbolic(&after_edit(".zero 4", ".zero 8").program), [false, false]);
}

#[test]
fn a_function_that_keeps_a_value_in_a_temporary_over_a_call_stays_as_text() {
    let lifted = after_edit("lw a0, 0(sp)", "mv a0, a2");
    assert_eq!(lifted.unlifted.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["main"]);
    assert!(!lifted.program.functions[0].clobbers.iter().any(|reg| reg.to_string() == "a2"));
}

#[test]
fn what_is_given_away_relies_on_the_abi_alone() {
    let text = handover(
        ".data @pair, 8, 4 [static pinned]
        .data @.Lglobals, 0, 8 [static pinned]
        .function @leaf() -> () [static clobbers(t6)]
        entry:
            ret
        .function @main(a0) -> (a0)
        entry:
            la t0, 0(@.Lglobals)
            lw t2, -4(t0) [@pair int]
            call @leaf() -> () [clobbers(t6)]
            table t2, zero_, four
        zero_:
            ret
        four:
            ebreak",
    );
    let text = text.text().replace("\n\t", "; ");
    assert!(text.contains("lw t2, pair+4; sd t2, 0(sp); sd a0, 8(sp); call leaf; ld t2"), "{text}");
    assert!(!text.contains("auipc"), "{text}");
}

#[test]
fn facts_in_comments_count_for_the_code_that_they_compile_to() {
    let text = handover(TWO_FUNCTIONS).text_with_facts();
    assert_eq!(lift(text.as_bytes()).program, TWO_FUNCTIONS.parse().unwrap());
    let edited = text.replacen("li a2, 5", "li a2, 6", 1);
    let program = lift(edited.as_bytes()).program;
    assert_eq!(symbolic(&program), [true, false]);
    assert!(program.to_string().contains("li a2, 6"));
}

#[test]
fn the_text_of_a_lifted_program_keeps_its_data() {
    let source = r#".globl f; f: lla a0, x; ret; .data; x: .string "a#\"b""#;
    let listing = lift(source.as_bytes()).program.to_string();
    let program: Program = listing.parse().unwrap();
    assert_eq!(program.to_string(), listing);
    let text = assembly(&program, &Faults::NONE, SourceLines::Omitted).unwrap();
    assert!(
        text.ends_with("f:\n\tlla a0, x\n\tret\n\t.data\nx:\n\t.string \"a#\\\"b\"\n"),
        "{text}"
    );
    assert!(listing.replace(".code @f\n", "").parse::<Program>().is_err());
}
