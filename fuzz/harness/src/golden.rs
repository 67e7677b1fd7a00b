//! Golden tests: `X.c` must print `X.c.expected` and exit with `X.c.status`, given `X.c.stdin`.

use std::path::{Path, PathBuf};

use phasefuzz_front as front;
use phasefuzz_machine::{End, Machine, Options};
use rayon::prelude::*;
use serde::Serialize;

use crate::file_kind::is_utf16;
use crate::files::read_beside;
use crate::judge::run_once;
use crate::run::{self, Recipe};
use crate::runnable::Runnable;
use crate::subject::{PassId, Subject};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// How much of a line is shown on each side of its first difference.
const CONTEXT_BYTES: usize = 60;

/// How a set of tests went.
#[derive(Debug, Serialize)]
pub struct Report {
    /// How many passed.
    pub passed: usize,
    /// How many did not.
    pub failed: usize,
    /// Those, in the order given.
    pub failures: Vec<Failure>,
}

/// A test that did not pass.
#[derive(Debug, Serialize)]
pub struct Failure {
    /// The path of its program.
    pub program: String,
    /// Why, on one line or several.
    pub reason: String,
}

/// What compiles the programs.
#[derive(Clone, Copy)]
pub enum Compiler<'a> {
    /// Ours, which also takes assembly and ELF files, and says where in the C a program stopped.
    BuiltIn(Recipe<'a>),
    /// Any other, with how C is read and the order.
    Subject(&'a dyn Subject, &'a front::Options, &'a [PassId]),
}

/// Runs each program as a test, on the current thread pool. One failure does not stop the others.
pub fn test_all(programs: &[PathBuf], compiler: Compiler<'_>, fuel: u64) -> Report {
    let failure = |machine: &mut Machine, path: &PathBuf| {
        let reason = test(machine, path, compiler, fuel).err()?.to_string();
        Some(Failure { program: path.display().to_string(), reason })
    };
    let failures: Vec<_> = programs.par_iter().map_init(Machine::new, failure).flatten().collect();
    Report { passed: programs.len() - failures.len(), failed: failures.len(), failures }
}

type Reason = Box<dyn std::error::Error>;

fn test(
    machine: &mut Machine,
    path: &Path,
    compiler: Compiler<'_>,
    fuel: u64,
) -> Result<(), Reason> {
    let expected = read_beside(path, "expected")?.unwrap_or_default();
    let status = read_beside(path, "status")?.map_or(Ok(0), |text| parse_status(&text))?;
    let stdin = read_beside(path, "stdin")?.unwrap_or_default();
    let runnable = match compiler {
        Compiler::BuiltIn(recipe) => run::build(&[path.into()], recipe, drop)?.into(),
        Compiler::Subject(subject, c, order) => {
            subject.compile_file(path, c, order).map_err(|it| it.in_full())?
        }
    };
    let outcome = match runnable.executable() {
        Some(executable) => {
            machine.run(&executable, &Options { fuel, stdin: &stdin, ..Options::default() })
        }
        None => run_once(&runnable, &stdin).map_err(|failure| failure.in_full())?,
    };

    let is_expected_trap =
        matches!(outcome.end, End::Trap(_)) && run::shell_status(outcome.end) == Some(status);
    if !matches!(outcome.end, End::Exit(_)) && !is_expected_trap {
        return Err(match &runnable {
            Runnable::Linked(image) => run::describe_end(&outcome, image).into(),
            _ => outcome.end.into(),
        });
    }
    if let Some(difference) = difference(&expected, &outcome.stdout) {
        return Err(match is_utf16(&expected) {
            true => "its .expected file is in UTF-16; save it as UTF-8".into(),
            false => difference.into(),
        });
    }
    match outcome.end {
        End::Exit(actual) if actual != status => {
            Err(format!("the exit status is {actual}, and should be {status}").into())
        }
        _ => Ok(()),
    }
}

fn parse_status(file: &[u8]) -> Result<u8, Reason> {
    let text = String::from_utf8_lossy(file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file));
    text.trim()
        .parse()
        .map_err(|_| "its .status file must hold a number from 0 to 255, in ASCII".into())
}

/// The first line of `actual` that `expected` does not account for.
///
/// An editor may have given `expected` a byte-order mark and CRLF, and dropped its last newline.
fn difference(mut expected: &[u8], actual: &[u8]) -> Option<String> {
    if !actual.starts_with(BYTE_ORDER_MARK) {
        expected = expected.strip_prefix(BYTE_ORDER_MARK).unwrap_or(expected);
    }
    let [mut expected_lines, mut actual_lines] =
        [expected, actual].map(|text| text.split_inclusive(|&byte| byte == b'\n'));
    for number in 1u64.. {
        match (expected_lines.next(), actual_lines.next()) {
            (None, None) => break,
            (Some(wanted), Some(line)) if is_saved_form(wanted, line) => {}
            (wanted, line) => return Some(describe_lines(number, wanted, line)),
        }
    }
    None
}

fn is_saved_form(saved: &[u8], line: &[u8]) -> bool {
    let text = line.strip_suffix(b"\n");
    saved == line || text == Some(saved.strip_suffix(b"\r\n").unwrap_or(saved))
}

fn describe_lines(number: u64, wanted: Option<&[u8]>, line: Option<&[u8]>) -> String {
    let pairs = wanted.unwrap_or_default().iter().zip(line.unwrap_or_default());
    let from = pairs.take_while(|(a, b)| a == b).count().saturating_sub(CONTEXT_BYTES);
    let [wanted, line] = [wanted, line].map(|line| match line {
        Some(line) => {
            let shown = &line[from..line.len().min(from + 2 * CONTEXT_BYTES)];
            format!("{:?}", String::from_utf8_lossy(shown))
        }
        None => "the end of the output".into(),
    });
    format!("line {number} of the output differs\n  expected {wanted}\n  got      {line}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_an_editor_does_is_forgiven() {
        for saved in ["a\nb\n", "a\r\nb\r\n", "\u{feff}a\nb", "\u{feff}a\r\nb"] {
            assert_eq!(difference(saved.as_bytes(), b"a\nb\n"), None, "{saved:?}");
        }
        for printed in ["a\nb", "a\r\nb\r\n", "a\nb\n\n", "a\n", "\u{feff}a\nb\n", "a \nb\n"] {
            assert!(difference(b"a\nb\n", printed.as_bytes()).is_some(), "{printed:?}");
        }
        assert!(difference(b"", b"\n").is_some());
    }
}
