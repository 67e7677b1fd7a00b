//! Runs one command to its end, or to its time limit.

use std::ffi::OsStr;
use std::io::{ErrorKind, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// Long enough that only a hang reaches it, even on a loaded machine.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// It exited with this status.
    Exited(u8),
    /// This signal killed it.
    Signalled(i32),
    /// It passed its time limit and was killed, with its descendants.
    TimedOut,
}

/// What a process did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// How it ended.
    pub end: End,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
}

/// A command that is about to run. [`Tool::args`](crate::Tool::args) and
/// [`Executable::invocation`](crate::Executable::invocation) make one.
#[derive(Debug)]
#[must_use = "nothing runs until `run` or `succeed` is called"]
pub struct Invocation {
    command: Command,
    package: Option<&'static str>,
    stdin: Vec<u8>,
    timeout: Duration,
}

impl Invocation {
    pub(crate) fn new(program: impl AsRef<OsStr>, package: Option<&'static str>) -> Self {
        let command = Command::new(program);
        Self { command, package, stdin: Vec::new(), timeout: DEFAULT_TIMEOUT }
    }

    /// A run of a program that no package has.
    pub fn of(program: impl AsRef<OsStr>) -> Self {
        Self::new(program, None)
    }

    /// Appends an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Appends arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Sets the working folder.
    pub fn current_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Sets the standard input, which is otherwise empty.
    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: bytes.into(), ..self }
    }

    /// Sets the limit on wall-clock time.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Runs the command. The only errors are those of starting it and of reading its output.
    pub fn run(mut self) -> Result<Output> {
        self.execute()
    }

    /// Runs a command that must exit with status 0, and returns its standard output.
    pub fn succeed(mut self) -> Result<Vec<u8>> {
        let Output { end, stdout, stderr } = self.execute()?;
        let stderr = String::from_utf8_lossy(&stderr);
        ensure!(end == End::Exited(0), "{:?} failed ({end:?}):\n{stderr}", self.command);
        Ok(stdout)
    }

    fn execute(&mut self) -> Result<Output> {
        let mut child = self.spawn()?;
        let group = Pid::from_raw(child.id().try_into()?);
        let mut pipe = child.stdin.take().expect("stdin is piped");
        let (finished, finish) = mpsc::channel::<()>();
        let (input, timeout) = (&self.stdin, self.timeout);

        thread::scope(|scope| {
            // A program need not read all its input, so a broken pipe is no error.
            scope.spawn(move || pipe.write_all(input).ok());
            let watchdog = scope.spawn(move || {
                finish.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout)
                    && killpg(group, Signal::SIGKILL).is_ok()
            });
            let output = child.wait_with_output();
            drop(finished);
            let timed_out = watchdog.join().expect("the watchdog does not panic");
            let output = output?;
            let end = match output.status.code() {
                _ if timed_out => End::TimedOut,
                Some(status) => End::Exited(status.try_into()?),
                None => End::Signalled(output.status.signal().context("no status or signal")?),
            };
            Ok(Output { end, stdout: output.stdout, stderr: output.stderr })
        })
    }

    /// Starts the command in a process group of its own, so that a time-out reaches its children.
    fn spawn(&mut self) -> Result<Child> {
        let command = self.command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        match (command.spawn(), self.package) {
            (Err(error), Some(package)) if error.kind() == ErrorKind::NotFound => {
                let program = command.get_program().display();
                bail!("`{program}` is not installed; Debian has it in the package `{package}`")
            }
            (child, _) => child.with_context(|| format!("cannot start {command:?}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Invocation {
        Invocation::new("sh", None).args(["-c", script])
    }

    #[test]
    fn passes_input_and_reports_output_and_status() {
        let output = shell("cat; echo oops >&2; exit 3").stdin("text").run().unwrap();
        let expected =
            Output { end: End::Exited(3), stdout: b"text".into(), stderr: b"oops\n".into() };
        assert_eq!(output, expected);
    }

    #[test]
    fn a_time_out_also_kills_descendants_that_hold_the_pipes() {
        let output = shell("sleep 3600 & wait").timeout(Duration::from_millis(50)).run().unwrap();
        assert_eq!(output.end, End::TimedOut);
    }

    #[test]
    fn a_missing_tool_names_its_package() {
        let error = Invocation::new("phasefuzz-absent", Some("its-package")).run().unwrap_err();
        assert!(error.to_string().contains("`its-package`"), "{error}");
    }
}
