//! Finalize: the least that turns valid IR into machine code.
//!
//! It always runs last, so every prefix of every order can run. It gives homes to the virtual
//! registers left, lays out the frame, saves what the caller expects back, and splits what does
//! not fit an instruction. It does not optimise, or it would take credit from the passes.

mod code;
mod frame;
mod relax;
mod reserve;
mod select;

pub use code::MachineFunction;
pub(crate) use code::{Item, constant_length};
pub(crate) use frame::{framed_region, needs_frame, touches_frame};
pub(crate) use select::may_need_scratch;

use crate::fault::{Fault, Faults};
use crate::ir::{Function, RegSet};

/// Why a function has no machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FinalizeError {
    /// Its locals and temporaries are too many.
    #[error("a function's frame is larger than the limit of 1 GiB")]
    FrameTooLarge,
    /// It has a frame that is laid out, and uses every register that it may clobber.
    #[error("a function with a fixed frame needs a scratch register, and has none to spare")]
    NoScratch,
}

const fn fault(name: &'static str, summary: &'static str) -> Fault {
    Fault { name, summary, site: "finalize", rule: None }
}

const OFFSET_CARRY: &Fault =
    &fault("finalize-offset-carry", "does not carry into the upper part of a large offset");
const FAR_BRANCH: &Fault =
    &fault("finalize-far-branch", "does not invert a branch that it turns into a skip over a jump");
const ARGUMENT_OVERLAP: &Fault =
    &fault("finalize-argument-overlap", "lets the last outgoing stack argument overlap a slot");
const FLOAT_SAVES: &Fault =
    &fault("finalize-float-saves", "does not save callee-saved float registers");

pub(crate) const FAULTS: &[&Fault] = &[OFFSET_CARRY, FAR_BRANCH, ARGUMENT_OVERLAP, FLOAT_SAVES];

/// Turns a verified function into machine code.
pub fn finalize(function: &Function, faults: &Faults) -> Result<MachineFunction, FinalizeError> {
    let (function, reserve) = reserve::reserve(function);
    let select_saving = |carriers| {
        let frame = frame::Layout::new(&function, reserve.scratch, carriers, faults)?;
        select::select(&function, &frame, reserve, faults)
    };
    // Which carriers are written shows only afterwards, and they seldom have to be saved.
    let (mut code, carriers) = select_saving(RegSet::EMPTY)?;
    if !(carriers - function.clobbers).is_empty() {
        code = select_saving(carriers)?.0;
    }
    relax::relax(&mut code, reserve.scratch, faults)?;
    Ok(code)
}
