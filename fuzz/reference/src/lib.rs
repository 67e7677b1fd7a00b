//! The reference C interpreter of phasefuzz, which detects undefined behaviour.
//!
//! It gives a program's one right answer, or says why and where there is none. Each function is
//! translated to a small stack code when it is first called (`translate`, `code`), so that neither
//! a deep recursion nor a `goto` troubles the host. The `interpreter` runs that code on values that
//! know whether they are addresses (`value`), in a `memory` of separate objects, while `sequence`
//! watches for operands that race each other.

mod code;
mod interpreter;
mod memory;
mod number;
mod outcome;
mod sequence;
mod translate;
mod undefined;
mod value;

use phasefuzz_front::Loc;
use phasefuzz_front::typed::Program;

use interpreter::Interpreter;
pub use number::Number;
pub use outcome::{End, Limit, Outcome};
use translate::Order;
pub use undefined::Undefined;

/// How to run a program.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// Standard input.
    pub stdin: &'a [u8],
    /// `argv`, with the program's name first.
    pub args: &'a [String],
    /// The budget. A step is one operation, or about one instruction of unoptimised code.
    pub steps: u64,
    /// The most bytes that the program may write to each stream.
    pub output_limit: usize,
    /// Whether to refuse what people's programs get away with, as generated and reduced ones should.
    ///
    /// When two operands that may run in either order touch the same object, a strict run stops.
    /// Otherwise the program runs again with the opposite order, and fails only if the result differs.
    pub strict: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { stdin: &[], args: &[], steps: 200_000_000, output_limit: 64 << 20, strict: false }
    }
}

/// Watches a run.
pub trait Observer {
    /// The statement or declarator at `loc` is about to run.
    fn statement(&mut self, _loc: Loc) {}

    /// The expression at `loc` gave `value`, before any implicit conversion. Pointers, and numbers
    /// made from them, are not reported.
    fn value(&mut self, _loc: Loc, _value: Number) {}

    /// Two floating values are about to be multiplied.
    fn product(&mut self, _left: Number, _right: Number) {}
}

/// Runs `program` from `main`.
pub fn run(program: &Program, options: &Options) -> Outcome {
    judge(program, options, None)
}

/// Runs `program` as [`run`] does, and tells `observer` what happens.
pub fn observe(program: &Program, options: &Options, observer: &mut dyn Observer) -> Outcome {
    judge(program, options, Some(observer))
}

fn judge<'p>(
    program: &'p Program,
    options: &Options<'p>,
    observer: Option<&'p mut (dyn Observer + 'p)>,
) -> Outcome {
    let (mut forward, races) = Interpreter::new(program, options, Order::Forward, observer).run();
    if races.is_empty() || !matches!(forward.end, End::Exit(_) | End::Abort) {
        return forward;
    }

    // Many races are harmless, as when both calls in `f(a) + f(b)` fill one table of results.
    let rerun = |order| Interpreter::new(program, options, order, None).run().0;
    let backward = rerun(Order::Backward);
    forward.read_input |= backward.read_input;
    let differs = |other: &Outcome| other.end != forward.end || other.stdout != forward.stdout;
    if !differs(&backward) {
        return forward;
    }
    let end = match backward.end {
        End::Exceeded(_) | End::Unsupported(_) => backward.end,
        _ => {
            let culprit = races.iter().find(|&&race| differs(&rerun(Order::BackwardAt(race))));
            End::Undefined(Undefined::EvaluationOrder, *culprit.unwrap_or(&races[0]))
        }
    };
    Outcome { end, ..forward }
}
