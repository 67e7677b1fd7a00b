//! A program ready to be loaded: what the linker and the ELF loader both produce.

use std::sync::Arc;

/// The memory of a program at its start, and what is known about its addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// In order of address, and disjoint. A linked program has three, at the starts of
    /// [`TEXT`](crate::layout::TEXT), [`READ_ONLY`](crate::layout::READ_ONLY) and
    /// [`DATA`](crate::layout::DATA); any may be empty.
    pub segments: Vec<Segment>,
    /// How the program starts.
    pub entry: Entry,
    /// In order of address. Labels that start with `.L` are left out.
    pub symbols: Vec<Symbol>,
    /// In order of address: one for each statement that made code. An ELF file has none.
    pub origins: Vec<Origin>,
    /// The names of the assembly and C files that `origins` refer to.
    pub files: Vec<Arc<str>>,
}

/// A stretch of memory with one set of permissions. All of it can be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    /// Where it starts.
    pub address: u64,
    /// Its first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// Its size in memory.
    pub size: u64,
    /// Whether it can be written.
    pub writable: bool,
    /// Whether it can be run.
    pub executable: bool,
}

/// How a program starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Call `main` at this address, and pass its result to the library's `exit`.
    Main(u64),
    /// Jump to `_start`, with the stack that Linux gives a new process.
    Start {
        /// Where to jump.
        address: u64,
        /// For the auxiliary vector, if an ELF file maps them.
        program_headers: Option<ProgramHeaders>,
    },
}

/// Where an ELF file's program headers, of 56 bytes each, lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramHeaders {
    /// `AT_PHDR`
    pub address: u64,
    /// `AT_PHNUM`
    pub count: u64,
}

/// A named address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Its name. Local symbols of different files may share one.
    pub name: Box<str>,
    /// Its address.
    pub address: u64,
    /// Whether it starts a function: it is declared as one, or is code that is global or called.
    pub is_function: bool,
}

/// The statement that made the instructions from `address` up to the next origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The address of its first instruction.
    pub address: u64,
    /// Its line of assembly.
    pub assembly: Line,
    /// Its line of C, from `.file` and `.loc`.
    pub source: Option<Line>,
}

/// A line of one of an image's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Line {
    /// An index into [`Image::files`].
    pub file: u32,
    /// Counted from 1.
    pub number: u32,
}

impl Image {
    /// The function that `address` lies in, taken to be the last that starts at or before it.
    pub fn function_at(&self, address: u64) -> Option<&Symbol> {
        self.code_segment_at(address)?;
        let after = self.symbols.partition_point(|symbol| symbol.address <= address);
        self.symbols[..after].iter().rfind(|symbol| symbol.is_function)
    }

    /// Where the instruction at `address` came from.
    pub fn origin_at(&self, address: u64) -> Option<&Origin> {
        self.code_segment_at(address)?;
        self.origins[..self.origins.partition_point(|origin| origin.address <= address)].last()
    }

    /// The name of the file that `line` is in.
    pub fn file_name(&self, line: Line) -> &str {
        &self.files[line.file as usize]
    }

    fn code_segment_at(&self, address: u64) -> Option<&Segment> {
        let holds = |segment: &Segment| address.wrapping_sub(segment.address) < segment.size;
        self.segments.iter().find(|segment| segment.executable && holds(segment))
    }
}
