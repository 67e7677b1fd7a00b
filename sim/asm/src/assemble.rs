//! Adding one file's statements to a program.

use crate::Line;
use crate::error::{Problem, Result, invalid};
use crate::layout::{DATA, DataKind, DataTooLarge};
use crate::parse::{
    Binding, Directive, Expr, Instruction, Modifier, Name, SectionKind, Statement, check_immediate,
};
use crate::section::{
    Fixup, GapContent, Padding, Patch, Place, Section, SectionId, integer_bytes, only_zeros,
};
use crate::symbol::{Definition, Scope, Symbol, SymbolId, Symbols, known_value};
use cranelift_entity::PrimaryMap;
use phasefuzz_isa::{Inst, Kind, Op, Reg, load_immediate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// The most code and initialised data of a program. They are held in memory, twice.
const MAX_BYTES: u64 = 128 << 20;
const MAX_ALIGN: u64 = 1 << 24;

/// What the files so far have added up to.
#[derive(Default)]
pub(crate) struct Program {
    pub sections: PrimaryMap<SectionId, Section>,
    pub symbols: Symbols,
    pub fixups: Vec<Fixup>,
    /// Each statement that made code, with its line of assembly and of C.
    pub origins: Vec<(Place, Line, Option<Line>)>,
    pub files: Vec<Arc<str>>,
    bytes: u64,
}

/// The state of the file being assembled.
pub(crate) struct Assembler<'p> {
    program: &'p mut Program,
    /// The line that statements are coming from.
    pub line: Line,
    scope: Scope,
    sections: FxHashMap<Box<[u8]>, SectionId>,
    current: SectionId,
    previous: SectionId,
    pushed: Vec<(SectionId, SectionId)>,
    /// Maps the numbers of `.file` to the program's.
    source_files: FxHashMap<i64, u32>,
    source_line: Option<Line>,
}

impl<'p> Assembler<'p> {
    pub fn new(program: &'p mut Program, file: u32) -> Self {
        let text = program.sections.push(Section::new(SectionKind::Code));
        Self {
            program,
            line: Line { file, number: 1 },
            scope: Scope::default(),
            sections: [(b".text".as_slice().into(), text)].into_iter().collect(),
            current: text,
            previous: text,
            pushed: Vec::new(),
            source_files: FxHashMap::default(),
            source_line: None,
        }
    }

    pub fn label(&mut self, name: &str) -> Result<()> {
        self.define(name, Definition::Label(self.here())).map(drop)
    }

    pub fn statement(&mut self, statement: Statement) -> Result<()> {
        match statement {
            Statement::Instruction(instruction) => self.instruction(instruction),
            Statement::Directive(directive) => self.directive(directive),
        }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        let definition = self.scope.get(name).map(|id| &self.program.symbols[id].definition);
        !matches!(definition, None | Some(Definition::Undefined))
    }

    /// The value of an expression that decides how many bytes there are, and so cannot wait.
    pub fn constant(&mut self, expr: &Expr<Name>) -> Result<i64> {
        match self.resolve(expr)? {
            Expr::Number(value) => Ok(value),
            _ => Err(invalid!("expected a constant whose value is known at this line")),
        }
    }

    fn size(&mut self, expr: &Expr<Name>) -> Result<u64> {
        let size = self.constant(expr)?;
        size.try_into().map_err(|_| invalid!("the size {size} is negative"))
    }

    fn alignment(&mut self, expr: &Expr<Name>) -> Result<u64> {
        let align = Some(self.size(expr)?.max(1))
            .filter(|align| align.is_power_of_two() && *align <= MAX_ALIGN);
        align.ok_or_else(|| invalid!("an alignment must be a power of two up to {MAX_ALIGN}"))
    }

    fn section(&mut self) -> &mut Section {
        &mut self.program.sections[self.current]
    }

    fn here(&self) -> Place {
        let section = &self.program.sections[self.current];
        Place { section: self.current, gaps: section.gaps.len(), offset: section.length }
    }

    fn symbol(&mut self, name: &str) -> &mut Symbol {
        let id = self.scope.named(name, self.line, &mut self.program.symbols);
        &mut self.program.symbols[id]
    }

    fn define(&mut self, name: &str, definition: Definition) -> Result<&mut Symbol> {
        let id = self.scope.for_definition(name, self.line, &mut self.program.symbols)?;
        let symbol = &mut self.program.symbols[id];
        (symbol.definition, symbol.line) = (definition, self.line);
        Ok(symbol)
    }

    fn symbol_for_here(&mut self) -> SymbolId {
        let definition = Definition::Label(self.here());
        self.program.symbols.push(Symbol { definition, ..Symbol::new("".into(), self.line) })
    }

    /// Replaces names by the symbols that they mean at this line, and folds the result if it can.
    fn resolve(&mut self, expr: &Expr<Name>) -> Result<Expr<SymbolId>> {
        let expr = self.bind_names(expr)?;
        Ok(match known_value(&expr, &self.program.symbols) {
            Some(Definition::Number(value)) => Expr::Number(value),
            _ => expr,
        })
    }

    fn bind_names(&mut self, expr: &Expr<Name>) -> Result<Expr<SymbolId>> {
        let symbols = &mut self.program.symbols;
        Ok(Expr::Symbol(match expr {
            Expr::Number(value) => return Ok(Expr::Number(*value)),
            Expr::Binary(op, operands) => {
                return Expr::binary(
                    *op,
                    self.bind_names(&operands[0])?,
                    self.bind_names(&operands[1])?,
                );
            }
            Expr::Symbol(Name::Here) => self.symbol_for_here(),
            Expr::Symbol(Name::Plain(name)) => self.scope.named(name, self.line, symbols),
            Expr::Symbol(Name::Forward(digits)) => self.scope.forward(digits, self.line, symbols),
            Expr::Symbol(Name::Backward(digits)) => self
                .scope
                .get(digits)
                .ok_or_else(|| invalid!("no label `{digits}` comes before this line"))?,
        }))
    }

    /// Makes sure that the current section can grow by `size` bytes.
    fn reserve(&mut self, size: u64) -> Result<()> {
        let (used, limit) = if self.section().keeps_bytes() {
            self.program.bytes = self.program.bytes.saturating_add(size);
            (self.program.bytes, MAX_BYTES)
        } else {
            (self.section().length.saturating_add(size), DATA.end - DATA.start)
        };
        if used > limit { Err(DataTooLarge { limit }.into()) } else { Ok(()) }
    }

    fn append(&mut self, item: &[u8], count: u64) -> Result<()> {
        self.reserve(count.saturating_mul(item.len() as u64))?;
        self.section().append(item, count)
    }

    /// Leaves `size` bytes for the linker to fill in.
    fn defer(&mut self, patch: Patch, value: Expr<SymbolId>, size: u8) -> Result<()> {
        match self.section().kind {
            SectionKind::Data(DataKind::Zeroed) => return Err(only_zeros()),
            SectionKind::Unloaded => {}
            _ => self.program.fixups.push(Fixup {
                place: self.here(),
                patch,
                value,
                line: self.line,
            }),
        }
        self.append(&[0], size.into())
    }

    fn emit(&mut self, inst: Inst) -> Result<()> {
        self.append(&inst.encode().to_le_bytes(), 1)
    }

    fn instruction(&mut self, instruction: Instruction) -> Result<()> {
        if self.section().kind != SectionKind::Code {
            return Err(invalid!("an instruction must be in a section of code, such as `.text`"));
        }
        self.program.origins.push((self.here(), self.line, self.source_line));
        match instruction {
            Instruction::Plain(inst) => self.emit(inst),
            Instruction::LoadImmediate(rd, value) => {
                let mut sequence = SmallVec::<[Inst; 8]>::new();
                load_immediate(rd, self.constant(&value)?, &mut |inst| sequence.push(inst));
                sequence.into_iter().try_for_each(|inst| self.emit(inst))
            }
            Instruction::PcRelative(inst, target) => {
                let target = self.resolve(&target)?;
                self.note_call(inst, &target);
                self.defer(Patch::PcRelative(inst), target, 8)
            }
            Instruction::Symbolic(inst, modifier, value) => {
                let value = self.resolve(&value)?;
                self.note_call(inst, &value);
                self.symbolic(inst, modifier, value)
            }
        }
    }

    /// Hand-written assembly seldom has `.type`, so what is called counts as a function too.
    fn note_call(&mut self, inst: Inst, target: &Expr<SymbolId>) {
        if let (Op::Jal | Op::Jalr, Reg::RA, Expr::Symbol(callee)) = (inst.op, inst.rd, target) {
            self.program.symbols[*callee].is_function = true;
        }
    }

    fn symbolic(&mut self, inst: Inst, modifier: Modifier, value: Expr<SymbolId>) -> Result<()> {
        match (modifier, value) {
            (Modifier::Value, Expr::Number(value)) => {
                self.emit(Inst { imm: check_immediate(inst.op, value)?, ..inst })
            }
            (Modifier::Distance, target) if inst.op.kind() == Kind::Branch => {
                let fixup = self.program.fixups.len();
                self.reserve(8)?;
                self.defer(Patch::Branch(inst), target, 0)?;
                self.section().push_gap(GapContent::Branch { fixup, far: false });
                Ok(())
            }
            (Modifier::GotHigh, value) => {
                let code = self.current;
                self.current = self
                    .section_named(b"global offset table", SectionKind::Data(DataKind::ReadOnly));
                self.section().align = 8;
                let slot = Expr::Symbol(self.symbol_for_here());
                self.defer(Patch::Integer(8), value, 8)?;
                self.current = code;
                self.defer(Patch::Instruction(inst, modifier), slot, 4)
            }
            (_, value) => self.defer(Patch::Instruction(inst, modifier), value, 4),
        }
    }

    fn section_named(&mut self, name: &[u8], kind: SectionKind) -> SectionId {
        *self
            .sections
            .entry(name.into())
            .or_insert_with(|| self.program.sections.push(Section::new(kind)))
    }

    fn switch_to(&mut self, name: &[u8], kind: SectionKind) {
        (self.previous, self.current) = (self.current, self.section_named(name, kind));
    }

    fn directive(&mut self, directive: Directive) -> Result<()> {
        match directive {
            Directive::Section(name, kind) => self.switch_to(name, kind),
            Directive::PushSection(name, kind) => {
                self.pushed.push((self.current, self.previous));
                self.switch_to(name, kind);
            }
            Directive::PopSection => {
                (self.current, self.previous) =
                    self.pushed.pop().ok_or_else(|| invalid!("no section has been pushed"))?;
            }
            Directive::PreviousSection => std::mem::swap(&mut self.current, &mut self.previous),
            Directive::Bind(binding, names) => {
                names.iter().for_each(|name| self.bind(name, binding))
            }
            Directive::Function(name) => self.symbol(name).is_function = true,
            // The next function may have no lines of its own.
            Directive::Size(..) => self.source_line = None,
            Directive::Set(name, value) => {
                let value = self.resolve(&value)?;
                let known = known_value(&value, &self.program.symbols);
                self.define(name, known.unwrap_or(Definition::Deferred(value)))?.is_variable = true;
            }
            Directive::Common { name, size, align, local } => {
                let (size, align) = (self.size(&size)?, self.alignment(&align)?);
                let symbol = self.define(name, Definition::Common { size, align })?;
                symbol.binding.get_or_insert(if local { Binding::Local } else { Binding::Global });
            }
            Directive::Align { to, fill, most } => {
                let fill =
                    fill.map(|fill| self.constant(&fill)).transpose()?.map(|fill| fill as u8);
                let most = most.map_or(Ok(u64::MAX), |most| self.size(&most))?;
                let align = self.alignment(&to)?;
                self.pad(Padding { align, most, fill })?;
            }
            Directive::Integers(size, values) => {
                values.iter().try_for_each(|value| self.integer(value, size))?
            }
            Directive::Bytes(bytes) => self.append(&bytes, 1)?,
            Directive::Fill([count, size, value]) => {
                let (count, size) = (self.size(&count)?, self.size(&size)?.min(8));
                let value = self.constant(&value)?.to_le_bytes();
                self.append(&value[..size as usize], count)?;
            }
            Directive::Leb128 if self.section().kind != SectionKind::Unloaded => {
                return Err(Problem::Unsupported("LEB128 outside debugging information".into()));
            }
            Directive::File(number, name) => {
                self.source_files.insert(number, self.program.files.len() as u32);
                self.program.files.push(name.into());
            }
            Directive::Location(file, number) => {
                let file = self.source_files.get(&file).filter(|_| number != 0);
                self.source_line = file.map(|&file| Line { file, number });
            }
            Directive::Leb128 | Directive::Ignored => {}
        }
        Ok(())
    }

    fn bind(&mut self, name: &str, binding: Binding) {
        let symbol = self.symbol(name);
        // `.weak` and `.globl` together mean weak, in either order.
        if (symbol.binding, binding) != (Some(Binding::Weak), Binding::Global) {
            symbol.binding = Some(binding);
        }
    }

    fn integer(&mut self, value: &Expr<Name>, size: u8) -> Result<()> {
        match self.resolve(value)? {
            Expr::Number(value) => self.append(integer_bytes(value, size, &mut [0; 8])?, 1),
            value => self.defer(Patch::Integer(size), value, size),
        }
    }

    fn pad(&mut self, padding: Padding) -> Result<()> {
        let section = self.section();
        section.align = section.align.max(padding.align);
        if section.kind == SectionKind::Code {
            self.reserve(padding.align)?;
            self.section().push_gap(GapContent::Padding(padding));
            return Ok(());
        }
        let size = padding.size_at(section.length);
        self.append(&[padding.fill.unwrap_or(0)], size)
    }
}
