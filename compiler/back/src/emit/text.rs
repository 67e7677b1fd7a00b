//! Prints a finalized program as GNU assembly, one instruction to a line.

use std::fmt::{self, Write};

use cranelift_entity::EntityRef;
use phasefuzz_asm::layout::DataKind;
use phasefuzz_front::SourceMap;
use phasefuzz_isa::{self as isa, Format, Inst, Op};

use super::kind_of;
use crate::fault::Faults;
use crate::finalize::{FinalizeError, Item, MachineFunction, finalize};
use crate::ir::{Data, Definition, Linkage, Module, Origin, Piece, Program, Symbol, SymbolId};

/// What the assembly says about the C that it came from.
#[derive(Clone, Copy)]
pub enum SourceLines<'a> {
    /// Nothing.
    Omitted,
    /// `.file` and `.loc` directives, for traps, traces and profiles.
    Directives(&'a SourceMap),
    /// Each line of C as a comment above its instructions.
    Comments(&'a SourceMap),
}

/// Finalizes a verified program and prints it.
pub fn assembly(
    program: &Program,
    faults: &Faults,
    lines: SourceLines,
) -> Result<String, FinalizeError> {
    let size: usize = program.functions.iter().map(|function| function.size()).sum();
    let mut printer = Printer {
        module: &program.module,
        lines,
        files: Vec::new(),
        line: None,
        text: String::with_capacity(LINE_BYTES * size),
    };
    match &program.module.verbatim {
        Some(file) => printer.lifted_file(&file.0, program, faults)?,
        None => {
            printer.text.push_str("\t.text\n");
            for function in &program.functions {
                printer.function(&finalize(function, faults)?).expect(INFALLIBLE);
            }
            printer.globals().expect(INFALLIBLE);
        }
    }
    Ok(printer.text)
}

/// A generous guess at the text for one IR instruction. Room that is not used is never touched.
const LINE_BYTES: usize = 48;
const INFALLIBLE: &str = "writing to a string";

struct Printer<'a> {
    module: &'a Module,
    lines: SourceLines<'a>,
    /// The C files that have a `.file` number, less one.
    files: Vec<&'a str>,
    /// The line of C that was last announced.
    line: Option<(&'a str, u32)>,
    text: String,
}

impl Printer<'_> {
    fn start_symbol(&mut self, symbol: &Symbol, kind: &str, align: u64) -> fmt::Result {
        let name = &symbol.name;
        self.text.push('\n');
        if symbol.linkage == Linkage::External {
            writeln!(self.text, "\t.globl {name}")?;
        }
        writeln!(self.text, "\t.type {name}, @{kind}\n\t.balign {align}\n{name}:")
    }

    fn function(&mut self, code: &MachineFunction) -> fmt::Result {
        let symbol = &self.module.symbols[code.symbol];
        self.start_symbol(symbol, "function", code.alignment().into())?;
        self.code(code, code.symbol.index())?;
        writeln!(self.text, "\t.size {0}, .-{0}", symbol.name)
    }

    /// Prints a lifted file as it was, but for the functions that have changed.
    fn lifted_file(
        &mut self,
        pieces: &[Piece],
        program: &Program,
        faults: &Faults,
    ) -> Result<(), FinalizeError> {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.text.push_str(text),
                Piece::Function { symbol, original, after } => {
                    let position =
                        program.functions.binary_search_by_key(symbol, |function| function.symbol);
                    let function = &program.functions
                        [position.expect("no pass drops a function that others can name")];
                    if let Some((as_lifted, lines)) = original
                        && function.fingerprint() == *as_lifted
                    {
                        self.text.push_str(lines);
                        continue;
                    }
                    let (code, name) =
                        (finalize(function, faults)?, &self.module.symbols[*symbol].name);
                    writeln!(self.text, "\t.balign {}\n{name}:", code.alignment())
                        .expect(INFALLIBLE);
                    self.code(&code, format_args!(".{name}")).expect(INFALLIBLE);
                    self.text.push_str(after);
                }
            }
        }
        Ok(())
    }

    /// `function` makes the labels differ from those of other functions.
    fn code(&mut self, code: &MachineFunction, function: impl fmt::Display) -> fmt::Result {
        self.line = None;
        let mut targeted = vec![false; code.labels.len()];
        for (item, _) in code.stretches().filter_map(|(_, last)| last) {
            if let Item::Near(_, label) | Item::Far(_, label) = item {
                targeted[label.index()] = true;
            }
        }
        for (item, origin) in code.items() {
            if item.length() > 0 {
                self.announce(origin)?;
                self.text.push('\t');
            }
            let out = &mut self.text;
            match item {
                Item::Label(label) if !targeted[label.index()] => continue,
                Item::Label(label) => write!(out, ".L{function}_{}:", label.index())?,
                Item::Padding { length: 0, .. } => continue,
                Item::Padding { length, .. } => {
                    out.push_str(&vec!["nop"; length.into()].join("\n\t"))
                }
                Item::Plain(inst) => write_plain(out, inst)?,
                Item::Near(Inst { op: Op::Jal, .. }, label) => {
                    write!(out, "j .L{function}_{}", label.index())?
                }
                Item::Near(Inst { op, rs1, rs2, .. }, label) => {
                    write!(out, "{op} {rs1}, {rs2}, .L{function}_{}", label.index())?
                }
                Item::Far(inst, label) => {
                    write!(out, "jump .L{function}_{}, {}", label.index(), inst.rs1)?
                }
                Item::Symbolic(inst, symbol) => self.symbolic(inst, symbol)?,
                Item::FixedWidth(true) => out.push_str("\t.option push\n\t.option norvc"),
                Item::FixedWidth(false) => out.push_str("\t.option pop"),
            }
            self.text.push('\n');
        }
        Ok(())
    }

    fn symbolic(&mut self, inst: Inst, symbol: SymbolId) -> fmt::Result {
        let Inst { op, rd, rs1, rs2, imm, .. } = inst;
        let symbol = &self.module.symbols[symbol];
        let target = Displaced(&symbol.name, imm.into());
        // `la` can go through the global offset table when the symbol is in a shared library.
        let is_imported = symbol.definition == Definition::Imported && imm == 0;
        match op {
            Op::Jalr if rd == isa::Reg::RA => write!(self.text, "call {target}"),
            Op::Jalr => write!(self.text, "tail {target}"),
            Op::Addi if is_imported => write!(self.text, "la {rd}, {target}"),
            Op::Addi => write!(self.text, "lla {rd}, {target}"),
            _ if op.format() == Format::Store => write!(self.text, "{op} {rs2}, {target}, {rs1}"),
            _ if rd == rs1 => write!(self.text, "{op} {rd}, {target}"),
            _ => write!(self.text, "{op} {rd}, {target}, {rs1}"),
        }
    }

    /// Says which line of C the next instruction belongs to, if that is news.
    #[inline]
    fn announce(&mut self, Origin(loc): Origin) -> fmt::Result {
        let (SourceLines::Directives(sources) | SourceLines::Comments(sources)) = self.lines else {
            return Ok(());
        };
        let Some(position) = sources.position(loc) else { return Ok(()) };
        let (file, line) = (position.file, position.line);
        if self.line.replace((file, line)) == Some((file, line)) {
            return Ok(());
        }
        if let SourceLines::Comments(_) = self.lines {
            let comment =
                format!("{file}:{line}: {}", String::from_utf8_lossy(position.text).trim());
            return writeln!(self.text, "\t# {}", comment.replace(char::is_control, " "));
        }
        let known = self.files.iter().position(|&known| known == file);
        if known.is_none() {
            self.files.push(file);
            writeln!(self.text, "\t.file {} {}", self.files.len(), Quoted(file.as_bytes()))?;
        }
        writeln!(self.text, "\t.loc {} {line}", known.map_or(self.files.len(), |index| index + 1))
    }

    fn globals(&mut self) -> fmt::Result {
        let sections = [
            (DataKind::ReadOnly, ".section .rodata"),
            (DataKind::Writable, ".data"),
            (DataKind::Zeroed, ".bss"),
        ];
        for (kind, directive) in sections {
            let globals = self.module.globals().map(|(id, data)| (&self.module.symbols[id], data));
            for (position, (symbol, data)) in
                globals.filter(|(_, data)| kind_of(data) == kind).enumerate()
            {
                if position == 0 {
                    writeln!(self.text, "\n\t{directive}")?;
                }
                self.start_symbol(symbol, "object", data.align)?;
                self.contents(data)?;
                writeln!(self.text, "\t.size {}, {}", symbol.name, data.size)?;
            }
        }
        writeln!(self.text, "\n\t.section .note.GNU-stack,\"\",@progbits")
    }

    fn contents(&mut self, data: &Data) -> fmt::Result {
        let mut start = 0;
        for relocation in &data.relocations {
            self.bytes(data, start, relocation.offset)?;
            let name = &self.module.symbols[relocation.symbol].name;
            writeln!(self.text, "\t.dword {}", Displaced(name, relocation.addend))?;
            start = relocation.offset + 8;
        }
        self.bytes(data, start, data.size)
    }

    fn bytes(&mut self, data: &Data, start: u64, end: u64) -> fmt::Result {
        let stored = |offset: u64| data.bytes.len().min(offset as usize);
        let bytes = &data.bytes[stored(start)..stored(end)];
        if bytes.iter().all(|&byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) {
            bytes
                .chunks(64)
                .try_for_each(|text| writeln!(self.text, "\t.ascii {}", Quoted(text)))?;
        } else {
            for row in bytes.chunks(16) {
                write!(self.text, "\t.byte {}", row[0])?;
                row[1..].iter().try_for_each(|byte| write!(self.text, ", {byte}"))?;
                self.text.push('\n');
            }
        }
        match end - start - bytes.len() as u64 {
            0 => Ok(()),
            zeros => writeln!(self.text, "\t.zero {zeros}"),
        }
    }
}

/// Uses the pseudo-instructions that people expect to read, where each is one instruction.
fn write_plain(out: &mut String, inst: Inst) -> fmt::Result {
    let Inst { op, rd, rs1, rs2, imm, .. } = inst;
    let mut number = itoa::Buffer::new();
    let (mnemonic, source) = match (op, imm) {
        (Op::Addi, _) if rs1 == isa::Reg::ZERO => ("li ", number.format(imm)),
        (Op::Addi, 0) => ("mv ", rs1.name()),
        (Op::Addiw, 0) => ("sext.w ", rs1.name()),
        (Op::FsgnjD, _) if rs1 == rs2 => ("fmv.d ", rs1.name()),
        (Op::Jalr, 0) if (rd, rs1) == (isa::Reg::ZERO, isa::Reg::RA) => {
            return out.write_str("ret");
        }
        _ => return inst.write_to(out),
    };
    out.extend([mnemonic, rd.name(), ", ", source]);
    Ok(())
}

/// `name`, or `name+8`.
struct Displaced<'a>(&'a str, i64);

impl fmt::Display for Displaced<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            0 => f.write_str(self.0),
            offset => write!(f, "{}{offset:+}", self.0),
        }
    }
}

/// A string for the assembler. Escapes are octal, since `\x` would swallow the digits after it.
struct Quoted<'a>(&'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'\n' => f.write_str("\\n")?,
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                b' '..=b'~' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('"')
    }
}
