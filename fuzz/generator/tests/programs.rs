//! What every generated program must be, with the reference interpreter as the judge.

use std::collections::HashSet;

use arbitrary::Unstructured;
use phasefuzz_front::syntax::visit::{self, Visitor};
use phasefuzz_front::syntax::{Stmt, StmtKind, Unit};
use phasefuzz_front::{Loc, SourceMap, Std, check, parse_text};
use phasefuzz_generator::*;
use phasefuzz_reference::{self as reference, End, Observer};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

/// The steps of the reference that a program may take for each line asked for.
const STEPS_PER_LINE: u64 = 1000;

/// Checks the printed program: it is in its dialect, is defined, and does what was predicted.
fn assert_valid(program: &Generated, options: &Options) {
    let (source, mut sources) = (program.source(), SourceMap::default());
    let unit = parse_text(source.as_bytes(), Std::C11, &mut sources)
        .unwrap_or_else(|e| panic!("{source}{e:?}"));
    let stray = features_used(&unit).minus(options.allowed());
    assert!(stray.is_empty(), "{source}uses {stray}");
    let typed = check(&[unit], Std::C11).unwrap_or_else(|error| panic!("{source}{error:?}"));
    let steps = STEPS_PER_LINE * (options.size as u64 + 50);
    let outcome =
        reference::run(&typed, &reference::Options { strict: true, steps, ..Default::default() });
    if let End::Undefined(fault, loc) = outcome.end {
        panic!("{source}{fault} at {:?}", sources.position(loc));
    }
    assert_eq!(
        (outcome.end, &outcome.stdout),
        (End::Exit(program.status), &program.stdout),
        "{source}"
    );
}

fn any_options() -> impl Strategy<Value = Options> {
    let dialect = prop_oneof![Just(Dialect::default()), select(Dialect::ALL)];
    (0..300usize, dialect, subsequence(Feature::ALL, 0..12)).prop_map(|(size, dialect, without)| {
        Options { size, dialect, without: Features::of(&without) }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_seed_gives_a_valid_program(seed: u64) {
        assert_valid(&from_seed(seed, &Options::default()), &Options::default());
    }

    #[test]
    fn any_options_give_a_valid_program(seed: u64, options in any_options()) {
        assert_valid(&from_seed(seed, &options), &options);
    }

    #[test]
    fn any_bytes_give_a_valid_program(
        bytes in prop_oneof![vec(any::<u8>(), 0..200), vec(0..2u8, 0..200)],
        options in any_options(),
    ) {
        assert_valid(&from_bytes(&mut Unstructured::new(&bytes), &options), &options);
    }
}

#[test]
fn chapters_make_one_valid_program() {
    for (seed, &dialect) in (0..).zip(Dialect::ALL) {
        let options = Options { size: 3000, dialect, ..Options::default() };
        assert_valid(&from_seed(seed, &options), &options);
    }
}

#[test]
fn every_feature_is_used() {
    let used: Features = (0..100)
        .flat_map(|seed| features_used(&from_seed(seed, &Options::default()).unit).iter())
        .collect();
    assert_eq!(Dialect::Gnu11.features().minus(used), Features::of(&[Feature::Comments]));
}

#[test]
fn programs_come_near_the_size_asked_for() {
    for &dialect in Dialect::ALL {
        for size in [50, 150, 1000] {
            let options = Options { size, dialect, ..Options::default() };
            let lines = (0..12).map(|seed| from_seed(seed, &options).source().lines().count());
            for lines in lines {
                assert!((size / 2..size * 2).contains(&lines), "{lines} lines for {options}");
            }
        }
    }
}

#[test]
fn the_comment_names_the_seed_and_options() {
    let without = Features::of(&[Feature::Goto, Feature::Floats]);
    let source = from_seed(7, &Options { size: 40, dialect: Dialect::C89, without }).source();
    assert!(
        source.starts_with(
            "/* phasefuzz gen --seed 7 --size 40 --dialect c89 --without floats,goto "
        )
    );
    let without = Features::of(&[Feature::Comments]);
    assert!(!from_seed(7, &Options { without, ..Options::default() }).source().contains("/*"));
}

/// The places of the expression statements that have not run.
#[derive(Default)]
struct Unreached(HashSet<Loc>);

impl Visitor for Unreached {
    fn stmt(&mut self, node: &Stmt) {
        if matches!(node.kind, StmtKind::Expr(_)) {
            self.0.insert(node.loc);
        }
        visit::stmt(self, node);
    }
}

impl Observer for Unreached {
    fn statement(&mut self, loc: Loc) {
        self.0.remove(&loc);
    }
}

#[test]
fn nine_statements_in_ten_run() {
    let (mut total, mut dead) = (0, 0);
    for seed in 0..100 {
        let mut unit: Unit = from_seed(seed, &Options::default()).unit;
        unit.renumber();
        let mut unreached = Unreached::default();
        visit::unit(&mut unreached, &unit);
        total += unreached.0.len();
        reference::observe(&check(&[unit], Std::C11).unwrap(), &Default::default(), &mut unreached);
        dead += unreached.0.len();
    }
    assert!(dead * 10 < total, "{dead} of {total} statements never run");
}

#[test]
fn a_changed_byte_mostly_changes_few_lines() {
    let source =
        |bytes: &[u8]| from_bytes(&mut Unstructured::new(bytes), &Options::default()).source();
    let mut changed_percent = Vec::new();
    for round in 0..10u32 {
        let bytes: Vec<u8> = (0..400)
            .map(|at: u32| ((at + 400 * round).wrapping_mul(0x9e37_79b9) >> 24) as u8)
            .collect();
        let original = source(&bytes);
        let lines: HashSet<&str> = original.lines().collect();
        for at in (0..bytes.len()).step_by(3) {
            let mut mutated = bytes.clone();
            mutated[at] ^= 0x10;
            let mutant = source(&mutated);
            if mutant != original {
                let changed = mutant.lines().filter(|line| !lines.contains(line)).count();
                changed_percent.push(100 * changed / mutant.lines().count());
            }
        }
    }
    changed_percent.sort_unstable();
    let median = changed_percent[changed_percent.len() / 2];
    assert!(median <= 20, "the median change is {median}% of the lines");
}
