//! A program that is ready to run, in the simulator or outside it.

use std::sync::Arc;

use phasefuzz_asm::Image;
use phasefuzz_machine::Executable;

use crate::outside::Elsewhere;

/// What a subject builds.
#[derive(Clone, Debug)]
pub enum Runnable {
    /// Our own code, with each function at an address that does not depend on the others.
    Decoded(Executable),
    /// Anyone's code as a linker laid it out, which may need what the simulator lacks.
    Linked(Arc<Image>),
    /// Code that the user's commands run.
    Elsewhere(Elsewhere),
}

impl Runnable {
    /// The program for the simulator, unless it runs elsewhere.
    pub fn executable(&self) -> Option<Executable> {
        match self {
            Runnable::Decoded(executable) => Some(executable.clone()),
            Runnable::Linked(image) => Some(Executable::from(&**image)),
            Runnable::Elsewhere(_) => None,
        }
    }

    /// The instructions in a program that we assembled. An ELF file has its library mixed in.
    pub fn assembled_size(&self) -> Option<u64> {
        let Runnable::Linked(image) = self else { return None };
        let code = image.segments.iter().filter(|segment| segment.executable);
        (!image.origins.is_empty()).then(|| code.map(|segment| segment.size / 4).sum())
    }
}

impl From<Image> for Runnable {
    fn from(image: Image) -> Runnable {
        Runnable::Linked(Arc::new(image))
    }
}
