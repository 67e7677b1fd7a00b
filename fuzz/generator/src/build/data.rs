//! The types and variables at file scope, and the declarations of locals.

use phasefuzz_front::syntax::{Name, RecordKind};
use phasefuzz_front::types::{IntType, Scalar};
use smallvec::{SmallVec, smallvec};

use super::observe::first_checksum;
use super::place::{Goal, Use};
use super::scope::Depth;
use super::{Builder, next_name};
use crate::Feature;
use crate::model::*;

/// Past this many bytes, an offset no longer fits the 12 bits of a load or a store.
const LARGE_OFFSET: u32 = 2048;

type Members = SmallVec<[(Type, Option<u8>); 8]>;

impl Builder<'_, '_> {
    /// Declares the types and globals of a chapter of `lines` lines.
    pub(super) fn declare_data(&mut self, lines: u32) {
        let ty = Type::Number(first_checksum(self.mix.features).ty());
        let checksum = self.static_variable(Name::new_static("sum"), ty, Style::Plain);
        self.chapter.variables[checksum].initializer = Some(self.exprs.int(0));
        let is_roomy = lines >= 60;
        if is_roomy && self.has(Feature::Enums) {
            self.declare_enumerators();
        }
        if self.has(Feature::Structs) {
            for _ in 0..(lines + self.dice.below(100)) / 110 {
                self.declare_record();
            }
        }
        if is_roomy {
            self.define_float_bits();
        }
        if self.has(Feature::Globals) {
            self.declare_inputs();
            if is_roomy {
                let (many, few) = (self.dice.between(2, 5), self.dice.below(2));
                self.declare_count(many);
                self.declare_count(few);
            }
            for _ in 0..1 + lines / 24 {
                self.declare_global();
            }
        }
    }

    fn declare_enumerators(&mut self) {
        for _ in 0..2 {
            let name = next_name("E", &mut self.names.globals);
            let value = self.edge(Scalar::Int(IntType::Int)).integer().unwrap_or_default();
            self.chapter.enumerators.push((name, value as i32));
        }
        self.lines += 1;
    }

    fn declare_record(&mut self) {
        let is_union = self.sometimes(Feature::Unions, 25);
        let is_packed = !is_union && self.sometimes(Feature::Gnu, 10);
        let (kind, members) = if is_union {
            (RecordKind::Union, self.union_members())
        } else {
            (RecordKind::Struct, self.struct_members(is_packed))
        };
        let name = next_name("r", &mut self.names.records);
        let record = self.chapter.types.add_record(name, kind, &members);
        self.chapter.types.records[record].is_packed = is_packed;
        self.records.push(record);
        self.lines += members.len() as u32 + 3;
    }

    /// Views of the same bytes as integers of several widths. Each covers them all, so a store to
    /// one leaves no byte of another unspecified.
    fn union_members(&mut self) -> Members {
        let mut types = [(); 3].map(|()| self.storage_type());
        types.sort_by_key(|ty| std::cmp::Reverse(ty.size()));
        let size = types[0].size();
        let view = |ty: IntType| match size / ty.size() {
            1 => Some((ty.into(), None)),
            _ if !self.mix.features.contains(Feature::Arrays) => None,
            count => Some((self.chapter.types.array(ty.into(), count as u32), None)),
        };
        types.into_iter().filter_map(view).collect()
    }

    /// An integer type in which any bytes are a value.
    pub(super) fn storage_type(&mut self) -> IntType {
        match self.mix.integers.roll(&mut self.dice) {
            IntType::Bool => IntType::Int,
            ty => ty,
        }
    }

    /// An integer type, more often a narrow one.
    pub(super) fn narrow_type(&mut self) -> IntType {
        let [a, b, c] = [(); 3].map(|()| self.storage_type());
        a.min(b).min(c)
    }

    /// Small structs are the common case, and two members fill the two registers that one may take.
    fn struct_members(&mut self, is_packed: bool) -> Members {
        let has_bit_fields = self.sometimes(Feature::BitFields, 35);
        let mut members = Members::new();
        for _ in 0..self.dice.pick(&[2, 2, 2, 3, 3, 4, 5]) {
            let number = self.number_type();
            members.push(match self.dice.below(20) {
                0..12 if has_bit_fields => {
                    let is_unsigned = self.sometimes(Feature::Unsigned, 50);
                    let ty = if is_unsigned { IntType::UInt } else { IntType::Int };
                    (ty.into(), Some(self.dice.pick(&[1, 3, 5, 7, 8, 11, 12, 16, 17, 24, 31])))
                }
                _ if is_packed => (number, None),
                12 | 13 if self.has(Feature::Arrays) => {
                    (self.chapter.types.array(number, self.dice.between(2, 4)), None)
                }
                14 if self.sometimes(Feature::Arrays, 40) => (self.large_array_type(), None),
                15..18 => (self.small_record_type().unwrap_or(number), None),
                _ => (number, None),
            });
        }
        members
    }

    pub(super) fn number_type(&mut self) -> Type {
        Type::Number(self.mix.number_type(&mut self.dice))
    }

    pub(super) fn record_type(&mut self) -> Option<Type> {
        self.dice.pick_from(self.records.iter().map(|&record| Type::Record(record)))
    }

    /// A record that is short enough to initialise several of on one line.
    fn small_record_type(&mut self) -> Option<Type> {
        self.record_type().filter(|&ty| self.chapter.types.size(ty) <= 28)
    }

    fn large_array_type(&mut self) -> Type {
        let element = self.storage_type();
        let bytes = self.dice.pick(&[1, 1, 2]) * LARGE_OFFSET - 16 + 8 * self.dice.below(6);
        self.chapter.types.array(element.into(), bytes / element.size() as u32)
    }

    fn array_type(&mut self) -> Type {
        let number = self.number_type();
        let (element, length) = match self.dice.below(12) {
            0 => return self.large_array_type(),
            1 | 2 => {
                (self.chapter.types.array(number, self.dice.between(2, 3)), self.dice.between(2, 3))
            }
            3..7 => (self.small_record_type().unwrap_or(number), self.dice.between(2, 4)),
            _ => (number, self.dice.pick(&[2, 3, 4, 4, 5, 6, 8])),
        };
        self.chapter.types.array(element, length)
    }

    /// The type of a pointer to something in scope that a variable of depth `holder` can point to.
    pub(super) fn pointer_type(&mut self, holder: Depth) -> Option<Type> {
        use Goal::{Array, Number, Pointer, Record};
        let goal = self.dice.pick(&[Number, Number, Number, Array, Array, Record, Record, Pointer]);
        let place = self.with_fixed_paths(|this| this.find(goal, Use::Address(holder)))?;
        Some(match self.type_of(place.expr) {
            Type::Array(element, length) => Type::Pointer(element, self.dice.between(2, length)),
            ty => self.chapter.types.pointer(ty, u32::from(self.dice.chance(85))),
        })
    }

    /// A type for a variable of the given depth: a number `percent` times in a hundred or more.
    fn variable_type(&mut self, depth: Depth, percent: u32) -> Type {
        let derived = match self.dice.below(10) {
            _ if self.dice.chance(percent) => None,
            0..4 if self.has(Feature::Arrays) => Some(self.array_type()),
            4..7 => self.record_type(),
            7 if depth > 0 && self.has(Feature::FunctionPointers) => {
                self.routine_type().map(|ty| {
                    if self.sometimes(Feature::Arrays, 30) {
                        self.chapter.types.array(ty, 2)
                    } else {
                        ty
                    }
                })
            }
            _ if self.has(Feature::Pointers) => self.pointer_type(depth),
            _ => None,
        };
        derived.unwrap_or_else(|| self.number_type())
    }

    fn add_global(&mut self, prefix: &str, ty: Type, style: Style, initializer: ExprId) -> VarId {
        let name = next_name(prefix, &mut self.names.globals);
        let variable = self.static_variable(name, ty, style);
        self.chapter.variables[variable].initializer = Some(initializer);
        self.chapter.globals.push(variable);
        self.lines += 1;
        variable
    }

    /// Declares the volatile inputs: at file scope, or without globals in the current block.
    pub(super) fn declare_inputs(&mut self) {
        let style = if self.has(Feature::Volatile) { Style::Volatile } else { Style::Plain };
        let floating = self.has(Feature::Floats).then_some(Scalar::Double);
        let integer = Scalar::Int(self.storage_type());
        for ty in [Scalar::Int(IntType::Int), floating.unwrap_or(integer)] {
            let value = self.constant(ty);
            let input = if self.has(Feature::Globals) {
                self.add_global("in", Type::Number(ty), style, value)
            } else {
                let input = self.local("in", Type::Number(ty), Some(value));
                self.chapter.variables[input].style = style;
                self.push(Stmt::Declare(smallvec![input]));
                input
            };
            self.inputs.push(input);
        }
    }

    fn declare_count(&mut self, count: u32) {
        let value = self.exprs.int(count);
        let variable = self.add_global("n", Type::INT, Style::Plain, value);
        self.counts.push((variable, count));
    }

    fn declare_global(&mut self) {
        let ty = self.variable_type(0, 35);
        let Some(initializer) = self.initializer(ty, true) else { return };

        let style = match self.dice.below(16) {
            0..5 if self.has(Feature::Static) => Style::Static,
            5 if self.has(Feature::Const) => Style::Const,
            6 if self.has(Feature::C11) => Style::Aligned,
            _ => Style::Plain,
        };
        let variable = self.add_global("g", ty, style, initializer);
        let is_addressable =
            self.sometimes(Feature::Pointers, if style == Style::Static { 30 } else { 75 });
        let slot = self.expose(variable);
        slot.is_writable = style != Style::Const;
        slot.is_addressable = is_addressable && slot.is_writable;
    }

    /// Declares a global pointer to `function` or its `twin`, or a table of them.
    pub(super) fn declare_function_table(&mut self, function: FunctionId, twin: FunctionId) {
        let mut ty = Type::Routine(function);
        if self.sometimes(Feature::Arrays, 40) {
            ty = self.chapter.types.array(ty, 2);
        }
        let Some(initializer) = self.initializer(ty, true) else { return };
        let style = match self.dice.below(3) {
            0 if self.has(Feature::Const) => Style::Const,
            1 if self.has(Feature::Static) => Style::Static,
            _ => Style::Plain,
        };
        let variable = self.add_global("g", ty, style, initializer);
        self.expose(variable).is_writable = style != Style::Const;
        for each in [function, twin] {
            self.chapter.functions[each].needs_prototype = true;
        }
        self.lines += 2;
    }

    /// Declares a local of some type.
    pub(super) fn declare_local(&mut self) {
        let ty = self.variable_type(self.frame.depth, 60);
        if matches!(ty, Type::Number(_))
            && !self.frame.is_pure
            && self.sometimes(Feature::Static, 5)
        {
            return self.declare_static_local(ty);
        }
        let initializer = match ty {
            // Something for constant propagation to start from.
            Type::Number(scalar) if self.dice.chance(20) => Some(self.constant(scalar)),
            Type::Number(_) => {
                let depth = self.depth();
                let is_any = self.dice.chance(15);
                let value = self.full_expression(|this| {
                    if is_any { this.number(depth) } else { this.number_of(ty, depth) }
                });
                Some(self.assignable(value, ty))
            }
            Type::Record(_) if self.sometimes(Feature::StructValues, 30) => self.value_of(ty, 0),
            Type::Record(_) | Type::Array(..) => self.initializer(ty, !self.has(Feature::C99)),
            _ => self.value_of(ty, self.frame.depth),
        };
        let Some(initializer) = initializer else { return };
        let percent = if ty.is_aggregate() { 45 } else { self.mix.addressable_percent };
        let is_addressable = self.sometimes(Feature::Pointers, percent);
        let is_number = matches!(ty, Type::Number(_));
        let slot = self.declare(ty, initializer);
        (slot.is_addressable, slot.is_unobserved) = (is_addressable, is_number);
    }

    fn declare_static_local(&mut self, ty: Type) {
        let name = next_name("v", &mut self.frame.locals);
        let variable = self.static_variable(name, ty, Style::Static);
        self.chapter.variables[variable].initializer = self.initializer(ty, true);
        self.push(Stmt::Declare(smallvec![variable]));
        self.expose(variable);
        let slot = self.scope.len() - 1;
        if let Some(place) = self.find_within(slot, Goal::Number, Use::Write) {
            self.push_update(place.expr);
        }
    }
}
