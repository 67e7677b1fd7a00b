//! The IR as text: assembly, with what assembly cannot say in square brackets.
//!
//! [`parse`](super::parse) reads it back to an equal program. `docs/ir.md` describes the form.

use std::fmt::{self, Display, Formatter};

use phasefuzz_isa::Rounding;

use super::{
    Access, Address, Base, BlockId, Call, Callee, Class, Data, Definition, Frame, Function, Kind,
    Linkage, Module, Object, Overflow, Passed, Piece, Program, Reach, Reg, RegSet, ScalarType,
    Signature, SlotRole, Symbol, SymbolId, Terminator, Verbatim,
};

pub(super) const ROLES: [(SlotRole, &str); 3] = [
    (SlotRole::Escaped, "escaped"),
    (SlotRole::Local, "local"),
    (SlotRole::Temporary, "temporary"),
];

pub(super) const SCALAR_TYPES: [(ScalarType, &str); 6] = [
    (ScalarType::Short, "short"),
    (ScalarType::Int, "int"),
    (ScalarType::Long, "long"),
    (ScalarType::Pointer, "pointer"),
    (ScalarType::Float, "float"),
    (ScalarType::Double, "double"),
];

const BYTES_PER_LINE: usize = 24;

fn name_in<T: PartialEq>(table: &[(T, &'static str)], item: T) -> Option<&'static str> {
    table.iter().find_map(|(known, name)| (*known == item).then_some(*name))
}

/// A piece of IR, with the module that names its symbols.
pub struct InModule<'a, T> {
    module: &'a Module,
    item: &'a T,
}

impl Module {
    /// Shows a function, an instruction or a terminator of this module.
    pub fn display<'a, T>(&'a self, item: &'a T) -> InModule<'a, T> {
        InModule { module: self, item }
    }
}

/// Writes ` [a b c]`, or nothing if there are no facts.
struct Facts<'a, 'b> {
    f: &'a mut Formatter<'b>,
    any: bool,
}

impl<'a, 'b> Facts<'a, 'b> {
    fn new(f: &'a mut Formatter<'b>) -> Self {
        Facts { f, any: false }
    }

    fn add(mut self, fact: Option<impl Display>) -> Result<Self, fmt::Error> {
        if let Some(fact) = fact {
            write!(self.f, "{}{fact}", if self.any { " " } else { " [" })?;
            self.any = true;
        }
        Ok(self)
    }

    fn flag(self, name: &str, set: bool) -> Result<Self, fmt::Error> {
        self.add(set.then_some(name))
    }

    fn clobbers(self, clobbers: RegSet) -> Result<Self, fmt::Error> {
        let list = fmt::from_fn(|f| {
            f.write_str("clobbers")?;
            write_list(f, clobbers.iter())
        });
        self.add((clobbers != RegSet::CALLER_SAVED).then_some(list))
    }

    fn symbol(self, symbol: &Symbol) -> Result<Self, fmt::Error> {
        let noinline = symbol.definition == Definition::Function { noinline: true };
        self.flag("static", symbol.linkage == Linkage::Internal)?.flag("noinline", noinline)
    }

    fn finish(self) -> fmt::Result {
        self.f.write_str(if self.any { "]" } else { "" })
    }
}

fn write_list(f: &mut Formatter<'_>, items: impl Iterator<Item = impl Display>) -> fmt::Result {
    f.write_str("(")?;
    for (position, item) in items.enumerate() {
        write!(f, "{}{item}", if position == 0 { "" } else { ", " })?;
    }
    f.write_str(")")
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut bodies = self.functions.iter().peekable();
        let mut after_body = false;
        for (id, symbol) in &self.module.symbols {
            let body = bodies.next_if(|function| function.symbol == id);
            if after_body || (body.is_some() && id.as_u32() > 0) {
                writeln!(f)?;
            }
            after_body = body.is_some();
            match body {
                Some(function) => self.module.display(&**function).fmt(f)?,
                None => self.module.display(symbol).fmt(f)?,
            }
        }
        for (position, (symbol, effects)) in self.module.effects.iter().enumerate() {
            write!(
                f,
                "{}.effects {}",
                if position == 0 { "\n" } else { "" },
                self.module.display(symbol)
            )?;
            let reach = |name, reach: &Reach| {
                (*reach != Reach::NOTHING).then(|| format!("{name}{}", self.module.display(reach)))
            };
            let facts = Facts::new(f)
                .add(reach("reads", &effects.reads))?
                .add(reach("writes", &effects.writes))?;
            facts.flag("observable", effects.observable)?.finish()?;
            writeln!(f)?;
        }
        self.module.verbatim.as_deref().map_or(Ok(()), |file| self.module.display(file).fmt(f))
    }
}

impl Display for InModule<'_, Verbatim> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        for piece in &self.item.0 {
            let text = match piece {
                Piece::Text(text) => text,
                Piece::Function { symbol, after, .. } => {
                    writeln!(f, ".code {}", self.module.display(symbol))?;
                    after
                }
            };
            for line in text.lines() {
                writeln!(f, ".line \"{}\"", line.as_bytes().escape_ascii())?;
            }
        }
        Ok(())
    }
}

impl Display for InModule<'_, Reach> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Reach { escaped, all_globals, globals } = self.item;
        let words =
            [escaped.then_some("escaped"), all_globals.then_some("globals")].into_iter().flatten();
        write_list(
            f,
            words
                .map(String::from)
                .chain(globals.iter().map(|it| self.module.display(it).to_string())),
        )
    }
}

impl Display for InModule<'_, Symbol> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (symbol, name) = (self.item, &self.item.name);
        match &symbol.definition {
            Definition::Data(data) => return self.write_data(data, f),
            Definition::Function { .. } => write!(f, ".function @{name}")?,
            Definition::Imported => write!(f, ".import @{name}")?,
            Definition::Verbatim => write!(f, ".verbatim @{name}")?,
        }
        Facts::new(f).symbol(symbol)?.finish()?;
        writeln!(f)
    }
}

impl InModule<'_, Symbol> {
    fn write_data(&self, data: &Data, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, ".data @{}, {}, {}", self.item.name, data.size, data.align)?;
        let facts = Facts::new(f).symbol(self.item)?;
        facts
            .flag("readonly", data.read_only)?
            .flag("escaped", data.escapes)?
            .flag("pinned", data.pinned)?
            .finish()?;
        writeln!(f)?;
        for line in data.bytes.chunks(BYTES_PER_LINE) {
            writeln!(f, "    .ascii \"{}\"", line.escape_ascii())?;
        }
        data.relocations.iter().try_for_each(|relocation| {
            let target = self.module.display(&relocation.symbol);
            writeln!(f, "    .address {}, {}({target})", relocation.offset, relocation.addend)
        })
    }
}

impl Display for InModule<'_, Function> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_heading(f)?;
        for (id, slot) in &self.item.slots {
            let role = name_in(&ROLES, slot.role).expect("every role has a name");
            writeln!(f, "    .slot {id}, {}, {}, {role}", slot.size, slot.align)?;
        }
        for (id, block) in &self.item.blocks {
            write!(f, "{id}:")?;
            Facts::new(f)
                .add((block.align > 0).then(|| format!("align({})", block.align)))?
                .finish()?;
            writeln!(f)?;
            for inst in &block.insts {
                writeln!(f, "    {}", self.module.display(&inst.kind))?;
            }
            writeln!(f, "    {}", self.module.display(&block.terminator))?;
        }
        Ok(())
    }
}

impl InModule<'_, Function> {
    fn write_heading(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (function, symbol) = (self.item, &self.module.symbols[self.item.symbol]);
        write!(f, ".function @{}{}", symbol.name, function.signature)?;
        let prologue = match function.frame {
            Frame::Symbolic { prologue } if prologue != BlockId::ENTRY => Some(prologue),
            _ => None,
        };
        let virtuals =
            (function.virtuals != virtuals_in_use(function)).then_some(function.virtuals);
        Facts::new(f)
            .symbol(symbol)?
            .clobbers(function.clobbers)?
            .flag("laidout", function.frame == Frame::LaidOut)?
            .add(prologue.map(|block| format!("prologue({block})")))?
            .add(virtuals.map(|count| format!("virtuals({count})")))?
            .finish()?;
        writeln!(f)
    }
}

/// One more than the highest number of a virtual register in the code.
pub(super) fn virtuals_in_use(function: &Function) -> u32 {
    let mut count = 0;
    let mut note = |reg: Reg| count = count.max(reg.virtual_number().map_or(0, |n| n + 1));
    for block in function.blocks.values() {
        block.insts.iter().for_each(|inst| { inst.kind }.visit_operands_mut(|reg| note(*reg)));
        block.terminator.visit_sources(&mut note);
    }
    count
}

impl Display for InModule<'_, Kind> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let module = self.module;
        match self.item {
            Kind::Const { rd, value } => write!(f, "li {rd}, {value}"),
            Kind::Copy { rd, rs } if rd.class() == Class::Int => write!(f, "mv {rd}, {rs}"),
            Kind::Copy { rd, rs } => write!(f, "fmv.d {rd}, {rs}"),
            Kind::Addr { rd, address } => write!(f, "la {rd}, {}", module.display(address)),
            Kind::Binary { op, rd, rs1, rs2, overflow } => {
                write!(f, "{op} {rd}, {rs1}, {rs2}{overflow}")
            }
            Kind::Immediate { op, rd, rs, imm, overflow } => {
                write!(f, "{op} {rd}, {rs}, {imm}{overflow}")
            }
            Kind::Unary { op, rd, rs, rounding: Rounding::Dynamic } => write!(f, "{op} {rd}, {rs}"),
            Kind::Unary { op, rd, rs, rounding } => {
                write!(f, "{op} {rd}, {rs}, {}", rounding.name())
            }
            Kind::Load { op, rd: reg, address, access }
            | Kind::Store { op, rs: reg, address, access } => {
                write!(f, "{op} {reg}, {}{}", module.display(address), module.display(access))
            }
            Kind::Call(call) => write!(f, "call {}", module.display(call)),
        }
    }
}

impl Display for InModule<'_, Terminator> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.item {
            Terminator::Jump(target) => write!(f, "j {target}"),
            Terminator::Branch { op, rs1, rs2, taken, otherwise } => {
                write!(f, "{op} {rs1}, {rs2}, {taken}, {otherwise}")
            }
            Terminator::Switch { selector, cases, default } => {
                write!(f, "switch {selector}, {default}")?;
                cases.iter().try_for_each(|case| write!(f, ", {}: {}", case.value, case.target))
            }
            Terminator::Table { offset, targets } => {
                write!(f, "table {offset}")?;
                targets.iter().try_for_each(|target| write!(f, ", {target}"))
            }
            Terminator::Return => f.write_str("ret"),
            Terminator::TailCall(call) => write!(f, "tail {}", self.module.display(call)),
            Terminator::Trap => f.write_str("ebreak"),
        }
    }
}

impl Display for InModule<'_, Call> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.item.callee {
            Callee::Direct(symbol) => self.module.display(symbol).fmt(f)?,
            Callee::Indirect(reg) => reg.fmt(f)?,
        }
        self.item.signature.fmt(f)?;
        Facts::new(f).clobbers(self.item.clobbers)?.finish()
    }
}

impl Display for InModule<'_, Address> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let offset = self.item.offset;
        match &self.item.base {
            Base::Reg(reg) => write!(f, "{offset}({reg})"),
            Base::Slot(slot) => write!(f, "{offset}({slot})"),
            Base::Symbol(symbol) => write!(f, "{offset}({})", self.module.display(symbol)),
            Base::Incoming => write!(f, "{offset}(incoming)"),
            Base::Outgoing => write!(f, "{offset}(outgoing)"),
        }
    }
}

impl Display for InModule<'_, Access> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Access { object, field, scalar, volatile } = self.item;
        let facts = match object {
            Object::Unknown => Facts::new(f),
            Object::Slot(slot) => Facts::new(f).add(Some(slot))?,
            Object::Symbol(symbol) => Facts::new(f).add(Some(self.module.display(symbol)))?,
        };
        facts
            .add(name_in(&SCALAR_TYPES, *scalar))?
            .add(field.map(|field| format!("field({}, {})", field.record, field.member)))?
            .flag("volatile", *volatile)?
            .finish()
    }
}

/// The verifier shows broken IR too, so a symbol need not exist.
impl Display for InModule<'_, SymbolId> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.module.symbols.get(*self.item) {
            Some(symbol) => write!(f, "@{}", symbol.name),
            None => self.item.fmt(f),
        }
    }
}

impl Display for Overflow {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Facts::new(f).flag("nsw", *self == Overflow::Never)?.finish()
    }
}

/// `(a0.w, a1, fa0, stack 16, ...) -> (a0)`, where `.w` marks a sign-extended word.
impl Display for Signature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let stack = (self.stack_bytes > 0).then(|| format!("stack {}", self.stack_bytes));
        let rest = self.variadic.then(|| "...".to_owned());
        write_list(f, passed(self.arguments).chain(stack).chain(rest))?;
        if self.results != Passed::default() {
            f.write_str(" -> ")?;
            write_list(f, passed(self.results))?;
        }
        Ok(())
    }
}

fn passed(passed: Passed) -> impl Iterator<Item = String> {
    let show = move |reg| format!("{reg}{}", if passed.is_word(reg) { ".w" } else { "" });
    passed.regs().iter().map(show)
}
