//! The one intermediate representation: RV64 instructions in basic blocks.
//!
//! Every pass reads and writes this form, so every order of passes is legal. It differs from
//! machine code in what [`finalize`](crate::finalize) settles: registers may be virtual, and
//! symbols, frame slots and stack arguments have no addresses yet.

mod canonical;
mod edit;
mod effects;
mod fingerprint;
mod function;
mod inst;
mod memory;
mod module;
mod operands;
mod parse;
mod print;
mod reg;
mod signature;
mod terminator;
mod verbatim;

use std::sync::Arc;

pub(crate) use edit::{Edits, Point};
pub use effects::{Effects, Reach};
pub use fingerprint::Fingerprint;
pub use function::{Block, BlockId, Frame, Function, Slot, SlotId, SlotRole};
pub use inst::{Call, Callee, Inst, Kind, Origin, Overflow};
pub use memory::{Access, Address, Base, Field, Object, ScalarType};
pub use module::{Data, Definition, Linkage, Module, Relocation, Symbol, SymbolId};
pub(crate) use operands::Operands;
pub use parse::ParseError;
pub use print::InModule;
pub use reg::{Class, Reg, RegSet};
pub use signature::{Passed, Signature};
pub use terminator::{Case, Terminator};
pub use verbatim::{Piece, Verbatim};

/// A whole program. Its parts are shared, so that a variant which differs in one function is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// The symbols and data.
    pub module: Arc<Module>,
    /// The function bodies, in the order of their symbols.
    pub functions: Vec<Arc<Function>>,
}
