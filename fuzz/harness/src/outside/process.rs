//! Running one command to its end, without a shell.
//!
//! Its streams are files and not pipes, so a child that leaves a process behind holds nothing up.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::signal::Signal;
use nix::sys::wait::{Id, WaitPidFlag, waitid};

use super::leftovers::{Limit, MAX_OUTPUT_BYTES, Scratch, pid_of, release};

/// A file that we have just written is busy until every child that was starting then has started.
const TRIES_WHILE_BUSY: usize = 100;

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Ending {
    Exited(u8),
    Signalled(u8),
    TimedOut(Duration),
    Flooded,
}

/// A command that has ended. A flood's streams are not read.
pub(super) struct Finished {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs `words` in the current folder, with `scratch` for its streams and its temporary files.
pub(super) fn run(
    words: &[OsString],
    stdin: &[u8],
    scratch: &Scratch,
    timeout: Duration,
) -> io::Result<Finished> {
    let [input, output, errors] = ["stdin", "stdout", "stderr"].map(|it| scratch.path().join(it));
    let (program, arguments) = words.split_first().ok_or(ErrorKind::NotFound)?;
    fs::write(&input, stdin)?;
    let mut command = Command::new(program);
    command.args(arguments).env("TMPDIR", scratch.path()).stdin(File::open(&input)?);
    command.stdout(File::create(&output)?).stderr(File::create(&errors)?);

    let mut started = scratch.spawn(&mut command, timeout);
    for _ in 0..TRIES_WHILE_BUSY {
        if started.as_ref().is_err_and(|error| error.kind() == ErrorKind::ExecutableFileBusy) {
            std::thread::sleep(Duration::from_millis(1));
            started = scratch.spawn(&mut command, timeout);
        }
    }
    let mut child = started.map_err(|error| explained(error, program))?;
    // Until the child is reaped, no other process can get the number of its group.
    let has_ended = WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT;
    while waitid(Id::Pid(pid_of(&child)), has_ended) == Err(Errno::EINTR) {}
    let overstepped = release(&child);
    let status = child.wait()?;

    let ending = match (overstepped, status.signal()) {
        (Some(Limit::Output), _) => {
            return Ok(Finished { ending: Ending::Flooded, stdout: vec![], stderr: vec![] });
        }
        (Some(Limit::Time), _) => Ending::TimedOut(timeout),
        (None, Some(signal)) => Ending::Signalled(signal as u8),
        (None, None) => Ending::Exited(status.code().unwrap_or_default() as u8),
    };
    Ok(Finished { ending, stdout: fs::read(output)?, stderr: fs::read(errors)? })
}

/// The system also calls a script missing when it is the interpreter that is.
fn explained(error: io::Error, program: &OsStr) -> io::Error {
    if error.kind() != ErrorKind::NotFound || which::which(program).is_err() {
        return error;
    }
    io::Error::other("its interpreter is missing; if it is a script, check its `#!` line for CRLF")
}

/// What the command did, as the rest of a sentence about it.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Ending::Exited(status) => write!(f, "exited with status {status}"),
            Ending::Signalled(number) => match Signal::try_from(i32::from(number)) {
                Ok(signal) => write!(f, "was killed by {signal}"),
                Err(_) => write!(f, "was killed by signal {number}"),
            },
            Ending::TimedOut(limit) => write!(f, "timed out after {limit:?}"),
            Ending::Flooded => {
                write!(f, "flooded its output with more than {} MiB", MAX_OUTPUT_BYTES >> 20)
            }
        }
    }
}
