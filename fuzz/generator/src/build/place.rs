//! Finds an lvalue: a variable in scope, and a path from it through fields, elements and pointers.

use phasefuzz_front::syntax::RecordKind;
use phasefuzz_front::typed::BinaryOp;
use phasefuzz_front::types::IntType;

use super::Builder;
use super::scope::Depth;
use crate::model::*;

/// A longer array is there to make offsets large, and only a few of its elements are used.
const LONGEST_DENSE_ARRAY: u32 = 16;

/// The elements in use of an array of `length`, if it is too long to use them all.
pub(super) fn sparse_indices(length: u32) -> Option<[u32; 3]> {
    (length > LONGEST_DENSE_ARRAY).then(|| [0, length - 2, length - 1])
}

/// What the place must be.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Number,
    Integer,
    /// An integer that promotes to this type.
    Promoting(IntType),
    Floating,
    Exactly(Type),
    Record,
    /// A pointer to data.
    Pointer,
    /// A pointer that is sure to reach this many elements of a type.
    PointerTo(TypeId, u32),
    /// A pointer that may be null.
    Nullable,
    /// An array.
    Array,
    /// An array of at least this many elements of a type.
    ArrayOf(TypeId, u32),
    /// An array, or a pointer to several elements.
    Row,
    /// An integer or an array of them: something in which any bytes are valid.
    Bytes,
}

/// What will be done with the place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
    /// Its address will be kept in a variable of this depth.
    Address(Depth),
}

/// An lvalue.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub expr: ExprId,
    /// The position in the scope of the variable that it starts from.
    pub slot: usize,
}

/// What the rest of a path may do.
#[derive(Clone, Copy)]
struct Route {
    goal: Goal,
    /// Whether it may end without following a pointer first.
    may_end: bool,
    may_follow_pointers: bool,
    needs_address: bool,
}

impl Route {
    fn past(self, ty: Type) -> Self {
        Self { may_end: self.may_end || matches!(ty, Type::Pointer(..)), ..self }
    }
}

impl Builder<'_, '_> {
    /// Some place in scope, if there is one. Locals are favoured.
    pub(super) fn find(&mut self, goal: Goal, usage: Use) -> Option<Place> {
        let count = self.scope.len();
        let first_local = self.scope.iter().position(|slot| slot.depth > 0).unwrap_or(0);
        for _ in 0..count.min(6) {
            let first = if self.dice.chance(60) { first_local } else { 0 };
            let slot = first + self.dice.index(count - first);
            if let Some(place) = self.find_within(slot, goal, usage) {
                return Some(place);
            }
        }
        let start = self.dice.index(count);
        (start..count).chain(0..start).find_map(|slot| self.find_within(slot, goal, usage))
    }

    /// Some place that the variable at `slot` leads to.
    pub(super) fn find_within(&mut self, slot: usize, goal: Goal, usage: Use) -> Option<Place> {
        let route = self.route(slot, goal, usage)?;
        let variable = self.scope[slot].variable;
        if !self.leads_to(self.chapter.variables[variable].ty, route) {
            return None;
        }
        let start = self.var(variable);
        let expr = self.descend(start, route);
        match usage {
            Use::Read => {}
            Use::Write => self.scope[slot].is_unobserved = true,
            Use::Address(_) => self.scope[slot].has_escaped = true,
        }
        Some(Place { expr, slot })
    }

    /// The value of some place.
    pub(super) fn read(&mut self, goal: Goal) -> Option<ExprId> {
        Some(self.find(goal, Use::Read)?.expr)
    }

    fn route(&self, index: usize, goal: Goal, usage: Use) -> Option<Route> {
        let (slot, rules) = (&self.scope[index], &self.sequencing);
        if rules.reserved == Some(index) {
            return None;
        }
        let (may_end, may_follow_pointers) = match usage {
            Use::Read => (!rules.private_only || slot.is_private(), true),
            Use::Write => {
                (slot.is_writable && (slot.depth > 0 || !self.frame.is_pure), !self.frame.is_pure)
            }
            Use::Address(depth) => {
                (slot.is_addressable && slot.depth <= depth, slot.depth <= depth)
            }
        };
        let may_follow_pointers = may_follow_pointers && !rules.private_only && !rules.fixed_paths;
        Some(Route {
            goal,
            may_end,
            may_follow_pointers,
            needs_address: matches!(usage, Use::Address(_)),
        })
    }

    fn meets(&self, ty: Type, goal: Goal) -> bool {
        let is_dense = |length| sparse_indices(length).is_none();
        match (goal, ty) {
            (Goal::Number, Type::Number(_))
            | (Goal::Record, Type::Record(_))
            | (Goal::Pointer, Type::Pointer(..))
            | (Goal::Nullable, Type::Pointer(_, 0)) => true,
            (Goal::Integer, _) => ty.integer().is_some(),
            (Goal::Promoting(wanted), _) => ty.promoted() == wanted.into(),
            (Goal::Floating, _) => ty.is_floating(),
            (Goal::Exactly(wanted), _) => ty == wanted,
            (Goal::PointerTo(wanted, least), Type::Pointer(element, count))
            | (Goal::ArrayOf(wanted, least), Type::Array(element, count)) => {
                element == wanted && count >= least && is_dense(count)
            }
            (Goal::Array | Goal::Row, Type::Array(_, length)) => is_dense(length),
            (Goal::Row, Type::Pointer(_, span)) => span > 1,
            (Goal::Bytes, Type::Array(element, length)) => {
                let element = self.chapter.types.get(element);
                is_dense(length) && element.integer().is_some_and(|ty| ty != IntType::Bool)
            }
            (Goal::Bytes, _) => ty.integer().is_some_and(|ty| ty != IntType::Bool),
            _ => false,
        }
    }

    fn leads_to(&self, ty: Type, route: Route) -> bool {
        route.may_end && self.meets(ty, route.goal) || self.leads_on(ty, route)
    }

    /// Whether a part of `ty`, or what it points to, leads to the goal.
    fn leads_on(&self, ty: Type, route: Route) -> bool {
        match ty {
            Type::Record(record) => self.open_fields(record, route).next().is_some(),
            Type::Pointer(_, span) if span == 0 || !route.may_follow_pointers => false,
            Type::Array(inner, _) | Type::Pointer(inner, _) => {
                self.leads_to(self.chapter.types.get(inner), route.past(ty))
            }
            _ => false,
        }
    }

    /// The fields that lead to the goal. A pointer to a member of a union would break the aliasing
    /// rules, and one into a packed struct would be misaligned.
    fn open_fields(&self, record: RecordId, route: Route) -> impl Iterator<Item = usize> {
        let record = &self.chapter.types.records[record];
        let is_plain = record.kind == RecordKind::Struct && !record.is_packed;
        (0..record.fields.len()).filter(move |&index| {
            let field = &record.fields[index];
            let ty = if field.width.is_some() { Type::INT } else { field.ty };
            (!route.needs_address || is_plain && field.width.is_none()) && self.leads_to(ty, route)
        })
    }

    fn descend(&mut self, mut expr: ExprId, mut route: Route) -> ExprId {
        loop {
            let ty = self.type_of(expr);
            let has_arrived = route.may_end && self.meets(ty, route.goal);
            if has_arrived && (!self.leads_on(ty, route) || self.dice.chance(70)) {
                return expr;
            }
            expr = match ty {
                Type::Record(record) => {
                    let choice = self.dice.index(self.open_fields(record, route).count());
                    let field = self.open_fields(record, route).nth(choice);
                    self.field(expr, field.expect("the record leads on"))
                }
                Type::Pointer(_, 1) => self.deref(expr),
                _ => {
                    let (_, length) = self.chapter.types.elements(ty).expect("it leads on");
                    let index = self.index(length);
                    self.element(expr, index)
                }
            };
            route = route.past(ty);
        }
    }

    pub(super) fn field(&mut self, base: ExprId, index: usize) -> ExprId {
        let Type::Record(record) = self.type_of(base) else { unreachable!("it has no fields") };
        let field = self.chapter.types.records[record].fields[index];
        let ty = if field.width.is_some() { Type::INT } else { field.ty };
        self.exprs.add(ty, Kind::Field(base, index as u8))
    }

    /// The element type and count of an array or pointer.
    pub(super) fn elements_of(&self, expr: ExprId) -> (Type, u32) {
        self.chapter.types.elements(self.type_of(expr)).expect("it is an array or a pointer")
    }

    pub(super) fn element(&mut self, base: ExprId, index: ExprId) -> ExprId {
        self.exprs.add(self.elements_of(base).0, Kind::Element(base, index))
    }

    pub(super) fn deref(&mut self, pointer: ExprId) -> ExprId {
        self.exprs.add(self.elements_of(pointer).0, Kind::Deref(pointer))
    }

    /// A number somewhere in or behind `expr`, which can be read and written.
    pub(super) fn number_within(&mut self, expr: ExprId) -> Option<ExprId> {
        let route = Route {
            goal: Goal::Number,
            may_end: true,
            may_follow_pointers: false,
            needs_address: false,
        };
        self.leads_to(self.type_of(expr), route).then(|| self.descend(expr, route))
    }

    /// An index below `length`. The rehearsal confines one that turns out not to be.
    pub(super) fn index(&mut self, length: u32) -> ExprId {
        if let Some(indices) = sparse_indices(length) {
            return self.exprs.int(self.dice.pick(&indices));
        }
        if !self.sequencing.fixed_paths {
            if let Some(index) = self.dice.chance(80).then(|| self.counter_index(length)).flatten()
            {
                return index;
            }
            if self.dice.chance(30) {
                let variable = self.with_fixed_paths(Self::integer_operand);
                if !self.exprs.is_constant(variable) {
                    return variable;
                }
            }
        }
        self.exprs.int(self.dice.below(length))
    }

    /// An index that follows some loop counter and stays below `length`.
    fn counter_index(&mut self, length: u32) -> Option<ExprId> {
        let last = i64::from(length) - 1;
        let counters = self.scope.iter().filter_map(|slot| Some((slot.variable, slot.range?)));
        let (counter, (low, high)) = self
            .dice
            .pick_from(counters.filter(|(_, (low, high))| *low >= 0 && high - low <= last))?;
        let counter = self.var(counter);
        Some(self.index_following(counter, (low, high), length))
    }

    /// An index below `length` that follows `counter` up, down or by twos. Its range is no longer.
    pub(super) fn index_following(
        &mut self,
        counter: ExprId,
        (low, high): (i64, i64),
        length: u32,
    ) -> ExprId {
        let last = i64::from(length) - 1;
        let spare = (last - (high - low)) as u32;
        match self.dice.below(9) {
            0 | 8 if high <= last => {
                let last = self.exprs.int(last);
                self.exprs.binary(BinaryOp::Sub, last, counter)
            }
            1 if 2 * high <= last => self.exprs.with_int(BinaryOp::Mul, counter, 2),
            3.. if high <= last => counter,
            _ => match i64::from(self.dice.below(spare + 1)) - low {
                0 => counter,
                offset @ 1.. => self.exprs.with_int(BinaryOp::Add, counter, offset),
                offset => self.exprs.with_int(BinaryOp::Sub, counter, -offset),
            },
        }
    }
}
