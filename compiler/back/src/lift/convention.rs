//! Works out which registers the file's functions destroy, and finds those that pass values in
//! registers that the ABI does not. GCC's `-fipa-ra` keeps values in temporaries over calls.

use phasefuzz_asm::parse::{Expr, Instruction, Name};
use phasefuzz_isa::{self as isa, Csr, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::outline::{Content, Outline, Referrer, SourceFunction};
use super::{Obstacle, Symbols};
use crate::analysis::{Cfg, Liveness};
use crate::ir::{
    Address, Base, BlockId, Callee, Frame, Function, Kind, Passed, Reg, RegSet, Signature,
};

/// Nothing says which of these carry a value, so all are taken to.
pub(super) const SIGNATURE: Signature = Signature {
    arguments: Passed { ints: 8, floats: 8, words: 0 },
    results: Passed { ints: 2, floats: 2, words: 0 },
    stack_bytes: 0,
    variadic: false,
};

/// `t2` to `t6`: temporaries that no pass brings into a function whose frame is laid out.
pub(super) const SCRATCH: RegSet = RegSet(0xf000_0080);

pub(super) struct Conventions<'a> {
    /// For each function of the file whose code is all known, the registers that it may write.
    written: FxHashMap<&'a str, RegSet>,
    /// Whether anything may change the rounding mode or look at the exception flags.
    pub(super) uses_float_environment: bool,
}

/// Where an instruction takes control out of its function, if it does: to a name, or to anywhere.
fn leaves_for<'a>(
    instruction: &Instruction<'a>,
    labels: &FxHashSet<&str>,
) -> Option<Option<&'a str>> {
    match instruction {
        Instruction::Plain(inst) if inst.op == Op::Ecall => Some(None),
        Instruction::Plain(inst) => (inst.op == Op::Jalr
            && (inst.rd, inst.rs1) != (isa::Reg::ZERO, isa::Reg::RA))
            .then_some(None),
        Instruction::PcRelative(inst, target) | Instruction::Symbolic(inst, _, target)
            if matches!(inst.op.kind(), isa::Kind::Jump | isa::Kind::Branch) =>
        {
            match target {
                Expr::Symbol(Name::Plain(name)) => (!labels.contains(name)).then_some(Some(name)),
                _ => Some(None),
            }
        }
        _ => None,
    }
}

/// The registers that an instruction writes, and those that it names at all.
fn registers(instruction: &Instruction) -> (RegSet, RegSet) {
    let set = |regs: &[isa::Reg]| regs.iter().map(|&reg| Reg::from(reg)).collect::<RegSet>();
    match *instruction {
        Instruction::LoadImmediate(rd, _) => (set(&[rd]), set(&[rd])),
        Instruction::PcRelative(inst, _) => {
            (set(&[inst.rd, inst.rs1]), set(&[inst.rd, inst.rs1, inst.rs2]))
        }
        Instruction::Plain(inst) | Instruction::Symbolic(inst, ..) => {
            (set(&[inst.rd]), set(&[inst.rd, inst.rs1, inst.rs2, inst.rs3]))
        }
    }
}

/// The comparison that `code` starts with, between `frflags` and `fsflags`. That is how compilers
/// write one that raises no exception, which matters only to a program that reads the flags.
pub(super) fn quiet_comparison<'a>(code: &[&'a Content]) -> Option<&'a isa::Inst> {
    let plain = |at: usize| match code.get(at)? {
        Content::Instruction(Instruction::Plain(inst)) => Some(inst),
        _ => None,
    };
    let on_flags = |op, rd, rs| isa::Inst::immediate(op, rd, rs, Csr::Fflags as i32);
    let (read, zero) = (plain(0).filter(|read| read.op == Op::Csrrs)?, isa::Reg::ZERO);
    let is_bracket = *read == on_flags(Op::Csrrs, read.rd, zero)
        && *plain(2)? == on_flags(Op::Csrrw, zero, read.rd);
    plain(1).filter(|it| {
        is_bracket && it.rd != read.rd && matches!(it.op, Op::FltS | Op::FltD | Op::FleS | Op::FleD)
    })
}

/// Whether a function changes the rounding mode or reads the exception flags.
fn uses_float_registers(function: &SourceFunction) -> bool {
    let code: Vec<&Content> = function.code().collect();
    let is_use = |instruction: &&Instruction| {
        let registers = [Csr::Frm, Csr::Fcsr, Csr::Fflags].map(|csr| csr as i32);
        matches!(instruction, Instruction::Plain(inst)
            if inst.op.extension() == isa::Extension::Zicsr && registers.contains(&inst.imm))
    };
    function.instructions().filter(is_use).count()
        > 2 * code.windows(3).filter_map(quiet_comparison).count()
}

impl<'a> Conventions<'a> {
    pub(super) fn find(outline: &Outline<'a>) -> Conventions<'a> {
        let instructions = || outline.functions().flat_map(SourceFunction::instructions);
        // Nobody can rely on a register that nobody names, so any function may have it for scratch.
        let unnamed =
            instructions().fold(SCRATCH, |unnamed, instruction| unnamed - registers(instruction).1);
        let mut written = FxHashMap::default();
        let mut callers: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for function in outline.functions().filter(|function| !outline.weak.contains(function.name))
        {
            let labels = function.labels().collect();
            let mut own = SIGNATURE.results.regs() | unnamed;
            for instruction in function.instructions() {
                own |= registers(instruction).0 & RegSet::CALLER_SAVED;
                match leaves_for(instruction, &labels) {
                    Some(Some(callee)) => callers.entry(callee).or_default().push(function.name),
                    Some(None) => own = RegSet::CALLER_SAVED,
                    None => {}
                }
            }
            written.insert(function.name, own);
        }
        let calls_fenv = ["fesetround", "fesetenv", "fetestexcept", "fegetexceptflag"]
            .iter()
            .any(|name| outline.referrers.contains_key(name));
        let mut conventions = Conventions {
            written,
            uses_float_environment: calls_fenv || outline.functions().any(uses_float_registers),
        };
        let mut pending: Vec<&str> = callers.keys().copied().collect();
        while let Some(callee) = pending.pop() {
            let inherited = conventions.clobbers(callee);
            for &caller in callers.get(callee).into_iter().flatten() {
                if let Some(set) = conventions
                    .written
                    .get_mut(caller)
                    .filter(|set| !(inherited - **set).is_empty())
                {
                    *set |= inherited;
                    pending.push(caller);
                }
            }
        }
        conventions
    }

    /// What a call of this name may destroy, besides `ra`.
    pub(super) fn clobbers(&self, name: &str) -> RegSet {
        self.written.get(name).copied().unwrap_or(RegSet::CALLER_SAVED)
    }
}

/// Whether a function takes values where its signature puts none, and whether it expects any from a
/// call that gives none there. The registers in `doubtful` may look live without being so.
pub(super) fn private_uses(function: &Function, doubtful: RegSet) -> (bool, bool) {
    // Saving a register for the caller, or leaving it alone, is not taking a value from it.
    let mut function =
        Function { frame: Frame::Symbolic { prologue: BlockId::ENTRY }, ..function.clone() };
    for block in function.blocks.values_mut() {
        block.insts.retain(|inst| {
            !matches!(inst.kind, Kind::Store { rs, address: Address { base: Base::Reg(Reg::SP), .. }, .. } if RegSet::CALLEE_SAVED.contains(rs))
        });
    }
    let cfg = Cfg::new(&function);
    let liveness = Liveness::new(&function, &cfg);
    let expects = cfg.reverse_postorder().iter().any(|&block| {
        let mut live = liveness.before_terminator(&function, &cfg, block);
        function.blocks[block].insts.iter().rev().any(|inst| {
            let is_private = matches!(inst.kind, Kind::Call(call) if {
                let lost = call.clobbers & RegSet::CALLER_SAVED;
                !(live.physical() & (lost - call.signature.results.regs() - doubtful)).is_empty()
            });
            live.step_over(&inst.kind);
            is_private
        })
    });
    let unpromised = RegSet::ALLOCATABLE - function.signature.arguments.regs() - doubtful;
    (!(liveness.live_in(BlockId::ENTRY).physical() & unpromised).is_empty(), expects)
}

/// Takes back the functions on either side of a call that follows a convention of its own.
pub(super) fn reject_private(
    outline: &Outline,
    bodies: &mut [Result<Body, Obstacle>],
    symbols: &Symbols,
) {
    let mut rejected: FxHashSet<&str> = FxHashSet::default();
    for (source, body) in outline.functions().zip(&*bodies) {
        let Ok(Body { function, .. }) = body else { continue };
        let (takes, expects) = private_uses(function, SIGNATURE.arguments.regs());
        if takes {
            let referrers = outline.referrers.get(source.name).into_iter().flatten();
            rejected.extend(referrers.filter_map(|referrer| {
                if let Referrer::Function(name) = referrer { Some(name) } else { None }
            }));
        }
        if expects {
            let callees = function.calls().filter_map(|call| {
                if let Callee::Direct(symbol) = call.callee { Some(symbol) } else { None }
            });
            rejected.extend(
                callees
                    .map(|symbol| symbols.module.symbols[symbol].name.as_str())
                    .chain([source.name]),
            );
        }
    }
    for (source, body) in outline.functions().zip(bodies) {
        if body.is_ok() && rejected.contains(source.name) {
            *body = Err("a call passes values in registers that the ABI does not use for that");
        }
    }
}
