//! One program on its way through one order, of our passes and the user's, with no cache.

use std::fmt;
use std::sync::Arc;

use phasefuzz_asm::{self as asm, Source};
use phasefuzz_back::Faults;
use phasefuzz_back::emit::{self, SourceLines};
use phasefuzz_back::finalize::FinalizeError;
use phasefuzz_back::ir::Program;
use phasefuzz_back::lift::{Handover, Returned};
use phasefuzz_back::passes::{Order, Settings, Step, Tally};

use super::pass::{Recall, UserPass};
use crate::failure::Failure;
use crate::outside::refusal;
use crate::runnable::Runnable;
use crate::toolchain::{self, CompileError, Unlifted};

/// A step of an order.
#[derive(Clone, Debug)]
pub enum AnyPass {
    /// A built-in pass, with its parameters.
    Ours(Step),
    /// One of the user's.
    Users(UserPass),
}

/// A program, and the assembly that a user's pass returned for it if ours have changed nothing since.
/// Printing the IR would give other instructions, and could hide that pass's mistake.
#[derive(Clone)]
pub struct Draft {
    /// The IR.
    pub program: Program,
    pub(super) as_returned: Option<Arc<str>>,
}

/// Why a step gave no program.
#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    /// Our compiler failed.
    #[error(transparent)]
    Ours(#[from] CompileError),
    /// The user's pass of this name did.
    #[error("the pass `{}` failed: {}", .0, .1.in_full())]
    Users(String, Failure),
}

impl AnyPass {
    /// The name, without parameters.
    pub fn name(&self) -> &str {
        match self {
            AnyPass::Ours(step) => step.pass.name,
            AnyPass::Users(pass) => pass.name(),
        }
    }
}

impl fmt::Display for AnyPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            AnyPass::Ours(step) => step.fmt(f),
            AnyPass::Users(pass) => f.write_str(pass.name()),
        }
    }
}

impl From<Program> for Draft {
    fn from(program: Program) -> Draft {
        Draft { program, as_returned: None }
    }
}

impl Draft {
    /// Runs `pass`, and gives its counts if it is ours. `note` hears of each function that a user's
    /// pass returns and that stays as text.
    pub fn apply(
        &mut self,
        pass: &AnyPass,
        settings: Settings<'_>,
        note: impl FnMut(Unlifted),
    ) -> Result<Option<Tally>, DraftError> {
        let mut counts = None;
        match pass {
            AnyPass::Ours(step) => {
                let (order, keep) = (Order(vec![*step]), |_, tally, _: &_| counts = Some(tally));
                let program = toolchain::run_passes(self.program.clone(), &order, settings, keep)?;
                if program != self.program {
                    *self = program.into();
                }
            }
            AnyPass::Users(pass) => self.apply_users(pass, note)?,
        }
        Ok(counts)
    }

    fn apply_users(
        &mut self,
        pass: &UserPass,
        note: impl FnMut(Unlifted),
    ) -> Result<(), DraftError> {
        let handover = self.handover().map_err(CompileError::from)?;
        let name = format!("<output of {}>", pass.name());
        // It need not be a whole program, so it is not linked.
        let assemble = |text: &[u8]| {
            asm::check(Source { name: &name, text })
                .map_err(|error| refusal(&error, handover.text().as_bytes()))
        };
        let returned = pass.apply(&handover, Recall::Allowed, assemble);
        let returned =
            returned.map_err(|failure| DraftError::Users(pass.name().into(), failure))?;
        if let Some(Returned { text, lifted }) = returned {
            *self = Draft {
                program: toolchain::noting_unlifted(&name, lifted, note),
                as_returned: Some(text),
            };
        }
        Ok(())
    }

    /// What a user's pass would be given.
    pub fn handover(&self) -> Result<Handover, FinalizeError> {
        match &self.as_returned {
            Some(text) => Ok(Handover::again(self.program.clone(), text.clone())),
            None => Handover::new(&self.program),
        }
    }

    /// The instructions that a user's pass returned, if that is what the program is.
    pub(crate) fn returned_size(&self) -> Option<u64> {
        // It need not be a whole program, so whatever it lacks is made up.
        let texts = [self.as_returned.as_deref()?, ".weak main\nmain:"];
        let files = texts.map(|text| Source { name: "", text: text.as_bytes() });
        Runnable::from(asm::link(&files, |_| Some(asm::layout::TEXT.start)).ok()?).assembled_size()
    }

    /// The assembly.
    pub fn assembly(
        &self,
        faults: &Faults,
        lines: SourceLines<'_>,
    ) -> Result<String, FinalizeError> {
        match &self.as_returned {
            Some(text) => Ok(text.to_string()),
            None => emit::assembly(&self.program, faults, lines),
        }
    }
}
