//! A function with its flow graph and its values: what most passes start from.

use cranelift_entity::EntityRef;
use phasefuzz_isa::Op;

use super::{Aliases, Cfg, Dominators, Location, Source, Ssa, Value};
use crate::ir::{Address, Base, BlockId, Function, Kind, Module, Point};

/// How many additions of a constant to look through.
const MAX_OFFSETS: usize = 8;

pub(crate) struct View<'a> {
    pub(crate) function: &'a Function,
    pub(crate) aliases: Aliases<'a>,
    pub(crate) cfg: Cfg,
    pub(crate) dominators: Dominators,
    pub(crate) ssa: Ssa,
    /// For each value, the earliest that is known to equal it.
    roots: Vec<Value>,
}

/// A [`Location`] whose address has been followed as far back as it goes.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) location: Location,
    /// The value that the offset is from, unless the base is symbolic.
    pub(crate) pointer: Option<Value>,
}

/// Equal for places that start at the same byte.
pub(crate) type PlaceKey = (Address, Option<Value>);

impl Place {
    pub(crate) fn key(&self) -> PlaceKey {
        (self.location.address, self.pointer)
    }

    pub(crate) fn same_pointer(&self, other: &Place) -> bool {
        self.pointer == other.pointer
    }
}

impl<'a> View<'a> {
    pub(crate) fn new(function: &'a Function, module: &'a Module) -> View<'a> {
        View::with_cfg(function, module, Cfg::new(function))
    }

    /// For a pass that first looks at the flow graph, to see whether it has anything to do.
    pub(crate) fn with_cfg(function: &'a Function, module: &'a Module, cfg: Cfg) -> View<'a> {
        let dominators = Dominators::new(&cfg);
        let ssa = Ssa::new(function, &cfg, &dominators);
        let roots = (0..ssa.value_count()).map(Value::new).collect();
        let mut view =
            View { function, aliases: Aliases { function, module }, cfg, dominators, ssa, roots };
        // A second round sees through the merges of registers that a loop only copies.
        view.find_roots(true);
        view.find_roots(false);
        view
    }

    /// Copies are followed only from the first merge that changes, or from the start if `is_stale`.
    fn find_roots(&mut self, mut is_stale: bool) {
        let View { function, cfg, ssa, roots, .. } = self;
        for &block in cfg.reverse_postorder() {
            for &merge in ssa.merges(block).iter().filter(|&&merge| ssa.uses(merge) > 0) {
                let mut inputs = ssa
                    .inputs(cfg, merge)
                    .iter()
                    .map(|input| roots[input.index()])
                    .filter(|&root| root != merge);
                if let Some(only) =
                    inputs.next().filter(|&first| inputs.all(|other| other == first))
                {
                    is_stale |= std::mem::replace(&mut roots[merge.index()], only) != only;
                }
            }
            let insts = if is_stale { &function.blocks[block].insts[..] } else { &[] };
            for (index, inst) in insts.iter().enumerate() {
                if let Kind::Copy { .. } = inst.kind {
                    let point = Point { block, index };
                    roots[ssa.def(point).index()] = roots[ssa.sources(point)[0].index()];
                }
            }
        }
    }

    /// The instructions of the reachable blocks, each after those that dominate it.
    pub(crate) fn insts(&self) -> impl Iterator<Item = (Point, &Kind)> {
        self.function.walk(self.cfg.reverse_postorder())
    }

    /// What `value` is a copy of, in the end.
    #[inline]
    pub(crate) fn root(&self, value: Value) -> Value {
        self.roots[value.index()]
    }

    /// Notes that `value` equals `earlier`, which dominates it.
    pub(crate) fn equate(&mut self, value: Value, earlier: Value) {
        self.roots[value.index()] = self.root(earlier);
    }

    /// The block in which `value` comes to be.
    pub(crate) fn home(&self, value: Value) -> BlockId {
        match self.ssa.source(value) {
            Source::Entry => BlockId::ENTRY,
            Source::Inst(Point { block, .. }) | Source::Merge(block) => block,
        }
    }

    /// The instruction that computed `value`, looking through copies.
    #[inline]
    pub(crate) fn definition(&self, value: Value) -> Option<(Point, &'a Kind)> {
        let Source::Inst(point) = self.ssa.source(self.root(value)) else { return None };
        Some((point, &self.function[point]))
    }

    #[inline]
    pub(crate) fn constant(&self, value: Value) -> Option<i64> {
        match self.definition(value) {
            Some((_, &Kind::Const { value, .. })) => Some(value),
            _ => (self.root(value) == Value::ZERO).then_some(0),
        }
    }

    pub(crate) fn same(&self, a: Value, b: Value) -> bool {
        self.root(a) == self.root(b)
            || self.constant(a).is_some_and(|a| self.constant(b) == Some(a))
    }

    /// The operand and the amount, if `value` is the result of `op` with an immediate.
    pub(crate) fn immediate_of(&self, op: Op, value: Value) -> Option<(Value, i32)> {
        match self.definition(value)? {
            (point, &Kind::Immediate { op: found, imm, .. }) if found == op => {
                Some((self.ssa.sources(point)[0], imm))
            }
            _ => None,
        }
    }

    /// Splits `value` into another and a constant that was added to it.
    pub(crate) fn without_offset(&self, mut value: Value) -> (Value, i64) {
        let mut offset = 0i64;
        for _ in 0..MAX_OFFSETS {
            let Some((point, kind)) = self.definition(value) else { break };
            let [left, right] = self.ssa.sources(point);
            let added = match *kind {
                Kind::Immediate { op: Op::Addi, imm, .. } => Some(imm.into()),
                Kind::Binary { op: Op::Add, .. } => self.constant(right),
                _ => None,
            };
            let Some(added) = added else { break };
            (value, offset) = (left, offset.wrapping_add(added));
        }
        (self.root(value), offset)
    }

    /// The symbolic address that `value` is, if it is one.
    pub(crate) fn address(&self, value: Value) -> Option<Address> {
        let (base, offset) = self.without_offset(value);
        let (_, Kind::Addr { address, .. }) = self.definition(base)? else { return None };
        address.moved(offset)
    }

    /// The value of the base register of a load or store, if it has one.
    pub(crate) fn base(&self, point: Point) -> Option<Value> {
        match self.function[point] {
            Kind::Load { address: Address { base: Base::Reg(_), .. }, .. } => {
                Some(self.ssa.sources(point)[0])
            }
            Kind::Store { address: Address { base: Base::Reg(_), .. }, .. } => {
                Some(self.ssa.sources(point)[1])
            }
            _ => None,
        }
    }

    /// Where the instruction at `point` loads or stores.
    pub(crate) fn place(&self, point: Point) -> Option<Place> {
        let location = self.aliases.locate(&self.function[point])?;
        let at =
            |address, pointer| Some(Place { location: Location { address, ..location }, pointer });
        let (Base::Reg(_), Some(base)) = (location.address.base, self.base(point)) else {
            return at(location.address, None);
        };
        if let Some(address) =
            self.address(base).and_then(|it| it.moved(location.address.offset.into()))
        {
            return at(address, None);
        }
        let from = |(pointer, offset)| {
            let address = Address { base: Base::Reg(self.ssa.reg(pointer)), ..location.address };
            at(address.moved(offset)?, Some(pointer))
        };
        from(self.without_offset(base))
            .or_else(|| from((self.root(base), 0)))
            .or_else(|| at(location.address, Some(base)))
    }

    /// Whether the access at `point` is within its object whether or not the program gets there.
    pub(crate) fn is_safe_to_load(&self, point: Point) -> bool {
        let Some(mut location) = Location::of(&self.function[point]) else { return false };
        if let Some(address) = self
            .base(point)
            .and_then(|base| self.address(base)?.moved(location.address.offset.into()))
        {
            location.address = address;
        }
        self.aliases.is_safe_to_load(&location)
    }

    /// Whether the store or call at `point` may change what a load from `place` gives.
    pub(crate) fn may_change(&self, point: Point, place: &Place) -> bool {
        match &self.function[point] {
            Kind::Call(call) => self.aliases.call_may_change(call, &place.location),
            Kind::Store { .. } => self.place(point).is_none_or(|store| {
                self.aliases.store_may_change(
                    &store.location,
                    &place.location,
                    store.same_pointer(place),
                )
            }),
            _ => false,
        }
    }
}
