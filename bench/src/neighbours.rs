//! Which opcodes are near neighbours: those that take the same operands and differ in one respect.

use std::fmt;

/// One opcode written where another was meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Swap {
    pub from: &'static str,
    pub to: &'static str,
}

impl fmt::Display for Swap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.from, self.to)
    }
}

/// Pairs of neighbours, as GCC spells them. Each is swapped both ways.
const PAIRS: &[&str] = &[
    // The width.
    "add/addw sub/subw mul/mulw div/divw divu/divuw rem/remw remu/remuw neg/negw addi/addiw",
    "sll/sllw srl/srlw sra/sraw slli/slliw srli/srliw srai/sraiw mv/sext.w",
    "lb/lh lbu/lhu lh/lw lhu/lwu lw/ld sb/sh sh/sw sw/sd flw/fld fsw/fsd",
    "fadd.s/fadd.d fsub.s/fsub.d fmul.s/fmul.d fdiv.s/fdiv.d fsqrt.s/fsqrt.d fneg.s/fneg.d",
    "fabs.s/fabs.d fmv.s/fmv.d fsgnj.s/fsgnj.d fmv.x.s/fmv.x.d fmv.s.x/fmv.d.x",
    "fmv.x.w/fmv.x.d fmv.w.x/fmv.d.x feq.s/feq.d fcvt.s.d/fcvt.d.s",
    "fcvt.w.s/fcvt.l.s fcvt.w.d/fcvt.l.d fcvt.wu.s/fcvt.lu.s fcvt.wu.d/fcvt.lu.d",
    "fcvt.s.w/fcvt.s.l fcvt.d.w/fcvt.d.l fcvt.s.wu/fcvt.s.lu fcvt.d.wu/fcvt.d.lu",
    // The signedness.
    "div/divu divw/divuw rem/remu remw/remuw mulh/mulhu srl/sra srlw/sraw srli/srai srliw/sraiw",
    "lb/lbu lh/lhu lw/lwu slt/sltu sgt/sgtu slti/sltiu blt/bltu bgt/bgtu ble/bleu bge/bgeu",
    "fcvt.w.s/fcvt.wu.s fcvt.w.d/fcvt.wu.d fcvt.l.s/fcvt.lu.s fcvt.l.d/fcvt.lu.d",
    "fcvt.s.w/fcvt.s.wu fcvt.d.w/fcvt.d.wu fcvt.s.l/fcvt.s.lu fcvt.d.l/fcvt.d.lu",
    // What happens on a tie.
    "blt/ble bgt/bge bltu/bleu bgtu/bgeu flt.s/fle.s flt.d/fle.d fgt.s/fge.s fgt.d/fge.d",
    // The operation.
    "add/sub addw/subw or/xor and/or ori/xori andi/ori neg/not beq/bne seqz/snez",
    "fadd.s/fsub.s fadd.d/fsub.d fneg.s/fabs.s fneg.d/fabs.d fmin.s/fmax.s fmin.d/fmax.d",
];

/// Swaps that change no valid program, and why.
pub const HARMLESS: [(Swap, &str); 3] = [
    (Swap { from: "fmv.s", to: "fmv.d" }, "it copies the whole register, the float included"),
    (Swap { from: "fcvt.w.s", to: "fcvt.l.s" }, SAME_IN_RANGE),
    (Swap { from: "fcvt.w.d", to: "fcvt.l.d" }, SAME_IN_RANGE),
];

const SAME_IN_RANGE: &str = "the two differ only where the conversion to `int` is undefined";

/// The swaps that replace `opcode`, but for the [`HARMLESS`] ones.
pub fn swaps_of(opcode: &str) -> impl Iterator<Item = Swap> {
    let pairs =
        PAIRS.iter().flat_map(|line| line.split(' ')).filter_map(|pair| pair.split_once('/'));
    let swaps = pairs.flat_map(|(a, b)| [Swap { from: a, to: b }, Swap { from: b, to: a }]);
    swaps.filter(move |swap| {
        swap.from == opcode && HARMLESS.iter().all(|(harmless, _)| harmless != swap)
    })
}

/// Whether `opcode` has a neighbour.
pub fn is_listed(opcode: &str) -> bool {
    PAIRS.iter().flat_map(|line| line.split([' ', '/'])).any(|name| name == opcode)
}

/// Whether `opcode` loads a constant, jumps or touches the floating-point flags, and so has no
/// neighbour that computes almost the same.
pub fn stands_alone(opcode: &str) -> bool {
    let alone = "li lui la lla call tail j jr jalr ret nop ebreak frflags fsflags";
    alone.split(' ').any(|name| name == opcode)
}
