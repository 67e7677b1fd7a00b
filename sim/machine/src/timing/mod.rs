//! A model of the time that a run would take on an in-order core.
//!
//! It watches the instructions go by, in the order executed, and gives each the first cycle in which
//! it has been fetched, its operands are ready and a unit is free. It is a model: no silicon has
//! been measured against it.

mod cache;
mod predictor;

use phasefuzz_isa::{Core, IssueSlots, Kind, Reg};
use phasefuzz_libc::Function;

use self::cache::Lines;
use self::predictor::Guesser;
use crate::{Observer, Registers, Retired, library_function_at};

/// What the model has counted. The cycles are the sum of `issuing`, `library` and the stalls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The cycles up to and including the one in which the last instruction started.
    pub cycles: u64,
    /// The cycles in which an instruction started.
    pub issuing: u64,
    /// The cycles in library calls: one for each instruction that they are charged.
    pub library: u64,
    /// The cycles in which nothing started.
    pub stalls: Stalls,
    /// Conditional branches and jumps.
    pub branches: u64,
    /// Those that were guessed wrongly.
    pub mispredicted: u64,
    /// Lines fetched into the instruction cache.
    pub instruction_misses: u64,
    /// Lines fetched into the data cache.
    pub data_misses: u64,
    /// All accesses to memory.
    pub memory: Traffic,
    /// The accesses to the stack.
    pub stack: Traffic,
}

/// Idle cycles by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stalls {
    /// Waiting for the result of a load.
    pub load_use: u64,
    /// Waiting for any other result.
    pub dependency: u64,
    /// Waiting for a divider.
    pub divider: u64,
    /// Recovering from a wrong guess.
    pub misprediction: u64,
    /// Waiting for a line of instructions.
    pub instruction_cache: u64,
    /// Waiting for a line of data.
    pub data_cache: u64,
}

impl Stalls {
    /// Each cause in words, with its cycles.
    pub fn by_cause(&self) -> [(&'static str, u64); 6] {
        [
            ("load to use", self.load_use),
            ("other dependency", self.dependency),
            ("busy divider", self.divider),
            ("wrong guess", self.misprediction),
            ("instruction cache", self.instruction_cache),
            ("data cache", self.data_cache),
        ]
    }
}

/// Counts of accesses. An atomic one counts as a store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Loads.
    pub loads: u64,
    /// Stores.
    pub stores: u64,
}

impl Traffic {
    fn count(&mut self, kind: Kind) {
        *(if kind == Kind::Load { &mut self.loads } else { &mut self.stores }) += 1;
    }
}

/// The observer that counts cycles. Make a new one for each run: it starts with cold caches.
pub struct Timing {
    core: Core,
    slots: IssueSlots,
    instructions: Lines,
    data: Lines,
    guesser: Guesser,
    /// The cycle from which each register can be read.
    ready: [u64; Reg::COUNT],
    /// The registers that a load wrote last.
    loaded: u64,
    /// The line that the current group of instructions was fetched from, unless a jump ended it.
    fetching: Option<u64>,
    /// The first cycle in which nothing has started and that no stall accounts for.
    horizon: u64,
    /// The stack lies between `sp` and the highest value that it has had.
    stack_top: u64,
    statistics: Statistics,
}

impl Timing {
    /// A model of `core`, which [`Core::validate`] accepts.
    pub fn new(core: &Core) -> Timing {
        Timing {
            core: *core,
            slots: IssueSlots::default(),
            instructions: Lines::new(&core.instruction_cache),
            data: Lines::new(&core.data_cache),
            guesser: Guesser::new(&core.predictor),
            ready: [0; Reg::COUNT],
            loaded: 0,
            fetching: None,
            horizon: 0,
            stack_top: 0,
            statistics: Statistics::default(),
        }
    }

    /// The counts so far.
    pub fn statistics(&self) -> Statistics {
        Statistics { cycles: self.horizon, ..self.statistics }
    }

    /// Holds the whole core for `cycles`, and gives them back for the caller to put down to a cause.
    fn stall(&mut self, cycles: u64) -> u64 {
        self.horizon += cycles;
        self.fetching = None;
        cycles
    }

    /// The first cycle in which the instruction at `address` is there. Instructions start together
    /// only if they were fetched together: from one line, with no jump or stall between them.
    fn fetch(&mut self, address: u64) -> u64 {
        let line = self.instructions.line_of(address);
        if self.fetching == Some(line) {
            return self.slots.cycle();
        }
        if !self.instructions.touch(line) {
            self.statistics.instruction_misses += 1;
            let penalty = self.core.instruction_cache.miss_penalty;
            self.statistics.stalls.instruction_cache += self.stall(penalty.into());
        }
        self.fetching = Some(line);
        self.horizon
    }

    fn issue(&mut self, retired: &Retired) {
        let inst = &retired.inst;
        let fetched = self.fetch(retired.address);
        let (mut operands_ready, mut latest) = (0, Reg::ZERO);
        for (source, class) in
            [inst.rs1, inst.rs2, inst.rs3].into_iter().zip(inst.op.source_classes())
        {
            if class.is_some() && self.ready[source.index()] > operands_ready {
                (operands_ready, latest) = (self.ready[source.index()], source);
            }
        }
        let cycle = self.slots.issue(&self.core, inst.op, fetched.max(operands_ready));
        if let Some(idle) = cycle.checked_sub(self.horizon) {
            let stalls = &mut self.statistics.stalls;
            *(match cycle == operands_ready {
                true if self.loaded & latest.bit() != 0 => &mut stalls.load_use,
                true => &mut stalls.dependency,
                false => &mut stalls.divider,
            }) += idle;
            self.statistics.issuing += 1;
            self.horizon = cycle + 1;
        }
        if inst.rd != Reg::ZERO {
            self.ready[inst.rd.index()] = cycle + u64::from(self.core.latency(inst.op));
            self.loaded &= !inst.rd.bit();
            self.loaded |= if retired.accessed.is_some() { inst.rd.bit() } else { 0 };
        }
    }

    fn access(&mut self, retired: &Retired, address: u64, sp: u64) {
        let op = retired.inst.op;
        self.statistics.memory.count(op.kind());
        if (sp..self.stack_top).contains(&address) {
            self.statistics.stack.count(op.kind());
        }
        let last = address + op.access().map_or(0, |access| u64::from(access.bytes) - 1);
        for line in self.data.line_of(address)..=self.data.line_of(last) {
            if !self.data.touch(line) {
                let penalty = self.core.data_cache.miss_penalty.into();
                self.statistics.data_misses += 1;
                self.statistics.stalls.data_cache += self.stall(penalty);
                if retired.inst.rd != Reg::ZERO {
                    self.ready[retired.inst.rd.index()] += penalty;
                }
            }
        }
    }

    fn branch(&mut self, retired: &Retired) {
        self.statistics.branches += 1;
        if !self.guesser.guesses(retired) {
            self.statistics.mispredicted += 1;
            self.statistics.stalls.misprediction += self.stall(self.core.predictor.penalty.into());
        }
        if retired.next != retired.following {
            self.fetching = None;
        }
        if library_function_at(retired.next).is_some() {
            self.guesser.pop_return();
        }
    }
}

impl Observer for Timing {
    fn before(&mut self, _: u64, registers: &Registers) {
        self.stack_top = self.stack_top.max(registers[Reg::SP]);
    }

    fn after(&mut self, retired: &Retired, registers: &Registers) {
        self.issue(retired);
        if let Some(address) = retired.accessed {
            self.access(retired, address, registers[Reg::SP]);
        } else if matches!(retired.inst.op.kind(), Kind::Branch | Kind::Jump) {
            self.branch(retired);
        }
    }

    fn charged(&mut self, _: Function, cost: u64) {
        self.statistics.library += self.stall(cost);
    }
}
