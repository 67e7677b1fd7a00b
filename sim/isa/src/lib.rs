//! The RV64 instruction table of phasefuzz: RV64GC with Zba, Zbb, Zbs and Zicond.
//!
//! One row for each [`Op`] gives its mnemonic, encoding, operands and kind. The assembler, the
//! compiler and the simulator all derive what they know from that row, and [`eval`] gives the
//! simulator and the constant folder the same arithmetic.

mod compressed;
mod constant;
mod display;
mod encoding;
pub mod eval;
mod format;
mod inst;
mod issue;
mod op;
mod pipeline;
mod reg;
mod shortcut;
mod table;

pub use constant::{load_immediate, split_offset};
pub use encoding::{decode, encoded_len};
pub use format::{Format, Operand};
pub use inst::{Csr, Inst, Rounding};
pub use issue::IssueSlots;
pub use op::{Access, Extension, Kind};
pub use pipeline::{Cache, Core, InvalidCore, Latencies, Predictor, Units};
pub use reg::{Reg, RegClass};
pub use shortcut::decode_common;
pub use table::Op;
