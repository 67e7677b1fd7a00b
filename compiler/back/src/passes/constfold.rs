//! `constfold`: propagates constants, and folds operations, identities and branches.
//!
//! Propagation is optimistic and follows only edges that can be taken (Wegman and Zadeck). The
//! arithmetic is the machine's own.

use cranelift_entity::{EntityRef, PrimaryMap};
use phasefuzz_isa::{Op, Rounding, eval};

use super::{Context, Pass, Run};
use crate::analysis::{Agenda, Cfg, Dominators, Source, Ssa, Value};
use crate::finalize::constant_length;
use crate::ir::{Address, Base, BlockId, Class, Function, Kind, Module, Point, Reg, Terminator};

pub(super) static PASS: Pass = Pass {
    name: "constfold",
    summary: "propagates and folds constants and identities, branches included",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    CONSTANT = Rewrite("constant", "replaced an instruction by its constant result");
    IDENTITY = Rewrite("identity", "simplified an operation such as `x + 0` or `x * 0`");
    BRANCH = Rewrite("branch", "replaced a branch or switch whose way is known by a jump");
    COSTLY = Declined("costly", "the constant takes more instructions than computing it");
}

faults! { "constfold":
    WRONG_WIDTH = CONSTANT("wrong-width", "folds 32-bit arithmetic at 64 bits");
    WRONG_SIGNEDNESS = CONSTANT("wrong-signedness", "folds a signed comparison as an unsigned one");
    WRONG_OPERAND = IDENTITY("wrong-operand", "takes `0 - x` for `x`");
    WIDE_SHIFT = CONSTANT("panic", "panics when it folds a shift by 32 or more");
}

/// What is known of a value. It only ever moves down this list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fact {
    /// No instruction that runs has computed it yet.
    #[default]
    Unreached,
    Constant(u64),
    Varies,
}

impl Fact {
    fn join(self, other: Fact) -> Fact {
        match (self, other) {
            (Fact::Unreached, known) | (known, Fact::Unreached) => known,
            _ if self == other => self,
            _ => Fact::Varies,
        }
    }
}

struct Constants<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    ssa: &'a Ssa,
    facts: Vec<Fact>,
    /// For each block that can run, the one successor that it goes to if that is known.
    exits: PrimaryMap<BlockId, Option<Option<BlockId>>>,
}

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    let cfg = &Cfg::new(function);
    let ssa = &Ssa::new(function, cfg, &Dominators::new(cfg));
    let mut constants = Constants {
        module,
        cfg,
        ssa,
        facts: vec![Fact::Varies; ssa.value_count()],
        exits: vec![None; cfg.block_count()].into(),
    };
    constants.solve(function);
    for &block in cfg.reverse_postorder() {
        let Some(exit) = constants.exits[block] else { continue };
        for point in function.points(block) {
            if let Some(simpler) = constants.simplify(&function[point], point, cx) {
                function[point] = simpler;
            }
        }
        let terminator = &mut function.blocks[block].terminator;
        if let Some(target) = exit.filter(|_| !matches!(terminator, Terminator::Jump(_)))
            && cx.rewrite(BRANCH)
        {
            *terminator = Terminator::Jump(target);
        }
    }
}

impl Constants<'_> {
    fn constant(&self, value: Value) -> Option<u64> {
        let Fact::Constant(bits) = self.facts[value.index()] else { return None };
        Some(bits)
    }

    fn can_go(&self, from: BlockId, to: BlockId) -> bool {
        self.exits[from].is_some_and(|only| only.is_none_or(|only| only == to))
    }

    fn solve(&mut self, function: &Function) {
        self.facts[Value::ZERO.index()] = Fact::Constant(0);
        let mut agenda = Agenda::new(self.cfg, self.ssa.value_count());
        while let Some(block) = agenda.next() {
            self.visit(function, block, &mut agenda);
        }
    }

    fn visit(&mut self, function: &Function, block: BlockId, agenda: &mut Agenda) {
        let (cfg, ssa) = (self.cfg, self.ssa);
        for &merge in ssa.merges(block).iter().filter(|&&merge| ssa.uses(merge) > 0) {
            let inputs = ssa.inputs(cfg, merge).iter().zip(cfg.predecessors(block));
            let taken = inputs.filter(|(_, from)| self.can_go(**from, block)).map(|(&it, _)| it);
            let fact =
                taken.clone().fold(Fact::Unreached, |fact, it| fact.join(self.facts[it.index()]));
            if fact != Fact::Varies {
                taken.for_each(|input| agenda.watch(input, block));
            }
            self.learn(merge, fact, agenda);
        }
        for (index, inst) in function.blocks[block].insts.iter().enumerate() {
            let point = Point { block, index };
            if let Some(result) = self.evaluate(&inst.kind, point) {
                self.watch_sources(point, agenda);
                self.learn(ssa.def(point), Fact::Constant(result), agenda);
            } else if ssa.def(point) != Value::ZERO {
                self.learn(ssa.def(point), Fact::Varies, agenda);
            }
        }
        let exit = self.only_exit(&function.blocks[block].terminator, function.end_of(block));
        if exit.is_some() {
            self.watch_sources(function.end_of(block), agenda);
        }
        if self.exits[block].replace(exit) != Some(exit) {
            let ways = cfg.successors(block).iter().filter(|&&next| self.can_go(block, next));
            ways.for_each(|&next| agenda.add(next));
        }
    }

    /// A block's own values change only while it is being visited.
    fn watch_sources(&self, point: Point, agenda: &mut Agenda) {
        for value in self.ssa.sources(point) {
            if matches!(self.ssa.source(value), Source::Inst(Point { block, .. }) | Source::Merge(block) if block != point.block)
            {
                agenda.watch(value, point.block);
            }
        }
    }

    #[inline]
    fn learn(&mut self, value: Value, fact: Fact, agenda: &mut Agenda) {
        let old = std::mem::replace(&mut self.facts[value.index()], fact);
        if matches!(old, Fact::Constant(_)) && old != fact {
            agenda.changed(value);
        }
    }

    #[inline]
    fn evaluate(&self, kind: &Kind, point: Point) -> Option<u64> {
        let [a, b] = self.ssa.sources(point).map(|value| self.constant(value));
        let float =
            |op, sources, rounding| eval::float(op, sources, rounding, &mut eval::Flags::default());
        match *kind {
            Kind::Const { value, .. } => Some(value as u64),
            Kind::Copy { .. } => a,
            Kind::Immediate { op, imm, .. } => integer(op, a?, imm as u64),
            Kind::Binary { op, .. } => {
                integer(op, a?, b?).or_else(|| float(op, [a?, b?, 0], Rounding::Dynamic))
            }
            Kind::Unary { op, rounding, .. } => float(op, [a?, 0, 0], rounding),
            Kind::Load { op, address, access, .. } if !access.volatile => {
                self.read_only_value(op, address)
            }
            _ => None,
        }
    }

    fn read_only_value(&self, op: Op, address: Address) -> Option<u64> {
        let Base::Symbol(symbol) = address.base else { return None };
        let data = self.module.symbols[symbol]
            .data()
            .filter(|data| data.read_only && data.relocations.is_empty())?;
        let start =
            usize::try_from(address.offset).ok().filter(|&start| (start as u64) < data.size)?;
        let bytes =
            std::array::from_fn(|index| data.bytes.get(start + index).copied().unwrap_or(0));
        eval::loaded(op, u64::from_le_bytes(bytes))
    }

    fn only_exit(&self, terminator: &Terminator, end: Point) -> Option<BlockId> {
        let [a, b] = self.ssa.sources(end);
        match *terminator {
            Terminator::Branch { op, taken, otherwise, .. } => {
                let (a, b) = if a == b { (0, 0) } else { (self.constant(a)?, self.constant(b)?) };
                Some(if eval::branch(op, a, b)? { taken } else { otherwise })
            }
            Terminator::Switch { ref cases, default, .. } => {
                let selector = self.constant(a)? as i64;
                Some(
                    cases
                        .iter()
                        .find(|case| case.value == selector)
                        .map_or(default, |case| case.target),
                )
            }
            Terminator::Table { ref targets, .. } => {
                targets.get(self.constant(a)? as usize / 4).copied()
            }
            _ => None,
        }
    }

    fn simplify(&self, kind: &Kind, point: Point, cx: &mut Context) -> Option<Kind> {
        let rd = kind
            .def()
            .filter(|rd| rd.class() == Class::Int && !matches!(kind, Kind::Const { .. }))?;
        let Some(value) = self.constant(self.ssa.def(point)) else {
            return self.identity(kind, point, cx).filter(|_| cx.rewrite(IDENTITY));
        };
        let allowed = match *kind {
            Kind::Copy { .. } => 1,
            Kind::Binary { op, .. } if phasefuzz_isa::Core::DEFAULT.latency(op) > 1 => 4,
            _ => 2,
        };
        if constant_length(value as i64) > allowed {
            cx.decline(COSTLY);
            return None;
        }
        cx.rewrite(CONSTANT).then(|| Kind::Const {
            rd,
            value: self.misfolded(kind, point, cx).unwrap_or(value) as i64,
        })
    }

    /// The result under a planted fault.
    fn misfolded(&self, kind: &Kind, point: Point, cx: &Context) -> Option<u64> {
        if cx.fault(WIDE_SHIFT)
            && let Kind::Immediate { op: Op::Slli, imm: 32.., .. } = kind
        {
            panic!("attempt to shift left with overflow");
        }
        let mut wrong = *kind;
        let (Kind::Binary { op, .. } | Kind::Immediate { op, .. }) = &mut wrong else {
            return None;
        };
        *op = match *op {
            Op::Addw | Op::Addiw if cx.fault(WRONG_WIDTH) => Op::Add,
            Op::Mulw if cx.fault(WRONG_WIDTH) => Op::Mul,
            Op::Slt | Op::Slti if cx.fault(WRONG_SIGNEDNESS) => Op::Sltu,
            _ => return None,
        };
        self.evaluate(&wrong, point)
    }

    fn identity(&self, kind: &Kind, point: Point, cx: &Context) -> Option<Kind> {
        let [a, b] = self.ssa.sources(point);
        match *kind {
            // `addiw` of zero is the extension itself.
            Kind::Immediate { op, rd, rs, imm, .. } if op != Op::Addiw => {
                with_right_operand(op, rd, rs, imm.into())
            }
            Kind::Binary { op, rd, rs1, .. } if a == b => match op {
                Op::And | Op::Or => Some(Kind::Copy { rd, rs: rs1 }),
                Op::Sub | Op::Subw | Op::Xor | Op::Slt | Op::Sltu => {
                    Some(Kind::Const { rd, value: 0 })
                }
                _ => None,
            },
            Kind::Binary { op, rd, rs1, rs2, .. } => {
                let commutes = op.is_commutative()
                    || matches!(op, Op::Sub | Op::Subw) && cx.fault(WRONG_OPERAND);
                let (rs, constant) = match (self.constant(a), self.constant(b)) {
                    (_, Some(right)) => (rs1, right),
                    (Some(left), _) if commutes => (rs2, left),
                    _ => return None,
                };
                with_right_operand(op, rd, rs, constant as i64)
            }
            _ => None,
        }
    }
}

/// Out of line, as the machine's version is written to be inlined into each of its handlers.
#[inline(never)]
pub(super) fn integer(op: Op, a: u64, b: u64) -> Option<u64> {
    eval::integer(op, a, b)
}

/// What `rd = rs op right` comes to, if `right` leaves `rs` as it is or decides the result alone.
fn with_right_operand(op: Op, rd: Reg, rs: Reg, right: i64) -> Option<Kind> {
    use Op::*;
    Some(match (op, right) {
        (Add | Addi | Sub | Or | Ori | Xor | Xori | Sll | Slli | Srl | Srli | Sra | Srai, 0)
        | (Mul | Div | Divu, 1)
        | (And | Andi, -1) => Kind::Copy { rd, rs },
        (Addw | Subw | Sllw | Slliw | Srlw | Srliw | Sraw | Sraiw, 0)
        | (Mulw | Divw | Divuw, 1) => Kind::immediate(Addiw, rd, rs, 0),
        (Mul | Mulw | And | Andi | Sltu | Sltiu, 0) | (Rem | Remu | Remw | Remuw, 1) => {
            Kind::Const { rd, value: 0 }
        }
        (Or | Ori, -1) => Kind::Const { rd, value: -1 },
        _ => return None,
    })
}
