//! Finds scratch registers, and gives each virtual register a home in the frame.
//!
//! Scratch registers are ones that the function never mentions, so they are dead everywhere. If
//! there are too few, a temporary register is evicted: it gets a home like a virtual one.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;

use crate::ir::{Class, Frame, Function, Reg, RegSet, Slot};
use crate::spill::spill;

/// Returns the function with physical registers only, and an integer register that it leaves alone.
pub(super) fn assign(function: &Function) -> (Cow<'_, Function>, Option<Reg>) {
    // A tail call jumps through `t1`, after the epilogue has used its scratch register.
    let unused = RegSet::ALLOCATABLE - function.mentioned() - Reg::T1;
    let mut spare =
        Spare { unused, clobbers: function.clobbers, taken: RegSet::EMPTY, evicted: RegSet::EMPTY };
    if function.frame == Frame::LaidOut {
        return (
            Cow::Borrowed(function),
            (unused & function.clobbers).of_class(Class::Int).first(),
        );
    }
    let scratch = spare.take(Class::Int);
    if function.virtuals == 0 && spare.evicted.is_empty() {
        return (Cow::Borrowed(function), Some(scratch));
    }

    let mut function = function.clone();
    let carriers = [Class::Int, Class::Float].map(|class| [spare.take(class), spare.take(class)]);
    let mut homes = SecondaryMap::with_capacity(function.reg_limit());
    let mut slots = std::mem::take(&mut function.slots);
    function.visit_operands_mut(|&mut reg| {
        if reg.is_virtual() || spare.evicted.contains(reg) {
            Option::get_or_insert_with(&mut homes[reg], || slots.push(Slot::TEMPORARY));
        }
    });
    function.slots = slots;
    spill(&mut function, &homes, |class, position| carriers[class as usize][position]);
    (Cow::Owned(function), Some(scratch))
}

struct Spare {
    unused: RegSet,
    clobbers: RegSet,
    taken: RegSet,
    evicted: RegSet,
}

impl Spare {
    /// Prefers a register that need not be saved, and the highest, which passes take last.
    fn take(&mut self, class: Class) -> Reg {
        let temporaries = RegSet::CALLER_SAVED - RegSet::arguments(class, 8) - Reg::T1;
        let choices = [self.unused & self.clobbers, self.unused];
        let last = |set: RegSet| set.of_class(class).iter().last();
        if let Some(reg) = choices.into_iter().find_map(last) {
            self.unused = self.unused - reg;
            self.taken |= reg;
            return reg;
        }
        let reg =
            last(temporaries - self.taken).expect("each class has more than three temporaries");
        self.taken |= reg;
        self.evicted |= reg;
        reg
    }
}
