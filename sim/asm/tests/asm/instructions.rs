//! What statements turn into.

use phasefuzz_isa::{Format, decode};
use proptest::prelude::*;

use crate::{code, link, seeded};

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn a_printed_instruction_assembles_to_itself(word in any::<u32>()) {
        // Assembly cannot spell the reserved bits of a fence.
        if let Some(inst) = decode(word | 3).filter(|inst| inst.op.format() != Format::Fence) {
            prop_assert_eq!(code(&inst.to_string()), [inst.to_string()]);
        }
    }
}

#[test]
fn pseudo_instructions_expand() {
    assert_eq!(code("mv a0, a1; fneg.d f0, f1"), ["addi a0, a1, 0", "fsgnjn.d ft0, ft1, ft1"]);
    assert_eq!(code("bgt a0, a1, main; sll a0, a0, 3"), ["blt a1, a0, .+0", "slli a0, a0, 3"]);
    assert_eq!(code("li a0, 0x12345"), ["lui a0, 18", "addiw a0, a0, 837"]);
    assert_eq!(code("call puts"), ["auipc ra, 1048568", "jalr ra, 0(ra)"]);
}

#[test]
fn a_symbol_may_be_named_like_a_register() {
    assert_eq!(code("lw a0, t1; t1: j t1"), ["auipc a0, 0", "lw a0, 8(a0)", "jal zero, .+0"]);
}

#[test]
fn a_branch_grows_only_when_it_cannot_reach() {
    let over = |nops: u32| code(&format!("beqz a0, 1f; .rept {nops}; nop; .endr; 1:"));
    assert_eq!(over(1022)[0], "beq a0, zero, .+4092");
    assert_eq!(over(1023)[..2], ["bne a0, zero, .+8", "jal zero, .+4096"]);
}

#[test]
fn a_branch_that_grows_can_push_another_out_of_reach() {
    let code = code("beqz a0, 1f; beqz a1, 2f; .rept 1021; nop; .endr; 1: nop; nop; 2:");
    assert_eq!([&code[0], &code[2]], ["bne a0, zero, .+8", "bne a1, zero, .+8"]);
}

#[test]
fn macros_repeat_and_select() {
    let text = ".macro down n, step=1
        .if \\n > 0; li a0, \\n; down \\n-\\step, \\step; .else; ret; .endif
        .endm
        down 4, step=2";
    assert_eq!(code(text), ["addi a0, zero, 4", "addi a0, zero, 2", "jalr zero, 0(ra)"]);
}

#[test]
fn a_file_as_people_save_it_is_as_good_as_a_clean_one() {
    let clean = link(&[b"main:\n li a0, 1\n.data\n.ascii \"\xe9#\"\n"]).unwrap();
    let saved =
        b"\xef\xbb\xbfmain:\r\n\tLI a0,1 # caf\xe9's \x83\x5c\r\n.data /* x */\r\n.ascii \"\xe9#\"";
    assert_eq!(link(&[saved]).unwrap(), clean);
    assert_eq!(clean.segments[2].bytes, b"\xe9#");
}
