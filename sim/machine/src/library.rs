//! Calls between the program and the C library, under the LP64D convention.
//!
//! Each library function has an address that holds no code. Reaching it calls the function on the
//! host. Afterwards every caller-saved register is poisoned, as a real library might have done.

use phasefuzz_asm::layout::{LIBRARY_DATA, LIBRARY_TEXT};
use phasefuzz_isa::Reg;
use phasefuzz_isa::eval::{box_f32, unbox_f32};
use phasefuzz_libc::{
    Function, Guest, Library, Misuse, Pointer, Signature, Type, VARIABLES, Value,
};

use crate::machine::{Never, Run};
use crate::memory::little_endian;
use crate::{End, Trap};

/// The return address of `main` and of every function that the library calls back.
pub(crate) const RETURN_TO_LIBRARY: u64 = LIBRARY_TEXT.end - ENTRY_BYTES;
const ENTRY_BYTES: u64 = 4;
/// Each call back into the program takes host stack, so their nesting has a limit.
const MAX_NESTED_CALLS: usize = 100;

/// The address of the library's function or variable with this link name.
pub fn library_address(name: &str) -> Option<u64> {
    Function::named(name).map(function_address).or_else(|| {
        let index = VARIABLES.iter().position(|&(variable, _)| variable == name)?;
        Some(LIBRARY_DATA.start + 8 * index as u64)
    })
}

/// The library function that `address` stands for.
pub fn library_function_at(address: u64) -> Option<Function> {
    let offset = address.checked_sub(LIBRARY_TEXT.start)?;
    Function::from_index((offset / ENTRY_BYTES) as usize).filter(|_| offset % ENTRY_BYTES == 0)
}

fn function_address(function: Function) -> u64 {
    LIBRARY_TEXT.start + function.index() as u64 * ENTRY_BYTES
}

/// The variable arguments yet to be taken: those in integer registers, then those in memory.
pub(crate) struct VaList {
    registers: std::iter::Skip<std::array::IntoIter<u64, 8>>,
    memory: u64,
}

impl VaList {
    fn new(registers: [u64; 8], named: usize, memory: u64) -> VaList {
        VaList { registers: registers.into_iter().skip(named), memory }
    }
}

impl Run<'_> {
    /// Sets the library's variables, which lie right above the stack.
    pub(crate) fn start_library(&mut self) -> Result<(), End> {
        let start = self.hart.memory.stack().end;
        self.set_sp(start);
        self.write_memory(start, VARIABLES.map(|(_, value)| value.to_le_bytes()).as_flattened())
    }

    /// Does what start-up code does: `exit(main(argc, argv, envp))`.
    pub(crate) fn run_main(&mut self, main: u64, arguments: [u64; 3]) -> Result<Never, End> {
        self.hart.registers.poison(Reg::CALLEE_SAVED, self.options.poison);
        self.call_program(main, &arguments)?;
        self.pc = function_address(Function::EXIT);
        self.call_library(Function::EXIT)?;
        unreachable!("exit does not return")
    }

    /// Runs `function`, which the program has just called or jumped to, and returns from it.
    pub(crate) fn call_library(&mut self, function: Function) -> Result<(), End> {
        let (sp, return_address) = (self.sp(), self.hart.registers[Reg::RA]);
        if self.library_calls.len() == MAX_NESTED_CALLS {
            return Err(End::OutOfStack);
        }
        self.hart.memory.reach(sp, sp);
        let signature = function.signature();
        let (arguments, rest) = self.arguments(signature);
        self.library_calls.push(function);
        let result = function.call(self, &arguments[..signature.parameters.len()], rest)?;
        self.library_calls.pop();
        self.forward_output()?;
        self.set_result(result);
        self.hart.calls.leave(&self.hart.registers, return_address)?;
        self.pc = return_address & !1;
        Ok(())
    }

    fn call_program(&mut self, function: u64, arguments: &[u64]) -> Result<(), End> {
        let registers = &mut self.hart.registers;
        registers.poison(Reg::CALLER_SAVED, self.options.poison);
        for (register, &argument) in Reg::INT_ARGS.into_iter().zip(arguments) {
            registers[register] = argument;
        }
        registers[Reg::RA] = RETURN_TO_LIBRARY;
        self.hart.calls.enter(registers, RETURN_TO_LIBRARY, None)?;
        let caller = std::mem::replace(&mut self.pc, function);
        self.execute()?;
        self.pc = caller;
        Ok(())
    }

    fn arguments(&self, signature: &Signature) -> ([Value; Signature::MAX_PARAMETERS], VaList) {
        let ints: [u64; 8] = *self.hart.registers.run(Reg::A0);
        let floats: [u64; 8] = *self.hart.registers.run(Reg::FA0);
        let (mut int_count, mut float_count) = (0, 0);
        let mut arguments = [Value::Void; Signature::MAX_PARAMETERS];
        for (argument, &ty) in arguments.iter_mut().zip(signature.parameters) {
            let (file, count) = match ty {
                Type::Float | Type::Double => (&floats, &mut float_count),
                _ => (&ints, &mut int_count),
            };
            *argument = value_in_register(ty, file[*count]);
            *count += 1;
        }
        (arguments, VaList::new(ints, int_count, self.sp()))
    }

    fn set_result(&mut self, result: Value) {
        let registers = &mut self.hart.registers;
        registers.poison(Reg::CALLER_SAVED, self.options.poison);
        match result {
            Value::Void => {}
            Value::Int(value) => registers[Reg::A0] = value as u64,
            Value::Long(value) => registers[Reg::A0] = value as u64,
            Value::Pointer(value) => registers[Reg::A0] = value,
            Value::Float(value) => registers[Reg::FA0] = box_f32(value),
            Value::Double(value) => registers[Reg::FA0] = value.to_bits(),
            Value::IntPair(low, high) => {
                registers[Reg::A0] = u64::from(low as u32) | (high as u64) << 32;
            }
            Value::LongPair(first, second) => {
                (registers[Reg::A0], registers[Reg::A1]) = (first as u64, second as u64);
            }
        }
    }
}

fn value_in_register(ty: Type, bits: u64) -> Value {
    match ty {
        Type::Int => Value::Int(bits as i32),
        Type::Long => Value::Long(bits as i64),
        Type::Pointer => Value::Pointer(bits),
        Type::Float => Value::Float(unbox_f32(bits)),
        Type::Double => Value::Double(f64::from_bits(bits)),
        Type::Void | Type::IntPair | Type::LongPair => Value::Void,
    }
}

impl Guest for Run<'_> {
    type VaList = VaList;
    type Error = End;

    fn library(&mut self) -> &mut Library {
        self.library
    }

    fn stdin(&mut self, position: usize) -> &[u8] {
        self.input_from(position)
    }

    fn charge(&mut self, cost: u64) -> Result<(), End> {
        if let (Some(observer), Some(&function)) = (&mut self.observer, self.library_calls.last()) {
            observer.charged(function, cost);
        }
        self.spend(cost)
    }

    fn undefined(&self, _: Misuse) -> Result<(), End> {
        Ok(())
    }

    fn read(&self, from: Pointer, length: u64) -> Result<&[u8], End> {
        self.read_memory(from, length)
    }

    fn read_string(&self, from: Pointer, limit: u64) -> Result<&[u8], End> {
        if limit == 0 {
            return Ok(&[]);
        }
        let rest = self.hart.memory.readable_from(from, self.sp())?;
        let allowed = rest.get(..limit as usize);
        match std::ffi::CStr::from_bytes_until_nul(allowed.unwrap_or(rest)) {
            Ok(string) => Ok(string.to_bytes()),
            Err(_) => allowed.ok_or(Trap::Load(from + rest.len() as u64).into()),
        }
    }

    fn write(&mut self, to: Pointer, bytes: &[u8]) -> Result<(), End> {
        self.write_memory(to, bytes)
    }

    fn fill(&mut self, to: Pointer, byte: u8, length: u64) -> Result<(), End> {
        self.hart.memory.writable(to, length, self.sp())?.fill(byte);
        Ok(())
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), End> {
        self.hart.memory.copy(to, from, length, self.sp())
    }

    fn allocate(&mut self, size: u64, align: u64) -> Result<Option<Pointer>, End> {
        self.allocate_block(size, align)
    }

    fn allocation_size(&self, block: Pointer) -> Result<u64, End> {
        self.heap.size(block).ok_or(Trap::InvalidFree(block).into())
    }

    fn free(&mut self, block: Pointer) -> Result<(), End> {
        self.heap.free(block).map(drop).ok_or(Trap::InvalidFree(block).into())
    }

    fn va_list(&self, list: Pointer) -> Result<VaList, End> {
        Ok(VaList::new([0; 8], 8, list))
    }

    fn va_arg(&self, list: &mut VaList, ty: Type) -> Result<Value, End> {
        let bits = match list.registers.next() {
            Some(bits) => bits,
            None => {
                let bits = little_endian(self.read_memory(list.memory, 8)?);
                list.memory += 8;
                bits
            }
        };
        Ok(value_in_register(ty, bits))
    }

    fn call(&mut self, function: Pointer, arguments: &[Pointer], ty: Type) -> Result<Value, End> {
        self.call_program(function, arguments)?;
        Ok(value_in_register(ty, self.hart.registers[Reg::A0]))
    }
}
