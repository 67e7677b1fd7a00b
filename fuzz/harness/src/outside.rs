//! Someone else's compiler, given as a command line. It is split into words and run without a shell.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::str::FromStr;
use std::time::{Duration, Instant};

use subprocess::{Exec, ExecExt, JobExt, Redirection};

use crate::files::{self, MAX_FILE_BYTES};

/// How much of a failed command's standard error is shown.
const STDERR_LINES: usize = 12;
const SIGKILL: i32 = 9;

/// A command such as `mycc {in} -o {out}`. Without `{out}`, it writes to standard output.
#[derive(Clone, Debug)]
pub struct CompilerCommand {
    text: String,
    words: Vec<String>,
}

/// Why a compiler gave no result.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// It could not be started, or its output could not be read.
    #[error("cannot run the compiler: {0}")]
    Io(#[from] std::io::Error),
    /// It was stopped.
    #[error("the compiler took more than {0:?}")]
    TimedOut(Duration),
    /// It was stopped.
    #[error("the compiler printed more than {} MiB", MAX_FILE_BYTES >> 20)]
    Flood,
    /// It ended like this, and its standard error starts like this.
    #[error("the compiler failed ({0})\n{1}")]
    Failed(String, String),
    /// It succeeded, but left no file.
    #[error("the compiler did not write {{out}}: {0}")]
    NoOutput(files::FileError),
}

impl FromStr for CompilerCommand {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<CompilerCommand, Self::Err> {
        let words = shlex::split(text).ok_or("a quotation mark is not closed")?;
        if !words.iter().skip(1).any(|word| word.contains("{in}")) {
            return Err("the command needs {in}, where the C file goes");
        }
        Ok(CompilerCommand { text: text.into(), words })
    }
}

impl CompilerCommand {
    /// The command as it was given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What the compiler makes of the C file `source`.
    pub fn compile(&self, source: &Path, timeout: Duration) -> Result<Vec<u8>, CommandError> {
        let folder = tempfile::TempDir::with_prefix("phasefuzz-")?;
        let output = folder.path().join("out.s");
        // As an absolute path, a name that starts with a dash is not taken for an option.
        let source = std::path::absolute(source)?;
        let arguments = self.words[1..].iter().map(|word| substitute(word, &source, &output));
        let stdout = capture(Exec::cmd(&self.words[0]).args(arguments), timeout)?;
        match self.words.iter().any(|word| word.contains("{out}")) {
            true => files::read(&output).map_err(CommandError::NoOutput),
            false => Ok(stdout),
        }
    }
}

/// Fills in the places of `word`. Braces in the paths themselves stay as they are.
fn substitute(word: &str, source: &Path, output: &Path) -> OsString {
    let with_output = |piece: &str| {
        piece.split("{out}").map(OsString::from).collect::<Vec<_>>().join(output.as_os_str())
    };
    word.split("{in}").map(with_output).collect::<Vec<_>>().join(source.as_os_str())
}

/// The standard output of a command that must succeed. It runs in a process group of its own, so
/// that stopping it stops what it started.
fn capture(command: Exec, timeout: Duration) -> Result<Vec<u8>, CommandError> {
    let start = Instant::now();
    let piped =
        command.stdin(Redirection::Null).stdout(Redirection::Pipe).stderr(Redirection::Pipe);
    let mut job = piped.setpgid().start()?;
    let limit = MAX_FILE_BYTES as usize;
    let problem = match job.communicate()?.limit_time(timeout).limit_size(limit).read() {
        Err(error) if error.kind() == ErrorKind::TimedOut => CommandError::TimedOut(timeout),
        Err(error) => error.into(),
        Ok((stdout, stderr)) if stdout.len() + stderr.len() >= limit => CommandError::Flood,
        Ok((stdout, stderr)) => match job.wait_timeout(timeout.saturating_sub(start.elapsed()))? {
            Some(status) if status.success() => return Ok(stdout),
            Some(status) => {
                let stderr = String::from_utf8_lossy(&stderr);
                let lines: Vec<_> = stderr.lines().take(STDERR_LINES).collect();
                return Err(CommandError::Failed(status.to_string(), lines.join("\n")));
            }
            None => CommandError::TimedOut(timeout),
        },
    };
    job.send_signal_group(SIGKILL)?;
    Err(problem)
}
