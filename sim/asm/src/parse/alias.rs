//! The other ways to write a single machine instruction: its pseudo-instructions and short forms.

use phasefuzz_isa::{Csr, Inst, Op, Operand, Reg};

/// One way to write an instruction.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// The instruction before its operands are filled in.
    pub inst: Inst,
    pub operands: &'static [Operand],
    /// Whether `rs2` repeats `rs1`.
    pub same_sources: bool,
}

macro_rules! aliases {
    ($($($name:literal)|+ => $($op:ident($($operand:ident),*) $({$($field:ident: $value:expr),*})?),+;)*) => {
        /// The forms of `mnemonic`, apart from the one that the instruction table gives.
        pub(super) fn forms(mnemonic: &str) -> &'static [Form] {
            match mnemonic {
                $($($name)|+ => const { &[$(Form {
                    inst: Inst { $($($field: $value,)*)? ..Inst::new(Op::$op) },
                    operands: &[$(Operand::$operand),*],
                    same_sources: matches!(
                        Op::$op,
                        Op::FsgnjS | Op::FsgnjnS | Op::FsgnjxS | Op::FsgnjD | Op::FsgnjnD | Op::FsgnjxD
                    ),
                }),+] },)*
                _ => &[],
            }
        }
    };
}

const FFLAGS: i32 = Csr::Fflags as i32;
const FRM: i32 = Csr::Frm as i32;
const FCSR: i32 = Csr::Fcsr as i32;

aliases! {
    "nop" => Addi();
    "mv" | "move" => Addi(Rd, Rs1);
    "not" => Xori(Rd, Rs1) {imm: -1};
    "neg" => Sub(Rd, Rs2);
    "negw" => Subw(Rd, Rs2);
    "sext.w" => Addiw(Rd, Rs1);
    "zext.b" => Andi(Rd, Rs1) {imm: 255};
    "zext.w" => AddUw(Rd, Rs1);
    "seqz" => Sltiu(Rd, Rs1) {imm: 1};
    "snez" => Sltu(Rd, Rs2);
    "sltz" => Slt(Rd, Rs1);
    "sgtz" => Slt(Rd, Rs2);
    "sgt" => Slt(Rd, Rs2, Rs1);
    "sgtu" => Sltu(Rd, Rs2, Rs1);

    "add" => Addi(Rd, Rs1, Imm);
    "addw" => Addiw(Rd, Rs1, Imm);
    "and" => Andi(Rd, Rs1, Imm);
    "or" => Ori(Rd, Rs1, Imm);
    "xor" => Xori(Rd, Rs1, Imm);
    "slt" => Slti(Rd, Rs1, Imm);
    "sltu" => Sltiu(Rd, Rs1, Imm);
    "sll" => Slli(Rd, Rs1, Imm);
    "srl" => Srli(Rd, Rs1, Imm);
    "sra" => Srai(Rd, Rs1, Imm);
    "sllw" => Slliw(Rd, Rs1, Imm);
    "srlw" => Srliw(Rd, Rs1, Imm);
    "sraw" => Sraiw(Rd, Rs1, Imm);
    "ror" => Rori(Rd, Rs1, Imm);
    "rorw" => Roriw(Rd, Rs1, Imm);
    "bclr" => Bclri(Rd, Rs1, Imm);
    "bext" => Bexti(Rd, Rs1, Imm);
    "binv" => Binvi(Rd, Rs1, Imm);
    "bset" => Bseti(Rd, Rs1, Imm);

    "beqz" => Beq(Rs1, Target);
    "bnez" => Bne(Rs1, Target);
    "bltz" => Blt(Rs1, Target);
    "bgez" => Bge(Rs1, Target);
    "bgtz" => Blt(Rs2, Target);
    "blez" => Bge(Rs2, Target);
    "bgt" => Blt(Rs2, Rs1, Target);
    "ble" => Bge(Rs2, Rs1, Target);
    "bgtu" => Bltu(Rs2, Rs1, Target);
    "bleu" => Bgeu(Rs2, Rs1, Target);
    "j" => Jal(Target);
    "jal" => Jal(Target) {rd: Reg::RA};
    "ret" => Jalr() {rs1: Reg::RA};
    "jr" => Jalr(Rs1), Jalr(Address), Jalr(Rs1, Imm);
    "jalr" => Jalr(Rs1) {rd: Reg::RA}, Jalr(Address) {rd: Reg::RA}, Jalr(Rd, Rs1),
        Jalr(Rs1, Imm) {rd: Reg::RA}, Jalr(Rd, Rs1, Imm);

    "fmv.s" => FsgnjS(Rd, Rs1);
    "fmv.d" => FsgnjD(Rd, Rs1);
    "fneg.s" => FsgnjnS(Rd, Rs1);
    "fneg.d" => FsgnjnD(Rd, Rs1);
    "fabs.s" => FsgnjxS(Rd, Rs1);
    "fabs.d" => FsgnjxD(Rd, Rs1);
    "fgt.s" => FltS(Rd, Rs2, Rs1);
    "fgt.d" => FltD(Rd, Rs2, Rs1);
    "fge.s" => FleS(Rd, Rs2, Rs1);
    "fge.d" => FleD(Rd, Rs2, Rs1);
    "fmv.x.s" => FmvXW(Rd, Rs1);
    "fmv.s.x" => FmvWX(Rd, Rs1);

    "csrr" => Csrrs(Rd, Csr);
    "csrw" => Csrrw(Csr, Rs1), Csrrwi(Csr, CsrValue);
    "csrs" => Csrrs(Csr, Rs1), Csrrsi(Csr, CsrValue);
    "csrc" => Csrrc(Csr, Rs1), Csrrci(Csr, CsrValue);
    "csrwi" => Csrrwi(Csr, CsrValue);
    "csrsi" => Csrrsi(Csr, CsrValue);
    "csrci" => Csrrci(Csr, CsrValue);
    "csrrw" => Csrrwi(Rd, Csr, CsrValue);
    "csrrs" => Csrrsi(Rd, Csr, CsrValue);
    "csrrc" => Csrrci(Rd, Csr, CsrValue);
    "frcsr" | "frsr" => Csrrs(Rd) {imm: FCSR};
    "frrm" => Csrrs(Rd) {imm: FRM};
    "frflags" => Csrrs(Rd) {imm: FFLAGS};
    "fscsr" | "fssr" => Csrrw(Rs1) {imm: FCSR}, Csrrw(Rd, Rs1) {imm: FCSR};
    "fsrm" => Csrrw(Rs1) {imm: FRM}, Csrrw(Rd, Rs1) {imm: FRM};
    "fsflags" => Csrrw(Rs1) {imm: FFLAGS}, Csrrw(Rd, Rs1) {imm: FFLAGS};
    "fsrmi" => Csrrwi(CsrValue) {imm: FRM}, Csrrwi(Rd, CsrValue) {imm: FRM};
    "fsflagsi" => Csrrwi(CsrValue) {imm: FFLAGS}, Csrrwi(Rd, CsrValue) {imm: FFLAGS};
    "rdcycle" => Csrrs(Rd) {imm: Csr::Cycle as i32};
    "rdtime" => Csrrs(Rd) {imm: Csr::Time as i32};
    "rdinstret" => Csrrs(Rd) {imm: Csr::Instret as i32};
    "unimp" => Csrrw() {imm: Csr::Cycle as i32};

    "fence" => Fence() {imm: 0xff};
    "fence.tso" => Fence() {imm: 0x833};
    "pause" => Fence() {imm: 0x10};
    "scall" => Ecall();
    "sbreak" => Ebreak();
}
