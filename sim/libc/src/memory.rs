//! Small conveniences over a guest's memory and arguments.

use crate::state::Object;
use crate::{Guest, Misuse, Pointer, Result, Stop, Type, Value};

pub(crate) const NULL: Pointer = 0;

/// What `malloc` aligns to.
pub(crate) const HEAP_ALIGN: u64 = 16;

/// Operations that every guest gets from the ones it implements.
pub(crate) trait Memory: Guest {
    fn byte(&self, base: Pointer, index: u64) -> Result<u8, Self> {
        Ok(self.read(base.wrapping_add(index), 1)?[0])
    }

    fn array<const N: usize>(&self, from: Pointer) -> Result<[u8; N], Self> {
        Ok(self.read(from, N as u64)?.try_into().expect("a read gives the length asked for"))
    }

    fn string(&self, from: Pointer) -> Result<&[u8], Self> {
        self.read_string(from, u64::MAX)
    }

    /// Stores the low `size` bytes of `value`.
    fn write_integer(&mut self, to: Pointer, value: u64, size: usize) -> Result<(), Self> {
        self.write(to, &value.to_le_bytes()[..size])
    }

    fn write_string(&mut self, to: Pointer, text: &[u8]) -> Result<(), Self> {
        self.write(to, text)?;
        self.write(to.wrapping_add(text.len() as u64), &[0])
    }

    /// The next variable argument, as the bits of its register.
    fn next_argument(&self, list: &mut Self::VaList, ty: Type) -> Result<u64, Self> {
        Ok(match self.va_arg(list, ty)? {
            Value::Int(value) => i64::from(value) as u64,
            Value::Long(value) => value as u64,
            Value::Double(value) => value.to_bits(),
            Value::Pointer(value) => value,
            other => unreachable!("{other:?} is not the {ty:?} asked for"),
        })
    }

    fn require(&self, condition: bool, otherwise: Misuse) -> Result<(), Self> {
        if condition { Ok(()) } else { self.undefined(otherwise) }
    }

    /// Allocates memory that the library cannot do without.
    fn allocate_own(&mut self, size: u64) -> Result<Pointer, Self> {
        let block = self.allocate(size, HEAP_ALIGN)?;
        Ok(block.ok_or(Stop::Unsupported("this call when the heap is full"))?)
    }

    /// Where `object` lies. The first time, `contents` is asked for its bytes, given its address.
    fn object(
        &mut self,
        object: Object,
        size: usize,
        contents: impl FnOnce(Pointer) -> Vec<u8>,
    ) -> Result<Pointer, Self> {
        if let Some(&address) = self.library().objects.get(&object) {
            return Ok(address);
        }
        let address = self.allocate_own(size as u64)?;
        self.write(address, &contents(address))?;
        self.library().objects.insert(object, address);
        Ok(address)
    }
}

impl<G: Guest> Memory for G {}
