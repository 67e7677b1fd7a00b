//! Directives, apart from those that repeat or select statements.

use super::text::{name, split_operands, split_word, unquote};
use super::{BinaryOp, Expr, Name};
use crate::error::{Problem, Result, invalid, shown};
use crate::layout::DataKind;

/// A directive. Those that mean the same are one variant.
#[derive(Clone, Debug, PartialEq)]
pub enum Directive<'a> {
    /// `.section`, `.text`, `.data` or `.bss`, with the name of the section.
    Section(&'a [u8], SectionKind),
    /// `.pushsection`
    PushSection(&'a [u8], SectionKind),
    /// `.popsection`
    PopSection,
    /// `.previous`
    PreviousSection,
    /// `.globl`, `.weak` or `.local`
    Bind(Binding, Vec<&'a str>),
    /// `.type NAME, @function`
    Function(&'a str),
    /// `.size`
    Size(&'a str, Expr<Name<'a>>),
    /// `.set`, `.equ` or `=`
    Set(&'a str, Expr<Name<'a>>),
    /// `.comm` or `.lcomm`
    Common {
        /// The symbol.
        name: &'a str,
        /// In bytes.
        size: Expr<Name<'a>>,
        /// In bytes.
        align: Expr<Name<'a>>,
        /// Whether it was `.lcomm`.
        local: bool,
    },
    /// `.balign`, `.p2align` or `.align`
    Align {
        /// In bytes.
        to: Expr<Name<'a>>,
        /// The byte to pad with, in place of zeros or `nop`s.
        fill: Option<Expr<Name<'a>>>,
        /// The most padding that is worth it.
        most: Option<Expr<Name<'a>>>,
    },
    /// `.byte`, `.half`, `.word`, `.dword` and their other names, with the size of each value.
    Integers(u8, Vec<Expr<Name<'a>>>),
    /// Strings and floating-point numbers.
    Bytes(Vec<u8>),
    /// `.zero`, `.space` or `.fill`: a count of items, their size, and their value.
    Fill([Expr<Name<'a>>; 3]),
    /// `.uleb128` or `.sleb128`, which only debugging information uses.
    Leb128,
    /// `.file NUMBER "NAME"`
    File(i64, String),
    /// `.loc FILE LINE`
    Location(i64, u32),
    /// It does not bear on what the program does, like `.cfi_offset`, `.option` and `.ident`.
    Ignored,
}

/// What a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// Instructions.
    Code,
    /// Data.
    Data(DataKind),
    /// Notes and debugging information, which are not loaded.
    Unloaded,
}

/// Which files can see a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// Its own.
    Local,
    /// All, unless one of them has a global symbol of that name.
    Weak,
    /// All.
    Global,
}

impl<'a> Directive<'a> {
    pub(super) fn parse(word: &str, text: &'a [u8]) -> Result<Self> {
        if word.starts_with(".cfi_") {
            return Ok(Self::Ignored);
        }
        let operands = &*split_operands(text);
        let optional = |index| {
            let operand = operands.get(index).filter(|operand: &&&[u8]| !operand.is_empty());
            operand.map(|operand| Expr::parse(operand)).transpose()
        };
        let or =
            |index, default| Ok::<_, Problem>(optional(index)?.unwrap_or(Expr::Number(default)));
        let integers = |size| {
            Ok(Self::Integers(
                size,
                operands.iter().map(|text| Expr::parse(text)).collect::<Result<_>>()?,
            ))
        };
        let bind = |binding| {
            Ok(Self::Bind(binding, operands.iter().map(|text| name(text)).collect::<Result<_>>()?))
        };
        Ok(match (word, operands) {
            (".text", []) => Self::Section(b".text", SectionKind::Code),
            (".data", []) => Self::Section(b".data", SectionKind::Data(DataKind::Writable)),
            (".bss", []) => Self::Section(b".bss", SectionKind::Data(DataKind::Zeroed)),
            (".rodata", []) => Self::Section(b".rodata", SectionKind::Data(DataKind::ReadOnly)),
            (".section", [name, rest @ ..]) => {
                Self::Section(unquoted(name), section_kind(unquoted(name), rest)?)
            }
            (".pushsection", [name, rest @ ..]) => {
                Self::PushSection(unquoted(name), section_kind(unquoted(name), rest)?)
            }
            (".popsection", []) => Self::PopSection,
            (".previous", []) => Self::PreviousSection,
            (".globl" | ".global", [_, ..]) => return bind(Binding::Global),
            (".weak", [_, ..]) => return bind(Binding::Weak),
            (".local", [_, ..]) => return bind(Binding::Local),
            (".type", _) => symbol_type(text)?,
            (".size", [symbol, size]) => Self::Size(name(symbol)?, Expr::parse(size)?),
            (".set" | ".equ" | ".equiv" | ".eqv", [symbol, value]) => {
                Self::Set(name(symbol)?, Expr::parse(value)?)
            }
            (".comm" | ".lcomm", [symbol, size] | [symbol, size, _]) => Self::Common {
                name: name(symbol)?,
                size: Expr::parse(size)?,
                align: or(2, 16)?,
                local: word == ".lcomm",
            },
            (".balign", [to, ..]) => {
                Self::Align { to: Expr::parse(to)?, fill: optional(1)?, most: optional(2)? }
            }
            (".align" | ".p2align", [power, ..]) => {
                let to = Expr::binary(BinaryOp::ShiftLeft, Expr::Number(1), Expr::parse(power)?)?;
                Self::Align { to, fill: optional(1)?, most: optional(2)? }
            }
            (".byte", _) => return integers(1),
            (".half" | ".short" | ".hword" | ".2byte", _) => return integers(2),
            (".word" | ".long" | ".int" | ".4byte", _) => return integers(4),
            (".dword" | ".quad" | ".8byte", _) => return integers(8),
            (".float" | ".single", _) => reals(operands, f32::to_le_bytes)?,
            (".double", _) => reals(operands, f64::to_le_bytes)?,
            (".ascii", _) => strings(operands, b"")?,
            (".asciz" | ".string", _) => strings(operands, b"\0")?,
            (".zero" | ".space" | ".skip", [count] | [count, _]) => {
                Self::Fill([Expr::parse(count)?, Expr::Number(1), or(1, 0)?])
            }
            (".fill", [count, ..]) => Self::Fill([Expr::parse(count)?, or(1, 1)?, or(2, 0)?]),
            (".uleb128" | ".sleb128", _) => Self::Leb128,
            (".file", _) => file(text)?,
            (".loc", _) => location(text)?,
            (
                ".option" | ".attribute" | ".ident" | ".addrsig" | ".addrsig_sym" | ".extern"
                | ".hidden" | ".internal" | ".protected" | ".variant_cc" | ".end",
                _,
            ) => Self::Ignored,
            _ => {
                return Err(Problem::Unsupported(format!(
                    "the directive `{}`",
                    shown(&[word.as_bytes(), b" ", text].concat())
                )));
            }
        })
    }
}

fn unquoted(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\"").and_then(|text| text.strip_suffix(b"\"")).unwrap_or(text)
}

/// A well-known name decides, and otherwise the flags do.
fn section_kind(name: &[u8], attributes: &[&[u8]]) -> Result<SectionKind> {
    let is = |stems: &[&str]| {
        stems.iter().any(|stem| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..])))
    };
    let has = |flag| attributes.first().is_some_and(|flags| flags.contains(&flag));
    let is_empty_in_file = attributes.get(1).is_some_and(|kind| kind.ends_with(b"nobits"));
    Ok(if is(&[".tdata", ".tbss"]) {
        return Err(Problem::Unsupported("thread-local storage".into()));
    } else if is(&[".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"]) {
        return Err(Problem::Unsupported("running constructors and destructors".into()));
    } else if is(&[".eh_frame", ".note"]) {
        SectionKind::Unloaded
    } else if is(&[".text"]) || has(b'x') {
        SectionKind::Code
    } else if is(&[".rodata", ".srodata", ".data.rel.ro"]) {
        SectionKind::Data(DataKind::ReadOnly)
    } else if is(&[".bss", ".sbss"]) || is_empty_in_file {
        SectionKind::Data(DataKind::Zeroed)
    } else if is(&[".data", ".sdata"]) || has(b'w') {
        SectionKind::Data(DataKind::Writable)
    } else if has(b'a') {
        SectionKind::Data(DataKind::ReadOnly)
    } else {
        SectionKind::Unloaded
    })
}

fn symbol_type(text: &[u8]) -> Result<Directive<'_>> {
    let (symbol, kind) = split_word(text);
    let kind = unquoted(kind.strip_prefix(b",").unwrap_or(kind).trim_ascii());
    match kind.strip_prefix(b"@").or(kind.strip_prefix(b"%")).unwrap_or(kind) {
        b"function" | b"STT_FUNC" => Ok(Directive::Function(symbol)),
        b"object" | b"STT_OBJECT" | b"notype" | b"STT_NOTYPE" | b"tls_object" => {
            Ok(Directive::Ignored)
        }
        other => Err(Problem::Unsupported(format!("the symbol type `{}`", shown(other)))),
    }
}

fn strings<'a>(operands: &[&[u8]], ending: &[u8]) -> Result<Directive<'a>> {
    let mut bytes = Vec::new();
    for operand in operands {
        unquote(operand, &mut bytes)?;
        bytes.extend_from_slice(ending);
    }
    Ok(Directive::Bytes(bytes))
}

fn reals<'a, T: std::str::FromStr, const N: usize>(
    operands: &[&[u8]],
    to_bytes: fn(T) -> [u8; N],
) -> Result<Directive<'a>> {
    let mut bytes = Vec::new();
    for operand in operands {
        let value = String::from_utf8_lossy(operand).parse();
        bytes.extend(to_bytes(
            value.map_err(|_| invalid!("`{}` is not a decimal number", shown(operand)))?,
        ));
    }
    Ok(Directive::Bytes(bytes))
}

/// `.file NUMBER ["DIRECTORY"] "NAME" [md5 SUM]`. Without a number it only labels the object file.
fn file(text: &[u8]) -> Result<Directive<'_>> {
    let (number, mut rest) = split_word(text);
    let (Ok(number), false) = (number.parse(), rest.is_empty()) else {
        return Ok(Directive::Ignored);
    };
    let mut name = Vec::new();
    while let Some(length) = super::text::literal_length(rest) {
        name.clear();
        unquote(&rest[..length], &mut name)?;
        rest = rest[length..].trim_ascii_start();
    }
    Ok(Directive::File(number, String::from_utf8_lossy(&name).into()))
}

fn location(text: &[u8]) -> Result<Directive<'_>> {
    let (file, rest) = split_word(text);
    match (file.parse(), split_word(rest).0.parse()) {
        (Ok(file), Ok(line)) => Ok(Directive::Location(file, line)),
        _ => Err(invalid!("`.loc` takes the numbers of a file and of a line")),
    }
}
