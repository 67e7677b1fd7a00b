//! The issue rules of an in-order core: which instructions can start together.
//!
//! Only the units are tracked. When an instruction's operands are ready is for the caller to know.

use crate::{Core, Kind, Op};

/// What has started in the current cycle, and when the dividers come free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IssueSlots {
    cycle: u64,
    issued: u8,
    /// Indexed by [`Unit`].
    used: [u8; 5],
    divider_free: u64,
    float_divider_free: u64,
}

#[derive(Clone, Copy)]
enum Unit {
    Alu,
    Multiply,
    Memory,
    Float,
    Branch,
}

/// The unit that `op` needs, and how many of them `core` has.
#[inline]
fn unit(core: &Core, op: Op) -> (Unit, u8) {
    match op.kind() {
        Kind::Alu | Kind::System => (Unit::Alu, core.units.alu),
        Kind::Multiply | Kind::Divide => (Unit::Multiply, core.units.multiply),
        Kind::Load | Kind::Store | Kind::Atomic => (Unit::Memory, core.units.memory),
        Kind::Float | Kind::FloatDivide | Kind::FloatMove => (Unit::Float, core.units.float),
        Kind::Branch | Kind::Jump => (Unit::Branch, core.units.branch),
    }
}

impl IssueSlots {
    /// The cycle in which the last instruction started, counted from 0.
    #[inline]
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// The first cycle in which `op` could start next, if its operands were ready.
    #[inline]
    pub fn earliest(&self, core: &Core, op: Op) -> u64 {
        let (unit, count) = unit(core, op);
        let is_full = self.issued >= core.issue_width || self.used[unit as usize] >= count;
        let cycle = self.cycle + u64::from(is_full);
        match op.kind() {
            Kind::Divide => cycle.max(self.divider_free),
            Kind::FloatDivide => cycle.max(self.float_divider_free),
            _ => cycle,
        }
    }

    /// Starts `op` as early as it can but not before `ready`, and gives that cycle.
    #[inline]
    pub fn issue(&mut self, core: &Core, op: Op, ready: u64) -> u64 {
        let cycle = self.earliest(core, op).max(ready);
        if cycle > self.cycle {
            (self.cycle, self.issued, self.used) = (cycle, 0, [0; 5]);
        }
        self.issued += 1;
        self.used[unit(core, op).0 as usize] += 1;
        match op.kind() {
            Kind::Divide => self.divider_free = cycle + u64::from(core.latency.divide),
            Kind::FloatDivide => {
                self.float_divider_free = cycle + u64::from(core.latency.float_divide);
            }
            _ => {}
        }
        cycle
    }
}
