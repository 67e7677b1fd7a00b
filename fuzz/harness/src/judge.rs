//! The three judges: the reference interpreter says what a program should do, the baseline run is
//! held to that, and every variant is held to the baseline and to the machine's own checks.

use std::cell::RefCell;
use std::sync::Arc;

use phasefuzz_front::Diagnostic;
use phasefuzz_machine::{self as machine, End, Executable, Machine, Outcome, Timing, Unsupported};
use phasefuzz_reference as reference;

use crate::failure::{Failure, Kind, NoBaseline, Stage};
use crate::mismatch::describe_mismatch;
use crate::outside::beyond_the_simulator;
use crate::program::Specimen;
use crate::runnable::Runnable;

/// `argv[0]`, which is all of `argv`.
pub(crate) const PROGRAM_NAME: &str = "program";
/// A variant may execute this many times the baseline's instructions, plus [`SPARE_FUEL`].
const FUEL_FACTOR: u64 = 20;
const SPARE_FUEL: u64 = 1_000_000;
/// A run that lacks fuel or stack is tried again with this many times more of each.
const RETRY_FACTOR: u64 = 16;
/// A generous guess at the baseline's instructions for one step of the reference.
const INSTRUCTIONS_PER_STEP: u64 = 4;
/// A variant may print this much more than the baseline, so that a report can show what it was.
const SPARE_OUTPUT: usize = 256;

/// What the reference saw a well-defined program do.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Behaviour {
    /// Standard output.
    pub stdout: Vec<u8>,
    /// The exit status.
    pub status: u8,
    /// The reference's steps.
    pub steps: u64,
}

impl Behaviour {
    /// The behaviour, if the program ran to its exit.
    pub fn of(outcome: reference::Outcome) -> Option<Behaviour> {
        let reference::End::Exit(status) = outcome.end else { return None };
        Some(Behaviour { stdout: outcome.stdout, status, steps: outcome.steps })
    }
}

/// What a correct program costs, in machine instructions. A count that cannot be made is zero.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Cost {
    /// The static count.
    pub size: u64,
    /// The dynamic count.
    pub executed: u64,
}

/// Whether a program is correct.
pub type Verdict = Result<Cost, Arc<Failure>>;

/// Whether a run that lacks fuel or stack gets a second try.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Patience {
    /// It does: for anything that is reported.
    Ample,
    /// It does not: for the many candidates of a search whose result is judged again.
    Brief,
}

/// What the program must do; none if it is too long for the reference; or why it cannot be judged.
pub fn consult_reference(specimen: &Specimen) -> Result<Option<Behaviour>, String> {
    let (stdin, args) = (&specimen.program.stdin, &[PROGRAM_NAME.into()]);
    let options = reference::Options { stdin, args, ..reference::Options::default() };
    let outcome = reference::run(&specimen.program.typed, &options);
    match outcome.end {
        reference::End::Exit(_) | reference::End::Exceeded(_) => Ok(Behaviour::of(outcome)),
        reference::End::Abort => Err("it aborts, or one of its assertions fails".into()),
        reference::End::Unsupported(_) if specimen.program.has_opaque_runtime => Ok(None),
        reference::End::Unsupported(what) => Err(what),
        reference::End::Undefined(what, place) => {
            let diagnostic = Diagnostic::new(place, format!("it has no one right answer: {what}"));
            Err(diagnostic.render(&specimen.sources))
        }
    }
}

/// The limits of one run.
#[derive(Clone, Copy)]
struct Limits {
    fuel: u64,
    stack: u64,
    output: usize,
}

/// Holds executables to a baseline run.
pub struct Judge<'a> {
    stdin: &'a [u8],
    patience: Patience,
    limits: Limits,
    baseline: Outcome,
}

impl<'a> Judge<'a> {
    /// Runs the baseline, which must do what is `expected`, or without that at least exit.
    pub fn from_baseline(
        executable: &Runnable,
        stdin: &'a [u8],
        expected: Option<&Behaviour>,
        patience: Patience,
    ) -> Result<Judge<'a>, NoBaseline> {
        let mut limits = Limits::for_baseline(expected);
        let mut baseline = run(executable, stdin, limits, patience)?;
        // Without the reference's count, the first try had all the fuel that there is.
        let is_final = expected.is_none() && baseline.end == End::OutOfFuel;
        if patience == Patience::Ample && ran_short(&baseline) && !is_final {
            limits = Limits { stack: machine::Options::MAX_STACK, ..limits.for_retry() };
            baseline = run(executable, stdin, limits, patience)?;
        }
        match (expected, baseline.end) {
            (Some(it), end) if end != End::Exit(it.status) || baseline.stdout != it.stdout => {
                let wanted = (End::Exit(it.status), &*it.stdout);
                // Elsewhere such code may well give the right answer, so it is a fault of another kind.
                let breaks_abi = matches!((executable, end), (Runnable::Linked(_), End::Abi(_)));
                let kind = if breaks_abi { Kind::Abi } else { Kind::WrongBaseline };
                Err(failure(kind, "output", wanted, (end, &baseline.stdout)).into())
            }
            (_, End::Exit(_)) => {
                limits.fuel = fuel_for(baseline.instructions);
                limits.output = baseline.stdout.len().max(baseline.stderr.len()) + SPARE_OUTPUT;
                Ok(Judge { stdin, patience, limits, baseline })
            }
            (_, end) => Err(NoBaseline::Unjudgeable(format!(
                "its baseline does not exit ({end}), and the reference did not say why"
            ))),
        }
    }

    /// The instructions that the baseline executed.
    pub fn baseline_executed(&self) -> u64 {
        self.baseline.instructions
    }

    /// The instructions that `executable` executes, if it does what the baseline did.
    pub fn check(&self, executable: &Runnable) -> Result<u64, Failure> {
        self.check_with(executable, self.patience)
    }

    /// As [`Judge::check`], with another patience.
    pub fn check_with(&self, executable: &Runnable, patience: Patience) -> Result<u64, Failure> {
        let mut outcome = run(executable, self.stdin, self.limits, patience)?;
        if patience == Patience::Ample && ran_short(&outcome) {
            outcome = run(executable, self.stdin, self.limits.for_retry(), patience)?;
        }
        self.compare(&outcome)
    }

    /// As [`Judge::check`], in one run whose cycles `timing` counts. There is no verdict if `fuel`
    /// runs out before the judge would suspect a hang.
    pub fn check_within(
        &self,
        executable: &Runnable,
        fuel: u64,
        timing: Option<&mut Timing>,
    ) -> Option<Result<u64, Failure>> {
        let limits = Limits { fuel: fuel.min(self.limits.fuel), ..self.limits.for_retry() };
        match run_timed(executable, self.stdin, limits, self.patience, timing) {
            Ok(outcome) if outcome.end == End::OutOfFuel && fuel < self.limits.fuel => None,
            outcome => Some(outcome.and_then(|outcome| self.compare(&outcome))),
        }
    }

    fn compare(&self, outcome: &Outcome) -> Result<u64, Failure> {
        let kind = kind_of(outcome.end);
        let (wanted, got) = (&self.baseline, outcome);
        if got.end != wanted.end || got.stdout != wanted.stdout {
            Err(failure(kind, "output", (wanted.end, &wanted.stdout), (got.end, &got.stdout)))
        } else if got.stderr != wanted.stderr {
            Err(failure(kind, "stderr", (wanted.end, &wanted.stderr), (got.end, &got.stderr)))
        } else {
            Ok(got.instructions)
        }
    }
}

impl Limits {
    fn for_baseline(expected: Option<&Behaviour>) -> Limits {
        let machine::Options { fuel, stack, output_limit: output, .. } = Default::default();
        let fuel = expected.map_or(fuel, |it| fuel_for(it.steps * INSTRUCTIONS_PER_STEP));
        Limits { fuel, stack, output }
    }

    fn for_retry(self) -> Limits {
        let stack = (self.stack * RETRY_FACTOR).min(machine::Options::MAX_STACK);
        Limits { fuel: self.fuel.saturating_mul(RETRY_FACTOR), stack, ..self }
    }
}

/// How `executable` goes wrong in a brief run, if it does not do what is `expected`.
pub(crate) fn departure(executable: &Runnable, stdin: &[u8], expected: &Behaviour) -> Option<Kind> {
    let outcome =
        run(executable, stdin, Limits::for_baseline(Some(expected)), Patience::Brief).ok()?;
    let is_right = outcome.end == End::Exit(expected.status) && outcome.stdout == expected.stdout;
    (!is_right).then(|| kind_of(outcome.end))
}

/// The kind of failure of a run that ends so, and differs from the right one.
fn kind_of(end: End) -> Kind {
    match end {
        End::Exit(_) | End::OutputLimit => Kind::WrongOutput,
        End::Trap(_) | End::OutOfStack | End::Unsupported(_) => Kind::Trap,
        End::Abi(_) => Kind::Abi,
        End::OutOfFuel => Kind::Hang,
    }
}

fn fuel_for(instructions: u64) -> u64 {
    instructions * FUEL_FACTOR + SPARE_FUEL
}

fn ran_short(outcome: &Outcome) -> bool {
    matches!(outcome.end, End::OutOfFuel | End::OutOfStack)
}

fn failure(kind: Kind, stream: &str, wanted: (End, &[u8]), got: (End, &[u8])) -> Failure {
    let [expected, actual] = describe_mismatch(stream, wanted, got);
    Failure { kind, stage: Stage::Run, expected, actual, invocation: None }
}

/// Runs `executable` within the default limits.
pub(crate) fn run_once(executable: &Runnable, stdin: &[u8]) -> Result<Outcome, Failure> {
    run(executable, stdin, Limits::for_baseline(None), Patience::Ample)
}

fn run(
    executable: &Runnable,
    stdin: &[u8],
    limits: Limits,
    patience: Patience,
) -> Result<Outcome, Failure> {
    run_timed(executable, stdin, limits, patience, None)
}

fn run_timed(
    executable: &Runnable,
    stdin: &[u8],
    limits: Limits,
    patience: Patience,
    timing: Option<&mut Timing>,
) -> Result<Outcome, Failure> {
    match executable {
        Runnable::Decoded(executable) => Ok(simulate(executable, stdin, limits, timing)),
        Runnable::Elsewhere(elsewhere) => elsewhere.run(stdin, patience),
        Runnable::Linked(image) => {
            match simulate(&Executable::from(&**image), stdin, limits, timing) {
                Outcome { end: End::Unsupported(what), .. } => Err(beyond_the_simulator(what)),
                outcome => Ok(outcome),
            }
        }
    }
}

fn simulate(
    executable: &Executable,
    stdin: &[u8],
    limits: Limits,
    timing: Option<&mut Timing>,
) -> Outcome {
    thread_local! {
        static MACHINE: RefCell<Machine> = RefCell::new(Machine::new());
        static ARGS: [Vec<u8>; 1] = [PROGRAM_NAME.into()];
    }
    let Limits { fuel, stack, output: output_limit } = limits;
    let outcome = ARGS.with(|args| {
        let options =
            machine::Options { fuel, stack, output_limit, stdin, args, ..Default::default() };
        MACHINE.with_borrow_mut(|machine| {
            machine.run_attached(executable, &options, None, timing.map(|timing| timing as _))
        })
    });
    // The host's lack of memory says nothing about the compiler, so it must not become a verdict.
    if let End::Unsupported(lack @ Unsupported::Memory(_)) = outcome.end {
        panic!("{lack}");
    }
    outcome
}
