//! Loading a static ELF executable.

use crate::{Entry, Image, ProgramHeaders, Segment, Symbol};
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, ProgramHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Sym};

/// The most memory that the segments may take, and the most that they may span.
const MAX_MEMORY: u64 = 1 << 30;
/// The most bytes of symbol names that are kept, since many symbols can share one long string.
const MAX_NAME_BYTES: usize = 64 << 20;

/// Why an ELF file cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ElfError {
    /// Its class, byte order or machine is another.
    #[error("the ELF file is not for 64-bit RISC-V")]
    OtherMachine,
    /// It is an object file or a core dump.
    #[error("the ELF file is not an executable; link it with -static")]
    NotExecutable,
    /// It needs a dynamic linker.
    #[error("the ELF file is dynamically linked or position-independent; link it with -static")]
    Dynamic,
    /// Its segments exceed the limit.
    #[error("the ELF file spans more than {} MiB of memory", MAX_MEMORY >> 20)]
    TooLarge,
    /// It is cut short or inconsistent.
    #[error("the ELF file is damaged: {0}")]
    Damaged(String),
}

impl From<object::Error> for ElfError {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// Whether `bytes` start as an ELF file does.
pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG)
}

/// Reads a statically linked RV64 executable.
pub fn load_elf(bytes: &[u8]) -> Result<Image, ElfError> {
    if let Some(&[class, order]) = bytes.get(4..6)
        && (class, order) != (elf::ELFCLASS64, elf::ELFDATA2LSB)
    {
        return Err(ElfError::OtherMachine);
    }
    let header = FileHeader64::<LE>::parse(bytes)?;
    if header.e_machine(LE) != elf::EM_RISCV {
        return Err(ElfError::OtherMachine);
    }
    let headers = header.program_headers(LE, bytes)?;
    let is_interpreted = headers.iter().any(|header| header.p_type(LE) == elf::PT_INTERP);
    match header.e_type(LE) {
        elf::ET_EXEC if !is_interpreted => {}
        elf::ET_EXEC | elf::ET_DYN => return Err(ElfError::Dynamic),
        _ => return Err(ElfError::NotExecutable),
    }
    let mut loads: Vec<_> = headers
        .iter()
        .filter(|load| load.p_type(LE) == elf::PT_LOAD && load.p_memsz(LE) > 0)
        .collect();
    loads.sort_by_key(|load| load.p_vaddr(LE));
    let segments = segments(&loads, bytes)?;
    let program_headers = loads.iter().find_map(|load| {
        let offset = header
            .e_phoff(LE)
            .checked_sub(load.p_offset(LE))
            .filter(|&offset| offset < load.p_filesz(LE))?;
        Some(ProgramHeaders { address: load.p_vaddr(LE) + offset, count: headers.len() as u64 })
    });
    let entry = Entry::Start { address: header.e_entry(LE), program_headers };
    // Like Linux, this runs a file whose section headers are damaged; it only loses the names.
    let symbols = symbols(header, bytes).unwrap_or_default();
    Ok(Image { segments, entry, symbols, origins: Vec::new(), files: Vec::new() })
}

fn segments(loads: &[&ProgramHeader64<LE>], file: &[u8]) -> Result<Vec<Segment>, ElfError> {
    let damaged = |cause: &str| ElfError::Damaged(cause.into());
    let start = loads.first().ok_or_else(|| damaged("it has nothing to load"))?.p_vaddr(LE);
    let mut end = start;
    let mut segments = Vec::new();
    for load in loads {
        let (address, size) = (load.p_vaddr(LE), load.p_memsz(LE));
        if address < end {
            return Err(damaged("its segments overlap"));
        }
        // Linux gives a process the lower half of at most 57 bits of address.
        end = address
            .checked_add(size)
            .filter(|&end| end <= 1 << 56)
            .ok_or_else(|| damaged("a segment lies outside user memory"))?;
        if end - start > MAX_MEMORY {
            return Err(ElfError::TooLarge);
        }
        let bytes = load.data(LE, file).map_err(|()| damaged("it is cut short"))?;
        if bytes.len() as u64 > size {
            return Err(damaged("a segment is larger in the file than in memory"));
        }
        let has = |flag| load.p_flags(LE) & flag != 0;
        segments.push(Segment {
            address,
            bytes: bytes.into(),
            size,
            writable: has(elf::PF_W),
            executable: has(elf::PF_X),
        });
    }
    Ok(segments)
}

fn symbols(header: &FileHeader64<LE>, file: &[u8]) -> object::Result<Vec<Symbol>> {
    let table = header.sections(LE, file)?.symbols(LE, file, elf::SHT_SYMTAB)?;
    let mut symbols = Vec::new();
    let mut name_bytes = 0;
    for symbol in table.iter().filter(|symbol| symbol.st_shndx(LE) != elf::SHN_UNDEF) {
        let name = symbol.name(LE, table.strings())?;
        name_bytes += name.len();
        if name_bytes > MAX_NAME_BYTES {
            break;
        }
        let is_function = match symbol.st_type() {
            elf::STT_FUNC => true,
            elf::STT_NOTYPE => symbol.st_bind() != elf::STB_LOCAL,
            elf::STT_OBJECT => false,
            _ => continue,
        };
        // `$x` and `$d` only mark where code and data alternate.
        if !matches!(name, [] | [b'$', ..] | [b'.', b'L', ..]) {
            let name = String::from_utf8_lossy(name).replace(char::is_control, "?").into();
            symbols.push(Symbol { name, address: symbol.st_value(LE), is_function });
        }
    }
    symbols.sort_by_key(|symbol| symbol.address);
    Ok(symbols)
}
