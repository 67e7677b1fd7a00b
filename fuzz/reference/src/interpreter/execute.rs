//! The loop that runs operations.

use phasefuzz_front::typed::{BinaryOp, CompareOp, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar};

use super::Interpreter;
use crate::Undefined;
use crate::code::{Op, Slot};
use crate::number::{integer_binary, integer_compare};
use crate::outcome::Halt;
use crate::sequence::Effect;
use crate::value::{Kind, Pointer, Value};

impl Interpreter<'_> {
    /// Runs until the innermost call returns.
    pub(super) fn execute(&mut self) -> Result<(), Halt> {
        let callers = self.frames.len() - 1;
        loop {
            let op = self.code.ops[self.next as usize];
            self.next += 1;
            self.spend(1)?;
            match op {
                Op::Constant(bits) => self.stack.push(Value::plain(bits)),
                Op::Address(pointer) => self.stack.push(Value::address(pointer)),
                Op::Void => self.stack.push(Value::UNSET),
                Op::Drop => {
                    let value = self.pop();
                    self.dispose(value);
                }
                Op::Pick(above) => self.stack.push(self.peek(above)),
                Op::Reverse(count) => {
                    let first = self.stack.len() - count as usize;
                    self.stack[first..].reverse();
                }

                Op::Get(slot) => match *self.slot(slot) {
                    Value { kind: Kind::Unset, .. } => return Err(Undefined::Uninitialised.into()),
                    value => self.stack.push(value),
                },
                Op::Set(slot) => *self.slot(slot) = self.pop(),
                Op::Local(slot, local) => {
                    if self.slot(slot).kind == Kind::Unset {
                        *self.slot(slot) = Value::owner(self.create_local(local)?);
                    }
                    let object = self.slot(slot).pointer();
                    self.stack.push(Value::address(object));
                }
                Op::Adopt(slot, local) => self.adopt(slot, local)?,
                Op::Forget(slot) => self.forget(slot)?,
                Op::Clear(from, to) => {
                    self.clear(self.base + from as usize..self.base + to as usize)
                }
                Op::Initialise(initializer) => self.initialise(initializer)?,

                Op::Follow { ty, align } => {
                    self.memory.follow(self.peek(0).target()?, ty, align)?
                }
                Op::Field(offset) => {
                    // Programs spell `offsetof` with a null pointer.
                    if self.options.strict {
                        self.top().target()?;
                    }
                    self.top().bits = self.top().bits.wrapping_add(offset.into());
                }
                Op::Element { limit, scale } => {
                    let index = self.pop().known()? as u64;
                    let bytes = index.wrapping_mul(scale.into());
                    if index >= limit.into() || bytes > Pointer::MAX_SIZE {
                        return Err(Undefined::OutOfBounds.into());
                    }
                    self.top().bits = self.top().bits.wrapping_add(bytes as i64);
                }
                Op::Load(access) => {
                    let from = self.top().target()?;
                    *self.top() = self.memory.load(from, access)?;
                    self.touch(from, || access.bits(), Effect::Read)?;
                }
                Op::Store { access, level, keep } => {
                    let (value, to) = (self.pop(), self.pop().target()?);
                    let stored = self.memory.store(to, access, value)?;
                    self.touch(to, || access.bits(), Effect::Write(level))?;
                    if keep {
                        self.stack.push(stored);
                    }
                }
                Op::LoadRecord(ty) => {
                    let from = self.top().target()?;
                    *self.top() = self.load_record(from, ty)?;
                }
                Op::StoreRecord { ty, level, keep } => {
                    let (record, to) = (self.pop(), self.pop().target()?);
                    self.store_record(to, record.target()?, ty, level)?;
                    if keep { self.stack.push(record) } else { self.dispose(record) }
                }
                Op::CopyRecord { ty, level } => {
                    let (from, to) = (self.pop().target()?, self.pop().target()?);
                    self.store_record(to, from, ty, level)?;
                    self.touch_bytes(from, self.program.types.size(ty), Effect::Read)?;
                }

                Op::Convert { from, to } => *self.top() = self.top().convert(from, to)?,
                Op::Unary(op, ty) => *self.top() = unary(op, ty, *self.top())?,
                Op::Integer(op, ty) => {
                    let right = self.pop();
                    *self.top() = self.integer(op, ty, self.peek(0), right)?;
                }
                Op::IntegerWith(op, ty, right) => {
                    *self.top() = self.integer(op, ty, self.peek(0), Value::plain(right))?;
                }
                Op::Floating(op, ty) => {
                    let right = self.pop().number(ty)?;
                    let left = self.top().number(ty)?;
                    if let (BinaryOp::Mul, Some(observer)) = (op, &mut self.observer) {
                        observer.product(left, right);
                    }
                    *self.top() = left.binary(op, right)?.into();
                }
                Op::Compare(op, ty) => {
                    let holds = self.compare(op, ty)?;
                    self.stack.push(Value::plain(holds.into()));
                }
                Op::PointerAdd { scale, signed } => {
                    let index = self.pop().known()?;
                    let index = if signed { i128::from(index) } else { (index as u64).into() };
                    *self.top() = self.memory.add(self.peek(0), index * i128::from(scale))?;
                }
                Op::PointerDiff { scale } => {
                    let right = self.pop();
                    let bytes = self.memory.distance(self.peek(0), right)?;
                    *self.top() = Value::plain(elements(bytes, scale as i64)?);
                }

                Op::Jump(to) => self.next = to,
                Op::Branch { when, to } => {
                    if self.pop().is_true()? == when {
                        self.next = to;
                    }
                }
                Op::CompareBranch { op, ty, when, to } => {
                    if self.compare(op, ty)? == when {
                        self.next = to;
                    }
                }
                Op::Switch { first, count } => {
                    let value = self.pop().known()?;
                    let cases = &self.code.cases[first as usize..][..count as usize];
                    if let Ok(index) = cases.binary_search_by_key(&value, |&(value, _)| value) {
                        self.next = cases[index].1;
                    }
                }
                Op::Call { call, result, used } => self.call(call, result, used)?,
                Op::Return => {
                    self.leave()?;
                    if self.frames.len() == callers {
                        return Ok(());
                    }
                }
                Op::VaStart => self.va_start(),
                Op::VaArg { ty, level } => self.va_arg(ty, level)?,
                Op::Mark(slot) => {
                    let work = self.stack.len() << 32 | self.sequencer.open_groups();
                    *self.slot(slot) = Value::plain(work as i64);
                }
                Op::Unwind(slot) => {
                    let work = self.slot(slot).bits as usize;
                    self.unwind(work >> 32, work as u32 as usize);
                }
                Op::Fail(kind) => return Err(kind.into()),

                Op::OpenGroup { interleaves } => {
                    self.sequencer.open(interleaves, self.code.locs[self.next as usize - 1])?
                }
                Op::NextOperand => self.sequencer.next_operand()?,
                Op::CloseGroup => self.sequencer.close_down_to(self.sequencer.open_groups() - 1),
                Op::CheckTarget { shift, width, level } => {
                    let bits = shift.into()..u64::from(shift) + u64::from(width);
                    self.check_target(self.peek(1).target()?, bits, level)?;
                }

                Op::ReportStatement => self.report(None),
                Op::ReportValue(ty) => self.report(Some(ty)),
            }
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Value {
        self.stack.pop().expect("translation balances the stack")
    }

    #[inline(always)]
    pub(super) fn slot(&mut self, slot: Slot) -> &mut Value {
        &mut self.slots[self.base + slot as usize]
    }

    #[inline(always)]
    fn top(&mut self) -> &mut Value {
        self.stack.last_mut().expect("translation balances the stack")
    }

    /// The value that has this many above it.
    #[inline(always)]
    fn peek(&self, above: u32) -> Value {
        self.stack[self.stack.len() - 1 - above as usize]
    }

    #[inline(always)]
    fn integer(
        &self,
        op: BinaryOp,
        ty: IntType,
        left: Value,
        right: Value,
    ) -> Result<Value, Undefined> {
        if left.kind != Kind::Plain || right.kind != Kind::Plain {
            return self.memory.binary(op, left, right);
        }
        // Naming the type gives each its own copy of the arithmetic, with the widths folded in.
        let (a, b) = (left.bits, right.bits);
        Ok(Value::plain(match ty {
            IntType::Int => integer_binary(op, IntType::Int, a, b)?,
            IntType::UInt => integer_binary(op, IntType::UInt, a, b)?,
            _ if ty.is_signed() => integer_binary(op, IntType::Long, a, b)?,
            _ => integer_binary(op, IntType::ULong, a, b)?,
        }))
    }

    /// Compares the two values on top of the stack, and pops them.
    #[inline(always)]
    fn compare(&mut self, op: CompareOp, ty: Scalar) -> Result<bool, Undefined> {
        let (right, left) = (self.pop(), self.pop());
        match ty {
            _ if left.kind != Kind::Plain || right.kind != Kind::Plain => {
                self.memory.compare(op, left, right)
            }
            Scalar::Int(ty) => Ok(integer_compare(op, ty, left.bits, right.bits)),
            _ => Ok(left.number(ty)?.compare(op, right.number(ty)?)),
        }
    }

    /// Tells the observer of the value of type `ty` on the stack, or else of a statement.
    fn report(&mut self, ty: Option<Scalar>) {
        let loc = self.code.locs[self.next as usize - 1];
        let number = ty.map(|ty| self.peek(0).number(ty));
        let observer = self.observer.as_mut().expect("only observed code reports");
        match number {
            None => observer.statement(loc),
            Some(Ok(number)) => observer.value(loc, number),
            Some(Err(_)) => {}
        }
    }
}

#[inline(always)]
fn unary(op: UnaryOp, ty: Scalar, operand: Value) -> Result<Value, Undefined> {
    if op == UnaryOp::Not && operand.kind == Kind::Address {
        return Ok(Value::plain(0));
    }
    Ok(operand.number(ty)?.unary(op)?.into())
}

/// How many elements of `scale` bytes lie between two pointers that are `bytes` apart.
fn elements(bytes: i64, scale: i64) -> Result<i64, Undefined> {
    match bytes.checked_rem(scale) {
        Some(0) => Ok(bytes / scale),
        Some(_) => Err(Undefined::UnrelatedPointers),
        None => Err(Undefined::DivisionByZero),
    }
}
