//! Printing the registers whenever a run reaches a line.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use phasefuzz_asm::{Image, Line, Origin};
use phasefuzz_isa::{Reg, RegClass, eval};
use phasefuzz_machine::{Observer, Registers};
use rustc_hash::FxHashSet;

use super::Place;

/// A line of C or of assembly, written `FILE:LINE`. The last parts of the file's path are enough.
#[derive(Clone, Debug)]
pub struct Breakpoint {
    file: PathBuf,
    line: u32,
}

impl FromStr for Breakpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, line) = parts.ok_or("write it as FILE:LINE")?;
        Ok(Breakpoint { file: file.trim_start_matches("./").into(), line })
    }
}

impl Breakpoint {
    /// Where each stretch of this line's instructions starts.
    fn addresses(&self, image: &Image) -> Vec<u64> {
        let is_line = |line: Line| {
            line.number == self.line && Path::new(image.file_name(line)).ends_with(&self.file)
        };
        let is_here =
            |origin: &Origin| is_line(origin.assembly) || origin.source.is_some_and(is_line);
        let stretches = image.origins.chunk_by(|a, b| is_here(a) == is_here(b));
        stretches
            .map(|stretch| &stretch[0])
            .filter(|&first| is_here(first))
            .map(|first| first.address)
            .collect()
    }
}

/// A breakpoint that could never be reached.
#[derive(Debug, thiserror::Error)]
#[error("no instruction comes from {}:{}", .0.file.display(), .0.line)]
pub struct NoSuchLine(Breakpoint);

/// Writes the registers before the first instruction of each breakpoint's line, and goes on.
pub struct Breakpoints<'a, W> {
    image: &'a Image,
    addresses: FxHashSet<u64>,
    out: W,
    error: Option<io::Error>,
}

impl<'a, W: Write> Breakpoints<'a, W> {
    /// Watches a run of `image`.
    pub fn new(image: &'a Image, breakpoints: &[Breakpoint], out: W) -> Result<Self, NoSuchLine> {
        let mut addresses = FxHashSet::default();
        for breakpoint in breakpoints {
            match breakpoint.addresses(image) {
                found if found.is_empty() => return Err(NoSuchLine(breakpoint.clone())),
                found => addresses.extend(found),
            }
        }
        Ok(Breakpoints { image, addresses, out, error: None })
    }

    /// The error that cut the output short, if one did.
    pub fn finish(mut self) -> io::Result<()> {
        self.error.map_or_else(|| self.out.flush(), Err)
    }

    fn report(&mut self, address: u64, registers: &Registers) -> io::Result<()> {
        writeln!(self.out, "break in {}", Place { image: self.image, address })?;
        for register in Reg::in_mask(u64::MAX) {
            let value = match (register.class(), registers[register]) {
                (RegClass::Int, bits) => format!("{bits:#x}"),
                (RegClass::Float, bits) => match eval::unbox_f32(bits) {
                    single if single.is_nan() => format!("{:?}", f64::from_bits(bits)),
                    single => format!("{single:?}f"),
                },
            };
            match register.number() % 4 {
                3 => writeln!(self.out, "{register:>6} {value}")?,
                _ => write!(self.out, "{register:>6} {value:<24}")?,
            }
        }
        Ok(())
    }
}

impl<W: Write> Observer for Breakpoints<'_, W> {
    fn before(&mut self, address: u64, registers: &Registers) {
        if self.addresses.contains(&address) {
            self.error = self.report(address, registers).err();
        }
    }

    fn has_failed(&self) -> bool {
        self.error.is_some()
    }
}
