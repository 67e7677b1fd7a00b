//! A function: its heading, slots and blocks.

use phasefuzz_isa::{self as isa, Format, Op, Rounding};

use super::line::{Line, Result};
use super::operand::{MAX_VIRTUALS, Scope, named_in};
use super::{Names, SymbolFacts};
use crate::ir::print::{ROLES, virtuals_in_use};
use crate::ir::{Block, Case, Frame, Function, Kind, Slot, SymbolId, Terminator};

fn is_label(line: &Line) -> bool {
    let mut line = *line;
    line.advance();
    line.peek() == ":"
}

pub(super) fn function(
    symbol: SymbolId,
    heading: &mut Line,
    facts: &mut SymbolFacts,
    contents: &[Line],
    symbols: &Names<SymbolId>,
) -> Result<Function> {
    let mut function = Function::new(symbol, heading.signature()?);
    let mut scope = Scope { symbols, slots: Names::new("slot"), blocks: Names::new("label") };
    let (slots, code) =
        contents.split_at(contents.iter().position(is_label).unwrap_or(contents.len()));
    for mut line in slots.iter().copied() {
        line.take("`.slot` or a label", |word| (word == ".slot").then_some(()))?;
        scope.slots.define(&mut line)?;
        function.slots.push(slot(&mut line)?);
    }
    let blocks = || code.chunk_by(|_, next| !is_label(next));
    let mut alignments = Vec::new();
    for mut label in blocks().map(|lines| lines[0]) {
        scope.blocks.define(&mut label)?;
        alignments.push(alignment(label.expect(":")?)?);
    }
    for (lines, align) in blocks().zip(alignments) {
        function.blocks.push(Block { align, ..scope.block(lines)? });
    }
    function.virtuals = virtuals_in_use(&function);
    heading.facts(|line| Ok(facts.accept(line) || scope.function_fact(line, &mut function)?))?;
    Ok(function)
}

fn alignment(line: &mut Line) -> Result<u16> {
    let mut align = 0;
    line.facts(|line| {
        let is_stated = line.accept("align");
        if is_stated {
            align = line.parenthesized(Line::number)?;
        }
        Ok(is_stated)
    })?;
    line.end().map(|()| align)
}

fn slot(line: &mut Line) -> Result<Slot> {
    let (size, align) = (line.comma()?.number()?, line.comma()?.number()?);
    let role = line.comma()?.take("the role of a slot", |word| named_in(&ROLES, word))?;
    line.end()?;
    Ok(Slot { size, align, role })
}

impl Scope<'_> {
    fn function_fact(&self, line: &mut Line, function: &mut Function) -> Result<bool> {
        if line.accept("laidout") {
            function.frame = Frame::LaidOut;
        } else if line.accept("prologue") {
            let prologue = line.parenthesized(|line| self.blocks.expect(line))?;
            function.frame = Frame::Symbolic { prologue };
        } else if line.accept("virtuals") {
            let count = |word: &str| word.parse().ok().filter(|&count| count <= MAX_VIRTUALS);
            function.virtuals = line.parenthesized(|line| line.take("a count", count))?;
        } else {
            return line.clobbers(&mut function.clobbers);
        }
        Ok(true)
    }

    fn block(&self, lines: &[Line]) -> Result<Block> {
        let [_label, insts @ .., last] = lines else {
            return Err(lines[0].error("the block has no terminator"));
        };
        let insts = insts.iter().map(|line| Ok(whole(*line, |line| self.inst(line))?.into()));
        Ok(Block::new(insts.collect::<Result<_>>()?, whole(*last, |line| self.terminator(line))?))
    }

    fn inst(&self, line: &mut Line) -> Result<Kind> {
        Ok(if line.accept("li") {
            Kind::Const { rd: line.reg()?, value: line.comma()?.number()? }
        } else if line.accept("mv") || line.accept("fmv.d") {
            Kind::Copy { rd: line.reg()?, rs: line.comma()?.reg()? }
        } else if line.accept("la") {
            Kind::Addr { rd: line.reg()?, address: self.address(line.comma()?)? }
        } else if line.accept("call") {
            Kind::Call(self.call(line)?)
        } else {
            self.operation(line)?
        })
    }

    fn operation(&self, line: &mut Line) -> Result<Kind> {
        let refusal = *line;
        let refuse = || refusal.expected("an instruction that does not end its block");
        let op = line.take_if(Op::from_mnemonic).ok_or_else(refuse)?;
        let rd = line.reg()?;
        line.comma()?;
        Ok(match op.format() {
            Format::Binary | Format::BinaryRounded => {
                let (rs1, rs2) = (line.reg()?, line.comma()?.reg()?);
                Kind::Binary { op, rd, rs1, rs2, overflow: line.overflow()? }
            }
            Format::Immediate | Format::Shift | Format::ShiftWord => {
                let (rs, imm) = (line.reg()?, line.comma()?.number()?);
                Kind::Immediate { op, rd, rs, imm, overflow: line.overflow()? }
            }
            Format::Unary | Format::UnaryRounded | Format::Widen => {
                let rs = line.reg()?;
                let named = line.accept(",").then(|| line.take("a rounding", Rounding::from_name));
                Kind::Unary { op, rd, rs, rounding: named.transpose()?.unwrap_or_default() }
            }
            Format::Load if op.kind() == isa::Kind::Load => {
                Kind::Load { op, rd, address: self.address(line)?, access: self.access(line)? }
            }
            Format::Store => {
                Kind::Store { op, rs: rd, address: self.address(line)?, access: self.access(line)? }
            }
            _ => return Err(refuse()),
        })
    }

    fn terminator(&self, line: &mut Line) -> Result<Terminator> {
        Ok(if line.accept("j") {
            Terminator::Jump(self.blocks.expect(line)?)
        } else if line.accept("ret") {
            Terminator::Return
        } else if line.accept("tail") {
            Terminator::TailCall(self.call(line)?)
        } else if line.accept("ebreak") {
            Terminator::Trap
        } else if line.accept("switch") {
            self.switch(line)?
        } else if line.accept("table") {
            self.table(line)?
        } else {
            let branch = |word| Op::from_mnemonic(word).filter(|op| op.kind() == isa::Kind::Branch);
            let op = line.take("an instruction that ends a block", branch)?;
            let (rs1, rs2) = (line.reg()?, line.comma()?.reg()?);
            let taken = self.blocks.expect(line.comma()?)?;
            let otherwise = self.blocks.expect(line.comma()?)?;
            Terminator::Branch { op, rs1, rs2, taken, otherwise }
        })
    }

    fn switch(&self, line: &mut Line) -> Result<Terminator> {
        let (selector, default) = (line.reg()?, self.blocks.expect(line.comma()?)?);
        let mut cases = Vec::new();
        while line.accept(",") {
            let value = line.number()?;
            cases.push(Case { value, target: self.blocks.expect(line.expect(":")?)? });
        }
        Ok(Terminator::Switch { selector, cases, default })
    }

    fn table(&self, line: &mut Line) -> Result<Terminator> {
        let (offset, mut targets) = (line.reg()?, Vec::new());
        while line.accept(",") {
            targets.push(self.blocks.expect(line)?);
        }
        Ok(Terminator::Table { offset, targets })
    }
}

/// Reads something that must fill its line.
fn whole<T>(mut line: Line, read: impl FnOnce(&mut Line) -> Result<T>) -> Result<T> {
    let item = read(&mut line)?;
    line.end()?;
    Ok(item)
}
