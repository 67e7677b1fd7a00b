//! Turning a text into another by someone else's command, and saying how it failed if it did.
//!
//! Nothing is held against a command on one try. One that fails is run again, as is a sample of those
//! that succeed.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use dashmap::{DashMap, DashSet};
use phasefuzz_asm::is_elf;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::consistency::Consistency;
use super::leftovers::{Scratch, stop_abandoned};
use super::process::{self, Ending, Finished};
use super::template::{Template, Values, shell_line};
use crate::failure::{Failure, Invocation, Kind, Stage};
use crate::subject::{Fingerprint, combine};

/// The limit for each command, unless the user gives another.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// One call in this many is made twice.
const REPEAT_PERIOD: u128 = 16;
/// So many lines are kept from each end of a command's standard error, and so much of each.
const STDERR_LINES: usize = 12;
const LINE_CHARS: usize = 240;

/// What compilers and their runtimes print when they fail through no fault of the program.
const CRASH_SIGNS: [&str; 8] = [
    "internal compiler error",
    "PLEASE submit a bug report",
    "Traceback (most recent call last)",
    "panicked at",
    "Assertion ",
    "Exception in thread",
    "Fatal error: exception",
    "Segmentation fault",
];

/// A kind of text that commands read and write.
#[derive(Clone, Copy, Debug)]
pub struct Format<'a> {
    /// The extension of its files, by which many tools go.
    pub suffix: &'a str,
    /// Lines that start with one of these make no difference to the program.
    pub ignored: &'a [&'a str],
}

/// GNU assembly, or the ELF file that a compiler writes in its place.
pub const ASSEMBLY: Format = Format { suffix: "s", ignored: &["#", ".file", ".ident"] };

/// What a command is given, which decides what its refusal means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reads {
    /// C that it has not met before, and may not support.
    NewSource,
    /// Something that it has no reason to refuse.
    Accepted,
    /// Code to assemble and link, which may be invalid.
    Code,
}

/// One use of a command. It reads `{in}` or else standard input, and writes `{out}` or else
/// standard output.
pub struct Call<'a> {
    /// The command.
    pub template: &'a Template,
    /// What goes in its other places.
    pub values: Values,
    /// The text to give it.
    pub input: &'a [u8],
    /// The extension for that text's file.
    pub input_suffix: &'a str,
    /// What the input is to the command.
    pub reads: Reads,
    /// What it writes.
    pub format: Format<'a>,
    /// Where in a compilation this is.
    pub stage: Stage,
}

/// What a command wrote.
#[derive(Clone, Debug)]
pub struct Output {
    /// The text, or an ELF file.
    pub bytes: Arc<[u8]>,
    /// Equal for texts that differ only in line ends, indentation and ignored lines.
    pub fingerprint: Fingerprint,
    /// The command, for a report on what it wrote.
    pub invocation: Arc<Invocation>,
}

/// Runs commands, and remembers enough to tell when one gives two results.
#[derive(Debug)]
pub struct Runner {
    timeout: Duration,
    consistency: Consistency,
    /// Calls that have timed out twice, and are not waited for again.
    hung: DashMap<Fingerprint, Failure, FxBuildHasher>,
    /// The templates that have been tried twice.
    repeated: DashSet<Fingerprint, FxBuildHasher>,
}

impl Output {
    /// `bytes`, which `invocation` wrote in `format`.
    pub fn new(bytes: Vec<u8>, format: Format<'_>, invocation: Invocation) -> Output {
        let fingerprint =
            if bytes.contains(&0) { xxh3_128(&bytes) } else { format.fingerprint(&bytes) };
        Output { bytes: bytes.into(), fingerprint, invocation: Arc::new(invocation) }
    }

    /// What must be the same on a second try. A linker may put the names of its temporary files in
    /// an executable, so those are not compared.
    pub(super) fn identity(&self) -> Fingerprint {
        if is_elf(&self.bytes) { 1 } else { self.fingerprint }
    }
}

impl Format<'_> {
    fn fingerprint(&self, text: &[u8]) -> Fingerprint {
        let is_ignored =
            |line: &[u8]| self.ignored.iter().any(|it| line.starts_with(it.as_bytes()));
        let mut hasher = Xxh3::new();
        for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            if !line.is_empty() && !is_ignored(line) {
                hasher.update(line);
                hasher.update(b"\n");
            }
        }
        hasher.digest128()
    }
}

impl Runner {
    /// A runner that gives each command this long.
    pub fn new(timeout: Duration) -> Runner {
        Runner {
            timeout,
            consistency: Consistency::default(),
            hung: DashMap::default(),
            repeated: DashSet::default(),
        }
    }

    /// The limit for each command.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// From now on, makes every call several times.
    pub fn expect_flakiness(&self) {
        self.consistency.expect_flakiness();
    }

    /// What the command makes of its input.
    pub fn run(&self, call: &Call<'_>) -> Result<Output, Failure> {
        let line = xxh3_128(shell_line(&call.template.fill(&call.values)).as_bytes());
        let key = combine([line, xxh3_128(call.input)]);
        if let Some(failure) = self.hung.get(&key) {
            return Err(failure.clone());
        }
        let first = self.run_patiently(call, key)?;
        let template = xxh3_128(call.template.to_string().as_bytes());
        let is_sampled = key.is_multiple_of(REPEAT_PERIOD) || self.repeated.insert(template);
        let identity =
            |result: &Result<Output, Failure>| result.as_ref().map_or(0, Output::identity);
        let mut latest = first.clone();
        let again = || {
            latest = self.run_patiently(call, key).ok()?;
            Some(identity(&latest))
        };
        if self.consistency.holds(key, identity(&first), is_sampled || first.is_err(), again) {
            return first;
        }
        let invocation = match first.and(latest) {
            Ok(output) => Some(output.invocation),
            Err(failure) => failure.invocation,
        };
        Err(Failure { invocation, ..Failure::nondeterministic("command") })
    }

    /// As [`Runner::run`], with one try and no memory.
    pub(super) fn run_once(&self, call: &Call<'_>) -> Result<Output, Failure> {
        self.attempt(call).unwrap_or_else(|error| Err(cannot_run(call.template, &error)))
    }

    /// The outer error is final. One time-out is not: the machine may have been busy.
    fn run_patiently(
        &self,
        call: &Call<'_>,
        key: Fingerprint,
    ) -> Result<Result<Output, Failure>, Failure> {
        let mut result = self.run_once(call);
        if result.as_ref().is_err_and(|failure| failure.kind == Kind::Hang) {
            result = self.run_once(call);
        }
        match result {
            Err(failure) if failure.kind == Kind::Unjudged => Err(failure),
            Err(failure) if failure.kind == Kind::Hang => {
                self.hung.insert(key, failure.clone());
                Err(failure)
            }
            result => Ok(result),
        }
    }

    fn attempt(&self, call: &Call<'_>) -> io::Result<Result<Output, Failure>> {
        let scratch = Scratch::new()?;
        let input = scratch.path().join("in").with_extension(call.input_suffix);
        let output = scratch.path().join("out").with_extension(call.format.suffix);
        let words =
            call.template.fill(&call.values.clone().with("in", &input).with("out", &output));
        let mut stdin = call.input;
        if call.template.mentions("in") {
            fs::write(&input, std::mem::take(&mut stdin))?;
        }
        let Finished { ending, stdout, stderr } =
            process::run(&words, stdin, &scratch, self.timeout)?;
        let written =
            if call.template.mentions("out") { fs::read(output).ok() } else { Some(stdout) };
        let invocation = describe(&words, &stderr, &scratch);
        Ok(match (ending, written) {
            (Ending::Exited(0), Some(bytes)) => {
                let bytes =
                    if bytes.contains(&0) { bytes } else { without_folder(&bytes, &scratch) };
                Ok(Output::new(bytes, call.format, invocation))
            }
            _ => Err(call.failure(ending, invocation)),
        })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        stop_abandoned();
    }
}

impl Call<'_> {
    fn failure(&self, ending: Ending, invocation: Invocation) -> Failure {
        let looks_like_a_crash = CRASH_SIGNS.iter().any(|sign| invocation.stderr.contains(sign));
        let kind = match (ending, self.reads) {
            (Ending::TimedOut(_), _) => Kind::Hang,
            // A shell reports a signal as 128 plus its number.
            (Ending::Signalled(_) | Ending::Flooded | Ending::Exited(129..=159), _) => Kind::Crash,
            _ if looks_like_a_crash => Kind::Crash,
            (_, Reads::NewSource) => Kind::Rejected,
            (_, Reads::Accepted) => Kind::Crash,
            (_, Reads::Code) => Kind::InvalidCode,
        };
        let what =
            if ending == Ending::Exited(0) { &"wrote no file" } else { &ending as &dyn ToString };
        let why = invocation.headline().map(|line| format!(": {line}")).unwrap_or_default();
        let message = format!("the command {}{why}", what.to_string());
        Failure::compiling(kind, self.stage, message).of(Arc::new(invocation))
    }
}

/// A command that did not start, or a full disk, says nothing about the compiler.
pub(super) fn cannot_run(template: &Template, error: &io::Error) -> Failure {
    Failure::unjudged(format_args!("cannot run `{template}`: {error}"))
}

/// The command and its standard error, as they would be in any folder.
pub(super) fn describe(words: &[OsString], stderr: &[u8], scratch: &Scratch) -> Invocation {
    let text = |bytes| String::from_utf8_lossy(&without_folder(bytes, scratch)).into_owned();
    let stderr = text(stderr);
    let mut lines: Vec<&str> = stderr.trim_end().lines().collect();
    if lines.len() > 2 * STDERR_LINES {
        lines.splice(STDERR_LINES..lines.len() - STDERR_LINES, ["..."]);
    }
    let shorten = |line: &str| {
        line.chars().take(LINE_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
    };
    let stderr = lines.into_iter().map(shorten).collect::<Vec<String>>().join("\n");
    Invocation { line: text(shell_line(words).as_bytes()), stderr }
}

fn without_folder(text: &[u8], scratch: &Scratch) -> Vec<u8> {
    let folder = scratch.path().join("");
    let folder = folder.as_os_str().as_encoded_bytes();
    let (mut kept, mut from) = (Vec::with_capacity(text.len()), 0);
    for at in memchr::memmem::find_iter(text, folder) {
        kept.extend(&text[from..at]);
        from = at + folder.len();
    }
    kept.extend(&text[from..]);
    kept
}
