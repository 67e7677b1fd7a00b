//! The type checker.

use crate::{Diagnostic, Loc, Std, syntax, typed};

/// Checks the files of one program and links them.
pub fn check(_units: &[syntax::Unit], _std: Std) -> Result<typed::Program, Diagnostic> {
    Err(Diagnostic::new(Loc::NONE, "the type checker is not written yet"))
}
