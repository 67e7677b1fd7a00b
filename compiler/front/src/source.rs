//! Source files and places in them.
//!
//! All the files of a program share one range of offsets, so a place is four bytes. Lines and
//! columns are worked out only when somebody asks.

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use crate::headers::BUNDLED;

/// A place in the source, or the number of a node that has no source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(u32);

impl Loc {
    /// No place: what the constructors of the syntax tree give a new node.
    pub const NONE: Loc = Loc(0);
    const FIRST_BUNDLED: Loc = Loc(1 << 30);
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
    pub(crate) fn advance(self, bytes: usize) -> Loc {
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

impl SourceFile {
    fn new(name: &str, start: Loc, bytes: &[u8]) -> Self {
        SourceFile { name: name.into(), start, bytes: bytes.into(), line_starts: OnceLock::new() }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr2_iter(b'\n', b'\r', &self.bytes);
            let ends = breaks.filter(|&at| !self.bytes[at..].starts_with(b"\r\n"));
            std::iter::once(start_of_text(&self.bytes))
                .chain(ends.map(|at| at + 1))
                .map(|start| start as u32)
                .collect()
        })
    }
}

/// Where the text of a file starts: after its byte-order mark, if it has one.
pub(crate) fn start_of_text(bytes: &[u8]) -> usize {
    bytes.len() - bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).len()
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

    /// The bundled headers are parsed once for all programs, so they have places of their own.
    fn bundled() -> &'static SourceMap {
        static MAP: LazyLock<SourceMap> = LazyLock::new(|| {
            let files = BUNDLED.iter().enumerate().map(|(index, (name, text))| {
                SourceFile::new(name, SourceMap::start_of_bundled(index), text.as_bytes())
            });
            SourceMap { files: files.collect() }
        });
        &MAP
    }

    pub(crate) fn start_of_bundled(index: usize) -> Loc {
        Loc::FIRST_BUNDLED.advance(BUNDLED[..index].iter().map(|(_, text)| text.len() + 1).sum())
    }

    /// Adds a file and returns the place of its first byte.
    pub(crate) fn add(&mut self, name: &str, bytes: &[u8]) -> Loc {
        let start = Loc(self.size() as u32 + 1);
        self.files.push(SourceFile::new(name, start, bytes));
        start
    }

    /// How many places the files take: one for each byte, and one for each end.
    pub(crate) fn size(&self) -> usize {
        self.files.last().map_or(0, |last| last.start.0 as usize + last.bytes.len())
    }

    fn file(&self, loc: Loc) -> Option<&SourceFile> {
        let is_bundled = loc >= Loc::FIRST_BUNDLED && loc.number().is_none();
        let files = if is_bundled { &Self::bundled().files } else { &self.files };
        let file = files[..files.partition_point(|file| file.start <= loc)].last()?;
        (loc <= file.start.advance(file.bytes.len())).then_some(file)
    }

    /// The whole file that `loc` is in.
    pub(crate) fn contents(&self, loc: Loc) -> Option<&[u8]> {
        Some(&self.file(loc)?.bytes)
    }

    /// Where `loc` is, unless it belongs to a node without source.
    pub fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let file = self.file(loc)?;
        let offset = loc.0 - file.start.0;
        let starts = file.line_starts();
        let line = starts.partition_point(|&start| start <= offset).max(1);
        let start = starts[line - 1];
        let end = starts.get(line).map_or(file.bytes.len(), |&next| next as usize);
        let text = file.bytes[start as usize..end].trim_ascii_end();
        Some(Position {
            file: &file.name,
            line: line as u32,
            column: offset.saturating_sub(start) + 1,
            text,
        })
    }
}
