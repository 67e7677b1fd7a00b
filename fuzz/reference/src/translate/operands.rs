//! Operands that C may evaluate in any order. They become a group only if two of them could race.

use phasefuzz_front::Loc;
use phasefuzz_front::typed::{Expr, Place};
use smallvec::SmallVec;

use super::place::Purpose;
use super::{Order, Translator};
use crate::code::Op;

/// What some code may do to memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    pub reads: bool,
    /// Whether it writes outside of any call.
    pub writes: bool,
    pub calls: bool,
}

impl Effects {
    fn may_race(self, other: Self) -> bool {
        let changes = |effects: Self| effects.writes || effects.calls;
        (changes(self) && (changes(other) || other.reads)) || (self.reads && changes(other))
    }

    fn add(&mut self, other: Self) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.calls |= other.calls;
    }
}

/// Something that leaves one value on the stack.
#[derive(Clone, Copy)]
pub(super) enum Operand<'p> {
    Value(&'p Expr),
    Address(&'p Place, Purpose),
}

/// What operands belong to.
#[derive(Clone, Copy)]
pub(super) enum Parent<'p> {
    /// An operator or a call.
    Operator,
    /// A list of initialisers.
    Initializer,
    /// An assignment, with the operation that checks its target against the operands' writes.
    Assignment(Op<'p>),
}

impl<'p> Translator<'p> {
    /// Leaves the values of two expressions on the stack.
    pub(super) fn pair(&mut self, left: &'p Expr, right: &'p Expr, loc: Loc) {
        self.operands(&[Operand::Value(left), Operand::Value(right)], Parent::Operator, loc);
    }

    /// Leaves `operands` on the stack in the order given, whatever the order of evaluation.
    pub(super) fn operands(&mut self, operands: &[Operand<'p>], parent: Parent<'p>, loc: Loc) {
        let backward = [Order::Backward, Order::BackwardAt(loc)].contains(&self.settings.order);
        let outer = self.effects;
        let (mut all, mut may_race) = (Effects::default(), false);
        let mut gaps = SmallVec::<[usize; 4]>::new();
        for index in 0..operands.len() {
            gaps.push(self.gap());
            self.effects = Effects::default();
            match operands[if backward { operands.len() - 1 - index } else { index }] {
                Operand::Value(expr) => self.value(expr),
                Operand::Address(place, purpose) => self.address(place, purpose),
            }
            may_race |= all.may_race(self.effects);
            all.add(self.effects);
        }
        self.effects = outer;
        self.effects.add(all);
        if backward {
            self.emit(Op::Reverse(operands.len() as u32), loc);
        }

        if let (Parent::Assignment(check), true) = (parent, all.writes) {
            self.emit(check, loc);
        } else if !may_race {
            return;
        }
        let interleaves = !matches!(parent, Parent::Initializer);
        self.ops[gaps[0]] = Some((Op::OpenGroup { interleaves }, loc));
        gaps[1..].iter().for_each(|&gap| self.ops[gap] = Some((Op::NextOperand, loc)));
        self.emit(Op::CloseGroup, loc);
    }

    /// Translates something that a sequence point follows.
    pub(super) fn sequenced(&mut self, translate: impl FnOnce(&mut Self)) {
        self.level = self.level.wrapping_add(1);
        translate(self);
        self.level = self.level.wrapping_sub(1);
    }
}
