//! What orders of passes make of whole C programs.

use std::fs;
use std::path::Path;

use phasefuzz_back::ir::{Callee, Program};
use phasefuzz_back::passes::{Failure, Order, PassError, Settings};
use phasefuzz_back::{Fault, Faults, verify_program};

use crate::baseline::baseline;

/// The baseline of each program in `fixed17` and `bench`.
pub fn corpus() -> Vec<Program> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let entries =
        ["fixed17", "bench"].into_iter().flat_map(|it| fs::read_dir(root.join(it)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    paths.sort();
    paths.into_iter().map(|path| baseline(fs::read(path).unwrap())).collect()
}

pub fn run(order: &Order, input: &Program, faults: &Faults) -> Result<Program, PassError> {
    order.0.iter().try_fold(input.clone(), |program, step| {
        let program = step.run(&program, Settings::new(faults))?.changed.unwrap_or(program);
        assert_eq!(verify_program(&program), Ok(()), "after `{step}` in `{order}`");
        Ok(program)
    })
}

/// How often `caller`, which comes last in `source`, still calls `callee` at `-O2`.
fn calls_left(callee: &str, caller: &str) -> usize {
    let source = format!("static int state; __attribute__((noinline)) {callee} {caller}");
    let program = run(&Order::named("O2").unwrap(), &baseline(source), &Faults::NONE).unwrap();
    let [.., callee, caller] = &program.functions[..] else { panic!("a function is gone") };
    caller.calls().filter(|call| call.callee == Callee::Direct(callee.symbol)).count()
}

#[test]
fn two_equal_calls_of_a_pure_function_become_one() {
    let pure = "int f(int n) { int sum = state; while (n) sum += n--; return sum; }";
    assert_eq!(calls_left(pure, "int g(int n) { return f(n) + f(n); }"), 1);
    assert_eq!(calls_left(pure, "int g(int n) { return f(n) + f(n + 1); }"), 2);
    assert_eq!(calls_left(pure, "int g(int n) { state = f(n); return f(n); }"), 2);
}

#[test]
fn a_call_that_would_only_repeat_a_store_is_dropped() {
    let stores = "int f(int n) { state = n; return n * n; }";
    assert_eq!(calls_left(stores, "int g(int n) { return f(n) + f(n); }"), 1);
    assert_eq!(calls_left(stores, "int g(int n) { f(n); state = 0; return f(n); }"), 2);
    let counts = "int f(int n) { state += n; return n * n; }";
    assert_eq!(calls_left(counts, "int g(int n) { return f(n) + f(n); }"), 2);
}

#[test]
fn the_checker_accepts_real_allocations_and_rejects_faulty_ones() {
    let corpus = corpus();
    let orders = ["mem2reg,color:check", "mem2reg,globalcopy,isel,inline,cse,licm,color:check"];
    let failures = |faults: Faults| {
        let orders = orders.map(|order| order.parse::<Order>().unwrap());
        let runs =
            orders.into_iter().flat_map(|order| corpus.iter().map(move |it| (order.clone(), it)));
        runs.filter_map(move |(order, program)| run(&order, program, &faults).err())
    };
    assert_eq!(failures(Faults::NONE).next(), None);
    for name in ["color-floats-over-calls", "color-dead-definition"] {
        let error = failures(Faults::from_iter([Fault::named(name).unwrap()])).next().expect(name);
        let Failure::Panicked(message) = error.failure else { panic!("{error}") };
        assert!(message.starts_with("the register allocation is wrong"), "{message}");
    }
}
