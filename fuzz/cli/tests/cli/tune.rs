//! `phasefuzz tune`, held to what `measure` says of the same orders.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

use crate::sandbox::{Sandbox, repository};

const FIGURES: [&str; 3] = ["static", "dynamic", "cycles"];
const PASSES: [&str; 10] = [
    "regalloc",
    "copyprop",
    "dce",
    "isel",
    "layout",
    "storefwd",
    "constfold",
    "mem2reg",
    "color",
    "align",
];

/// With a prime number of rounds, `unroll` must take all of this loop or none.
const LOOP: &str = "int a[ROUNDS];
int main(void) {
    int sum = 0;
    for (int i = 0; i < ROUNDS; i++) sum += a[i] ^ i;
    return sum & 63;
}";

fn with_benchmarks(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        let source = std::fs::read(repository(&format!("bench/{name}.c"))).unwrap();
        sandbox.write(&format!("{name}.c"), source);
    }
    sandbox
}

fn rows(result: &Value) -> &[Value] {
    result["rows"].as_array().unwrap()
}

fn order(result: &Value) -> Vec<&str> {
    let passes = result["searches"][0]["passes"].as_array().unwrap();
    passes.iter().map(|pass| pass.as_str().unwrap()).collect()
}

/// For each of `orders`, the product of `figure` over the programs.
fn measured(sandbox: &Sandbox, programs: &str, orders: &[Vec<&str>], figure: &str) -> Vec<u64> {
    let columns: Vec<_> = orders.iter().map(|it| format!("--passes={}", it.join(","))).collect();
    let result = sandbox.json(&format!("measure {programs} {}", columns.join(" ")), 0);
    let column = |at| rows(&result).iter().skip(at).step_by(orders.len());
    let product = |at| column(at).map(|row| row[figure].as_u64().unwrap()).product();
    (0..orders.len()).map(product).collect()
}

/// Each row's program is correct under its order, and has the figures that were printed.
#[track_caller]
fn assert_really_measured(sandbox: &Sandbox, result: &Value, options: &str) {
    assert!(!rows(result).is_empty());
    for row in rows(result) {
        let command = format!("measure {} --passes={} {options}", row["program"], row["config"]);
        let measured = &sandbox.json(&command, 0)["rows"][0];
        assert_eq!(FIGURES.map(|key| &row[key]), FIGURES.map(|key| &measured[key]));
    }
}

fn every_order<'a>(set: &[&'a str], depth: usize, has_repeats: bool) -> Vec<Vec<&'a str>> {
    let (mut all, mut next) = (vec![Vec::<&str>::new()], 0);
    while all.get(next).is_some_and(|order| order.len() < depth) {
        let order = all[next].clone();
        let allowed = set.iter().copied().filter(|pass| has_repeats || !order.contains(pass));
        all.extend(allowed.map(|pass| [&order[..], &[pass]].concat()));
        next += 1;
    }
    all
}

#[test]
fn a_proven_order_is_the_best_and_shortest_of_all_when_each_is_measured() {
    let config = Config {
        cases: 8,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let set = subsequence(&PASSES, 4).prop_shuffle();
    let inputs = (any::<u32>(), 1..=2, set, select(&FIGURES), any::<bool>());
    let verdict = TestRunner::new(config).run(&inputs, |(seed, count, set, figure, repeats)| {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("gen --seed {seed} --count {count} --size 15 --out suite"));
        let space = if repeats { "--orders closure --depth 3" } else { "" };
        let options = format!("--passes {} --for {figure} {space} --time 1h", set.join(","));
        let result = sandbox.json(&format!("tune suite {options}"), 0);
        let orders = every_order(&set, if repeats { 3 } else { 4 }, repeats);
        let figures = measured(&sandbox, "suite", &orders, figure);
        let best = figures.iter().zip(&orders).map(|(&it, order)| (it, order.len())).min();
        let tuned = rows(&result).iter().map(|row| row[figure].as_u64().unwrap()).product();
        assert_eq!(Some((tuned, order(&result).len())), best);
        assert_eq!(result["proven"], true);
        assert_really_measured(&sandbox, &result, "");
        Ok(())
    });
    verdict.unwrap();
}

#[test]
fn a_walk_that_is_cut_short_proves_nothing() {
    let sandbox = with_benchmarks(&["bubble"]);
    let result =
        sandbox.json(&format!("tune bubble.c --passes {} --tries 50", PASSES.join(",")), 0);
    assert_eq!(result["proven"], false);
    let mut distinct = order(&result);
    distinct.sort_unstable();
    distinct.dedup();
    assert_eq!(distinct.len(), order(&result).len());
    assert!(distinct.iter().all(|pass| PASSES.contains(pass)), "{distinct:?}");
}

#[test]
fn the_guided_search_beats_its_start_and_keeps_no_idle_step() {
    let sandbox = with_benchmarks(&["strops"]);
    let command = "tune strops.c --for cycles --tries 150 --jobs 1 --seed 3";
    let result = sandbox.json(command, 0);
    let (tuned, best) = (rows(&result)[0]["cycles"].as_u64().unwrap(), order(&result));
    let o2 = &sandbox.json("measure strops.c -O2", 0)["rows"][0]["cycles"];
    assert_eq!(&rows(&result)[0]["before"]["cycles"], o2);
    assert!(tuned < o2.as_u64().unwrap());
    assert_really_measured(&sandbox, &result, "");

    assert_eq!(
        (&result["proven"], &result["searches"][0]["minimal"]),
        (&false.into(), &true.into())
    );
    let shorter: Vec<_> =
        (0..best.len()).map(|at| [&best[..at], &best[at + 1..]].concat()).collect();
    assert!(measured(&sandbox, "strops.c", &shorter, "cycles").iter().all(|&it| it > tuned));
    assert_eq!(order(&sandbox.json(command, 0)), best);
}

#[test]
fn parameters_are_searched_unless_the_pass_is_off() {
    let sandbox = Sandbox::new();
    sandbox.write("loop.c", LOOP);
    let unrolls = |options| {
        let result = sandbox.json(&format!("tune loop.c -DROUNDS=23 --tries 100 -j1 {options}"), 0);
        order(&result).iter().any(|pass| pass.starts_with("unroll:size="))
    };
    assert!(unrolls(""));
    assert!(!unrolls("--off unroll"));
}

#[test]
fn a_suite_shares_one_order_unless_each_is_to_have_its_own() {
    let sandbox = with_benchmarks(&["fib_rec", "loop_sum"]);
    for (option, orders) in [("", 1), ("--each", 2)] {
        let result = sandbox.json(&format!("tune . --for static --depth 9 --tries 50 {option}"), 0);
        assert_eq!(result["searches"].as_array().unwrap().len(), orders);
        assert_eq!(rows(&result)[0]["config"] == rows(&result)[1]["config"], orders == 1);
        assert!((1..=9).contains(&order(&result).len()));
        assert_really_measured(&sandbox, &result, "");
    }
}

#[test]
fn the_figures_of_a_long_program_are_never_guesses() {
    let sandbox = Sandbox::new();
    sandbox.write("loop.c", LOOP);
    let options = "-DROUNDS=400000";
    let space = "--passes mem2reg,globalcopy,dce,color --no-reference";
    let result = sandbox.json(&format!("tune loop.c {options} {space} --for cycles --tries 2"), 0);
    assert!(rows(&result)[0]["dynamic"].as_u64().unwrap() > 2_000_000);
    assert_really_measured(&sandbox, &result, options);
}

#[test]
fn with_no_time_the_result_is_still_measured_and_as_good_as_o2() {
    let sandbox = with_benchmarks(&["bubble"]);
    let result = sandbox.json("tune bubble.c --time 0s", 0);
    let o2 = sandbox.json("measure bubble.c -O2", 0);
    assert_eq!(rows(&result)[0]["dynamic"], rows(&o2)[0]["dynamic"]);
    assert_eq!(result["searches"][0]["minimal"], false);
}

#[test]
fn a_miscompilation_never_wins_and_is_reported() {
    let sandbox = with_benchmarks(&["bubble"]);
    for (fault, space) in [
        ("--fault copyprop-stale-source", "--passes regalloc,copyprop,dce"),
        ("--fault dce-stores", "--for static --tries 40"),
    ] {
        let result = sandbox.json(&format!("tune bubble.c {space} {fault}"), 1);
        assert!(result["searches"][0]["wrong"].as_u64().unwrap() > 0);
        assert!(!order(&result).is_empty());
        assert_really_measured(&sandbox, &result, fault);
        let case = &result["findings"][0]["case"];
        assert_eq!(sandbox.run(&format!("replay {case}")).status, 1);
        assert_eq!(sandbox.run(&format!("replay {case} --no-faults")).status, 0);
    }
}

#[test]
fn another_compiler_is_tuned_through_its_command() {
    let sandbox = with_benchmarks(&["loop_sum"]);
    let cc =
        format!("--cc \"'{}' cc {{in}} --passes {{passes}}\"", env!("CARGO_BIN_EXE_phasefuzz"));
    let tune = "tune loop_sum.c --passes dce,copyprop,regalloc --time 1h";
    let (theirs, ours) = (sandbox.json(&format!("{tune} {cc}"), 0), sandbox.json(tune, 0));
    assert_eq!(order(&theirs), ["regalloc", "copyprop", "dce"]);
    assert_eq!((&theirs["rows"], &theirs["proven"]), (&ours["rows"], &ours["proven"]));

    let run = format!("--run \"'{}' run {{out}}\"", env!("CARGO_BIN_EXE_phasefuzz"));
    let refusal = sandbox.run(&format!("{tune} {cc} {run}"));
    assert_eq!(refusal.status, 2);
    assert!(refusal.stderr.contains("only our simulator counts"), "{refusal:#?}");
}

#[test]
fn what_cannot_be_tuned_is_named() {
    let sandbox = with_benchmarks(&["loop_sum"]);
    sandbox.write("undefined.c", "int main(void) { int a[2] = {0}; return a[2]; }");
    let run = sandbox.run("tune . --passes dce,regalloc");
    assert_eq!(run.status, 2);
    assert!(run.stdout.contains("skipped: ./undefined.c"), "{run:#?}");
    assert!(run.stdout.contains("--passes='regalloc,dce'\n2 steps. Proven best"), "{run:#?}");
    for (options, message) in [
        ("--passes ''", "no passes"),
        ("--passes regaloc", "regalloc"),
        ("--for speed", "static, dynamic or cycles"),
        ("--orders fixed", "`--orders all` or `--orders closure`"),
    ] {
        let run = sandbox.run(&format!("tune loop_sum.c {options}"));
        assert!(run.status == 2 && run.stderr.contains(message), "{run:#?}");
    }
}
