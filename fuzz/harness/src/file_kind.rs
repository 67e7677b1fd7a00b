//! What a file holds, as far as its name and its first bytes tell.

use std::path::Path;

use phasefuzz_asm::is_elf;

/// The kinds of file that commands take, or are given by mistake.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FileKind {
    /// C, and any text that has no other kind.
    C,
    /// `.s`
    Assembly,
    /// `.ir`
    Ir,
    /// An executable or an object file, for any machine.
    Elf,
    /// Text as PowerShell and Notepad's "Unicode" save it.
    Utf16,
    /// Anything else that is not text.
    Binary,
}

impl FileKind {
    /// The kind that the extension claims.
    pub fn by_name(path: &Path) -> FileKind {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("s") => FileKind::Assembly,
            Some("ir") => FileKind::Ir,
            _ => FileKind::C,
        }
    }

    /// The kind of the file `path`, which holds `bytes`.
    pub fn of(path: &Path, bytes: &[u8]) -> FileKind {
        match FileKind::by_name(path) {
            _ if is_elf(bytes) => FileKind::Elf,
            FileKind::C if is_utf16(bytes) => FileKind::Utf16,
            FileKind::C if bytes.contains(&0) => FileKind::Binary,
            named => named,
        }
    }

    /// What to tell someone who gave such a file where C is wanted.
    pub(crate) fn why_not_c(self) -> Option<&'static str> {
        Some(match self {
            FileKind::C => return None,
            FileKind::Assembly => "is assembly, not C; `run`, `test`, `cc` and `cfg` take assembly",
            FileKind::Ir => "is IR, not C; `cc` and `cfg` take IR",
            FileKind::Elf => "is an ELF file, not C; `run` and `test` take RV64 executables",
            FileKind::Utf16 => "is in UTF-16; save it as UTF-8",
            FileKind::Binary => "is not C source: it holds NUL bytes",
        })
    }
}

/// Whether `bytes` start with the byte-order mark of UTF-16.
pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}
