//! Memory as C has it: separate objects, each with its bounds, lifetime, alignment and type.
//!
//! This file keeps the objects. The others read and write them (`access`), compute with their
//! addresses (`address`), and know what their types allow (`shape`).

mod access;
mod address;
mod shape;

use phasefuzz_front::typed::{FunctionId, GlobalId, Symbol};
use phasefuzz_front::types::{TypeId, Types};

pub(crate) use access::{Access, Route};
use shape::Shapes;

use crate::Undefined;
use crate::outcome::{Halt, Limit};
use crate::sequence::History;
use crate::value::Pointer;

/// The most bytes of objects that may live at once. The host needs three times as many.
const MAX_LIVE_BYTES: u64 = 256 << 20;
/// What an object counts for beyond its size, which bounds the number of small ones.
const OBJECT_OVERHEAD: u64 = 48;
/// A dead object up to this size keeps its buffers for the next one.
const MAX_RECYCLED_SIZE: usize = 4096;

/// What kind of thing an [`Object`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Storage {
    /// A variable, a temporary, or something that the program is started with.
    #[default]
    Variable,
    /// A literal, which may share its bytes with another.
    Literal,
    /// A block from `malloc`.
    Heap,
    /// A function. It has no bytes.
    Function(FunctionId),
    /// The variable arguments of a call, one "byte" each, from this index in the interpreter's list.
    Arguments(u32),
    /// A global that nothing defines.
    Missing(GlobalId),
}

/// What is fixed about an object for its whole life.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Declaration {
    pub storage: Storage,
    /// The declared type, if it has one.
    pub ty: Option<TypeId>,
    pub align: u64,
    pub read_only: bool,
}

/// A region of memory.
#[derive(Default)]
pub(crate) struct Object {
    /// Three planes of `size` bytes: the values, a mask of the uninitialised bits, and a tag that
    /// says how each byte was written. All zeros is the state of a fresh static object.
    planes: Vec<u8>,
    pub size: usize,
    pub declaration: Declaration,
    history: History,
    generation: u16,
}

/// Every object.
pub(crate) struct Memory<'p> {
    objects: Vec<Object>,
    /// Entries whose object is dead.
    vacant: Vec<u32>,
    live_bytes: u64,
    shapes: Shapes<'p>,
    strict: bool,
}

impl<'p> Memory<'p> {
    pub fn new(types: &'p Types, strict: bool) -> Self {
        let mut objects = Vec::with_capacity(128);
        objects.push(Object { generation: u16::MAX, ..Object::default() });
        Self { objects, vacant: Vec::new(), live_bytes: 0, shapes: Shapes::new(types), strict }
    }

    /// Makes an object full of zeros. Until one is freed, entries are given in order from 1.
    pub fn allocate_zeroed(
        &mut self,
        size: u64,
        declaration: Declaration,
    ) -> Result<Pointer, Limit> {
        if size >= Pointer::MAX_SIZE || self.live_bytes + size > MAX_LIVE_BYTES {
            return Err(Limit::Memory);
        }
        self.live_bytes += size + OBJECT_OVERHEAD;
        let entry = match self.vacant.pop() {
            Some(entry) => entry as usize,
            None if self.objects.len() == Pointer::ENTRIES => return Err(Limit::Memory),
            None => {
                self.objects
                    .push(Object { generation: Pointer::GENERATIONS.start, ..Object::default() });
                self.objects.len() - 1
            }
        };
        let object = &mut self.objects[entry];
        object.size = size as usize;
        object.declaration = declaration;
        if object.planes.capacity() < 3 * object.size {
            object.planes = vec![0; 3 * object.size];
        } else {
            object.planes.resize(3 * object.size, 0);
        }
        Ok(Pointer::new(entry, object.generation))
    }

    /// Makes an uninitialised object.
    pub fn allocate(&mut self, size: u64, declaration: Declaration) -> Result<Pointer, Limit> {
        let pointer = self.allocate_zeroed(size, declaration)?;
        self.forget(pointer);
        Ok(pointer)
    }

    /// Ends the life of a live object.
    pub fn release(&mut self, pointer: Pointer) {
        let object = &mut self.objects[pointer.entry()];
        self.live_bytes -= object.size as u64 + OBJECT_OVERHEAD + history_cost(&object.history);
        object.generation += 1;
        object.planes.clear();
        object.history.clear();
        let reusable = Pointer::GENERATIONS.contains(&object.generation);
        if reusable {
            self.vacant.push(pointer.entry() as u32);
        }
        if !reusable || object.size > MAX_RECYCLED_SIZE {
            object.planes = Vec::new();
            object.history.shrink();
        }
        (object.size, object.declaration) = Default::default();
    }

    /// The live object that `pointer` points into.
    #[inline(always)]
    pub fn object(&self, pointer: Pointer) -> Result<&Object, Undefined> {
        match self.objects.get(pointer.entry()) {
            Some(object) if object.generation == pointer.generation() => Ok(object),
            _ => Err(self.why_absent(pointer)),
        }
    }

    /// As [`Self::object`].
    #[inline(always)]
    pub fn object_mut(&mut self, pointer: Pointer) -> Result<&mut Object, Undefined> {
        self.object(pointer)?;
        Ok(&mut self.objects[pointer.entry()])
    }

    /// Lets `work` at the history of an object, which it is given with the object's size.
    #[inline]
    pub fn with_history<T>(
        &mut self,
        pointer: Pointer,
        work: impl FnOnce(&mut History, usize) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let object = self.object_mut(pointer)?;
        let before = history_cost(&object.history);
        let result = work(&mut object.history, object.size);
        self.live_bytes += history_cost(&object.history) - before;
        if self.live_bytes > MAX_LIVE_BYTES { Err(Limit::Memory.into()) } else { result }
    }

    /// The object that holds `length` bytes at `pointer`.
    #[inline(always)]
    pub fn holder(&self, pointer: Pointer, length: u64) -> Result<&Object, Halt> {
        let object = self.object(pointer)?;
        match (pointer.offset() as u64).checked_add(length) {
            Some(end) if end <= object.size as u64 => Ok(object),
            _ => Err(object.why_too_small()),
        }
    }

    /// As [`Self::holder`], for a write.
    #[inline(always)]
    fn writable(&mut self, pointer: Pointer, length: u64) -> Result<&mut Object, Halt> {
        if self.holder(pointer, length)?.declaration.read_only {
            return Err(Undefined::ReadOnly.into());
        }
        Ok(&mut self.objects[pointer.entry()])
    }

    #[cold]
    fn why_absent(&self, pointer: Pointer) -> Undefined {
        match self.objects.get(pointer.entry()) {
            Some(object)
                if pointer.entry() != 0
                    && (Pointer::GENERATIONS.start..object.generation)
                        .contains(&pointer.generation()) =>
            {
                Undefined::Dangling
            }
            _ => pointer.why_invalid(),
        }
    }
}

/// The size of an object that takes as much of the host's memory as `history`.
fn history_cost(history: &History) -> u64 {
    history.bytes() / 3
}

impl Object {
    #[cold]
    fn why_too_small(&self) -> Halt {
        match self.declaration.storage {
            Storage::Missing(global) => Halt::Missing(Symbol::Global(global)),
            _ => Undefined::OutOfBounds.into(),
        }
    }
}
