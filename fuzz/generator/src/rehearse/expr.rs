//! Evaluates expressions. All arithmetic is the reference interpreter's.

use cranelift_entity::EntityRef;
use phasefuzz_front::typed::{BinaryOp, LogicalOp};
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;

use super::Run;
use super::memory::{bits, pointer};
use crate::model::*;

/// The `int` that a condition gives.
pub(super) fn truth(holds: bool) -> Number {
    Number::Int(IntType::Int, holds.into())
}

/// Where an lvalue is.
#[derive(Clone, Copy)]
struct Location {
    address: u32,
    ty: Type,
    /// The width of a bit-field.
    width: Option<u8>,
}

impl Location {
    fn whole(address: u32, ty: Type) -> Self {
        Self { address, ty, width: None }
    }

    fn field(record: u32, field: Field) -> Self {
        Self { address: record + field.offset, ty: field.ty, width: field.width }
    }
}

impl Run<'_> {
    pub(super) fn holds(&mut self, condition: ExprId) -> bool {
        self.value(condition).is_true()
    }

    pub(super) fn value(&mut self, id: ExprId) -> Number {
        // Most expressions are leaves, and are not worth the cost of entering `compute`.
        match self.exprs[id].kind {
            Kind::Constant(value) => value,
            Kind::Var(variable) => self.memory.load(self.address_of(variable), self.exprs[id].ty),
            _ => self.compute(id),
        }
    }

    fn compute(&mut self, id: ExprId) -> Number {
        let Node { ty, kind } = self.exprs[id];
        if !matches!(kind, Kind::Element(..)) {
            self.visits[id] += 1;
        }
        match kind {
            Kind::Constant(value) | Kind::Named(value, _) => value,
            Kind::Null => pointer(0),
            Kind::Function(function) => pointer(function.index() as u32),
            Kind::Var(_) | Kind::Field(..) | Kind::Element(..) | Kind::Deref(_) => {
                let location = self.locate(id);
                self.read(location)
            }
            Kind::AddressOf(place) | Kind::Decay(place) => pointer(self.locate(place).address),
            Kind::Unary(op, operand) => {
                let value = self.value(operand);
                value.unary(op).unwrap_or_else(|_| self.repair_negation(id, value))
            }
            Kind::Binary(operation) => {
                let (left, right) = (self.value(operation.left), self.value(operation.right));
                self.operate(id, operation, left, right)
            }
            Kind::Compare(comparison) => {
                let subject = self.value(comparison.subject);
                self.tie(id, &comparison, subject);
                truth(subject.compare(comparison.op, self.value(comparison.bound)))
            }
            Kind::Logical(LogicalOp::And, left, right) => {
                truth(self.holds(left) && self.holds(right))
            }
            Kind::Logical(LogicalOp::Or, left, right) => {
                truth(self.holds(left) || self.holds(right))
            }
            Kind::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            Kind::Conditional(condition, then, otherwise) => {
                let arm = if self.holds(condition) { then } else { otherwise };
                converted(self.value(arm), ty)
            }
            Kind::Steered { condition, .. } => {
                let holds = self.holds(condition);
                truth(self.steer(id, holds))
            }
            Kind::Cast { operand, .. } => {
                let value = self.value(operand);
                self.convert(id, value)
            }
            Kind::Assign(target, value) => {
                let (value, location) = (self.value(value), self.locate(target));
                self.write(location, value)
            }
            Kind::Update(operation, _) => self.update(id, operation),
            Kind::Call(callee, args) => {
                let function = FunctionId::new(bits(self.value(callee)) as usize);
                self.call(function, args)
            }
            Kind::Library(function, args) => self.call_library(id, function, args),
            Kind::Aggregate { .. } => {
                let temporary = self.memory.reserve(self.chapter.types.size(ty));
                self.initialize(temporary, ty, id);
                pointer(temporary)
            }
            Kind::Let(variable, result) => {
                self.initialize_variable(variable);
                self.value(result)
            }
            Kind::Generic { chosen, .. } => self.value(chosen),
            Kind::Allocate { storage, .. } => {
                let size = self.chapter.types.size(self.chapter.variables[storage].ty);
                self.memory.fill(self.address_of(storage), 0, size);
                pointer(self.address_of(storage))
            }
        }
    }

    fn update(&mut self, id: ExprId, operation: Operation) -> Number {
        let (operand, location) = (self.value(operation.right), self.locate(operation.left));
        let old = self.read(location);
        let result = self.operate(id, operation, old, operand);
        let new = self.write(location, result);
        // A repair may just have changed the form.
        if matches!(self.exprs[id].kind, Kind::Update(_, UpdateForm::Postfix)) { old } else { new }
    }

    fn operate(&mut self, id: ExprId, operation: Operation, left: Number, right: Number) -> Number {
        let Type::Pointer(element, _) = self.exprs[operation.left].ty else {
            return self.calculate(id, operation, left, right);
        };
        let stride = i64::from(self.chapter.types.size(self.chapter.types.get(element)));
        let (left, right) = (bits(left), bits(right));
        match (operation.op, self.exprs[operation.right].ty) {
            (_, Type::Pointer(..)) => Number::Int(IntType::Long, (left - right) / stride),
            (BinaryOp::Add, _) => pointer((left + right * stride) as u32),
            _ => pointer((left - right * stride) as u32),
        }
    }

    fn locate(&mut self, id: ExprId) -> Location {
        let types = &self.chapter.types;
        let Node { ty, kind } = self.exprs[id];
        match kind {
            Kind::Var(variable) => Location::whole(self.address_of(variable), ty),
            Kind::Deref(target) => Location::whole(bits(self.value(target)) as u32, ty),
            Kind::Field(base, index) => {
                let Type::Record(record) = self.exprs[base].ty else {
                    unreachable!("only records have fields")
                };
                let field = types.records[record].fields[usize::from(index)];
                Location::field(bits(self.value(base)) as u32, field)
            }
            Kind::Element(base, index) => {
                self.visits[id] += 1;
                let (_, length) = types.elements(self.exprs[base].ty).expect("it has elements");
                let (start, index) = (bits(self.value(base)) as u32, self.value(index));
                let index = match u32::try_from(bits(index)) {
                    Ok(index) if index < length => index,
                    _ => self.repair_index(id, index, length),
                };
                Location::whole(start + index * types.size(ty), ty)
            }
            _ => unreachable!("not an lvalue"),
        }
    }

    fn read(&self, location: Location) -> Number {
        let value = self.memory.load(location.address, location.ty);
        if location.width.is_some() { Number::Int(IntType::Int, bits(value)) } else { value }
    }

    /// Stores `value`, and returns what the location holds then.
    fn write(&mut self, location: Location, value: Number) -> Number {
        let Some(width) = location.width else {
            return self.store(location.address, location.ty, value);
        };
        self.memory.store(location.address, converted(value, location.ty).in_bit_field(width));
        self.read(location)
    }

    /// Stores `value` in a whole object, and returns what that holds then.
    pub(super) fn store(&mut self, address: u32, ty: Type, value: Number) -> Number {
        if ty.is_aggregate() {
            self.memory.copy(address, bits(value) as u32, self.chapter.types.size(ty));
            return pointer(address);
        }
        let value = converted(value, ty);
        self.memory.store(address, value);
        value
    }

    pub(super) fn initialize(&mut self, address: u32, ty: Type, initializer: ExprId) {
        self.initialize_part(Location::whole(address, ty), initializer);
    }

    fn initialize_part(&mut self, part: Location, initializer: ExprId) {
        let Kind::Aggregate { items, .. } = self.exprs[initializer].kind else {
            let value = self.value(initializer);
            self.write(part, value);
            return;
        };
        let types = &self.chapter.types;
        self.memory.fill(part.address, 0, types.size(part.ty));
        for index in 0..items.length {
            let item = match part.ty {
                Type::Record(record) => {
                    Location::field(part.address, types.records[record].fields[index as usize])
                }
                array => {
                    let (element, _) = types.elements(array).expect("a list fills an aggregate");
                    Location::whole(part.address + index * types.size(element), element)
                }
            };
            self.initialize_part(item, self.exprs.list(items)[index as usize]);
        }
    }
}

/// Converts implicitly. The builder puts a cast wherever that could fail.
pub(super) fn converted(value: Number, to: Type) -> Number {
    match to {
        Type::Number(to) if to != value.ty() => value.convert(to).expect("this cannot fail"),
        _ => value,
    }
}
