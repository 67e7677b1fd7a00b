//! Both sides of a call: passing and receiving arguments, returning, and variable arguments.

use phasefuzz_front::typed::{self, Expr, LocalId, Place};
use phasefuzz_front::types::{Scalar, TypeId};

use super::abi::{self, Convention, Home, Passing, Piece, REGISTERS, XLEN};
use super::builder::{LEFT, RESULT, TRANSIT, class_of};
use super::function::{Lowerer, Storage};
use super::memory::Location;
use super::place::aliasing_type;
use crate::ir::{Address, Base, Call, Callee, Class, Kind, Reg, SlotRole, Terminator};

fn stack_argument(base: Base, offset: i32) -> Location {
    Location { address: Address { base, offset }, ..Location::unknown(base, XLEN) }
}

/// Where a variadic function keeps an argument register: just below its stack arguments, so that
/// a `va_list` walks from the one into the other.
fn saved_register_offset(position: u8) -> i32 {
    -i32::from(REGISTERS - position) * XLEN as i32
}

/// The caller's side.
impl Lowerer<'_> {
    /// Leaves a scalar as the result, and a struct or union in the storage that it returns.
    pub fn call(&mut self, call: &typed::Call, result: TypeId) -> Option<Storage> {
        let types = call.args.iter().map(|argument| argument.ty);
        let mut convention = Convention::new(self.types, result, types, call.named);
        convention.signature.variadic = self.types.signature(call.ty).is_some_and(|it| it.variadic);
        let callee = self.pass_operands(call, &convention);

        let role = match convention.result {
            Passing::Direct(_) => SlotRole::Local,
            Passing::Indirect(_) => SlotRole::Escaped,
        };
        let storage = self.types.record(result).map(|_| self.temporary(result, role));
        if let (Some(buffer), Passing::Indirect(_)) = (storage, &convention.result) {
            self.address_in_result(buffer);
        }
        self.code.emit(Kind::Call(Call::new(callee, convention.signature)));
        if let (Some(storage), Passing::Direct(pieces)) = (storage, &convention.result) {
            self.receive_pieces(storage, pieces);
        }
        storage
    }

    /// Evaluating one operand may overwrite any register, so all are pushed before any is placed.
    fn pass_operands(&mut self, call: &typed::Call, convention: &Convention) -> Callee {
        let callee = match &call.callee {
            typed::Callee::Direct(function) => Callee::Direct(self.symbols.function(*function)),
            typed::Callee::Indirect(pointer) => {
                self.value(pointer);
                self.code.push(RESULT.int);
                Callee::Indirect(Reg::T1)
            }
        };
        for (argument, passing) in call.args.iter().zip(&convention.arguments) {
            self.push_argument(argument, passing);
        }
        for passing in convention.arguments.iter().rev() {
            match passing {
                Passing::Direct(pieces) => pieces.iter().rev().for_each(|it| self.pop_to(it.home)),
                Passing::Indirect(home) => self.pop_to(*home),
            }
        }
        for &skipped in &convention.padding {
            self.code.constant(skipped, 0);
        }
        if let Callee::Indirect(target) = callee {
            self.code.pop(target);
        }
        callee
    }

    fn push_argument(&mut self, argument: &Expr, passing: &Passing) {
        match (passing, self.types.scalar(argument.ty)) {
            (Passing::Direct(pieces), Some(scalar)) => {
                self.value(argument);
                let passed = RESULT.of_class(pieces[0].home.class());
                if passed.class() != class_of(scalar) {
                    self.code.move_bits(passed, RESULT.float, scalar.size());
                }
                self.code.push(passed);
            }
            (Passing::Direct(pieces), None) => {
                let from = self.record(argument);
                for piece in pieces {
                    let passed = LEFT.of_class(piece.home.class());
                    self.code.load(passed, from.at(piece.offset), piece.size, false);
                    self.code.push(passed);
                }
            }
            (Passing::Indirect(_), _) => {
                let copy = self.temporary(argument.ty, SlotRole::Escaped);
                self.record_into(copy, argument);
                self.address_in_result(copy);
                self.code.push(RESULT.int);
            }
        }
    }

    fn pop_to(&mut self, home: Home) {
        match home {
            Home::Reg(reg) => self.code.pop(reg),
            Home::Stack(offset) => {
                self.code.pop(TRANSIT.int);
                self.code.store(TRANSIT.int, stack_argument(Base::Outgoing, offset as i32), XLEN);
            }
        }
    }
}

/// The callee's side.
impl Lowerer<'_> {
    /// Moves each parameter to its slot.
    pub fn receive_arguments(&mut self, convention: &Convention) {
        if let Passing::Indirect(_) = convention.result {
            let storage = self.temporary(TypeId::VOID_POINTER, SlotRole::Local);
            let to = self.locate(storage);
            self.code.store(Reg::A0, to, XLEN);
            self.result_buffer = Some(storage);
        }
        for (&param, passing) in self.body.params.iter().zip(&convention.arguments) {
            self.receive(param, passing);
        }
        if self.code.function.signature.variadic {
            for position in convention.signature.arguments.ints..REGISTERS {
                let to = stack_argument(Base::Incoming, saved_register_offset(position));
                self.code.store(Reg::argument(Class::Int, position), to, XLEN);
            }
        }
    }

    fn receive(&mut self, param: LocalId, passing: &Passing) {
        let (storage, ty) = (self.locals[param], self.body.locals[param].ty);
        match (passing, self.types.scalar(ty)) {
            (Passing::Direct(pieces), Some(scalar)) => {
                let received = self.received_scalar(pieces[0].home, scalar);
                let mut to = self.locate(storage);
                to.access.scalar = aliasing_type(scalar);
                self.code.store(received, to, scalar.size());
            }
            (Passing::Direct(pieces), None) => self.receive_pieces(storage, pieces),
            (Passing::Indirect(home), _) => {
                let pointer = self.received_scalar(*home, Scalar::Pointer);
                let from = Location::unknown(Base::Reg(pointer), self.types.align(ty));
                let to = self.locate(storage);
                self.code.copy(to, from, self.types.size(ty));
            }
        }
    }

    fn receive_pieces(&mut self, storage: Storage, pieces: &[Piece]) {
        let to = self.locate(storage);
        for piece in pieces {
            let received = match piece.home {
                Home::Reg(reg) => reg,
                Home::Stack(_) => self.received_scalar(piece.home, Scalar::Pointer),
            };
            self.code.store(received, to.at(piece.offset), piece.size);
        }
    }

    /// A register of the scalar's class that holds it.
    fn received_scalar(&mut self, home: Home, scalar: Scalar) -> Reg {
        let transit = TRANSIT.of(scalar);
        match home {
            Home::Reg(reg) if reg.class() == transit.class() => return reg,
            Home::Reg(reg) => self.code.move_bits(transit, reg, scalar.size()),
            Home::Stack(offset) => {
                self.load_scalar(transit, stack_argument(Base::Incoming, offset as i32), scalar);
            }
        }
        transit
    }

    pub fn return_(&mut self, value: Option<&Expr>) {
        match value {
            Some(value) if self.types.record(value.ty).is_some() => self.return_record(value),
            Some(value) => self.value(value),
            // C lets a function return nothing if nobody looks, but the IR wants its results defined.
            None => {
                for reg in self.code.function.signature.results.regs().iter() {
                    match reg.class() {
                        Class::Int => self.code.constant(reg, 0),
                        Class::Float => self.code.move_bits(reg, Reg::ZERO, XLEN),
                    }
                }
            }
        }
        self.code.terminate(Terminator::Return);
    }

    fn return_record(&mut self, value: &Expr) {
        let from = self.record(value);
        if let Some(storage) = self.result_buffer {
            let pointer = self.locate(storage);
            self.code.load(LEFT.int, pointer, XLEN, false);
            let to = Location::unknown(Base::Reg(LEFT.int), self.types.align(value.ty));
            self.code.copy(to, from, self.types.size(value.ty));
        } else if let Passing::Direct(mut pieces) = self.result.clone() {
            // `a0` holds the address until every other piece is loaded.
            pieces.sort_by_key(|piece| piece.home == Home::Reg(RESULT.int));
            for Piece { offset, size, home } in pieces {
                let Home::Reg(rd) = home else { unreachable!("results are never on the stack") };
                self.code.load(rd, from.at(offset), size, false);
            }
        }
    }
}

/// Variable arguments.
impl Lowerer<'_> {
    pub fn va_start(&mut self) {
        let (named, stack_bytes) = (self.named_ints, self.code.function.signature.stack_bytes);
        let offset = saved_register_offset(named) + stack_bytes as i32;
        self.code.take_address(RESULT.int, Address { base: Base::Incoming, offset });
    }

    /// Advances `list` past an argument, and leaves the address of its value in `a0`.
    pub fn va_arg(&mut self, list: &Place, ty: TypeId) -> Location {
        let (argument, next, list_address) = (RESULT.int, LEFT.int, Reg::A2);
        let list = self.place(list).via(list_address);
        self.code.emit(Kind::Copy { rd: list_address, rs: RESULT.int });
        self.code.load(argument, list, XLEN, false);
        if abi::is_aligned_pair(self.types, ty) {
            self.code.align_up(argument, abi::STACK_ALIGN);
        }
        let indirect = abi::is_indirect(self.types, ty);
        let size = if indirect { XLEN } else { self.types.size(ty).next_multiple_of(XLEN) };
        self.code.add_constant(next, argument, size as i64);
        self.code.store(next, list, XLEN);

        let passed = Location::unknown(Base::Reg(argument), XLEN);
        if !indirect {
            return passed;
        }
        self.code.load(argument, passed, XLEN, false);
        Location { align: self.types.align(ty), ..passed }
    }
}
