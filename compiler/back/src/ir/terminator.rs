//! The instructions that end a block.

use phasefuzz_isa::Op;
use smallvec::{SmallVec, smallvec};

use super::{BlockId, Call, Callee, Reg};

/// One arm of a [`Terminator::Switch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// Compared with all 64 bits of the selector.
    pub value: i64,
    /// Where control goes if they are equal.
    pub target: BlockId,
}

/// Where control goes after a block. An edge to the next block costs no instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the variants' comments name their fields")]
pub enum Terminator {
    /// Always to one block.
    Jump(BlockId),
    /// To `taken` if the branch instruction `op` would branch, and to `otherwise` if not.
    Branch { op: Op, rs1: Reg, rs2: Reg, taken: BlockId, otherwise: BlockId },
    /// Tests `selector` against each case in turn. The values are distinct.
    Switch { selector: Reg, cases: Vec<Case>, default: BlockId },
    /// To `targets[offset / 4]`, where `offset` is a multiple of four that is known to be in range.
    Table { offset: Reg, targets: Vec<BlockId> },
    /// Back to the caller, with the results that the function's signature lists.
    Return,
    /// Frees the frame and jumps to a function that takes no stack arguments.
    TailCall(Call),
    /// Not reached by a defined program; `ebreak`.
    Trap,
}

/// The one list of a terminator's sources, for both kinds of reference.
macro_rules! for_each_source {
    ($terminator:expr, |$reg:ident| $visit:expr) => {
        match $terminator {
            Terminator::Branch { rs1, rs2, .. } => [rs1, rs2].into_iter().for_each(|$reg| $visit),
            Terminator::Switch { selector: $reg, .. }
            | Terminator::Table { offset: $reg, .. }
            | Terminator::TailCall(Call { callee: Callee::Indirect($reg), .. }) => $visit,
            _ => {}
        }
    };
}

impl Terminator {
    /// The blocks that control may go to, with repeats.
    #[inline]
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            Terminator::Jump(target) => smallvec![*target],
            Terminator::Branch { taken, otherwise, .. } => smallvec![*taken, *otherwise],
            Terminator::Switch { cases, default, .. } => {
                cases.iter().map(|case| case.target).chain([*default]).collect()
            }
            Terminator::Table { targets, .. } => targets.as_slice().into(),
            Terminator::Return | Terminator::TailCall(_) | Terminator::Trap => SmallVec::new(),
        }
    }

    /// For a branch that tests a register against zero: the register, where control goes if it
    /// is not zero, and where if it is.
    pub fn as_zero_test(&self) -> Option<(Reg, BlockId, BlockId)> {
        let (Terminator::Branch { op, rs1: reg, rs2: Reg::ZERO, taken, otherwise }
        | Terminator::Branch { op, rs1: Reg::ZERO, rs2: reg, taken, otherwise }) = *self
        else {
            return None;
        };
        match op {
            Op::Bne => Some((reg, taken, otherwise)),
            Op::Beq => Some((reg, otherwise, taken)),
            _ => None,
        }
    }

    /// Turns a branch round: the opposite test, with the targets swapped.
    pub fn negate(&mut self) {
        if let Terminator::Branch { op, taken, otherwise, .. } = self
            && let Some(negated) = op.negated_branch()
        {
            *op = negated;
            std::mem::swap(taken, otherwise);
        }
    }

    /// Sends the edges that go to `old` to `new`.
    pub fn retarget(&mut self, old: BlockId, new: BlockId) {
        self.visit_successors_mut(|target| *target = if *target == old { new } else { *target });
    }

    /// Visits each edge's target, to change.
    pub fn visit_successors_mut(&mut self, mut visit: impl FnMut(&mut BlockId)) {
        match self {
            Terminator::Jump(target) => visit(target),
            Terminator::Branch { taken, otherwise, .. } => {
                visit(taken);
                visit(otherwise);
            }
            Terminator::Switch { cases, default, .. } => {
                cases.iter_mut().for_each(|case| visit(&mut case.target));
                visit(default);
            }
            Terminator::Table { targets, .. } => targets.iter_mut().for_each(visit),
            Terminator::Return | Terminator::TailCall(_) | Terminator::Trap => {}
        }
    }

    /// Visits the source operands.
    #[inline]
    pub fn visit_sources(&self, mut visit: impl FnMut(Reg)) {
        for_each_source!(self, |reg| visit(*reg))
    }

    /// Visits the source operands, to change.
    #[inline]
    pub fn visit_sources_mut(&mut self, mut visit: impl FnMut(&mut Reg)) {
        for_each_source!(self, |reg| visit(reg))
    }
}
