//! From files of assembly to an image.

mod branches;
mod patch;
mod resolve;

use crate::assemble::{Assembler, Program};
use crate::error::{Error, Problem, invalid, shown};
use crate::layout::{self, DataItem, DataLayout};
use crate::macros::Expander;
use crate::parse::{Binding, SectionKind, Text};
use crate::section::{Place, SectionId};
use crate::symbol::{Definition, SymbolId};
use crate::{Entry, Image, Line, Origin, Segment, Symbol};
use cranelift_entity::SecondaryMap;
use resolve::Resolver;

/// A file of assembly.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// What errors and traces call it.
    pub name: &'a str,
    /// Its contents.
    pub text: &'a [u8],
}

/// A problem, with the line at fault if there is one.
struct Failure(Problem, Option<Line>);

/// Assembles `sources` as one program. `library` gives the address of what they do not define.
///
/// The program starts at `_start` if it has one, and otherwise at `main`.
pub fn link(sources: &[Source], library: impl Fn(&str) -> Option<u64>) -> Result<Image, Error> {
    let image = assemble(sources).and_then(|program| link_program(program, &library));
    image.map_err(|failure| failure.located_in(sources))
}

/// Checks the statements of one file, which may be only a part of a program.
pub fn check(source: Source) -> Result<(), Error> {
    assemble(&[source]).map(drop).map_err(|failure| failure.located_in(&[source]))
}

impl Failure {
    fn located_in(self, sources: &[Source]) -> Error {
        let Failure(problem, line) = self;
        let located = line.map(|line| (sources[line.file as usize], line.number));
        let excerpt = located.and_then(|(source, number)| {
            source.text.split(|&byte| byte == b'\n').nth(number as usize - 1)
        });
        let place = located.map(|(source, number)| (source.name.into(), number));
        Error { problem, place, excerpt: shown(excerpt.unwrap_or_default().trim_ascii()) }
    }
}

fn assemble(sources: &[Source]) -> Result<Program, Failure> {
    let mut program = Program::default();
    program.files.extend(sources.iter().map(|source| source.name.into()));
    for (file, source) in (0..).zip(sources) {
        let mut assembler = Assembler::new(&mut program, file);
        let fed = feed(source.text, &mut assembler);
        fed.map_err(|problem| Failure(problem, Some(assembler.line)))?;
    }
    Ok(program)
}

fn feed(text: &[u8], assembler: &mut Assembler) -> Result<(), Problem> {
    if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
        return Err(invalid!("the file is in UTF-16; save it as UTF-8"));
    }
    if !text.contains(&b'\n') && text.trim_ascii_end().contains(&b'\r') {
        // Read as the one line that it is to GNU `as`, it could pass for a comment.
        return Err(invalid!("the lines end in CR alone; save the file with LF or CRLF"));
    }
    let mut expander = Expander::default();
    for (number, statement) in Text::new(text).statements() {
        assembler.line.number = number;
        expander.feed(statement, assembler)?;
    }
    expander.finish()
}

fn link_program(
    mut program: Program,
    library: &dyn Fn(&str) -> Option<u64>,
) -> Result<Image, Failure> {
    resolve::join_files(&mut program)?;
    branches::size_gaps(&mut program);
    let placed = Placed::new(&program).map_err(|problem| Failure(problem, None))?;
    let mut segments = placed.segments();
    let mut resolver = Resolver::new(&placed, library);
    patch::apply_fixups(&placed, &mut resolver, &mut segments)?;
    let (entry_symbol, entry) = placed.entry()?;
    let symbols = placed.symbols(entry_symbol);
    let origin =
        |&(place, assembly, source)| Origin { address: placed.address(place), assembly, source };
    let mut origins: Vec<_> = program.origins.iter().map(origin).collect();
    origins.sort_by_key(|origin| origin.address);
    Ok(Image { segments, entry, symbols, origins, files: program.files })
}

/// A program whose sections have addresses.
struct Placed<'p> {
    program: &'p Program,
    addresses: SecondaryMap<SectionId, u64>,
    text_end: u64,
    data: DataLayout,
}

impl<'p> Placed<'p> {
    fn new(program: &'p Program) -> Result<Self, Problem> {
        let mut addresses = SecondaryMap::new();
        let mut text_end = layout::TEXT.start;
        let (mut data_sections, mut items) = (Vec::new(), Vec::new());
        for (id, section) in &program.sections {
            match section.kind {
                SectionKind::Code => {
                    addresses[id] = text_end.next_multiple_of(section.align);
                    text_end = addresses[id] + section.size();
                }
                SectionKind::Data(kind) => {
                    data_sections.push(id);
                    items.push(DataItem { kind, size: section.size(), align: section.align });
                }
                SectionKind::Unloaded => {}
            }
        }
        if text_end > layout::TEXT.end {
            return Err(invalid!("the program's code is too large"));
        }
        let data = layout::lay_out_data(&items)?;
        for (&id, &address) in data_sections.iter().zip(&data.addresses) {
            addresses[id] = address;
        }
        Ok(Self { program, addresses, text_end, data })
    }

    fn address(&self, place: Place) -> u64 {
        self.addresses[place.section]
            .wrapping_add(self.program.sections[place.section].offset_of(place))
    }

    fn kind(&self, place: Place) -> SectionKind {
        self.program.sections[place.section].kind
    }

    fn segments(&self) -> Vec<Segment> {
        let DataLayout { read_only, writable, zeroed, .. } = &self.data;
        let segment = |address, filled_end: u64, end: u64| {
            let bytes = vec![0; (filled_end - address) as usize];
            Segment { address, bytes, size: end - address, writable: false, executable: false }
        };
        let mut segments = vec![
            Segment {
                executable: true,
                ..segment(layout::TEXT.start, self.text_end, self.text_end)
            },
            segment(read_only.start, read_only.end, read_only.end),
            Segment { writable: true, ..segment(writable.start, writable.end, zeroed.end) },
        ];
        for (id, section) in &self.program.sections {
            if section.keeps_bytes() && section.size() > 0 {
                section.copy_to(bytes_from(&mut segments, self.addresses[id]));
            }
        }
        segments
    }

    fn entry(&self) -> Result<(SymbolId, Entry), Failure> {
        // A lone file of hand-written assembly often does not export its entry.
        let find = |name: &str| {
            let named = self.program.symbols.iter().filter(|(_, symbol)| *symbol.name == *name);
            let labels = named.filter_map(|(id, symbol)| match symbol.definition {
                Definition::Label(place) if self.kind(place) == SectionKind::Code => {
                    Some((symbol.binding, id, self.address(place)))
                }
                _ => None,
            });
            labels.max_by_key(|&(binding, ..)| binding)
        };
        let is_exported = |binding| binding > Some(Binding::Local);
        match (find("_start"), find("main")) {
            (Some((binding, id, address)), main) if is_exported(binding) || main.is_none() => {
                Ok((id, Entry::Start { address, program_headers: None }))
            }
            (_, Some((_, id, address))) => Ok((id, Entry::Main(address))),
            (_, None) => Err(Failure(invalid!("the program has no `main` or `_start`"), None)),
        }
    }

    fn symbols(&self, entry: SymbolId) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for (id, symbol) in &self.program.symbols {
            if let Definition::Label(place) = symbol.definition
                && !symbol.is_temporary()
                && self.kind(place) != SectionKind::Unloaded
            {
                let is_entered =
                    symbol.is_function || symbol.binding > Some(Binding::Local) || id == entry;
                let is_function = is_entered && self.kind(place) == SectionKind::Code;
                symbols.push(Symbol {
                    name: (*symbol.name).into(),
                    address: self.address(place),
                    is_function,
                });
            }
        }
        symbols.sort_by_key(|symbol| symbol.address);
        symbols
    }
}

/// The bytes of the segment that holds `address`, from there on.
fn bytes_from(segments: &mut [Segment], address: u64) -> &mut [u8] {
    let segment = segments.iter_mut().rfind(|segment| segment.address <= address);
    let segment = segment.expect("every section lies in a segment");
    &mut segment.bytes[(address - segment.address) as usize..]
}
