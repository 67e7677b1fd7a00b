//! The reducer, under oracles that stand for bugs of known shape.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use phasefuzz_harness::front::{SourceMap, Std, count_tokens, parse_text};
use phasefuzz_harness::generator::{self, Dialect, features_used};
use phasefuzz_harness::judge::Behaviour;
use phasefuzz_harness::program::TestProgram;
use phasefuzz_harness::reduce::{Options, Oracle, reduce};
use phasefuzz_harness::reference;
use phasefuzz_harness::subject::PassId;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::on_threads;

const ORDER: [PassId; 7] =
    [PassId(0), PassId(5), PassId(2), PassId(1), PassId(2), PassId(5), PassId(3)];

/// A compiler in which pass 5, after pass 2, reads one piece of C as another.
struct Misreads(&'static str, &'static str);

impl Oracle for Misreads {
    fn fails(
        &self,
        program: &TestProgram,
        expected: &Behaviour,
        order: &[PassId],
    ) -> Option<usize> {
        let set_up = order.iter().position(|&pass| pass == PassId(2))?;
        let culprit = set_up + order[set_up..].iter().position(|&pass| pass == PassId(5))?;
        let misread = load(&program.unit.to_string().replace(self.0, self.1), program.std)?;
        let actual = behaviour(&misread)?;
        (actual.status != expected.status || actual.stdout != expected.stdout)
            .then_some(culprit + 1)
    }
}

const REMAINDER: Misreads = Misreads(" % ", " / ");

fn load(source: &str, std: Std) -> Option<TestProgram> {
    let unit = parse_text(source.as_bytes(), std, &mut SourceMap::new()).ok()?;
    TestProgram::new(unit, std, Arc::default()).ok()
}

fn behaviour(program: &TestProgram) -> Option<Behaviour> {
    let options = reference::Options { steps: 200_000, strict: true, ..Default::default() };
    Behaviour::of(reference::run(&program.typed, &options))
}

fn fails(program: &TestProgram, order: &[PassId], oracle: &Misreads) -> bool {
    behaviour(program).is_some_and(|expected| oracle.fails(program, &expected, order).is_some())
}

fn defaults() -> Options {
    Options::within(&generator::Options::default())
}

#[track_caller]
fn reduced(source: &str, std: Std, oracle: &Misreads, options: &Options) -> String {
    let program = load(source, std).unwrap();
    assert!(fails(&program, &ORDER, oracle));
    let (program, order) = reduce(&program, &ORDER, oracle, options, &|_, _| {});
    assert_eq!(order, [PassId(2), PassId(5)]);
    let text = program.unit.to_string();
    assert!(fails(&load(&text, std).unwrap(), &order, oracle), "{text}");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

const TANGLED: &str = r#"
    #include <stdint.h>
    #include <stdio.h>
    #include <string.h>
    typedef struct point { int16_t x, y; unsigned flag : 1; } point;
    enum { MODULUS = 7 };
    static point table[2][2] = {{{1, 2, 0}, {3, 4, 1}}, {{50, 6, 0}, {7, 8, 1}}};
    static uint64_t total;
    static void add(const point *p, int scale, const char *why);
    int main(void) {
        for (int row = 0; row < 2; row++) {
            point *p = table[row];
            switch (row) {
            case 0: continue;
            default: do add(p++, 1000, "row"); while (p->y < 0);
            }
        }
        printf("total %lu\n", total);
        return 0;
    }
    static void add(const point *p, int scale, const char *why) {
        if (!strlen(why)) goto done;
        total += (uint64_t)(p->x % MODULUS) * scale;
    done:;
    }"#;

#[test]
fn all_that_carries_the_wrong_value_goes() {
    assert_eq!(
        reduced(TANGLED, Std::C11, &REMAINDER, &defaults()),
        "int main(void) { return 1 % 1; }"
    );
}

#[test]
fn what_the_bug_needs_stays_and_gets_a_short_name() {
    let source = "struct pair { int first, second, third; } value = {1, 2, 3};
        int main(void) { struct pair *p = &value; p->second += 5; return value.first + value.second; }";
    let stores = Misreads(" += ", " + ");
    assert_eq!(
        reduced(source, Std::C11, &stores, &defaults()),
        "int a; int main(void) { a += 1; return a; }"
    );
    let kept = reduced(source, Std::C11, &stores, &Options { keep_names: true, ..defaults() });
    assert_eq!(kept, "int value; int main(void) { value += 1; return value; }");
}

#[test]
fn old_style_c_reduces() {
    let source = "rest(a, b) int a, b; { return a % b; } main() { return rest(9, 4); }";
    assert!(count_tokens(reduced(source, Std::C89, &REMAINDER, &defaults()).as_bytes()) <= 12);
}

#[test]
fn without_time_only_the_order_and_names_change() {
    let options = Options { time: Some(Duration::ZERO), keep_names: true, ..defaults() };
    let original = load(TANGLED, Std::C11).unwrap().unit.to_string();
    assert_eq!(
        count_tokens(reduced(TANGLED, Std::C11, &REMAINDER, &options).as_bytes()),
        count_tokens(original.as_bytes())
    );
}

#[test]
fn a_program_with_undefined_behaviour_is_left_alone() {
    let program = load("int main(void) { int a; return a % 2; }", Std::C11).unwrap();
    let (result, order) = reduce(&program, &ORDER, &REMAINDER, &defaults(), &|_, _| {});
    assert_eq!((result.unit, order), (program.unit, ORDER.to_vec()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_step_is_a_valid_witness_whatever_the_threads(seed: u64, dialect in prop::sample::select(Dialect::ALL)) {
        let (oracle, options) = (Misreads(" < ", " >= "), generator::Options { size: 40, dialect, ..Default::default() });
        let program = load(&generator::from_seed(seed, &options).source(), Std::C11).unwrap();
        prop_assume!(fails(&program, &ORDER, &oracle));
        let steps_on = |threads| {
            let steps = Mutex::new(Vec::new());
            let record = |program: &TestProgram, order: &[PassId]| steps.lock().unwrap().push((program.unit.to_string(), order.to_vec()));
            on_threads(threads, || reduce(&program, &ORDER, &oracle, &Options::within(&options), &record));
            steps.into_inner().unwrap()
        };
        let steps = steps_on(1);
        for (text, order) in &steps {
            let step = load(text, Std::C11).unwrap();
            prop_assert!(fails(&step, order, &oracle), "{text}");
            prop_assert!(features_used(&step.unit).is_subset(options.allowed()), "{text}");
        }
        let (last, _) = steps.last().unwrap();
        prop_assert!(count_tokens(last.as_bytes()) <= 80, "{last}");
        prop_assert_eq!(steps_on(3), steps);
    }
}
