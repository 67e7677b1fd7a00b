//! This process's three streams, lent to a simulated program.

use std::fs::File;
use std::io::{self, BufRead, BufWriter, IsTerminal, StdoutLock, Write};
use std::os::fd::AsFd;

use phasefuzz_harness::files::MAX_FILE_BYTES;
use phasefuzz_harness::machine::{Console, Stream};

pub struct Streams {
    input: Input,
    stdout: BufWriter<StdoutLock<'static>>,
    is_watched: bool,
    write_error: Option<io::Error>,
}

/// Standard input, read only as the program asks for it, so that the program can hold a dialogue.
#[derive(Default)]
struct Input {
    arrived: Vec<u8>,
    /// How the input ended, once it has.
    end: Option<io::Result<()>>,
}

impl Streams {
    pub fn new() -> Streams {
        let stdout = io::stdout().lock();
        let is_watched = stdout.is_terminal();
        Streams {
            input: Input::default(),
            stdout: BufWriter::new(stdout),
            is_watched,
            write_error: None,
        }
    }

    /// Waits for the end of standard input.
    pub fn whole_input(&mut self) -> &[u8] {
        self.input.wait_for(usize::MAX);
        &self.input.arrived
    }

    /// Flushes the output, and gives the first error of any stream.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.write_error.map_or_else(|| self.stdout.flush(), Err)?;
        match self.input.end {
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
    fn stdin(&mut self, position: usize) -> &[u8] {
        if self.input.lacks(position) {
            // Whoever is to answer has to see the question first.
            self.write_error = self.write_error.take().or_else(|| self.stdout.flush().err());
            // As under Linux, a `read` of a file gets all that it asks for.
            self.input.wait_for(if is_input_a_file() { usize::MAX } else { position });
        }
        self.input.arrived.get(position..).unwrap_or_default()
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> bool {
        if self.write_error.is_none() {
            self.write_error = self.try_write(stream, bytes).err();
        }
        self.write_error.is_none() && !matches!(self.input.end, Some(Err(_)))
    }
}

impl Input {
    /// Whether the byte at `position` may be still to come.
    fn lacks(&self, position: usize) -> bool {
        self.end.is_none() && position >= self.arrived.len()
    }

    fn wait_for(&mut self, position: usize) {
        while self.lacks(position) {
            self.end = match self.read_some() {
                Ok(0) => Some(Ok(())),
                Ok(_) => None,
                Err(cause) => Some(Err(cause)),
            };
        }
    }

    fn read_some(&mut self) -> io::Result<usize> {
        let mut stdin = io::stdin().lock();
        let bytes = stdin.fill_buf()?;
        let length = bytes.len();
        if (self.arrived.len() + length) as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
        }
        self.arrived.extend_from_slice(bytes);
        stdin.consume(length);
        Ok(length)
    }
}

fn is_input_a_file() -> bool {
    let descriptor = io::stdin().as_fd().try_clone_to_owned();
    descriptor.and_then(|it| File::from(it).metadata()).is_ok_and(|it| it.is_file())
}
