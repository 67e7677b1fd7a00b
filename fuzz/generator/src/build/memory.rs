//! Runs of statements on memory: stores that feed, hide or overlap one another, and the heap.

use phasefuzz_front::syntax::RecordKind;
use phasefuzz_front::typed::BinaryOp;
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;

use super::place::{Goal, Place, Use};
use super::scope::{Depth, Exits};
use super::{Builder, next_name};
use crate::Feature;
use crate::model::*;

impl Builder<'_, '_> {
    pub(super) fn store_to(&mut self, target: ExprId) {
        let value = self.number_of(self.type_of(target), 1);
        let store = self.exprs.assign(target, value);
        self.push_store(store);
    }

    /// A store, then something that may or may not overwrite it, then a load.
    pub(super) fn store_and_reload(&mut self) -> Option<()> {
        let Place { expr: place, slot } = self.find(Goal::Number, Use::Write)?;
        if self.dice.chance(15) {
            // The last store puts back what was there.
            self.scoped(|this| {
                let saved = this.declare_hidden(this.type_of(place), Some(place));
                if this.dice.chance(60) {
                    this.fill(1);
                }
                let saved = this.var(saved);
                this.push_assignment(place, saved);
            });
            return Some(());
        }
        self.store_to(place);
        match self.dice.below(6) {
            0 => self.store_to(place),
            1 | 2 => {
                let neighbour = self.find_within(slot, Goal::Number, Use::Write)?;
                self.store_to(neighbour.expr);
            }
            3 => drop(self.call_statement()),
            _ => {}
        }
        self.observe(&[place]);
        Some(())
    }

    /// The same call twice, or in a loop, among accesses to a global that the callee uses.
    pub(super) fn interleave(&mut self) -> Option<()> {
        self.frame.sink.filter(|_| !self.frame.is_pure)?;
        let callee = self.pick_callee(|callee| callee.subject.is_some())?;
        let (subject, is_pure) =
            (self.callees[callee].subject?, self.callees[callee].signature.is_pure);
        self.provide_arguments(callee);
        let call = self.call(callee)?;
        let round = |this: &mut Self| {
            match this.dice.below(4) {
                0 => this.observe(&[subject]),
                1 => this.store_to(subject),
                2 => this.push_update(subject),
                _ => {}
            }
            this.push_call(call, is_pure);
        };
        if self.frame.repeats <= 4 && self.dice.chance(40) {
            self.plain_loop(3, |this, _| round(this));
        } else {
            self.push_call(call, is_pure);
            round(self);
        }
        if self.dice.chance(40) {
            self.store_to(subject)
        } else {
            self.observe(&[subject])
        }
        Some(())
    }

    /// A place whose address may be written through.
    fn addressable(&mut self, goal: Goal) -> Option<Place> {
        if self.frame.is_pure {
            return None;
        }
        self.with_fixed_paths(|this| this.find(goal, Use::Address(Depth::MAX)))
    }

    /// Reaches one object by its name and through a pointer.
    pub(super) fn alias(&mut self) -> Option<()> {
        let object = self.addressable(Goal::Number)?.expr;
        let ty = self.chapter.types.pointer(self.type_of(object), 1);
        self.scoped(|this| {
            let mut address = this.exprs.add(ty, Kind::AddressOf(object));
            if this.sometimes(Feature::Conditional, 60)
                && let Some(other) = this.value_of(ty, Depth::MAX)
            {
                let condition = this.condition(0);
                let condition = this.exprs.steered(condition, true);
                address = this.exprs.add(ty, Kind::Conditional(condition, address, other));
            }
            let pointer = this.declare(ty, address).variable;
            let pointer = this.var(pointer);
            let mut names = [object, this.deref(pointer)];
            this.dice.shuffle(&mut names);
            if this.dice.chance(70) {
                this.store_to(names[0])
            } else {
                this.observe(&[names[0]])
            }
            this.push_update(names[1]);
            this.observe(&[names[0]]);
        });
        Some(())
    }

    /// The address of an object, as the library takes it.
    fn address(&mut self, object: ExprId) -> ExprId {
        match self.type_of(object) {
            Type::Array(element, length) => {
                self.exprs.add(Type::Pointer(element, length), Kind::Decay(object))
            }
            ty => self.exprs.add(self.chapter.types.pointer(ty, 1), Kind::AddressOf(object)),
        }
    }

    /// A wide access and a byte access to the same object.
    pub(super) fn pun(&mut self) -> Option<()> {
        let object = self.addressable(Goal::Bytes)?.expr;
        let size =
            Some(self.chapter.types.size(self.type_of(object)).min(16)).filter(|&size| size > 1)?;
        let (address, ty) =
            (self.address(object), self.chapter.types.pointer(IntType::UChar.into(), size));
        let bytes = self.exprs.cast(ty, address);
        let index = if self.dice.chance(35) { self.exprs.int(0) } else { self.index(size) };
        let mut accesses = [self.number_within(object)?, self.element(bytes, index)];
        self.store_to(accesses[0]);
        if self.dice.chance(70) {
            self.store_to(accesses[1]);
            accesses.reverse();
        }
        self.observe(&accesses[1..]);
        Some(())
    }

    /// `memcpy`, `memmove` or `memset`.
    pub(super) fn copy_bytes(&mut self) -> Option<()> {
        let is_record = self.sometimes(Feature::Sizeof, 25);
        let to = self.addressable(if is_record { Goal::Record } else { Goal::Bytes })?;
        let ty = self.type_of(to.expr);
        let floating =
            (!is_record && self.dice.chance(40)).then(|| self.addressable(Goal::Floating));
        let from = floating.flatten().or_else(|| {
            self.addressable(if is_record { Goal::Exactly(ty) } else { Goal::Bytes })
        })?;
        let most = [ty, self.type_of(from.expr)]
            .map(|ty| self.chapter.types.size(ty))
            .into_iter()
            .min()?;
        let size = if is_record {
            let spelling = Spelling::SizeOf(self.chapter.types.intern(ty));
            self.exprs.add(
                IntType::ULong,
                Kind::Named(Number::Int(IntType::ULong, most.into()), spelling),
            )
        } else {
            let part = self.dice.between(1, most);
            self.exprs.int(self.dice.pick(&[most, part]))
        };
        let (function, source) =
            if !is_record && self.dice.chance(if to.slot == from.slot { 90 } else { 25 }) {
                (Library::Memset, self.leaf_or_constant(IntType::Int))
            } else {
                (
                    if to.slot == from.slot { Library::Memmove } else { Library::Memcpy },
                    self.address(from.expr),
                )
            };
        let args = [self.address(to.expr), source, size];
        let call = self.exprs.library(Type::Void, function, &args);
        self.push(Stmt::Expr(call));
        let written = self.number_within(to.expr);
        self.frame.written.extend(written);
        Some(())
    }

    /// A block from `malloc` or `calloc` that is used, observed and freed.
    pub(super) fn heap(&mut self, room: u32) -> Option<()> {
        self.frame.sink.filter(|_| !self.frame.is_pure && self.frame.repeats <= 6)?;
        let record = self.dice.chance(40).then(|| self.record_type()).flatten();
        // Allocated memory takes the type of what is stored, which a union's members would blur.
        let record = record.filter(|&ty| self.is_plain_struct(ty));
        let element = record.unwrap_or_else(|| self.number_type());
        let length =
            if record.is_none() && self.has(Feature::Arrays) { self.dice.between(1, 4) } else { 1 };
        let zeroed = record.is_some() || length > 2 || self.dice.chance(20);
        let (array, ty) = (
            self.chapter.types.array(element, length),
            self.chapter.types.pointer(element, length),
        );
        let storage = self.local("heap", array, None);
        let allocation = self.exprs.add(ty, Kind::Allocate { storage, zeroed });
        let lines = self.dice.between(1, room.min(7) - 4);
        // No jump may skip the `free`.
        self.with_exits(Exits::default(), |this| {
            this.scoped(|this| {
                let variable = this.declare_hidden(ty, Some(allocation));
                let pointer = this.var(variable);
                let elements: Vec<ExprId> =
                    (0..length).map(|index| this.pointee(pointer, index)).collect();
                for &element in elements.iter().take(2) {
                    if let Some(number) = this.number_within(element) {
                        this.store_to(number);
                    }
                }
                this.scoped(|this| {
                    this.expose(variable).is_writable = false;
                    this.fill(lines);
                });
                if record.is_some() {
                    this.observe_contents(elements[0])
                } else {
                    this.observe(&elements)
                }
                let free = this.exprs.library(Type::Void, Library::Free, &[pointer]);
                this.push(Stmt::Expr(free));
            });
        });
        Some(())
    }

    fn is_plain_struct(&self, ty: Type) -> bool {
        let Type::Record(record) = ty else { return false };
        let record = &self.chapter.types.records[record];
        record.kind == RecordKind::Struct
            && record.fields.iter().all(|field| !field.ty.is_aggregate())
    }

    fn pointee(&mut self, pointer: ExprId, index: u32) -> ExprId {
        if self.elements_of(pointer).1 == 1 {
            return self.deref(pointer);
        }
        let index = self.exprs.int(index);
        self.element(pointer, index)
    }

    /// A list that one loop links and another walks.
    pub(super) fn linked_list(&mut self) -> Option<()> {
        self.frame.sink.filter(|_| self.frame.repeats <= 3)?;
        let (name, payload) = (next_name("node", &mut self.names.records), self.number_type());
        let node = Type::Record(self.chapter.types.records.next_key());
        let link = self.chapter.types.pointer(node, 0);
        self.chapter.types.add_record(name, RecordKind::Struct, &[(payload, None), (link, None)]);
        self.lines += 5;
        let length = self.dice.between(2, 5);
        self.scoped(|this| {
            let (array, null) =
                (this.chapter.types.array(node, length), this.exprs.add(link, Kind::Null));
            let [nodes, head] = [(array, None), (link, Some(null))].map(|(ty, initializer)| {
                let variable = this.declare_hidden(ty, initializer);
                this.var(variable)
            });
            this.plain_loop(length, |this, index| {
                let node = this.element(nodes, index);
                let (value, next) = (this.field(node, 0), this.field(node, 1));
                this.store_to(value);
                this.push_assignment(next, head);
                let address = this.exprs.add(link, Kind::AddressOf(node));
                this.push_assignment(head, address);
            });
            let node = this.deref(head);
            let (value, next) = (this.field(node, 0), this.field(node, 1));
            let body = this.block(|this| this.observe(&[value]));
            let step = Some(this.exprs.assign(head, next));
            let walk = Loop {
                form: LoopForm::While,
                start: None,
                test: head,
                step,
                side_entry: None,
                body,
            };
            this.push(Stmt::Loop(walk.into()));
        });
        Some(())
    }

    /// A loop that looks for the end of a string, in steps of one or two.
    pub(super) fn scan_string(&mut self) -> Option<()> {
        self.frame.sink.filter(|_| self.frame.repeats <= 4)?;
        let length = self.dice.between(3, 10);
        // Two zeros always end it, so that no step of two can miss them.
        let ty = self.chapter.types.array(IntType::Char.into(), length + 2);
        let letters: Vec<ExprId> = (0..length).map(|_| self.character()).collect();
        let items = self.exprs.add_list(&letters);
        let initializer = self.exprs.add(ty, Kind::Aggregate { items, designated: false });
        self.scoped(|this| {
            let text = this.declare_hidden(ty, Some(initializer));
            let text = this.var(text);
            if this.dice.chance(60) {
                let (index, zero) = (this.index_confined_to(length), this.exprs.int(0));
                let cut = this.element(text, index);
                this.push_assignment(cut, zero);
            }
            let by_pointer = this.has(Feature::Long) && this.sometimes(Feature::Pointers, 40);
            let (ty, start) = if by_pointer {
                let start = this.address(text);
                (this.type_of(start), start)
            } else {
                (this.storage_type().into(), this.exprs.int(0))
            };
            let cursor = this.declare_hidden(ty, Some(start));
            let cursor = this.var(cursor);
            let test = if by_pointer { this.deref(cursor) } else { this.element(text, cursor) };
            let stride = this.dice.pick(&[1, 1, 2]);
            let step = Some(this.step(cursor, stride));
            let is_bare = this.dice.chance(75);
            let body = this.block(|this| {
                this.observe(if is_bare { &[] } else { std::slice::from_ref(&test) })
            });
            this.push(Stmt::Loop(
                Loop { form: LoopForm::While, start: None, test, step, side_entry: None, body }
                    .into(),
            ));
            let end =
                if by_pointer { this.exprs.binary(BinaryOp::Sub, cursor, start) } else { cursor };
            this.observe(&[end]);
        });
        Some(())
    }

    /// An index below `length`, into an array that is longer.
    fn index_confined_to(&mut self, length: u32) -> ExprId {
        if self.sometimes(Feature::Bitwise, 60) {
            let value = self.integer_operand();
            return self.exprs.with_int(BinaryOp::And, value, length - 1);
        }
        self.exprs.int(self.dice.below(length))
    }
}
