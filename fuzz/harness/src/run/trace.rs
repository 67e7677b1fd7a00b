//! A line for each instruction executed.

use std::fmt::Write as _;
use std::io::{self, Write};

use phasefuzz_asm::Image;
use phasefuzz_isa::{Kind, Reg};
use phasefuzz_machine::{Observer, Registers, Retired};

use super::Place;

/// Writes each instruction with its address, its effect and its place.
pub struct Trace<'a, W> {
    image: &'a Image,
    out: W,
    error: Option<io::Error>,
}

impl<'a, W: Write> Trace<'a, W> {
    /// Traces a run of `image` to `out`.
    pub fn new(image: &'a Image, out: W) -> Self {
        Trace { image, out, error: None }
    }

    /// The error that cut the trace short, if one did.
    pub fn finish(mut self) -> io::Result<()> {
        self.error.map_or_else(|| self.out.flush(), Err)
    }
}

impl<W: Write> Observer for Trace<'_, W> {
    fn after(&mut self, retired: &Retired, registers: &Registers) {
        let Retired { address, inst, accessed, .. } = *retired;
        let mut effect = String::new();
        let described = match (inst.op.kind(), accessed) {
            (Kind::Store, Some(to)) => write!(effect, "[{to:#x}] = {:#x}", registers[inst.rs2]),
            _ if inst.rd != Reg::ZERO => write!(effect, "{} = {:#x}", inst.rd, registers[inst.rd]),
            _ => Ok(()),
        };
        described.expect("writing to a string");
        let (inst, place) = (inst.to_string(), Place { image: self.image, address });
        self.error = writeln!(self.out, "{address:8x}  {inst:<28}{effect:<34}{place}").err();
    }

    fn has_failed(&self) -> bool {
        self.error.is_some()
    }
}
