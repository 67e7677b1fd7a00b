//! Finds the registers that finalize needs for itself.
//!
//! They are ones that the function never mentions, so they are dead everywhere. If there are too
//! few, a temporary register is evicted: it becomes a virtual one, with a home in the frame.

use std::borrow::Cow;

use crate::ir::{Class, Frame, Function, Reg, RegSet};

/// Registers that the function leaves alone.
#[derive(Clone, Copy)]
pub(super) struct Reserve {
    /// For the upper part of an offset or a distance.
    pub(super) scratch: Option<Reg>,
    /// By class, what holds an instruction's first and second operand on the way to or from home.
    pub(super) carriers: [[Reg; 2]; 2],
}

pub(super) fn reserve(function: &Function) -> (Cow<'_, Function>, Reserve) {
    // A tail call jumps through `t1`, after the epilogue has used its scratch register.
    let unused = RegSet::ALLOCATABLE - function.mentioned() - Reg::T1;
    let mut reserve = Reserve { scratch: None, carriers: [[Reg::ZERO; 2]; 2] };
    let mut function = Cow::Borrowed(function);
    if function.frame == Frame::LaidOut {
        reserve.scratch = (unused & function.clobbers).of_class(Class::Int).first();
        return (function, reserve);
    }
    let mut spare =
        Spare { unused, clobbers: function.clobbers, taken: RegSet::EMPTY, evicted: RegSet::EMPTY };
    reserve.scratch = Some(spare.take(Class::Int));
    if function.virtuals > 0 || !spare.evicted.is_empty() {
        reserve.carriers =
            [Class::Int, Class::Float].map(|class| [(); 2].map(|()| spare.take(class)));
    }
    for evicted in spare.evicted.iter() {
        let function = function.to_mut();
        let homed = function.new_virtual(evicted.class());
        function.visit_operands_mut(|reg| *reg = if *reg == evicted { homed } else { *reg });
        function.canonicalize();
    }
    (function, reserve)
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
        let last = |set: RegSet| set.of_class(class).last();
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
