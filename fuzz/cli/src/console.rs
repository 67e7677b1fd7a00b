//! This process's three streams, lent to a simulated program.

use std::cell::OnceCell;
use std::io::{self, BufWriter, IsTerminal, Read, StdoutLock, Write};

use phasefuzz_harness::files::MAX_FILE_BYTES;
use phasefuzz_harness::machine::{Console, Stream};

pub struct Streams {
    /// Read only when the program asks, so that one which never does is not kept waiting.
    input: OnceCell<io::Result<Vec<u8>>>,
    stdout: BufWriter<StdoutLock<'static>>,
    is_watched: bool,
    write_error: Option<io::Error>,
}

impl Streams {
    pub fn new() -> Streams {
        let stdout = io::stdout().lock();
        let is_watched = stdout.is_terminal();
        Streams {
            input: OnceCell::new(),
            stdout: BufWriter::new(stdout),
            is_watched,
            write_error: None,
        }
    }

    /// Flushes the output, and gives the first error of any stream.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.write_error.map_or_else(|| self.stdout.flush(), Err)?;
        match self.input.into_inner() {
            Some(Err(cause)) => anyhow::bail!("cannot read standard input: {cause}"),
            _ => Ok(()),
        }
    }

    fn try_write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if stream == Stream::Stderr {
            self.stdout.flush()?;
            return io::stderr().write_all(bytes);
        }
        self.stdout.write_all(bytes)?;
        if self.is_watched { self.stdout.flush() } else { Ok(()) }
    }
}

impl Console for Streams {
    fn stdin(&self) -> &[u8] {
        self.input.get_or_init(read_input).as_deref().unwrap_or_default()
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> bool {
        if self.write_error.is_none() {
            self.write_error = self.try_write(stream, bytes).err();
        }
        self.write_error.is_none() && !matches!(self.input.get(), Some(Err(_)))
    }
}

fn read_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 {
        0..=MAX_FILE_BYTES => Ok(bytes),
        _ => Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20))),
    }
}
