//! A description of an in-order core, which the timing model and the scheduler both read.

use serde::{Deserialize, Serialize};

use crate::{Kind, Op};

/// An in-order core. In a file, whatever is left out is as in [`Core::DEFAULT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Core {
    /// The most instructions that start in one cycle.
    pub issue_width: u8,
    /// The most of each sort that start in one cycle.
    pub units: Units,
    /// The cycles from the start of an instruction to the first use of its result.
    pub latency: Latencies,
    /// How branches are guessed.
    pub predictor: Predictor,
    /// The cache that instructions are fetched through, one line in a cycle.
    pub instruction_cache: Cache,
    /// The cache that loads and stores go through.
    pub data_cache: Cache,
}

/// The number of each execution unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Units {
    /// For one-step integer arithmetic and system instructions.
    pub alu: u8,
    /// For integer multiplication and division.
    pub multiply: u8,
    /// For loads, stores and atomics.
    pub memory: u8,
    /// For all floating-point operations.
    pub float: u8,
    /// For branches and jumps.
    pub branch: u8,
}

/// Latencies in cycles. Anything else takes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Latencies {
    /// Of [`Kind::Alu`].
    pub alu: u8,
    /// Of [`Kind::Multiply`].
    pub multiply: u8,
    /// Of [`Kind::Divide`]. The next such division waits as long.
    pub divide: u8,
    /// Of [`Kind::Load`] and [`Kind::Atomic`], when the cache has the line.
    pub load: u8,
    /// Of [`Kind::Float`].
    pub float: u8,
    /// Of [`Kind::FloatDivide`]. The next such division waits as long.
    pub float_divide: u8,
    /// Of [`Kind::FloatMove`].
    pub float_move: u8,
}

/// A table of two-bit counters, a table of last targets and a stack of return addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Predictor {
    /// The entries in each table, a power of two.
    pub entries: u32,
    /// How many of the latest branch outcomes are mixed into a counter's index.
    pub history: u8,
    /// The depth of the stack.
    pub return_stack: u8,
    /// The cycles lost to a wrong guess.
    pub penalty: u8,
}

/// A set-associative cache that evicts the least recently used line, and stalls the core on a miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cache {
    /// The capacity in bytes: `ways * line` times a power of two.
    pub size: u32,
    /// The lines in a set.
    pub ways: u8,
    /// The bytes in a line, a power of two.
    pub line: u32,
    /// The cycles lost to a miss.
    pub miss_penalty: u16,
}

macro_rules! defaults {
    ($($ty:ident = $value:expr;)*) => {
        $(impl Default for $ty {
            fn default() -> $ty {
                $value
            }
        })*
    };
}

defaults! {
    Core = Core::DEFAULT;
    Units = Core::DEFAULT.units;
    Latencies = Core::DEFAULT.latency;
    Predictor = Core::DEFAULT.predictor;
    Cache = Core::DEFAULT.data_cache;
}

/// A description that no core could have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` must be {rule}")]
pub struct InvalidCore {
    key: String,
    rule: &'static str,
}

fn require(holds: bool, key: &str, rule: &'static str) -> Result<(), InvalidCore> {
    if holds { Ok(()) } else { Err(InvalidCore { key: key.into(), rule }) }
}

impl Core {
    /// A small dual-issue core.
    pub const DEFAULT: Core = {
        let cache = Cache { size: 32 << 10, ways: 4, line: 64, miss_penalty: 20 };
        Core {
            issue_width: 2,
            units: Units { alu: 2, multiply: 1, memory: 1, float: 1, branch: 1 },
            latency: Latencies {
                alu: 1,
                multiply: 3,
                divide: 20,
                load: 3,
                float: 5,
                float_divide: 20,
                float_move: 2,
            },
            predictor: Predictor { entries: 4096, history: 6, return_stack: 16, penalty: 5 },
            instruction_cache: cache,
            data_cache: cache,
        }
    };

    /// The cycles from the start of `op` to the first use of its result.
    #[inline]
    pub const fn latency(&self, op: Op) -> u8 {
        match op.kind() {
            Kind::Alu => self.latency.alu,
            Kind::Multiply => self.latency.multiply,
            Kind::Divide => self.latency.divide,
            Kind::Load | Kind::Atomic => self.latency.load,
            Kind::Float => self.latency.float,
            Kind::FloatDivide => self.latency.float_divide,
            Kind::FloatMove => self.latency.float_move,
            Kind::Store | Kind::Branch | Kind::Jump | Kind::System => 1,
        }
    }

    /// Checks a description that came from outside. Everything else assumes that this holds.
    pub fn validate(&self) -> Result<(), InvalidCore> {
        let Core { units, latency, predictor, .. } = self;
        let counts = [
            ("issue_width", self.issue_width),
            ("units.alu", units.alu),
            ("units.multiply", units.multiply),
            ("units.memory", units.memory),
            ("units.float", units.float),
            ("units.branch", units.branch),
            ("latency.alu", latency.alu),
            ("latency.multiply", latency.multiply),
            ("latency.divide", latency.divide),
            ("latency.load", latency.load),
            ("latency.float", latency.float),
            ("latency.float_divide", latency.float_divide),
            ("latency.float_move", latency.float_move),
        ];
        counts.iter().try_for_each(|&(key, count)| require(count > 0, key, "at least 1"))?;
        let entries_fit = predictor.entries.is_power_of_two() && predictor.entries <= 1 << 20;
        require(entries_fit, "predictor.entries", "a power of two up to 1048576")?;
        require(predictor.history <= 20, "predictor.history", "at most 20")?;
        self.instruction_cache.validate("instruction_cache")?;
        self.data_cache.validate("data_cache")
    }
}

impl Cache {
    fn validate(&self, name: &str) -> Result<(), InvalidCore> {
        let line_fits = self.line.is_power_of_two() && (8..=4096).contains(&self.line);
        require(line_fits, &format!("{name}.line"), "a power of two from 8 to 4096")?;
        require(self.ways > 0, &format!("{name}.ways"), "at least 1")?;
        let set = self.line * u32::from(self.ways);
        require(
            self.size.is_multiple_of(set)
                && (self.size / set).is_power_of_two()
                && self.size <= 64 << 20,
            &format!("{name}.size"),
            "`ways * line` times a power of two, up to 64 MiB",
        )
    }
}
