//! Integer arithmetic, branch conditions and the values that memory accesses give.

use crate::Op;

#[inline(always)]
const fn word(value: u32) -> u64 {
    value as i32 as u64
}

/// The result of an integer operation on `a`, from `rs1`, and `b`, from `rs2` or the sign-extended
/// `imm`. `None` if `op` needs more than that, as `auipc` does, or is of another kind.
#[inline(always)]
pub fn integer(op: Op, a: u64, b: u64) -> Option<u64> {
    use Op::*;
    let (signed_a, signed_b) = (a as i64, b as i64);
    let (low_a, low_b) = (a as u32, b as u32);
    let bit = 1u64.wrapping_shl(low_b);
    Some(match op {
        Lui => word(low_b << 12),
        Add | Addi => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Slt | Slti => u64::from(signed_a < signed_b),
        Sltu | Sltiu => u64::from(a < b),
        Xor | Xori => a ^ b,
        Or | Ori => a | b,
        And | Andi => a & b,
        Sll | Slli => a.wrapping_shl(low_b),
        Srl | Srli => a.wrapping_shr(low_b),
        Sra | Srai => signed_a.wrapping_shr(low_b) as u64,
        Addw | Addiw => word(low_a.wrapping_add(low_b)),
        Subw => word(low_a.wrapping_sub(low_b)),
        Sllw | Slliw => word(low_a.wrapping_shl(low_b)),
        Srlw | Srliw => word(low_a.wrapping_shr(low_b)),
        Sraw | Sraiw => (a as i32).wrapping_shr(low_b) as u64,

        Mul => a.wrapping_mul(b),
        Mulh => ((i128::from(signed_a) * i128::from(signed_b)) >> 64) as u64,
        Mulhsu => ((i128::from(signed_a) * i128::from(b)) >> 64) as u64,
        Mulhu => ((u128::from(a) * u128::from(b)) >> 64) as u64,
        Mulw => word(low_a.wrapping_mul(low_b)),
        Div | Divu if b == 0 => u64::MAX,
        Rem | Remu if b == 0 => a,
        Divw | Divuw if low_b == 0 => u64::MAX,
        Remw | Remuw if low_b == 0 => word(low_a),
        Div => signed_a.wrapping_div(signed_b) as u64,
        Divu => a / b,
        Rem => signed_a.wrapping_rem(signed_b) as u64,
        Remu => a % b,
        Divw => (a as i32).wrapping_div(b as i32) as u64,
        Divuw => word(low_a / low_b),
        Remw => (a as i32).wrapping_rem(b as i32) as u64,
        Remuw => word(low_a % low_b),

        AddUw => u64::from(low_a).wrapping_add(b),
        Sh1add => (a << 1).wrapping_add(b),
        Sh2add => (a << 2).wrapping_add(b),
        Sh3add => (a << 3).wrapping_add(b),
        Sh1addUw => (u64::from(low_a) << 1).wrapping_add(b),
        Sh2addUw => (u64::from(low_a) << 2).wrapping_add(b),
        Sh3addUw => (u64::from(low_a) << 3).wrapping_add(b),
        SlliUw => u64::from(low_a).wrapping_shl(low_b),

        Andn => a & !b,
        Orn => a | !b,
        Xnor => !(a ^ b),
        Min => signed_a.min(signed_b) as u64,
        Minu => a.min(b),
        Max => signed_a.max(signed_b) as u64,
        Maxu => a.max(b),
        Rol => a.rotate_left(low_b),
        Ror | Rori => a.rotate_right(low_b),
        Rolw => word(low_a.rotate_left(low_b)),
        Rorw | Roriw => word(low_a.rotate_right(low_b)),
        Clz => a.leading_zeros().into(),
        Ctz => a.trailing_zeros().into(),
        Cpop => a.count_ones().into(),
        Clzw => low_a.leading_zeros().into(),
        Ctzw => low_a.trailing_zeros().into(),
        Cpopw => low_a.count_ones().into(),
        SextB => a as i8 as u64,
        SextH => a as i16 as u64,
        ZextH => (a as u16).into(),
        OrcB => u64::from_le_bytes(a.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xff })),
        Rev8 => a.swap_bytes(),

        Bclr | Bclri => a & !bit,
        Bext | Bexti => u64::from(a & bit != 0),
        Binv | Binvi => a ^ bit,
        Bset | Bseti => a | bit,

        CzeroEqz => a * u64::from(b != 0),
        CzeroNez => a * u64::from(b == 0),
        _ => return None,
    })
}

/// Whether a conditional branch on `a` and `b` is taken. `None` if `op` is not one.
#[inline(always)]
pub fn branch(op: Op, a: u64, b: u64) -> Option<bool> {
    Some(match op {
        Op::Beq => a == b,
        Op::Bne => a != b,
        Op::Blt => (a as i64) < b as i64,
        Op::Bge => a as i64 >= b as i64,
        Op::Bltu => a < b,
        Op::Bgeu => a >= b,
        _ => return None,
    })
}

/// What a load leaves in its register when memory holds `bytes`, in little-endian order; those
/// beyond its width are ignored. `None` if `op` is not a load.
#[inline(always)]
pub fn loaded(op: Op, bytes: u64) -> Option<u64> {
    Some(match op {
        Op::Lb => bytes as i8 as u64,
        Op::Lh => bytes as i16 as u64,
        Op::Lw => word(bytes as u32),
        Op::Lbu => (bytes as u8).into(),
        Op::Lhu => (bytes as u16).into(),
        Op::Lwu => (bytes as u32).into(),
        Op::Ld | Op::Fld => bytes,
        Op::Flw => super::box_f32(f32::from_bits(bytes as u32)),
        _ => return None,
    })
}

/// What an atomic memory operation stores, given the value in memory and that of `rs2`, both
/// sign-extended from its width. `None` if `op` is not one.
pub fn atomic(op: Op, old: u64, operand: u64) -> Option<u64> {
    use Op::*;
    let combine = match op {
        AmoswapW | AmoswapD => return Some(operand),
        AmoaddW | AmoaddD => Add,
        AmoxorW | AmoxorD => Xor,
        AmoandW | AmoandD => And,
        AmoorW | AmoorD => Or,
        AmominW | AmominD => Min,
        AmomaxW | AmomaxD => Max,
        AmominuW | AmominuD => Minu,
        AmomaxuW | AmomaxuD => Maxu,
        _ => return None,
    };
    integer(combine, old, operand)
}
