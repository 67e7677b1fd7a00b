//! Source files and places in them.
//!
//! All the files of a program share one range of offsets, so a place is four bytes. Lines and
//! columns are worked out only when somebody asks.

use std::fmt;
use std::sync::{Arc, OnceLock};

/// A place in the source, or the number of a node that has no source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(u32);

impl Loc {
    /// No place: what the constructors of the syntax tree give a new node.
    pub const NONE: Loc = Loc(0);
    const FIRST_NUMBERED: u32 = 1 << 31;

    /// The place that stands for node number `index`; see [`crate::syntax::Unit::renumber`].
    pub fn numbered(index: usize) -> Loc {
        Loc(Self::FIRST_NUMBERED | index as u32)
    }

    /// The index given to [`Loc::numbered`], if this place came from there.
    pub fn number(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_NUMBERED).map(|index| index as usize)
    }

    /// The place `bytes` further on in the same file.
    pub fn advance(self, bytes: usize) -> Loc {
        Loc(self.0 + bytes as u32)
    }
}

/// A place as people name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    /// The name of the file.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u32,
    /// The byte within the line, from 1.
    pub column: u32,
    /// The whole line, without its ending.
    pub text: &'a [u8],
}

impl fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Clone, Debug)]
struct SourceFile {
    name: String,
    start: Loc,
    bytes: Arc<[u8]>,
    line_starts: OnceLock<Vec<u32>>,
}

/// The files that have been read, for turning a [`Loc`] into a [`Position`].
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    /// A map with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file and returns the place of its first byte.
    pub fn add(&mut self, name: &str, bytes: Arc<[u8]>) -> Loc {
        let start =
            self.files.last().map_or(Loc(1), |last| last.start.advance(last.bytes.len() + 1));
        self.files.push(SourceFile {
            name: name.into(),
            start,
            bytes,
            line_starts: OnceLock::new(),
        });
        start
    }

    /// Where `loc` is, unless it belongs to a node without source.
    pub fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let file = self.files[..self.files.partition_point(|file| file.start <= loc)].last()?;
        let offset = loc.0 - file.start.0;
        if offset as usize > file.bytes.len() {
            return None;
        }
        let starts = file.line_starts.get_or_init(|| {
            let ends = file.bytes.iter().zip(1..).filter(|&(&byte, _)| byte == b'\n');
            std::iter::once(0).chain(ends.map(|(_, next)| next)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let start = starts[line - 1];
        let end = starts.get(line).map_or(file.bytes.len(), |&next| next as usize);
        let text = file.bytes[start as usize..end].trim_ascii_end();
        Some(Position { file: &file.name, line: line as u32, column: offset - start + 1, text })
    }
}
