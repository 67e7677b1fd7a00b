//! A guest that is nothing but one array of memory.

use std::vec;

use phasefuzz_libc::{Function, Guest, Heap, Library, Misuse, Pointer, Stop, Type, Value};

const MEMORY: u64 = 1 << 16;
pub const OUTPUT_LIMIT: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum Halt {
    Stop(Stop),
    Misuse(Misuse),
    BadAddress,
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Stop(stop)
    }
}

pub struct Flat {
    memory: Vec<u8>,
    heap: Heap,
    pub library: Library,
    pub stdin: &'static [u8],
    pub cost: u64,
}

impl Flat {
    pub fn new() -> Self {
        let mut heap = Heap::default();
        heap.reset(0x100..MEMORY);
        Flat {
            memory: vec![0; MEMORY as usize],
            heap,
            library: Library::new(OUTPUT_LIMIT),
            stdin: b"",
            cost: 0,
        }
    }

    /// A new C string.
    pub fn text(&mut self, text: impl AsRef<[u8]>) -> Pointer {
        let block = self.heap.allocate(text.as_ref().len() as u64 + 1, 16).unwrap();
        self.write(block, &[text.as_ref(), b"\0"].concat()).unwrap();
        block
    }

    /// A pointer to `bytes`, after which memory ends.
    pub fn at_the_edge(&mut self, bytes: &[u8]) -> Pointer {
        self.write(MEMORY - bytes.len() as u64, bytes).unwrap();
        MEMORY - bytes.len() as u64
    }

    pub fn run(&mut self, name: &str, arguments: &[Value]) -> Result<Value, Halt> {
        let function = Function::named(name).unwrap();
        let mut named = arguments.to_vec();
        let rest = named.split_off(function.signature().parameters.len());
        function.call(self, &named, rest.into_iter())
    }

    fn bytes(&mut self, at: Pointer, length: u64) -> Result<&mut [u8], Halt> {
        self.read(at, length)?;
        Ok(&mut self.memory[at as usize..][..length as usize])
    }
}

impl Guest for Flat {
    type VaList = vec::IntoIter<Value>;
    type Error = Halt;

    fn library(&mut self) -> &mut Library {
        &mut self.library
    }

    fn stdin(&mut self, position: usize) -> &[u8] {
        self.stdin.get(position..).unwrap_or_default()
    }

    fn charge(&mut self, cost: u64) -> Result<(), Halt> {
        self.cost += cost;
        Ok(())
    }

    fn undefined(&self, misuse: Misuse) -> Result<(), Halt> {
        Err(Halt::Misuse(misuse))
    }

    fn read(&self, from: Pointer, length: u64) -> Result<&[u8], Halt> {
        let rest = self.memory.get(from as usize..);
        rest.and_then(|rest| rest.get(..length as usize)).ok_or(Halt::BadAddress)
    }

    fn read_string(&self, from: Pointer, limit: u64) -> Result<&[u8], Halt> {
        let ends = |&index: &u64| self.read(from + index, 1).is_ok_and(|byte| byte == [0]);
        self.read(from, (0..limit.min(MEMORY)).find(ends).unwrap_or(limit))
    }

    fn write(&mut self, to: Pointer, bytes: &[u8]) -> Result<(), Halt> {
        self.bytes(to, bytes.len() as u64).map(|place| place.copy_from_slice(bytes))
    }

    fn fill(&mut self, to: Pointer, byte: u8, length: u64) -> Result<(), Halt> {
        self.bytes(to, length).map(|place| place.fill(byte))
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Halt> {
        let bytes = self.read(from, length)?.to_vec();
        self.write(to, &bytes)
    }

    fn allocate(&mut self, size: u64, align: u64) -> Result<Option<Pointer>, Halt> {
        Ok(self.heap.allocate(size, align))
    }

    fn allocation_size(&self, block: Pointer) -> Result<u64, Halt> {
        self.heap.size(block).ok_or(Halt::BadAddress)
    }

    fn free(&mut self, block: Pointer) -> Result<(), Halt> {
        self.heap.free(block).map(drop).ok_or(Halt::BadAddress)
    }

    fn va_list(&self, _: Pointer) -> Result<Self::VaList, Halt> {
        Err(Halt::BadAddress)
    }

    fn va_arg(&self, list: &mut Self::VaList, _: Type) -> Result<Value, Halt> {
        list.next().ok_or(Halt::BadAddress)
    }

    /// Every function compares the bytes that its two arguments point to.
    fn call(&mut self, _: Pointer, arguments: &[Pointer], _: Type) -> Result<Value, Halt> {
        Ok(Value::Int(self.read(arguments[0], 1)?.cmp(self.read(arguments[1], 1)?) as i32))
    }
}
