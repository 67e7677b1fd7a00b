//! Takes back what `ipra` arranged, for code that goes to someone who knows only the ABI.

use std::sync::Arc;

use super::{PassError, Settings, Step, mem2reg};
use crate::fault::Faults;
use crate::ir::{Call, Program, RegSet};

/// The program with every call free to destroy what the ABI lets it. A lifted file is left as it came.
pub fn with_plain_abi(program: &Program) -> Result<Program, PassError> {
    let mut program = program.clone();
    let is_narrowed = |clobbers: RegSet| !(RegSet::CALLER_SAVED - clobbers).is_empty();
    for function in program.functions.iter_mut().filter(|_| program.module.verbatim.is_none()) {
        if function.calls().any(|call: &Call| is_narrowed(call.clobbers)) {
            let faults = Faults::NONE;
            let applied = Step::new(&mem2reg::PASS).run_on_function(
                function,
                &program.module,
                Settings::new(&faults),
            )?;
            *function = applied.changed.map_or_else(|| function.clone(), Arc::new);
            Arc::make_mut(function).visit_calls_mut(|call| call.clobbers |= RegSet::CALLER_SAVED);
        }
        if is_narrowed(function.clobbers) {
            Arc::make_mut(function).clobbers = RegSet::CALLER_SAVED;
        }
    }
    Ok(program)
}
