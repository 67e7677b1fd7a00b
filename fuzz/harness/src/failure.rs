//! The ways in which compiling and running a program can go wrong.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What a finding looks like from outside.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The program ends with other output or another exit status.
    WrongOutput,
    /// The program traps or overflows its stack.
    Trap,
    /// The program, or a pass, does not end.
    Hang,
    /// The program breaks the calling convention.
    Abi,
    /// The verifier, the encoder or the assembler refuses the code.
    InvalidCode,
    /// The compiler crashes.
    Crash,
    /// The compiler refuses valid C.
    Rejected,
    /// A pass gives two results for one input.
    Nondeterministic,
    /// The unoptimised program disagrees with the reference interpreter.
    WrongBaseline,
    /// The program is past a limit of phasefuzz, so nothing is known. This is never a finding.
    Unjudged,
}

impl Kind {
    const NAMES: [(Kind, &str); 10] = [
        (Kind::WrongOutput, "wrong-output"),
        (Kind::Trap, "trap"),
        (Kind::Hang, "hang"),
        (Kind::Abi, "abi"),
        (Kind::InvalidCode, "invalid-code"),
        (Kind::Crash, "crash"),
        (Kind::Rejected, "rejected"),
        (Kind::Nondeterministic, "nondeterministic"),
        (Kind::WrongBaseline, "wrong-baseline"),
        (Kind::Unjudged, "unjudged"),
    ];

    /// The name in reports and case files.
    pub fn name(self) -> &'static str {
        Kind::NAMES[self as usize].1
    }

    /// The kind with this name.
    pub fn named(name: &str) -> Option<Kind> {
        Kind::NAMES.iter().find(|row| row.1 == name).map(|row| row.0)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Where a failure came to light.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Stage {
    /// In a pass, or in making the baseline.
    Transform,
    /// In checking the IR that came of it.
    Verify,
    /// In turning valid IR into an executable.
    Finalize,
    /// In running the executable.
    Run,
}

/// One thing that went wrong. Both descriptions are single lines, safe to show in a terminal.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Failure {
    /// What it looks like from outside.
    pub kind: Kind,
    /// Where it came to light.
    pub stage: Stage,
    /// What should have happened.
    pub expected: String,
    /// What happened.
    pub actual: String,
    /// The outside command that failed, or that wrote what is invalid.
    #[serde(default)]
    pub invocation: Option<Arc<Invocation>>,
}

/// One run of an outside command.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Invocation {
    /// The command, as a shell would take it.
    pub line: String,
    /// The first and last lines of its standard error, safe to show in a terminal.
    pub stderr: String,
}

impl Failure {
    /// A failure of the compiler itself, before anything ran.
    pub fn compiling(kind: Kind, stage: Stage, message: impl fmt::Display) -> Failure {
        let actual = message.to_string().replace(char::is_control, " ");
        Failure { kind, stage, expected: "the program compiles".into(), actual, invocation: None }
    }

    /// What stands in for a verdict that phasefuzz cannot give.
    pub fn unjudged(reason: impl fmt::Display) -> Failure {
        Failure::compiling(Kind::Unjudged, Stage::Run, reason)
    }

    /// `what`, a pass or a command, gave two results.
    pub fn nondeterministic(what: &str) -> Failure {
        let expected = format!("the {what} gives one result for one input");
        Failure {
            expected,
            ..Failure::compiling(Kind::Nondeterministic, Stage::Transform, "it gave two")
        }
    }

    /// This failure, as that of `invocation`.
    pub fn of(self, invocation: Arc<Invocation>) -> Failure {
        Failure { invocation: Some(invocation), ..self }
    }

    /// What happened, with any command and its standard error on further lines.
    pub fn in_full(&self) -> String {
        let invocation = self.invocation.as_ref().map(|invocation| format!("\n{invocation}"));
        self.actual.clone() + &invocation.unwrap_or_default()
    }
}

impl Invocation {
    /// The line of standard error that says most about what went wrong.
    pub fn headline(&self) -> Option<&str> {
        let lines = || self.stderr.lines().map(str::trim).filter(|line| !line.is_empty());
        if self.stderr.contains("Traceback (most recent call last)") {
            return lines().next_back();
        }
        let is_telling =
            |line: &&str| ["error", "assert"].iter().any(|it| line.to_lowercase().contains(it));
        lines().find(is_telling).or(lines().next())
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "  $ {}", self.line)?;
        self.stderr.lines().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// Why there is nothing to compare variants with.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum NoBaseline {
    /// The compiler fails before any pass has run.
    Wrong(Failure),
    /// The program is at fault, or past a limit.
    Unjudgeable(String),
}

impl From<Failure> for NoBaseline {
    fn from(failure: Failure) -> NoBaseline {
        match failure.kind {
            Kind::Unjudged => NoBaseline::Unjudgeable(failure.actual),
            _ => NoBaseline::Wrong(failure),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_is_found_by_its_name() {
        for (kind, name) in Kind::NAMES {
            assert_eq!((kind.name(), Kind::named(name)), (name, Some(kind)));
        }
    }
}
