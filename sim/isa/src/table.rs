//! The instruction table.
//!
//! A row holds the name, the mnemonic, the encoding with every operand zero, the format, the file
//! (`X` or `F`) of each register that the format has, in the order `rd`, `rs1`, `rs2`, `rs3`, and
//! the kind. Rows whose encodings differ only in the `rs2` field stand together, for the decoder.

use crate::op::Row;
use crate::{Extension, Format, Kind};

macro_rules! instructions {
    ($($extension:ident {
        $($op:ident $mnemonic:literal $bits:literal $format:ident $files:literal $kind:ident;)*
    })*) => {
        /// An operation. Compressed instructions decode to the operation that they stand for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Op {
            $($(#[doc = concat!("`", $mnemonic, "`")] $op,)*)*
        }

        impl Op {
            /// Every operation, in the order of their discriminants.
            pub const ALL: &[Op] = &[$($(Op::$op,)*)*];

            /// The operation with this mnemonic. Pseudo-instructions have none.
            pub fn from_mnemonic(mnemonic: &str) -> Option<Op> {
                match mnemonic {
                    $($($mnemonic => Some(Op::$op),)*)*
                    _ => None,
                }
            }
        }

        pub(crate) static ROWS: [Row; Op::ALL.len()] = [$($(
            Row::new($mnemonic, $bits, Format::$format, $files, Kind::$kind, Extension::$extension),
        )*)*];
    };
}

instructions! {
    I {
        Lui       "lui"        0x0000_0037 Upper         "X"    Alu;
        Auipc     "auipc"      0x0000_0017 Upper         "X"    Alu;
        Jal       "jal"        0x0000_006f Jump          "X"    Jump;
        Jalr      "jalr"       0x0000_0067 Load          "XX"   Jump;
        Beq       "beq"        0x0000_0063 Branch        "XX"   Branch;
        Bne       "bne"        0x0000_1063 Branch        "XX"   Branch;
        Blt       "blt"        0x0000_4063 Branch        "XX"   Branch;
        Bge       "bge"        0x0000_5063 Branch        "XX"   Branch;
        Bltu      "bltu"       0x0000_6063 Branch        "XX"   Branch;
        Bgeu      "bgeu"       0x0000_7063 Branch        "XX"   Branch;
        Lb        "lb"         0x0000_0003 Load          "XX"   Load;
        Lh        "lh"         0x0000_1003 Load          "XX"   Load;
        Lw        "lw"         0x0000_2003 Load          "XX"   Load;
        Ld        "ld"         0x0000_3003 Load          "XX"   Load;
        Lbu       "lbu"        0x0000_4003 Load          "XX"   Load;
        Lhu       "lhu"        0x0000_5003 Load          "XX"   Load;
        Lwu       "lwu"        0x0000_6003 Load          "XX"   Load;
        Sb        "sb"         0x0000_0023 Store         "XX"   Store;
        Sh        "sh"         0x0000_1023 Store         "XX"   Store;
        Sw        "sw"         0x0000_2023 Store         "XX"   Store;
        Sd        "sd"         0x0000_3023 Store         "XX"   Store;
        Addi      "addi"       0x0000_0013 Immediate     "XX"   Alu;
        Slti      "slti"       0x0000_2013 Immediate     "XX"   Alu;
        Sltiu     "sltiu"      0x0000_3013 Immediate     "XX"   Alu;
        Xori      "xori"       0x0000_4013 Immediate     "XX"   Alu;
        Ori       "ori"        0x0000_6013 Immediate     "XX"   Alu;
        Andi      "andi"       0x0000_7013 Immediate     "XX"   Alu;
        Slli      "slli"       0x0000_1013 Shift         "XX"   Alu;
        Srli      "srli"       0x0000_5013 Shift         "XX"   Alu;
        Srai      "srai"       0x4000_5013 Shift         "XX"   Alu;
        Add       "add"        0x0000_0033 Binary        "XXX"  Alu;
        Sub       "sub"        0x4000_0033 Binary        "XXX"  Alu;
        Sll       "sll"        0x0000_1033 Binary        "XXX"  Alu;
        Slt       "slt"        0x0000_2033 Binary        "XXX"  Alu;
        Sltu      "sltu"       0x0000_3033 Binary        "XXX"  Alu;
        Xor       "xor"        0x0000_4033 Binary        "XXX"  Alu;
        Srl       "srl"        0x0000_5033 Binary        "XXX"  Alu;
        Sra       "sra"        0x4000_5033 Binary        "XXX"  Alu;
        Or        "or"         0x0000_6033 Binary        "XXX"  Alu;
        And       "and"        0x0000_7033 Binary        "XXX"  Alu;
        Addiw     "addiw"      0x0000_001b Immediate     "XX"   Alu;
        Slliw     "slliw"      0x0000_101b ShiftWord     "XX"   Alu;
        Srliw     "srliw"      0x0000_501b ShiftWord     "XX"   Alu;
        Sraiw     "sraiw"      0x4000_501b ShiftWord     "XX"   Alu;
        Addw      "addw"       0x0000_003b Binary        "XXX"  Alu;
        Subw      "subw"       0x4000_003b Binary        "XXX"  Alu;
        Sllw      "sllw"       0x0000_103b Binary        "XXX"  Alu;
        Srlw      "srlw"       0x0000_503b Binary        "XXX"  Alu;
        Sraw      "sraw"       0x4000_503b Binary        "XXX"  Alu;
        Fence     "fence"      0x0000_000f Fence         ""     System;
        Ecall     "ecall"      0x0000_0073 Bare          ""     System;
        Ebreak    "ebreak"     0x0010_0073 Bare          ""     System;
    }
    Zifencei {
        FenceI    "fence.i"    0x0000_100f Bare          ""     System;
    }
    Zicsr {
        Csrrw     "csrrw"      0x0000_1073 Csr           "XX"   System;
        Csrrs     "csrrs"      0x0000_2073 Csr           "XX"   System;
        Csrrc     "csrrc"      0x0000_3073 Csr           "XX"   System;
        Csrrwi    "csrrwi"     0x0000_5073 CsrImmediate  "X"    System;
        Csrrsi    "csrrsi"     0x0000_6073 CsrImmediate  "X"    System;
        Csrrci    "csrrci"     0x0000_7073 CsrImmediate  "X"    System;
    }
    M {
        Mul       "mul"        0x0200_0033 Binary        "XXX"  Multiply;
        Mulh      "mulh"       0x0200_1033 Binary        "XXX"  Multiply;
        Mulhsu    "mulhsu"     0x0200_2033 Binary        "XXX"  Multiply;
        Mulhu     "mulhu"      0x0200_3033 Binary        "XXX"  Multiply;
        Div       "div"        0x0200_4033 Binary        "XXX"  Divide;
        Divu      "divu"       0x0200_5033 Binary        "XXX"  Divide;
        Rem       "rem"        0x0200_6033 Binary        "XXX"  Divide;
        Remu      "remu"       0x0200_7033 Binary        "XXX"  Divide;
        Mulw      "mulw"       0x0200_003b Binary        "XXX"  Multiply;
        Divw      "divw"       0x0200_403b Binary        "XXX"  Divide;
        Divuw     "divuw"      0x0200_503b Binary        "XXX"  Divide;
        Remw      "remw"       0x0200_603b Binary        "XXX"  Divide;
        Remuw     "remuw"      0x0200_703b Binary        "XXX"  Divide;
    }
    A {
        LrW       "lr.w"       0x1000_202f LoadReserved  "XX"   Atomic;
        ScW       "sc.w"       0x1800_202f Atomic        "XXX"  Atomic;
        AmoswapW  "amoswap.w"  0x0800_202f Atomic        "XXX"  Atomic;
        AmoaddW   "amoadd.w"   0x0000_202f Atomic        "XXX"  Atomic;
        AmoxorW   "amoxor.w"   0x2000_202f Atomic        "XXX"  Atomic;
        AmoandW   "amoand.w"   0x6000_202f Atomic        "XXX"  Atomic;
        AmoorW    "amoor.w"    0x4000_202f Atomic        "XXX"  Atomic;
        AmominW   "amomin.w"   0x8000_202f Atomic        "XXX"  Atomic;
        AmomaxW   "amomax.w"   0xa000_202f Atomic        "XXX"  Atomic;
        AmominuW  "amominu.w"  0xc000_202f Atomic        "XXX"  Atomic;
        AmomaxuW  "amomaxu.w"  0xe000_202f Atomic        "XXX"  Atomic;
        LrD       "lr.d"       0x1000_302f LoadReserved  "XX"   Atomic;
        ScD       "sc.d"       0x1800_302f Atomic        "XXX"  Atomic;
        AmoswapD  "amoswap.d"  0x0800_302f Atomic        "XXX"  Atomic;
        AmoaddD   "amoadd.d"   0x0000_302f Atomic        "XXX"  Atomic;
        AmoxorD   "amoxor.d"   0x2000_302f Atomic        "XXX"  Atomic;
        AmoandD   "amoand.d"   0x6000_302f Atomic        "XXX"  Atomic;
        AmoorD    "amoor.d"    0x4000_302f Atomic        "XXX"  Atomic;
        AmominD   "amomin.d"   0x8000_302f Atomic        "XXX"  Atomic;
        AmomaxD   "amomax.d"   0xa000_302f Atomic        "XXX"  Atomic;
        AmominuD  "amominu.d"  0xc000_302f Atomic        "XXX"  Atomic;
        AmomaxuD  "amomaxu.d"  0xe000_302f Atomic        "XXX"  Atomic;
    }
    F {
        Flw       "flw"        0x0000_2007 Load          "FX"   Load;
        Fsw       "fsw"        0x0000_2027 Store         "XF"   Store;
        FmaddS    "fmadd.s"    0x0000_0043 Fused         "FFFF" Float;
        FmsubS    "fmsub.s"    0x0000_0047 Fused         "FFFF" Float;
        FnmsubS   "fnmsub.s"   0x0000_004b Fused         "FFFF" Float;
        FnmaddS   "fnmadd.s"   0x0000_004f Fused         "FFFF" Float;
        FaddS     "fadd.s"     0x0000_0053 BinaryRounded "FFF"  Float;
        FsubS     "fsub.s"     0x0800_0053 BinaryRounded "FFF"  Float;
        FmulS     "fmul.s"     0x1000_0053 BinaryRounded "FFF"  Float;
        FdivS     "fdiv.s"     0x1800_0053 BinaryRounded "FFF"  FloatDivide;
        FsqrtS    "fsqrt.s"    0x5800_0053 UnaryRounded  "FF"   FloatDivide;
        FsgnjS    "fsgnj.s"    0x2000_0053 Binary        "FFF"  FloatMove;
        FsgnjnS   "fsgnjn.s"   0x2000_1053 Binary        "FFF"  FloatMove;
        FsgnjxS   "fsgnjx.s"   0x2000_2053 Binary        "FFF"  FloatMove;
        FminS     "fmin.s"     0x2800_0053 Binary        "FFF"  FloatMove;
        FmaxS     "fmax.s"     0x2800_1053 Binary        "FFF"  FloatMove;
        FleS      "fle.s"      0xa000_0053 Binary        "XFF"  FloatMove;
        FltS      "flt.s"      0xa000_1053 Binary        "XFF"  FloatMove;
        FeqS      "feq.s"      0xa000_2053 Binary        "XFF"  FloatMove;
        FclassS   "fclass.s"   0xe000_1053 Unary         "XF"   FloatMove;
        FcvtWS    "fcvt.w.s"   0xc000_0053 UnaryRounded  "XF"   Float;
        FcvtWuS   "fcvt.wu.s"  0xc010_0053 UnaryRounded  "XF"   Float;
        FcvtLS    "fcvt.l.s"   0xc020_0053 UnaryRounded  "XF"   Float;
        FcvtLuS   "fcvt.lu.s"  0xc030_0053 UnaryRounded  "XF"   Float;
        FcvtSW    "fcvt.s.w"   0xd000_0053 UnaryRounded  "FX"   Float;
        FcvtSWu   "fcvt.s.wu"  0xd010_0053 UnaryRounded  "FX"   Float;
        FcvtSL    "fcvt.s.l"   0xd020_0053 UnaryRounded  "FX"   Float;
        FcvtSLu   "fcvt.s.lu"  0xd030_0053 UnaryRounded  "FX"   Float;
        FmvXW     "fmv.x.w"    0xe000_0053 Unary         "XF"   FloatMove;
        FmvWX     "fmv.w.x"    0xf000_0053 Unary         "FX"   FloatMove;
    }
    D {
        Fld       "fld"        0x0000_3007 Load          "FX"   Load;
        Fsd       "fsd"        0x0000_3027 Store         "XF"   Store;
        FmaddD    "fmadd.d"    0x0200_0043 Fused         "FFFF" Float;
        FmsubD    "fmsub.d"    0x0200_0047 Fused         "FFFF" Float;
        FnmsubD   "fnmsub.d"   0x0200_004b Fused         "FFFF" Float;
        FnmaddD   "fnmadd.d"   0x0200_004f Fused         "FFFF" Float;
        FaddD     "fadd.d"     0x0200_0053 BinaryRounded "FFF"  Float;
        FsubD     "fsub.d"     0x0a00_0053 BinaryRounded "FFF"  Float;
        FmulD     "fmul.d"     0x1200_0053 BinaryRounded "FFF"  Float;
        FdivD     "fdiv.d"     0x1a00_0053 BinaryRounded "FFF"  FloatDivide;
        FsqrtD    "fsqrt.d"    0x5a00_0053 UnaryRounded  "FF"   FloatDivide;
        FsgnjD    "fsgnj.d"    0x2200_0053 Binary        "FFF"  FloatMove;
        FsgnjnD   "fsgnjn.d"   0x2200_1053 Binary        "FFF"  FloatMove;
        FsgnjxD   "fsgnjx.d"   0x2200_2053 Binary        "FFF"  FloatMove;
        FminD     "fmin.d"     0x2a00_0053 Binary        "FFF"  FloatMove;
        FmaxD     "fmax.d"     0x2a00_1053 Binary        "FFF"  FloatMove;
        FleD      "fle.d"      0xa200_0053 Binary        "XFF"  FloatMove;
        FltD      "flt.d"      0xa200_1053 Binary        "XFF"  FloatMove;
        FeqD      "feq.d"      0xa200_2053 Binary        "XFF"  FloatMove;
        FclassD   "fclass.d"   0xe200_1053 Unary         "XF"   FloatMove;
        FcvtWD    "fcvt.w.d"   0xc200_0053 UnaryRounded  "XF"   Float;
        FcvtWuD   "fcvt.wu.d"  0xc210_0053 UnaryRounded  "XF"   Float;
        FcvtLD    "fcvt.l.d"   0xc220_0053 UnaryRounded  "XF"   Float;
        FcvtLuD   "fcvt.lu.d"  0xc230_0053 UnaryRounded  "XF"   Float;
        FcvtDW    "fcvt.d.w"   0xd200_0053 Widen         "FX"   Float;
        FcvtDWu   "fcvt.d.wu"  0xd210_0053 Widen         "FX"   Float;
        FcvtDL    "fcvt.d.l"   0xd220_0053 UnaryRounded  "FX"   Float;
        FcvtDLu   "fcvt.d.lu"  0xd230_0053 UnaryRounded  "FX"   Float;
        FmvXD     "fmv.x.d"    0xe200_0053 Unary         "XF"   FloatMove;
        FmvDX     "fmv.d.x"    0xf200_0053 Unary         "FX"   FloatMove;
        FcvtSD    "fcvt.s.d"   0x4010_0053 UnaryRounded  "FF"   Float;
        FcvtDS    "fcvt.d.s"   0x4200_0053 Widen         "FF"   Float;
    }
    Zba {
        AddUw     "add.uw"     0x0800_003b Binary        "XXX"  Alu;
        Sh1add    "sh1add"     0x2000_2033 Binary        "XXX"  Alu;
        Sh2add    "sh2add"     0x2000_4033 Binary        "XXX"  Alu;
        Sh3add    "sh3add"     0x2000_6033 Binary        "XXX"  Alu;
        Sh1addUw  "sh1add.uw"  0x2000_203b Binary        "XXX"  Alu;
        Sh2addUw  "sh2add.uw"  0x2000_403b Binary        "XXX"  Alu;
        Sh3addUw  "sh3add.uw"  0x2000_603b Binary        "XXX"  Alu;
        SlliUw    "slli.uw"    0x0800_101b Shift         "XX"   Alu;
    }
    Zbb {
        Andn      "andn"       0x4000_7033 Binary        "XXX"  Alu;
        Orn       "orn"        0x4000_6033 Binary        "XXX"  Alu;
        Xnor      "xnor"       0x4000_4033 Binary        "XXX"  Alu;
        Min       "min"        0x0a00_4033 Binary        "XXX"  Alu;
        Minu      "minu"       0x0a00_5033 Binary        "XXX"  Alu;
        Max       "max"        0x0a00_6033 Binary        "XXX"  Alu;
        Maxu      "maxu"       0x0a00_7033 Binary        "XXX"  Alu;
        Rol       "rol"        0x6000_1033 Binary        "XXX"  Alu;
        Ror       "ror"        0x6000_5033 Binary        "XXX"  Alu;
        Rolw      "rolw"       0x6000_103b Binary        "XXX"  Alu;
        Rorw      "rorw"       0x6000_503b Binary        "XXX"  Alu;
        Rori      "rori"       0x6000_5013 Shift         "XX"   Alu;
        Roriw     "roriw"      0x6000_501b ShiftWord     "XX"   Alu;
        Clz       "clz"        0x6000_1013 Unary         "XX"   Alu;
        Ctz       "ctz"        0x6010_1013 Unary         "XX"   Alu;
        Cpop      "cpop"       0x6020_1013 Unary         "XX"   Alu;
        SextB     "sext.b"     0x6040_1013 Unary         "XX"   Alu;
        SextH     "sext.h"     0x6050_1013 Unary         "XX"   Alu;
        Clzw      "clzw"       0x6000_101b Unary         "XX"   Alu;
        Ctzw      "ctzw"       0x6010_101b Unary         "XX"   Alu;
        Cpopw     "cpopw"      0x6020_101b Unary         "XX"   Alu;
        ZextH     "zext.h"     0x0800_403b Unary         "XX"   Alu;
        OrcB      "orc.b"      0x2870_5013 Unary         "XX"   Alu;
        Rev8      "rev8"       0x6b80_5013 Unary         "XX"   Alu;
    }
    Zbs {
        Bclr      "bclr"       0x4800_1033 Binary        "XXX"  Alu;
        Bclri     "bclri"      0x4800_1013 Shift         "XX"   Alu;
        Bext      "bext"       0x4800_5033 Binary        "XXX"  Alu;
        Bexti     "bexti"      0x4800_5013 Shift         "XX"   Alu;
        Binv      "binv"       0x6800_1033 Binary        "XXX"  Alu;
        Binvi     "binvi"      0x6800_1013 Shift         "XX"   Alu;
        Bset      "bset"       0x2800_1033 Binary        "XXX"  Alu;
        Bseti     "bseti"      0x2800_1013 Shift         "XX"   Alu;
    }
    Zicond {
        CzeroEqz  "czero.eqz"  0x0e00_5033 Binary        "XXX"  Alu;
        CzeroNez  "czero.nez"  0x0e00_7033 Binary        "XXX"  Alu;
    }
}
