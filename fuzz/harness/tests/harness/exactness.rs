//! The graph gives what compiling and running every order by itself would.
//!
//! The naive side shares nothing with the sweep but the compiler and the machine: no cache, no
//! fingerprints, no judge, and each program goes through assembly text.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use phasefuzz_harness::back::emit::{self, SourceLines};
use phasefuzz_harness::back::passes::{Order, PASSES, Step};
use phasefuzz_harness::back::{Fault, Faults};
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::experiment::{Experiment, Scrutiny};
use phasefuzz_harness::graph::{Budget, Edge, Graph, Halt, NodeId};
use phasefuzz_harness::judge::{Cost, Patience};
use phasefuzz_harness::machine::{self, Executable, Machine};
use phasefuzz_harness::program::{Specimen, TestProgram};
use phasefuzz_harness::subject::PassId;
use phasefuzz_harness::walk::{Coverage, Depth, Exhaustive, OrderCount, Walk};
use phasefuzz_harness::{generator, toolchain};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::common::{faults, on_threads};

const SET: usize = 5;
const FAULTS: &[&str] = &["copyprop-stale-source", "copyprop-stale-destination", "dce-stores"];

/// What an order gives: the program and its dynamic count, or nothing if the order is broken.
type Result = Option<(String, u64)>;

/// The result of every order, found one order at a time.
struct Naive {
    results: BTreeMap<Vec<PassId>, Result>,
    /// The valid programs that the first wrong prefixes gave.
    wrong_programs: BTreeSet<String>,
}

impl Naive {
    fn new(program: &TestProgram, steps: &[Step], faults: &Faults) -> Naive {
        let mut machine = Machine::new();
        let mut compile_and_run = |order: &[PassId], fuel| {
            let order = Order(order.iter().map(|pass| steps[pass.index()]).collect());
            let ir = toolchain::optimise(&program.typed, &order, faults).ok()?;
            let image =
                toolchain::link_one(&emit::assembly(&ir, faults, SourceLines::Omitted).unwrap());
            let options = machine::Options { fuel, ..Default::default() };
            Some((ir.to_string(), machine.run(&Executable::from(&image.unwrap()), &options)))
        };
        let (_, baseline) = compile_and_run(&[], u64::MAX >> 1).unwrap();
        let mut naive = Naive { results: BTreeMap::new(), wrong_programs: BTreeSet::new() };
        let mut pending = vec![(Vec::new(), true)];
        while let Some((order, is_sound_so_far)) = pending.pop() {
            let run = is_sound_so_far.then(|| compile_and_run(&order, 100 * baseline.instructions));
            let result = run.flatten().and_then(|(text, outcome)| {
                if (outcome.end, &outcome.stdout) == (baseline.end, &baseline.stdout) {
                    return Some((text, outcome.instructions));
                }
                naive.wrong_programs.insert(text);
                None
            });
            let unused = (0..SET as u32).map(PassId).filter(|pass| !order.contains(pass));
            pending.extend(unused.map(|pass| ([&order[..], &[pass]].concat(), result.is_some())));
            naive.results.insert(order, result);
        }
        naive
    }

    fn states(&self) -> u64 {
        let sound: BTreeSet<_> = self.results.values().flatten().map(|(text, _)| text).collect();
        (sound.len() + self.wrong_programs.len()) as u64
    }

    fn count(&self, is_wanted: impl Fn(&[PassId]) -> bool) -> OrderCount {
        let wanted = || self.results.iter().filter(|(order, _)| is_wanted(order));
        let broken = wanted().filter(|(_, result)| result.is_none()).count();
        OrderCount { all: wanted().count() as u128, broken: broken as u128 }
    }
}

fn result_in(graph: &Graph<'_>, experiment: &Experiment<'_>, order: &[PassId]) -> Result {
    let node =
        order.iter().try_fold(NodeId::BASELINE, |node, &pass| match graph.edge(node, pass) {
            Edge::To(next) => Some(next),
            Edge::Wrong => None,
            Edge::Unknown => panic!("the walk missed a step of {order:?}"),
        })?;
    Some((experiment.compilation().listing(graph.variant(node)), graph.cost(node).executed))
}

fn compare(naive: &Naive, subject: &BuiltIn, program: &TestProgram, set: &[PassId]) {
    let experiment = Experiment::start(subject, program, None, Patience::Ample).unwrap();
    // So that both ways of storing functions are compared.
    if rayon::current_num_threads() > 1 {
        experiment.compilation().become_frugal();
    }
    let run = |walk: Walk, budget| {
        let mut graph = Graph::new(&experiment, budget, Scrutiny::Once);
        let coverage = walk.run(&mut graph, &mut |_| true);
        let sound: u128 = graph.ends().map(|(_, orders)| orders).sum();
        assert_eq!(sound, coverage.orders.all - coverage.orders.broken);
        (coverage, graph)
    };
    let up_to = |depth| Walk {
        set: set.to_vec(),
        exhaustive: Some(Exhaustive::Permutations(Depth::UpTo(depth))),
        ..Walk::default()
    };
    let count = |walk| run(walk, Budget::default()).0.orders;

    let (coverage, graph) = run(up_to(SET), Budget::default());
    assert_eq!((coverage.orders, coverage.halt), (naive.count(|_| true), None));
    assert_eq!(graph.states(), naive.states());
    for (order, result) in &naive.results {
        assert_eq!(&result_in(&graph, &experiment, order), result, "{order:?}");
    }
    for (node, orders) in graph.ends() {
        let result = result_in(&graph, &experiment, &graph.order_to(node));
        assert_eq!(orders, naive.count(|order| naive.results[order] == result).all);
    }

    let required = vec![set[1], set[3]];
    let holds_both = |order: &[PassId]| required.iter().all(|pass| order.contains(pass));
    let wanted = naive.count(|order| order.len() <= 4 && holds_both(order));
    assert_eq!(count(Walk { required: required.clone(), ..up_to(4) }), wanted);

    let after_first = Walk { prefix: vec![set[0]], set: set[1..].to_vec(), ..up_to(SET) };
    assert_eq!(count(after_first), naive.count(|order| order.first() == Some(&set[0])));

    let listed: Vec<_> = naive.results.keys().step_by(23).cloned().collect();
    let is_listed = |order: &[PassId]| listed.iter().any(|whole| whole.starts_with(order));
    assert_eq!(count(Walk { listed: listed.clone(), ..Walk::default() }), naive.count(is_listed));
    let wanted = naive.count(|order| order.len() <= 2 || is_listed(order));
    assert_eq!(count(Walk { listed: listed.clone(), ..up_to(2) }), wanted);

    let budget = Budget::States(naive.states().div_ceil(2));
    let (cut, graph) = run(up_to(SET), budget);
    assert_eq!(
        (cut.halt, graph.states()),
        (Some(Halt::Budget(budget)), naive.states().div_ceil(2))
    );
    assert_eq!(cut.orders, naive.count(|order| order.len() <= cut.depth));
}

/// Five passes: `regalloc`, which gives the others work, the one with the fault, and any others.
fn passes_with(fault: Option<&str>, others: &[usize]) -> Vec<Step> {
    let site = fault.map(|name| Fault::named(name).unwrap().site);
    let names =
        ["regalloc"].into_iter().chain(site).chain(others.iter().map(|&at| PASSES[at].name));
    let mut seen = BTreeSet::new();
    names.filter(|&name| seen.insert(name)).take(SET).map(|name| name.parse().unwrap()).collect()
}

/// Compares on some programs and sets, and gives the number of broken orders among them.
fn check(fault: impl Strategy<Value = Option<&'static str>>) -> u128 {
    let config = Config {
        cases: 4,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let others = subsequence((0..PASSES.len()).collect::<Vec<_>>(), SET).prop_shuffle();
    let broken = Cell::new(0);
    let verdict =
        TestRunner::new(config).run(&(any::<u64>(), fault, others), |(seed, fault, others)| {
            let (steps, faults) = (passes_with(fault, &others), faults(fault.as_slice()));
            let mut subject = BuiltIn::new(faults.clone());
            let set = subject.enlist(&Order(steps.clone()));
            let unit =
                generator::from_seed(seed, &generator::Options { size: 25, ..Default::default() })
                    .unit;
            let program = Specimen::generated(unit, String::new()).unwrap().program;
            let naive = Naive::new(&program, &steps, &faults);
            for threads in [1, 4] {
                on_threads(threads, || compare(&naive, &subject, &program, &set));
            }
            broken.set(broken.get() + naive.count(|_| true).broken);
            Ok(())
        });
    verdict.unwrap();
    broken.get()
}

#[test]
fn the_graph_is_exact_for_a_correct_compiler() {
    assert_eq!(check(Just(None)), 0);
}

#[test]
fn the_graph_is_exact_for_a_faulty_compiler() {
    assert!(check(select(FAULTS).prop_map(Some)) > 0, "no order broke, so little was compared");
}

/// Walks every order of `passes` on a small program.
fn walk_every_order(passes: &str, fault: &[&str], budget: Budget) -> (Coverage, Vec<(Cost, u128)>) {
    let mut subject = BuiltIn::new(faults(fault));
    let set = subject.enlist(&passes.parse::<Order>().unwrap());
    let unit = generator::from_seed(3, &generator::Options { size: 25, ..Default::default() }).unit;
    let program = Specimen::generated(unit, String::new()).unwrap().program;
    let experiment = Experiment::start(&subject, &program, None, Patience::Ample).unwrap();
    let mut graph = Graph::new(&experiment, budget, Scrutiny::Once);
    let exhaustive = Some(Exhaustive::Permutations(Depth::UpTo(set.len())));
    let coverage = Walk { set, exhaustive, ..Walk::default() }.run(&mut graph, &mut |_| true);
    (coverage, graph.ends().map(|(node, orders)| (graph.cost(node), orders)).collect())
}

const MANY_PROGRAMS: &str = "regalloc:all,isel,storefwd,regstack,copyprop,dce";
/// Less than these programs take when they are all kept.
const LITTLE_MEMORY: Budget = Budget::Memory(2 << 20);

#[test]
fn a_graph_that_is_short_of_memory_is_the_same() {
    let roomy = walk_every_order(MANY_PROGRAMS, &[], Budget::default());
    assert!(roomy.0.halt.is_none() && roomy.1.len() > 150, "too few programs to forget any");
    assert_eq!(walk_every_order(MANY_PROGRAMS, &[], LITTLE_MEMORY), roomy);
}

#[test]
fn a_pass_that_cannot_make_a_forgotten_program_again_halts_the_walk() {
    let fault = ["regalloc-nondeterministic"];
    let reason = "`regalloc:all` gave two results for one input";
    let halt = walk_every_order(MANY_PROGRAMS, &fault, LITTLE_MEMORY).0.halt;
    assert_eq!(halt, Some(Halt::Unjudged(reason.into())));
}
