//! A second finalize, as naive as can be, to tell wrong IR from a wrong finalize.
//!
//! Every register of the IR lives in the frame, and the assembler is left to relax the branches.
//! Whatever the IR leaves undefined is filled with a chosen junk value: the frame on entry, and the
//! registers that a call may destroy. IR that is right only by luck therefore fails for some junk.

use std::fmt::{Display, Write};

use phasefuzz_back::Faults;
use phasefuzz_back::emit::{self, SourceLines};
use phasefuzz_back::ir::{
    Address, Base, BlockId, Call, Callee, Class, Frame, Function, Kind, Program, Reg, RegSet,
    SymbolId, Terminator,
};
use phasefuzz_isa::{self as isa, Inst, Op};

/// A variadic function owns this much below its stack arguments.
const VARIADIC_AREA: i64 = 64;
/// Room above the slots of a function that makes a tail call. A pointer into its freed frame then
/// points below the callee's, where the machine allows no access.
const TAIL_CALL_GAP: i64 = 16 << 10;
/// Holds an address for one instruction.
const ADDRESS: isa::Reg = isa::Reg::T6;

/// The assembly of `program`, unless some function has laid out its own frame.
pub(super) fn assembly(program: &Program, junk: i64) -> Option<String> {
    let data = Program { module: program.module.clone(), functions: Vec::new() };
    let mut text = emit::assembly(&data, &Faults::NONE, SourceLines::Omitted).ok()? + "\t.text\n";
    for function in &program.functions {
        if function.frame == Frame::LaidOut {
            return None;
        }
        Writer::new(program, function, junk, &mut text).function();
    }
    Some(text)
}

/// The frame holds, upwards: outgoing arguments, the registers, the slots, and `ra`.
struct Writer<'a> {
    program: &'a Program,
    function: &'a Function,
    junk: i64,
    mentioned: RegSet,
    registers: i64,
    slots: Vec<i64>,
    return_address: i64,
    frame_size: i64,
    text: &'a mut String,
}

impl<'a> Writer<'a> {
    fn new(program: &'a Program, function: &'a Function, junk: i64, text: &'a mut String) -> Self {
        let aligned = |size: u64| size.next_multiple_of(16) as i64;
        let outgoing = function.insts().filter_map(|inst| match inst.kind {
            Kind::Call(call) => Some(call.signature.stack_bytes),
            _ => None,
        });
        let registers = aligned(outgoing.max().unwrap_or(0).into());
        let mut end = registers + aligned(8 * function.reg_limit() as u64);
        let place = |size: u32| {
            let start = end;
            end += aligned(size.into());
            start
        };
        let slots = function.slots.values().map(|slot| slot.size).map(place).collect();
        let mut exits = function.blocks.values().map(|block| &block.terminator);
        let has_tail_call = exits.any(|exit| matches!(exit, Terminator::TailCall(_)));
        let gap = if has_tail_call { TAIL_CALL_GAP } else { 0 };
        let (mentioned, frame_size) = (function.mentioned(), end + 16 + gap + VARIADIC_AREA);
        Writer {
            program,
            function,
            junk,
            mentioned,
            registers,
            slots,
            return_address: end,
            frame_size,
            text,
        }
    }

    fn function(&mut self) {
        let name = self.name(self.function.symbol);
        self.line(format!(".globl {name}\n{name}:"));
        self.line(format!("li t0, {}\nsub sp, sp, t0", self.frame_size));
        self.line(format!("li t0, {}\nli t1, {}\nadd t1, t1, sp", self.junk, self.return_address));
        self.line("1:\naddi t1, t1, -8\nsd t0, 0(t1)\nbne t1, sp, 1b");
        self.on_frame("sd", isa::Reg::RA, self.return_address);
        self.save_all(self.function.signature.arguments.regs());
        for (id, block) in &self.function.blocks {
            self.line(format!("{}:", self.label(id)));
            block.insts.iter().for_each(|inst| self.inst(inst.kind));
            self.terminator(&block.terminator);
        }
    }

    fn inst(&mut self, kind: Kind) {
        let result = scratch(kind.def().unwrap_or(Reg::ZERO), 0);
        match kind {
            Kind::Const { value, .. } => self.line(format!("li {result}, {value}")),
            Kind::Copy { rs, .. } => _ = self.fetch(rs, 0),
            Kind::Addr { address, .. } => {
                self.address(address);
                self.line(Inst::immediate(Op::Addi, result, ADDRESS, 0));
            }
            Kind::Binary { op, rs1, rs2, .. } => {
                let inst = Inst::binary(op, result, self.fetch(rs1, 0), self.fetch(rs2, 1));
                self.line(inst);
            }
            Kind::Immediate { op, rs, imm, .. } => {
                let inst = Inst::immediate(op, result, self.fetch(rs, 0), imm);
                self.line(inst);
            }
            Kind::Unary { op, rs, rounding, .. } => {
                let inst = Inst { rounding, ..Inst::unary(op, result, self.fetch(rs, 0)) };
                self.line(inst);
            }
            Kind::Load { op, address, .. } => {
                self.address(address);
                self.line(Inst::unary(op, result, ADDRESS));
            }
            Kind::Store { op, rs, address, .. } => {
                let value = self.fetch(rs, 1);
                self.address(address);
                self.line(Inst::store(op, value, ADDRESS, 0));
            }
            Kind::Call(call) => self.call(call),
        }
        if let Some(rd) = kind.def() {
            self.save(result, rd);
        }
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match *terminator {
            Terminator::Jump(target) => self.jump(target),
            Terminator::Branch { op, rs1, rs2, taken, otherwise } => {
                let (a, b) = (self.fetch(rs1, 0), self.fetch(rs2, 1));
                self.line(format!("{} {a}, {b}, {}", op.mnemonic(), self.label(taken)));
                self.jump(otherwise);
            }
            Terminator::Switch { selector, ref cases, default } => {
                self.search(selector, cases.iter().map(|case| (case.value, case.target)));
                self.jump(default);
            }
            Terminator::Table { offset, ref targets } => {
                self.search(offset, (0..).step_by(4).zip(targets.iter().copied()));
                self.line(Inst::new(Op::Ebreak));
            }
            Terminator::Return => {
                self.restore_all(self.function.signature.results.regs());
                self.leave("ra");
            }
            Terminator::TailCall(call) => {
                self.prepare(call);
                self.leave("t1");
            }
            Terminator::Trap => self.line(Inst::new(Op::Ebreak)),
        }
    }

    fn search(&mut self, selector: Reg, cases: impl Iterator<Item = (i64, BlockId)>) {
        let selector = self.fetch(selector, 0);
        for (value, target) in cases {
            self.line(format!("li t1, {value}\nbeq {selector}, t1, {}", self.label(target)));
        }
    }

    fn call(&mut self, call: Call) {
        self.prepare(call);
        self.line("jalr t1");
        // A call that expects to keep more than its callee promises is wrong too.
        let callee =
            self.program.functions.iter().find(|it| call.callee == Callee::Direct(it.symbol));
        let lost = call.clobbers | callee.map_or(RegSet::CALLER_SAVED, |callee| callee.clobbers);
        self.line(format!("li t0, {}", self.junk));
        for reg in (lost & self.mentioned).iter() {
            self.on_frame("sd", isa::Reg::T0, self.home(reg));
        }
        self.save_all(call.signature.results.regs());
    }

    /// Puts the arguments in their registers, and the callee's address in `t1`.
    fn prepare(&mut self, call: Call) {
        self.restore_all(call.signature.arguments.regs());
        match call.callee {
            Callee::Direct(symbol) => self.line(format!("lla t1, {}", self.name(symbol))),
            Callee::Indirect(target) => _ = self.fetch(target, 1),
        }
    }

    fn leave(&mut self, through: &str) {
        self.on_frame("ld", isa::Reg::RA, self.return_address);
        self.line(format!("li t0, {}\nadd sp, sp, t0\njr {through}", self.frame_size));
    }

    /// Computes `address` into [`ADDRESS`], by way of `t0`.
    fn address(&mut self, Address { base, offset }: Address) {
        let (base, start) = match base {
            Base::Reg(reg) => (self.fetch(reg, 0), 0),
            Base::Symbol(symbol) => {
                self.line(format!("lla t0, {}", self.name(symbol)));
                (isa::Reg::T0, 0)
            }
            Base::Slot(slot) => (isa::Reg::SP, self.slots[slot.as_u32() as usize]),
            Base::Incoming => (isa::Reg::SP, self.frame_size),
            Base::Outgoing => (isa::Reg::SP, 0),
        };
        self.add_offset(base, start + i64::from(offset));
    }

    fn add_offset(&mut self, base: isa::Reg, offset: i64) {
        self.line(format!("li {ADDRESS}, {offset}\nadd {ADDRESS}, {ADDRESS}, {base}"));
    }

    /// Loads `reg` into the first or second scratch register of its class.
    fn fetch(&mut self, reg: Reg, which: usize) -> isa::Reg {
        let into = scratch(reg, which);
        if reg == Reg::ZERO {
            self.line(format!("li {into}, 0"));
        } else {
            self.restore(into, reg);
        }
        into
    }

    fn restore(&mut self, into: isa::Reg, reg: Reg) {
        self.on_frame(if reg.class() == Class::Int { "ld" } else { "fld" }, into, self.home(reg));
    }

    fn save(&mut self, from: isa::Reg, reg: Reg) {
        self.on_frame(if reg.class() == Class::Int { "sd" } else { "fsd" }, from, self.home(reg));
    }

    fn restore_all(&mut self, regs: RegSet) {
        regs.iter().for_each(|reg| self.restore(isa::Reg::from_index(reg.index()), reg));
    }

    fn save_all(&mut self, regs: RegSet) {
        regs.iter().for_each(|reg| self.save(isa::Reg::from_index(reg.index()), reg));
    }

    fn on_frame(&mut self, mnemonic: &str, reg: isa::Reg, offset: i64) {
        if Op::Ld.accepts_imm(offset) {
            return self.line(format!("{mnemonic} {reg}, {offset}(sp)"));
        }
        self.add_offset(isa::Reg::SP, offset);
        self.line(format!("{mnemonic} {reg}, 0({ADDRESS})"));
    }

    fn home(&self, reg: Reg) -> i64 {
        self.registers + 8 * reg.index() as i64
    }

    fn name(&self, symbol: SymbolId) -> &'a str {
        &self.program.module.symbols[symbol].name
    }

    fn label(&self, block: BlockId) -> String {
        format!(".Lnaive.{}.{block}", self.function.symbol)
    }

    fn jump(&mut self, target: BlockId) {
        self.line(format!("j {}", self.label(target)));
    }

    fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{line}").expect("a String takes any text");
    }
}

fn scratch(reg: Reg, which: usize) -> isa::Reg {
    match reg.class() {
        Class::Int => [isa::Reg::T0, isa::Reg::T1][which],
        Class::Float => [isa::Reg::FT0, isa::Reg::FT1][which],
    }
}
