//! Assembly that began as an outside compiler's, and that passes have worked on since.

use super::runner::{ASSEMBLY, Output};
use super::subject::OutsideSubject;
use crate::failure::{Failure, Invocation};
use crate::runnable::Runnable;

impl OutsideSubject {
    /// Links `text`, which was made from `input`, as this compiler's own code is.
    pub(crate) fn load_assembly(&self, text: &[u8], input: &[u8]) -> Result<Runnable, Failure> {
        let code = Output::new(text.into(), ASSEMBLY, Invocation::default());
        self.target.load(&code, input).map_err(|failure| Failure {
            invocation: failure.invocation.filter(|it| !it.line.is_empty()),
            ..failure
        })
    }
}
