//! Machine code, decoded once into one slot for each instruction.

use phasefuzz_isa::{self as isa, Format, Inst, Op, Reg, Rounding};

use crate::threaded::{self, Handler};

/// The floating-point registers that a call must preserve.
const SAVED_FLOATS: u64 = Reg::CALLEE_SAVED >> 32 << 32;

/// A stretch of decoded code. It is immutable, and knows nothing of the code around it.
#[derive(Debug)]
pub struct Code {
    /// The instructions, then one slot that stands for the address after them.
    slots: Box<[Slot]>,
    pub(crate) needs: Needs,
}

/// Work that a run can skip unless some of its code asks for it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    /// It writes one of `fs0` to `fs11`, so calls must record them.
    pub(crate) saved_floats: bool,
    /// It may read `fflags`, so they must be exact.
    pub(crate) float_flags: bool,
}

impl Needs {
    pub(crate) const EVERYTHING: Needs = Needs { saved_floats: true, float_flags: true };

    pub(crate) fn union(self, other: Needs) -> Needs {
        Needs {
            saved_floats: self.saved_floats || other.saved_floats,
            float_flags: self.float_flags || other.float_flags,
        }
    }
}

/// An instruction with its address and handler. The fields of [`Inst`] are spelt out so that `hop`
/// fits in its padding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) handler: Handler,
    pub(crate) address: u32,
    /// The immediate, or the encoding if there is no `op`.
    pub(crate) imm: i32,
    /// The distance to a jump's target in this chunk, in the unit that `threaded` defines.
    pub(crate) hop: i16,
    /// `None` for an unknown encoding, and in the last slot.
    pub(crate) op: Option<Op>,
    pub(crate) rd: Reg,
    pub(crate) rs1: Reg,
    pub(crate) rs2: Reg,
    pub(crate) rs3: Reg,
    pub(crate) rounding: Rounding,
}

impl Slot {
    #[inline(always)]
    fn new(address: u64, word: u32, inst: Option<Inst>) -> Slot {
        let Inst { rd, rs1, rs2, rs3, rounding, imm, .. } =
            inst.unwrap_or(Inst { imm: word as i32, ..Inst::new(Op::Ebreak) });
        let (handler, op) = (threaded::pause, inst.map(|inst| inst.op));
        Slot { handler, address: address as u32, imm, hop: 0, op, rd, rs1, rs2, rs3, rounding }
    }

    pub(crate) fn inst(&self) -> Option<Inst> {
        let Slot { rd, rs1, rs2, rs3, rounding, imm, .. } = *self;
        Some(Inst { op: self.op?, rd, rs1, rs2, rs3, rounding, imm })
    }

    /// Where a branch or `jal` goes.
    #[inline(always)]
    pub(crate) fn target(&self) -> u64 {
        u64::from(self.address).wrapping_add_signed(self.imm.into())
    }
}

impl Code {
    /// The address above all code.
    pub(crate) const LIMIT: u64 = u32::MAX as u64;

    /// Decodes `bytes` as they lie at `address`. They must end below 4 GiB.
    pub fn decode(address: u64, mut bytes: &[u8]) -> Code {
        assert!(address + bytes.len() as u64 <= Code::LIMIT, "code lies below 4 GiB");
        let mut slots = Vec::with_capacity(bytes.len() / 4 + 1);
        let (mut next, mut float_flags) = (address, false);
        loop {
            let decoded = decode_while_common(next, bytes, &mut slots);
            (next, bytes) = (next + decoded as u64, &bytes[decoded..]);
            let Some(word) = first_instruction(bytes) else { break };
            let inst = isa::decode(word);
            float_flags |=
                inst.is_some_and(|it| matches!(it.op.format(), Format::Csr | Format::CsrImmediate));
            slots.push(Slot::new(next, word, inst));
            bytes = &bytes[isa::encoded_len(word)..];
            next += isa::encoded_len(word) as u64;
        }
        slots.push(Slot::new(next, 0, None));
        let written = slots.iter().fold(0, |written, slot| written | slot.rd.bit());
        threaded::choose_handlers(&mut slots);
        let needs = Needs { saved_floats: written & SAVED_FLOATS != 0, float_flags };
        Code { slots: slots.into(), needs }
    }

    pub(crate) fn start(&self) -> u64 {
        self.slots[0].address.into()
    }

    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }
}

/// Gives the number of bytes decoded. It is a function of its own to keep its loop in registers.
#[inline(never)]
fn decode_while_common(address: u64, bytes: &[u8], slots: &mut Vec<Slot>) -> usize {
    let mut decoded = 0;
    for &word in bytes.as_chunks().0 {
        let word = u32::from_le_bytes(word);
        let Some(inst) = isa::decode_common(word) else { break };
        slots.push(Slot::new(address + decoded as u64, word, Some(inst)));
        decoded += 4;
    }
    decoded
}

#[inline]
fn first_instruction(bytes: &[u8]) -> Option<u32> {
    let half = u16::from_le_bytes(*bytes.first_chunk()?).into();
    match isa::encoded_len(half) {
        2 => Some(half),
        _ => bytes.first_chunk().copied().map(u32::from_le_bytes),
    }
}

/// The index of the instruction that starts at `address`. The last slot is not one.
#[inline]
pub(crate) fn position(slots: &[Slot], address: u64) -> Option<usize> {
    let (end, instructions) = slots.split_last()?;
    let start = u64::from(slots[0].address);
    if !(start..end.address.into()).contains(&address) {
        return None;
    }
    let uncompressed = (address - start) as usize / 4;
    if instructions.get(uncompressed).is_some_and(|slot| u64::from(slot.address) == address) {
        return Some(uncompressed);
    }
    instructions.binary_search_by_key(&address, |slot| slot.address.into()).ok()
}
