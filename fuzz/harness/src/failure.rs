//! The ways in which compiling and running a program can go wrong.

use std::fmt;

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
}

impl Kind {
    const NAMES: [(Kind, &str); 9] = [
        (Kind::WrongOutput, "wrong-output"),
        (Kind::Trap, "trap"),
        (Kind::Hang, "hang"),
        (Kind::Abi, "abi"),
        (Kind::InvalidCode, "invalid-code"),
        (Kind::Crash, "crash"),
        (Kind::Rejected, "rejected"),
        (Kind::Nondeterministic, "nondeterministic"),
        (Kind::WrongBaseline, "wrong-baseline"),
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
}

impl Failure {
    /// A failure of the compiler itself, before anything ran.
    pub fn compiling(kind: Kind, stage: Stage, message: impl fmt::Display) -> Failure {
        let actual = message.to_string().replace(char::is_control, " ");
        Failure { kind, stage, expected: "the program compiles".into(), actual }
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
        NoBaseline::Wrong(failure)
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
