//! The bytes of a rehearsal: the static variables, then a stack of frames and temporaries.

use phasefuzz_front::types::{IntType, Scalar};
use phasefuzz_reference::Number;

use crate::model::Type;

/// The address of the static variables. It leaves zero for the null pointer.
pub(super) const STATICS: u32 = 8;

/// Scalars are read eight bytes at a time, so that many follow the last object.
const SLACK: usize = 8;

/// An address as a value. An aggregate's value is its address too.
pub(super) const fn pointer(address: u32) -> Number {
    Number::Int(IntType::ULong, address as i64)
}

/// The bits of an integer or pointer.
pub(super) fn bits(value: Number) -> i64 {
    match value {
        Number::Int(_, bits) => bits,
        _ => unreachable!("a floating value stands for an integer"),
    }
}

pub(super) struct Memory {
    bytes: Vec<u8>,
    top: u32,
}

impl Memory {
    pub fn new(static_size: u32) -> Self {
        let top = STATICS + static_size;
        Self { bytes: vec![0; top as usize + 1024], top }
    }

    pub fn top(&self) -> u32 {
        self.top
    }

    /// The address of `size` fresh bytes on the stack.
    pub fn reserve(&mut self, size: u32) -> u32 {
        let address = self.top;
        self.top += size;
        if self.bytes.len() < self.top as usize + SLACK {
            self.bytes.resize(self.top as usize * 2, 0);
        }
        address
    }

    /// Frees the stack from `address` up.
    pub fn release(&mut self, address: u32) {
        self.top = address;
    }

    pub fn load(&self, address: u32, ty: Type) -> Number {
        let word = self.bytes[address as usize..].first_chunk().expect("slack follows each object");
        let word = u64::from_le_bytes(*word);
        match ty {
            Type::Number(Scalar::Int(IntType::Bool)) => Number::Int(IntType::Bool, word as i64 & 1),
            Type::Number(Scalar::Int(ty)) => Number::int(ty, word.into()),
            Type::Number(Scalar::Float) => Number::Float(f32::from_bits(word as u32)),
            Type::Number(_) => Number::Double(f64::from_bits(word)),
            Type::Pointer(..) | Type::Routine(_) => pointer(word as u32),
            Type::Void | Type::Record(_) | Type::Array(..) => pointer(address),
        }
    }

    pub fn store(&mut self, address: u32, value: Number) {
        match value {
            Number::Int(ty, bits) => match ty.size() {
                1 => self.write(address, &[bits as u8]),
                2 => self.write(address, &(bits as u16).to_le_bytes()),
                4 => self.write(address, &(bits as u32).to_le_bytes()),
                _ => self.write(address, &bits.to_le_bytes()),
            },
            Number::Float(value) => self.write(address, &value.to_le_bytes()),
            Number::Double(value) => self.write(address, &value.to_le_bytes()),
        }
    }

    #[inline]
    pub fn write(&mut self, address: u32, bytes: &[u8]) {
        self.bytes[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn fill(&mut self, address: u32, byte: u8, size: u32) {
        self.bytes[address as usize..][..size as usize].fill(byte);
    }

    pub fn copy(&mut self, to: u32, from: u32, size: u32) {
        self.bytes.copy_within(from as usize..(from + size) as usize, to as usize);
    }

    pub fn string_length(&self, address: u32) -> usize {
        self.bytes[address as usize..].iter().take_while(|&&byte| byte != 0).count()
    }
}
