//! Translates the instructions of one function.
//!
//! Two things in assembly have no counterpart in the IR, and each is given another meaning that
//! every use in the function agrees on:
//!
//! - `%hi(x)` becomes the whole address of `x`, so `%lo(x + n)` becomes just `n`.
//! - A label whose address is in a table becomes a small number, so that jumping to what was loaded
//!   from the table is a [`Terminator::Table`].

use cranelift_entity::EntityRef;
use phasefuzz_asm::parse::{BinaryOp, Directive, Expr, Instruction, Modifier, Name, SectionKind};
use phasefuzz_isa::{self as isa, Format, Op, Rounding};
use rustc_hash::FxHashMap;

use super::convention::{Conventions, SIGNATURE, quiet_comparison};
use super::outline::{Content, Outline, Referrer, SourceFunction};
use super::{Obstacle, Symbols};
use crate::ir::{
    Access, Address, Base, Block, BlockId, Call, Callee, Definition, Frame, Function, Inst, Kind,
    Reg, RegSet, Terminator,
};

const UNKNOWN_INSTRUCTION: Obstacle = "it has an instruction that the IR lacks";
const UNKNOWN_OPERAND: Obstacle =
    "it has an operand that is neither a number nor a symbol plus a number";
const UNKNOWN_TARGET: Obstacle = "it jumps to a place that is not known";

pub(super) struct Body {
    pub(super) function: Function,
    /// Defines the function's labels that the rest of the file still mentions.
    pub(super) labels: String,
}

/// Where the address goes in an access such as `sw a0, x, t0`.
#[derive(Clone, Copy, PartialEq)]
enum Scratch {
    /// In a register that finalize finds unused.
    Spare,
    /// In the register that the access names, which costs one more instruction.
    Named,
}

struct Translator<'a, 'b> {
    scratch: Scratch,
    conventions: &'b Conventions<'a>,
    symbols: &'b mut Symbols,
    /// The labels that are jumped to.
    blocks: FxHashMap<&'a str, usize>,
    /// Those of them that are in tables, in the order of their numbers.
    tabled: Vec<&'a str>,
    /// The offset from each symbol that its `%hi` stands for.
    high_offsets: FxHashMap<&'a str, i64>,
    /// The labels of `auipc`s, and whether each goes through the global offset table.
    pc_relative: FxHashMap<&'a str, bool>,
    /// The blocks so far. An edge holds a label's number in `blocks`, or `FALL`.
    done: Vec<Block>,
    open: Vec<Inst>,
    starts: Vec<BlockId>,
}

/// How far before a jump the load from its table may be.
const MAX_TABLE_CODE: usize = 16;

/// Stands for the next block until that exists.
const FALL: usize = u32::MAX as usize - 1;

pub(super) fn lift<'a>(
    source: &SourceFunction<'a>,
    outline: &Outline<'a>,
    conventions: &Conventions<'a>,
    symbols: &mut Symbols,
) -> Result<Body, Obstacle> {
    let body = lift_with(Scratch::Spare, source, outline, conventions, symbols)?;
    match body.lacks_scratch() {
        true => lift_with(Scratch::Named, source, outline, conventions, symbols),
        false => Ok(body),
    }
}

fn lift_with<'a>(
    scratch: Scratch,
    source: &SourceFunction<'a>,
    outline: &Outline<'a>,
    conventions: &Conventions<'a>,
    symbols: &mut Symbols,
) -> Result<Body, Obstacle> {
    let (tabled, labels) = check_labels(source, outline)?;
    let is_float = |instruction: &Instruction| matches!(instruction, Instruction::Plain(it) if matches!(it.op.kind(), isa::Kind::Float | isa::Kind::FloatDivide | isa::Kind::FloatMove));
    if conventions.uses_float_environment && source.instructions().any(is_float) {
        return Err("the program changes the rounding mode or reads the exception flags");
    }
    let symbol = symbols.add(source.name, Definition::Verbatim);
    let blocks: FxHashMap<&str, usize> = source.labels().zip(0..).collect();
    let starts = vec![BlockId::ENTRY; blocks.len()];
    let (high_offsets, pc_relative, done, open) = Default::default();
    let mut translator = Translator {
        scratch,
        conventions,
        symbols,
        blocks,
        tabled,
        high_offsets,
        pc_relative,
        done,
        open,
        starts,
    };
    translator.translate(&source.code().skip(1).collect::<Vec<_>>())?;

    let Translator { mut done, starts, .. } = translator;
    for (position, block) in done.iter_mut().enumerate() {
        block.terminator.visit_successors_mut(|target| {
            *target = starts.get(target.index()).copied().unwrap_or(BlockId::new(position + 1))
        });
    }
    let (clobbers, blocks) = (conventions.clobbers(source.name), done.into_iter().collect());
    Ok(Body {
        function: Function {
            clobbers,
            frame: Frame::LaidOut,
            blocks,
            ..Function::new(symbol, SIGNATURE)
        },
        labels,
    })
}

/// The labels that are in tables, and the text that defines every label mentioned from outside.
fn check_labels<'a>(
    source: &SourceFunction<'a>,
    outline: &Outline<'a>,
) -> Result<(Vec<&'a str>, String), Obstacle> {
    let is_data = |directive: &Directive| {
        matches!(
            directive,
            Directive::Integers(..) | Directive::Bytes(_) | Directive::Fill(_) | Directive::Set(..)
        )
    };
    if outline.has_macros {
        return Err("the file uses macros or conditions");
    } else if source.lines.iter().any(|line| {
        line.section == SectionKind::Code
            && matches!(&line.content, Content::Directive(it) if is_data(it))
    }) {
        return Err("it has data, or a symbol's definition, among its code");
    }
    let (mut tabled, mut text) = (Vec::new(), String::new());
    for label in source.labels() {
        let referrers = outline.referrers.get(label).map_or(&[][..], Vec::as_slice);
        let is_foreign = |referrer: &Referrer| {
            matches!(*referrer, Referrer::Other)
                || matches!(*referrer, Referrer::Function(name) if name != source.name)
        };
        if referrers.iter().any(is_foreign)
            || label.starts_with(|first: char| first.is_ascii_digit())
        {
            return Err("it has a numbered label, or one that other code refers to");
        } else if referrers.contains(&Referrer::Data) {
            text += &format!("\t.set {label}, {}\n", 4 * tabled.len());
            tabled.push(label);
        } else if referrers.contains(&Referrer::Notes) || outline.has_debug_information {
            text += &format!("{label}:\n");
        }
    }
    Ok((tabled, text))
}

fn displaced<'a>(expression: &Expr<Name<'a>>) -> Result<(&'a str, i64), Obstacle> {
    match expression {
        Expr::Symbol(Name::Plain(name)) => Ok((name, 0)),
        Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), operands)
            if let [base, Expr::Number(number)] = &**operands =>
        {
            let (name, offset) = displaced(base)?;
            Ok((
                name,
                if *op == BinaryOp::Add {
                    offset.wrapping_add(*number)
                } else {
                    offset.wrapping_sub(*number)
                },
            ))
        }
        _ => Err(UNKNOWN_OPERAND),
    }
}

impl<'a> Translator<'a, '_> {
    fn emit(&mut self, kind: Kind) {
        if kind.def() != Some(Reg::ZERO) || matches!(kind, Kind::Load { .. }) {
            self.open.push(kind.into());
        }
    }

    fn end_block(&mut self, terminator: Terminator) {
        self.done.push(Block::new(std::mem::take(&mut self.open), terminator));
    }

    fn translate(&mut self, mut code: &[&Content<'a>]) -> Result<(), Obstacle> {
        // A `%pcrel_lo` may stand before the `auipc` that it names.
        for pair in code.windows(2) {
            if let [
                Content::Label(label),
                Content::Instruction(Instruction::Symbolic(inst, modifier, _)),
            ] = pair
                && inst.op == Op::Auipc
            {
                self.pc_relative.insert(label, *modifier == Modifier::GotHigh);
            }
        }
        while let [content, rest @ ..] = code {
            if let Some(comparison) = quiet_comparison(code) {
                self.plain(comparison)?;
                code = &code[3..];
                continue;
            }
            code = rest;
            match content {
                Content::Label(label) if !self.pc_relative.contains_key(label) => {
                    if !self.open.is_empty() || self.done.is_empty() {
                        self.end_block(Terminator::Jump(BlockId::new(FALL)));
                    }
                    self.starts[self.blocks[label]] = BlockId::new(self.done.len());
                }
                Content::Instruction(Instruction::Plain(inst)) if inst.op == Op::Auipc => {
                    code = self.own_table(inst, rest)?
                }
                Content::Instruction(instruction) => self.instruction(instruction)?,
                _ => {}
            }
        }
        self.finish()
    }

    /// Only after a call that does not return may control run off the end.
    fn finish(&mut self) -> Result<(), Obstacle> {
        let (fall, is_call) =
            (BlockId::new(FALL), |inst: &Inst| matches!(inst.kind, Kind::Call(_)));
        if !self.open.is_empty() {
            self.end_block(Terminator::Jump(fall));
        }
        if let Some(last) = self.done.last_mut().filter(|last| {
            last.terminator == Terminator::Jump(fall) && last.insts.last().is_some_and(is_call)
        }) {
            last.terminator = Terminator::Trap;
        }
        let end = BlockId::new(self.done.len());
        let jumps_to_end = |block: &Block| {
            block
                .terminator
                .successors()
                .iter()
                .any(|target| self.starts.get(target.index()) == Some(&end))
        };
        let last_falls =
            self.done.last().is_none_or(|block| block.terminator.successors().contains(&fall));
        if last_falls || self.done.iter().any(jumps_to_end) {
            Err("control can run off its end")
        } else {
            Ok(())
        }
    }

    /// The jump table that finalize writes. Returns the code after it.
    fn own_table<'c, 'd>(
        &mut self,
        auipc: &isa::Inst,
        code: &'c [&'d Content<'a>],
    ) -> Result<&'c [&'d Content<'a>], Obstacle> {
        let [
            Content::Instruction(Instruction::Plain(add)),
            Content::Instruction(Instruction::Plain(jump)),
            rest @ ..,
        ] = code
        else {
            return Err(UNKNOWN_INSTRUCTION);
        };
        let scratch = auipc.rd;
        let is_table = auipc.imm == 0
            && *add == isa::Inst::binary(Op::Add, scratch, scratch, add.rs2)
            && *jump == isa::Inst::immediate(Op::Jalr, isa::Reg::ZERO, scratch, 12);
        let entries = rest.iter().map_while(|content| match content {
            Content::Instruction(Instruction::Symbolic(inst, _, target))
                if *inst == isa::Inst::new(Op::Jal) =>
            {
                Some(self.label(target))
            }
            _ => None,
        });
        let targets: Vec<BlockId> = entries.collect::<Result<_, _>>()?;
        let after = &rest[targets.len()..];
        self.end_block(Terminator::Table { offset: add.rs2.into(), targets });
        if is_table { Ok(after) } else { Err(UNKNOWN_INSTRUCTION) }
    }

    fn label(&self, target: &Expr<Name>) -> Result<BlockId, Obstacle> {
        let (name, 0) = displaced(target)? else { return Err(UNKNOWN_TARGET) };
        self.blocks
            .get(name)
            .filter(|_| !self.pc_relative.contains_key(name))
            .map(|&number| BlockId::new(number))
            .ok_or(UNKNOWN_TARGET)
    }

    fn address(&mut self, (name, offset): (&str, i64)) -> Result<Address, Obstacle> {
        if self.blocks.contains_key(name) {
            return Err("it takes the address of one of its labels");
        }
        Address::from(Base::Symbol(self.symbols.add(name, Definition::Imported)))
            .moved(offset)
            .ok_or(UNKNOWN_OPERAND)
    }

    fn instruction(&mut self, instruction: &Instruction<'a>) -> Result<(), Obstacle> {
        match instruction {
            Instruction::Plain(inst) => self.plain(inst)?,
            &Instruction::LoadImmediate(rd, Expr::Number(value)) => {
                self.emit(Kind::Const { rd: rd.into(), value })
            }
            Instruction::LoadImmediate(..) => return Err(UNKNOWN_OPERAND),
            Instruction::PcRelative(inst, target) | Instruction::Symbolic(inst, _, target)
                if inst.op.kind() == isa::Kind::Jump =>
            {
                let is_whole =
                    matches!(instruction, Instruction::PcRelative(..)) || inst.op == Op::Jal;
                self.jump(inst, is_whole.then_some(target).ok_or(UNKNOWN_TARGET)?)?;
            }
            Instruction::PcRelative(inst, target) => {
                let mut address = self.address(displaced(target)?)?;
                if self.scratch == Scratch::Named && inst.rd != inst.rs1 {
                    self.emit(Kind::Addr { rd: inst.rs1.into(), address });
                    address = Base::Reg(inst.rs1.into()).into();
                }
                self.access(inst, address)?;
            }
            Instruction::Symbolic(inst, modifier, value) => {
                self.symbolic(inst, *modifier, value)?
            }
        }
        Ok(())
    }

    fn symbolic(
        &mut self,
        inst: &isa::Inst,
        modifier: Modifier,
        value: &Expr<Name<'a>>,
    ) -> Result<(), Obstacle> {
        let (rd, rs1, (name, offset)) =
            (Reg::from(inst.rd), Reg::from(inst.rs1), displaced(value)?);
        let from_base = |offset| Address::from(Base::Reg(rs1)).moved(offset).ok_or(UNKNOWN_OPERAND);
        match (modifier, inst.op) {
            (Modifier::Distance, op) => {
                let (taken, otherwise) = (self.label(value)?, BlockId::new(FALL));
                self.end_block(Terminator::Branch {
                    op,
                    rs1,
                    rs2: inst.rs2.into(),
                    taken,
                    otherwise,
                });
            }
            (Modifier::High, Op::Lui) => {
                let offset = *self.high_offsets.entry(name).or_insert(offset);
                let address = self.address((name, offset))?;
                self.emit(Kind::Addr { rd, address });
            }
            (Modifier::PcRelativeHigh | Modifier::GotHigh, Op::Auipc) => {
                let address = self.address((name, offset))?;
                self.emit(Kind::Addr { rd, address });
            }
            (Modifier::Low, _) if rs1 != Reg::ZERO => {
                let high = *self.high_offsets.entry(name).or_insert(offset);
                self.access(inst, from_base(offset.wrapping_sub(high))?)?;
            }
            (Modifier::PcRelativeLow, op) => match self.pc_relative.get(name) {
                Some(false) => self.access(inst, from_base(0)?)?,
                Some(true) if op == Op::Ld => self.emit(Kind::Copy { rd, rs: rs1 }),
                _ => return Err(UNKNOWN_OPERAND),
            },
            _ => return Err(UNKNOWN_OPERAND),
        }
        Ok(())
    }

    /// A load, a store or an `addi`, with its address worked out.
    fn access(&mut self, inst: &isa::Inst, address: Address) -> Result<(), Obstacle> {
        let (op, rd, access) = (inst.op, inst.rd.into(), Access::default());
        match (op.kind(), address.base) {
            (isa::Kind::Load, _) => self.emit(Kind::Load { op, rd, address, access }),
            (isa::Kind::Store, _) => {
                self.emit(Kind::Store { op, rs: inst.rs2.into(), address, access })
            }
            _ if op != Op::Addi => return Err(UNKNOWN_OPERAND),
            (_, Base::Reg(Reg::ZERO)) => {
                self.emit(Kind::Const { rd, value: address.offset.into() })
            }
            (_, Base::Reg(rs)) if address.offset == 0 => self.emit(Kind::Copy { rd, rs }),
            // There is no register to build a larger number in.
            (_, Base::Reg(mut rs)) if address.offset.abs() < 1 << 16 => {
                let mut left = address.offset;
                while left != 0 {
                    let step = left.clamp(-2048, 2047);
                    self.emit(Kind::immediate(op, rd, std::mem::replace(&mut rs, rd), step));
                    left -= step;
                }
            }
            (_, Base::Reg(_)) => return Err(UNKNOWN_OPERAND),
            _ => self.emit(Kind::Addr { rd, address }),
        }
        Ok(())
    }

    fn call(&self, callee: Callee, name: Option<&str>) -> Call {
        let clobbers = name.map_or(RegSet::CALLER_SAVED, |name| self.conventions.clobbers(name));
        Call { callee, signature: SIGNATURE, clobbers: clobbers | Reg::RA }
    }

    fn jump(&mut self, inst: &isa::Inst, target: &Expr<Name>) -> Result<(), Obstacle> {
        if let (isa::Reg::ZERO, Ok(label)) = (inst.rd, self.label(target)) {
            self.end_block(Terminator::Jump(label));
            return Ok(());
        }
        let (name, 0) = displaced(target)? else { return Err(UNKNOWN_TARGET) };
        let Base::Symbol(symbol) = self.address((name, 0))?.base else {
            return Err(UNKNOWN_TARGET);
        };
        let call = self.call(Callee::Direct(symbol), Some(name));
        match (inst.rd, inst.rs1) {
            // A call of a label inside another function may expect anything.
            _ if name.starts_with(".L") => return Err(UNKNOWN_TARGET),
            (isa::Reg::RA, _) => self.emit(Kind::Call(call)),
            (isa::Reg::ZERO, isa::Reg::T1) => self.end_block(Terminator::TailCall(call)),
            _ => return Err(UNKNOWN_TARGET),
        }
        Ok(())
    }

    fn jump_through(&mut self, inst: &isa::Inst) -> Result<(), Obstacle> {
        let target = Reg::from(inst.rs1);
        let call = self.call(Callee::Indirect(target), None);
        match (inst.rd, inst.imm) {
            (isa::Reg::RA, 0) => self.emit(Kind::Call(call)),
            (isa::Reg::ZERO, 0) if target == Reg::RA => self.end_block(Terminator::Return),
            (isa::Reg::ZERO, 0) if self.tabled.is_empty() && self.is_pointer(target) => {
                self.end_block(Terminator::TailCall(call))
            }
            (isa::Reg::ZERO, 0)
                if !self.tabled.is_empty()
                    && is_table_entry(
                        target,
                        &self.open[self.open.len().saturating_sub(MAX_TABLE_CODE)..],
                    ) =>
            {
                let targets =
                    self.tabled.iter().map(|label| BlockId::new(self.blocks[label])).collect();
                self.end_block(Terminator::Table { offset: target, targets });
            }
            _ => return Err(UNKNOWN_TARGET),
        }
        Ok(())
    }

    /// Whether `reg` was not computed here, as a place inside this function would have been.
    fn is_pointer(&self, reg: Reg) -> bool {
        let writer = self.open.iter().rfind(|inst| inst.kind.writes(reg));
        !matches!(writer, Some(Inst { kind: Kind::Binary { .. } | Kind::Immediate { .. }, .. }))
    }

    fn plain(&mut self, inst: &isa::Inst) -> Result<(), Obstacle> {
        let (op, [rd, rs1, rs2]) = (inst.op, [inst.rd, inst.rs1, inst.rs2].map(Reg::from));
        let kind = match op.format() {
            _ if op == Op::Jalr => return self.jump_through(inst),
            _ if op == Op::Ebreak => {
                self.end_block(Terminator::Trap);
                return Ok(());
            }
            _ if op == Op::FsgnjD && rs1 == rs2 => Kind::Copy { rd, rs: rs1 },
            _ if op == Op::Lui => Kind::Const { rd, value: (inst.imm << 12).into() },
            format if op == Op::Addi || matches!(format, Format::Load | Format::Store) => {
                return self.access(inst, Address { base: Base::Reg(rs1), offset: inst.imm });
            }
            Format::Binary | Format::BinaryRounded if inst.rounding == Rounding::Dynamic => {
                Kind::binary(op, rd, rs1, rs2)
            }
            Format::Immediate | Format::Shift | Format::ShiftWord => {
                Kind::immediate(op, rd, rs1, inst.imm)
            }
            Format::Unary | Format::UnaryRounded | Format::Widen => {
                Kind::Unary { op, rd, rs: rs1, rounding: inst.rounding }
            }
            _ => return Err(UNKNOWN_INSTRUCTION),
        };
        self.emit(kind);
        Ok(())
    }
}

/// Whether `reg` is a loaded word, which no function pointer is, or such a word plus the table's address.
fn is_table_entry(reg: Reg, before: &[Inst]) -> bool {
    let Some(position) = before.iter().rposition(|inst| inst.kind.writes(reg)) else {
        return false;
    };
    match before[position].kind {
        Kind::Load { op: Op::Lw | Op::Lwu, .. } => true,
        Kind::Immediate { op: Op::Addiw, rs, imm: 0, .. } => {
            is_table_entry(rs, &before[..position])
        }
        Kind::Binary { op: Op::Add, rs1, rs2, .. } => {
            [rs1, rs2].iter().any(|&it| is_table_entry(it, &before[..position]))
        }
        _ => false,
    }
}
