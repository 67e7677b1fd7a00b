//! Writing addresses into the bytes that waited for them.

use super::{Failure, Placed, Resolver, bytes_from};
use crate::Segment;
use crate::error::{Problem, invalid};
use crate::parse::{Modifier, check_immediate};
use crate::section::{Fixup, GapContent, Patch, integer_bytes};
use phasefuzz_isa::{Inst, Op, Reg, split_offset};
use rustc_hash::FxHashMap;

pub(super) fn apply_fixups(
    placed: &Placed,
    resolver: &mut Resolver,
    segments: &mut [Segment],
) -> Result<(), Failure> {
    let mut patcher = Patcher { placed, resolver, segments, low_parts: FxHashMap::default() };
    // A `%pcrel_lo` needs its `%pcrel_hi`, which may come later in the file.
    let is_low =
        |fixup: &&Fixup| matches!(fixup.patch, Patch::Instruction(_, Modifier::PcRelativeLow));
    let fixups = placed.program.fixups.iter();
    for fixup in fixups.clone().filter(|fixup| !is_low(fixup)).chain(fixups.filter(is_low)) {
        patcher.apply(fixup).map_err(|problem| Failure(problem, Some(fixup.line)))?;
    }
    Ok(())
}

struct Patcher<'a, 'r> {
    placed: &'a Placed<'a>,
    resolver: &'a mut Resolver<'r>,
    segments: &'a mut [Segment],
    /// What each `auipc`, by its address, leaves to be added.
    low_parts: FxHashMap<u64, i32>,
}

impl Patcher<'_, '_> {
    fn apply(&mut self, fixup: &Fixup) -> Result<(), Problem> {
        let address = self.placed.address(fixup.place);
        let value = self.resolver.value(&fixup.value)?;
        let distance = value.wrapping_sub(address as i64);
        match fixup.patch {
            Patch::Integer(size) => self.write(address, integer_bytes(value, size, &mut [0; 8])?),
            Patch::Instruction(inst, modifier) => {
                let imm = self.immediate(inst.op, modifier, value, address)?;
                self.write_code(address, [Inst { imm, ..inst }]);
            }
            Patch::PcRelative(inst) => {
                let (high, low) = split(distance)?;
                self.write_code(
                    address,
                    [Inst::upper(Op::Auipc, inst.rs1, high), Inst { imm: low, ..inst }],
                );
            }
            Patch::Branch(inst) if self.is_far(fixup) => {
                let op = inst.op.negated_branch().expect("only conditional branches get a gap");
                let jump = Inst::upper(
                    Op::Jal,
                    Reg::ZERO,
                    check_immediate(Op::Jal, distance.wrapping_sub(4))?,
                );
                self.write_code(address, [Inst { op, imm: 8, ..inst }, jump]);
            }
            Patch::Branch(inst) => self
                .write_code(address, [Inst { imm: check_immediate(inst.op, distance)?, ..inst }]),
        }
        Ok(())
    }

    fn immediate(
        &mut self,
        op: Op,
        modifier: Modifier,
        value: i64,
        address: u64,
    ) -> Result<i32, Problem> {
        let distance = value.wrapping_sub(address as i64);
        match modifier {
            Modifier::Value => check_immediate(op, value),
            Modifier::Distance => check_immediate(op, distance),
            // As in GNU `as`, these take the low 32 bits of any constant.
            Modifier::High => Ok(split_offset(value as i32).0),
            Modifier::Low => Ok(split_offset(value as i32).1),
            Modifier::PcRelativeHigh | Modifier::GotHigh => {
                let (high, low) = split(distance)?;
                self.low_parts.insert(address, low);
                Ok(high)
            }
            Modifier::PcRelativeLow => {
                let low = self.low_parts.get(&(value as u64)).copied();
                low.ok_or_else(|| {
                    invalid!("`%pcrel_lo` must name the label of an `auipc` with `%pcrel_hi`")
                })
            }
        }
    }

    fn is_far(&self, branch: &Fixup) -> bool {
        let gap = &self.placed.program.sections[branch.place.section].gaps[branch.place.gaps];
        matches!(gap.content, GapContent::Branch { far: true, .. })
    }

    fn write(&mut self, address: u64, bytes: &[u8]) {
        bytes_from(self.segments, address)[..bytes.len()].copy_from_slice(bytes);
    }

    fn write_code<const N: usize>(&mut self, address: u64, code: [Inst; N]) {
        self.write(address, code.map(|inst| inst.encode().to_le_bytes()).as_flattened());
    }
}

/// The parts of `distance` for an `auipc` and for the instruction that completes it.
fn split(distance: i64) -> Result<(i32, i32), Problem> {
    match i32::try_from(distance.saturating_add(0x800)) {
        Ok(_) => Ok(split_offset(distance as i32)),
        Err(_) => Err(invalid!("the target is more than 2 GiB away")),
    }
}
