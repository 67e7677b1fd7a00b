//! `cse`: reuses what an instruction, a load or a call has computed already.
//!
//! Blocks are walked down the dominator tree, numbering values as they come. A load is repeated
//! only if memory may have changed on some path from the load or store before it. A call is
//! repeated unless a second run could only do again what the first did.

mod round_trip;

use phasefuzz_isa::{Op, Rounding};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::extension::Extension;
use super::keep::Kept;
use super::{Context, Parameter, Pass, Rule, Run};
use crate::analysis::{Location, Paths, PlaceKey, Value, View};
use crate::finalize::constant_length;
use crate::ir::{
    Address, Base, Call, Callee, Class, Edits, Function, Kind, Module, Overflow, Point, RegSet,
    SymbolId,
};

pub(super) static PASS: Pass = Pass {
    name: "cse",
    summary: "reuses values, loads and calls of pure functions",
    parameters: &[DISTANCE],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const DISTANCE: Parameter = Parameter {
    name: "distance",
    summary: "how many instructions back a value may be reused from, which limits register pressure",
    default: 1000,
    max: 1_000_000,
};

rules! {
    VALUE = Rewrite("value", "reused the result of an equal instruction");
    LOAD = Rewrite("load", "reused what was loaded from, or stored to, the same place");
    PURE_CALL = Rewrite("pure-call", "reused the result of a call that changes nothing");
    REPEATED_CALL = Rewrite("repeated-call", "dropped a call that would only repeat the stores of an equal one");
    ROUND_TRIP = Rewrite("round-trip", "used a float as it is, in place of moving it to an integer register and back");
    MEMORY_CHANGED = Declined("memory-changed", "a store or a call in between may have changed memory");
    TOO_FAR = Declined("too-far", "the earlier value is further back than `distance`");
    CHEAPER_AGAIN = Declined("cheaper-again", "computing it again costs less than keeping it");
}

faults! { "cse":
    SIBLING = VALUE("sibling", "reuses a value from a block that does not dominate");
    READING_CALL = PURE_CALL("reading-call", "reuses a call's result after a store to what the callee reads");
}

/// A constant stands for itself, whichever instruction made it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Operand {
    Value(Value),
    Constant(i64),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Constant(i64),
    Address(Address),
    Operation(Op, Rounding, [Operand; 2]),
    Memory(PlaceKey),
    Call(SymbolId, RegSet, SmallVec<[Operand; 4]>),
}

/// An instruction that later ones may repeat.
#[derive(Clone, Copy)]
struct Earlier {
    point: Point,
    /// How many instructions, and how many calls, the walk had passed.
    time: u32,
    calls: u32,
}

struct Numbering<'a, 'c> {
    view: View<'a>,
    paths: Paths,
    /// The instructions with each key. Those that do not dominate the walk's place are dropped on sight.
    table: FxHashMap<Key, SmallVec<[Earlier; 1]>>,
    now: Earlier,
    distance: u32,
    kept: Kept,
    edits: Edits,
    /// The instructions that a wrapping one now relies on.
    must_wrap: Vec<Point>,
    cx: &'a mut Context<'c>,
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if !function.can_grow_frame() {
        return;
    }
    let mut view = View::new(function, module);
    let edits = round_trip::find(&view, cx);
    if !edits.is_empty() {
        edits.apply(function);
        view = View::new(function, module);
    }
    let order = view.dominators.preorder().to_vec();
    let mut numbering = Numbering {
        view,
        paths: Paths::new(function),
        table: FxHashMap::with_capacity_and_hasher(function.size() / 2, Default::default()),
        now: Earlier { point: Point::start_of(order[0]), time: 0, calls: 0 },
        distance: cx.argument(&DISTANCE),
        kept: Kept::default(),
        edits: Edits::default(),
        must_wrap: Vec::new(),
        cx,
    };
    for (point, kind) in function.walk(&order) {
        numbering.now = Earlier { point, time: numbering.now.time + 1, ..numbering.now };
        match kind {
            Kind::Copy { .. } => numbering
                .view
                .equate(numbering.view.ssa.def(point), numbering.view.ssa.sources(point)[0]),
            Kind::Load { .. } | Kind::Store { .. } => numbering.access(kind),
            Kind::Call(call) => numbering.call(call),
            _ => numbering.operation(kind),
        }
    }
    let Numbering { edits, must_wrap, .. } = numbering;
    must_wrap.into_iter().for_each(|point| function[point] = function[point].speculated());
    edits.apply(function);
}

impl Numbering<'_, '_> {
    fn operand(&self, value: Value) -> Operand {
        self.view.constant(value).map_or(Operand::Value(self.view.root(value)), Operand::Constant)
    }

    /// The nearest dominating instruction with this key.
    fn find(&mut self, key: &Key) -> Option<Earlier> {
        let trusts_any = matches!(key, Key::Operation(..)) && self.cx.fault(SIBLING);
        let entries = self.table.get_mut(key)?;
        let dominates = |earlier: &Earlier| {
            trusts_any || self.view.dominators.dominates(earlier.point.block, self.now.point.block)
        };
        entries.truncate(entries.iter().rposition(dominates).map_or(0, |last| last + 1));
        let earlier = *entries.last()?;
        if self.now.time - earlier.time > self.distance {
            self.cx.decline(TOO_FAR);
            return None;
        }
        Some(earlier)
    }

    fn record(&mut self, key: Key) {
        self.table.entry(key).or_default().push(self.now);
    }

    /// Replaces the instruction at hand by `extension` of an earlier value.
    fn reuse(&mut self, rule: &'static Rule, earlier: Value, extension: Extension) -> bool {
        let point = self.now.point;
        let Some(rd) = self.view.function[point].def().filter(|_| self.cx.rewrite(rule)) else {
            return false;
        };
        let rs = self.kept.reg_for(&self.view, &mut self.edits, earlier, point);
        self.edits.replace(point, extension.code(rd, rs));
        if extension == Extension::NONE {
            self.view.equate(self.view.ssa.def(point), earlier);
        }
        true
    }

    fn operation(&mut self, kind: &Kind) {
        let point = self.now.point;
        let mut operands = self.view.ssa.sources(point).map(|value| self.operand(value));
        let (key, cost) = match *kind {
            Kind::Const { value, .. } => (Key::Constant(value), constant_length(value)),
            Kind::Addr { address, .. } => {
                (Key::Address(address), if let Base::Symbol(_) = address.base { 2 } else { 1 })
            }
            Kind::Immediate { op, imm, .. } => (
                Key::Operation(op, Rounding::Dynamic, [operands[0], Operand::Constant(imm.into())]),
                1,
            ),
            Kind::Unary { op, rounding, .. } => (Key::Operation(op, rounding, operands), 1),
            Kind::Binary { op, .. } => {
                if op.is_commutative() {
                    operands.sort_unstable();
                }
                (Key::Operation(op, Rounding::Dynamic, operands), 1)
            }
            _ => return,
        };
        let Some(earlier) = self.find(&key) else { return self.record(key) };
        let value = self.view.ssa.def(earlier.point);
        let is_operation = matches!(key, Key::Operation(..));
        // Keeping a value over a call takes a register that has to be saved and restored.
        if !is_operation
            && (earlier.calls != self.now.calls || cost == 1 && earlier.point.block != point.block)
        {
            self.cx.decline(CHEAPER_AGAIN);
            self.view.equate(self.view.ssa.def(point), value);
            self.record(key);
        } else if self.reuse(VALUE, value, Extension::NONE)
            && let Kind::Binary { overflow: Overflow::Wraps, .. }
            | Kind::Immediate { overflow: Overflow::Wraps, .. } = kind
        {
            self.must_wrap.push(earlier.point);
        }
    }

    fn access(&mut self, kind: &Kind) {
        let point = self.now.point;
        let Some(place) = self.view.place(point).filter(|place| !place.location.access.volatile)
        else {
            return;
        };
        let key = Key::Memory(place.key());
        if let Kind::Load { op, rd, .. } = *kind
            && let Some(earlier) = self.find(&key)
            && let Some((value, extension)) = self.available(earlier.point, op, rd.class())
        {
            let view = &self.view;
            if !self.paths.are_clear(&view.cfg, earlier.point.next(), point, |between| {
                view.may_change(between, &place)
            }) {
                self.cx.decline(MEMORY_CHANGED);
            } else if self.reuse(LOAD, value, extension) {
                return;
            }
        }
        self.record(key);
    }

    /// How a load by `op` follows from what the load or store at `point` left at the same address.
    fn available(&self, point: Point, op: Op, class: Class) -> Option<(Value, Extension)> {
        let kind = &self.view.function[point];
        let value = if let Kind::Load { .. } = kind {
            self.view.ssa.def(point)
        } else {
            self.view.ssa.sources(point)[0]
        };
        let (have, need) = (Location::of(kind)?.width, u32::from(op.access()?.bytes));
        if self.view.ssa.reg(value).class() != class
            || have != need && (have < need || class == Class::Float)
        {
            return None;
        }
        let extension = Extension::of_load(op);
        let is_done = value == Value::ZERO
            || self.view.definition(value).is_some_and(|(_, kind)| extension.is_done_by(kind));
        Some((value, if is_done { Extension::NONE } else { extension }))
    }

    fn call(&mut self, call: &Call) {
        let point = self.now.point;
        let aliases = self.view.aliases;
        let effects = aliases.module.effects_of(call);
        let can_repeat = !effects.observable
            && call.signature.stack_bytes == 0
            && !aliases.reaches_overlap(&effects.reads, &effects.writes);
        self.now.calls += 1;
        let (Callee::Direct(callee), true) = (call.callee, can_repeat) else { return };
        let (arguments, results) = (call.signature.arguments.regs(), call.signature.results.regs());
        let key = Key::Call(
            callee,
            arguments,
            arguments.iter().map(|reg| self.operand(self.view.ssa.value_in(reg, point))).collect(),
        );
        let Some(earlier) = self
            .find(&key)
            .filter(|earlier| (results - self.view.function[earlier.point].clobbers()).is_empty())
        else {
            return self.record(key);
        };

        let (view, trusts_reads) = (&self.view, self.cx.fault(READING_CALL));
        let matters =
            [&effects.writes, &effects.reads].into_iter().take(if trusts_reads { 1 } else { 2 });
        let interferes = |between: Point| match &view.function[between] {
            Kind::Call(other) => matters.clone().any(|reach| {
                aliases.reaches_overlap(reach, &aliases.module.effects_of(other).writes)
            }),
            _ => view.place(between).is_none_or(|store| {
                matters.clone().any(|reach| aliases.reaches(reach, store.location.object()))
            }),
        };
        if !self.paths.are_clear(&view.cfg, earlier.point.next(), point, interferes) {
            self.cx.decline(MEMORY_CHANGED);
            return self.record(key);
        }
        if self.cx.rewrite(if effects.writes == Default::default() {
            PURE_CALL
        } else {
            REPEATED_CALL
        }) {
            self.edits.remove(point);
            for rd in (results & self.view.ssa.mentioned()).iter() {
                let result = self.view.ssa.value_in(rd, earlier.point.next());
                let rs = self.kept.reg_for(&self.view, &mut self.edits, result, point);
                self.edits.insert(point, [Kind::Copy { rd, rs }]);
                self.view.equate(self.view.ssa.value_in(rd, point.next()), result);
            }
        }
    }
}
