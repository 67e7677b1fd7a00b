//! The scorecard gives what compiling each order by itself would, and its parts add up exactly.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use phasefuzz_harness::back::passes::Order;
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::examine::{Examination, Examiner};
use phasefuzz_harness::experiment::Experiment;
use phasefuzz_harness::judge::Patience;
use phasefuzz_harness::plan::{Extras, Orders, Plan, Request, Role};
use phasefuzz_harness::program::{Runtime, Specimen};
use phasefuzz_harness::scorecard::{Counts, Gain, Measure, Scorecard};
use phasefuzz_harness::{generator, toolchain};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::common::{faults, on_threads};

const SET: &str = "mem2reg,globalcopy,constfold,dce";
/// Stands for `-O2`: it has repeats, and a parameter that the set's pass lacks.
const OPENING: &str = "mem2reg,globalcopy,constfold,dce,jumps:share,globalcopy,constfold,dce";

const SUM: &str = "int main(void) {
    int sum = 0, step = 3 * 4;
    for (int i = 0; i < 20; i++) { int copy = i; sum += copy * step; }
    return sum % 251;
}";

fn order(text: &str) -> Order {
    text.parse().unwrap()
}

fn specimen(name: &str, text: &str) -> Arc<Specimen> {
    let options = Default::default();
    Arc::new(
        Specimen::from_text(
            name.as_ref(),
            text.as_bytes(),
            &options,
            Arc::default(),
            Runtime::NONE,
        )
        .unwrap(),
    )
}

fn generated(seed: u64) -> Arc<Specimen> {
    let unit = generator::from_seed(seed, &generator::Options { size: 15, ..Default::default() });
    Arc::new(Specimen::generated(unit.unit, format!("seed {seed}")).unwrap())
}

struct Trial {
    fault: Option<&'static str>,
    set: &'static str,
    opening: &'static str,
    orders: Option<Orders>,
    role: Role,
    score_every: u64,
}

const PLAIN: Trial = Trial {
    fault: None,
    set: SET,
    opening: OPENING,
    orders: None,
    role: Role::File,
    score_every: 1,
};

impl Trial {
    fn run(&self, specimen: &Arc<Specimen>) -> Examination {
        let mut subject = BuiltIn::new(faults(self.fault.as_slice()));
        let (passes, opening) =
            (subject.enlist(&order(self.set)), subject.enlist(&order(self.opening)));
        let extras = Extras { opening, ..Extras::default() };
        let Trial { orders, score_every, .. } = *self;
        let request = Request { passes, extras, orders, score_every, ..Request::default() };
        let walk = Plan::new(request).unwrap().walk(self.role, 1);
        Examiner::new(&subject).examine(specimen, &walk, &mut |_| true).unwrap()
    }
}

/// The counts after `passes`, from a compilation that has run nothing else.
fn counts_after(specimen: &Specimen, passes: &[&str]) -> Counts {
    let mut subject = BuiltIn::new(faults(&[]));
    let passes = subject.enlist(&order(&passes.join(",")));
    let experiment = Experiment::start(&subject, &specimen.program, None, Patience::Ample).unwrap();
    let apply = |variant, &pass| experiment.compilation().apply(&variant, pass).unwrap();
    let size = experiment.verdict(&passes.iter().fold(experiment.baseline().clone(), apply));
    Counts { size: Some(size.unwrap().size), executed: experiment.check_plainly(&passes).ok() }
}

#[test]
fn trials_are_those_of_compiling_each_order_by_itself() {
    let set = "mem2reg,globalcopy,constfold,dce,jumps,licm";
    for specimen in [specimen("sum.c", SUM), generated(5)] {
        let card = Trial { set, role: Role::Studied, ..PLAIN }.run(&specimen).scorecard;
        let profile = card.profiles().next().unwrap();
        let whole: Vec<&str> = OPENING.split(',').collect();
        assert_eq!(profile.trials.yardstick, counts_after(&specimen, &whole));
        for pass in set.split(',') {
            assert_eq!(profile.trials.alone[pass], counts_after(&specimen, &[pass]), "{pass}");
            let rest: Vec<&str> =
                whole.iter().copied().filter(|it| !it.starts_with(pass)).collect();
            let wanted = (rest != whole).then(|| counts_after(&specimen, &rest));
            assert_eq!(profile.trials.left_out.get(pass), wanted.as_ref(), "{pass}");
        }
        for measure in Measure::BOTH {
            for extreme in [&profile.spread.best[measure], &profile.spread.worst[measure]] {
                let extreme = extreme.as_ref().unwrap();
                let passes: Vec<&str> = extreme.order.iter().map(String::as_str).collect();
                assert_eq!(counts_after(&specimen, &passes)[measure], Some(extreme.count));
            }
        }
    }
}

#[test]
fn sizes_are_counted_over_orders_and_pairs_over_programs() {
    let specimen = specimen("sum.c", SUM);
    let trial = Trial { set: "mem2reg,color", orders: Some(Orders::All), opening: "", ..PLAIN };
    let card = trial.run(&specimen).scorecard;
    let size = |passes: &[&str]| counts_after(&specimen, passes).size.unwrap();
    let [first, second] = ["mem2reg", "color"];
    let mut sizes = BTreeMap::new();
    for passes in [&[][..], &[first], &[second], &[first, second], &[second, first]] {
        *sizes.entry((size(passes) * 100 / size(&[])) as u32).or_default() += 1;
    }
    assert_eq!(card.sizes.0, sizes);

    assert!(size(&[first, second]) < size(&[second, first]), "this program shows nothing");
    let (forwards, backwards) = (card.pairs[first][second], card.pairs[second][first]);
    assert_eq!((forwards.compared, forwards.differed, forwards.smaller), (1, 1, 1));
    assert_eq!((backwards.compared, backwards.differed, backwards.smaller), (1, 1, 0));
}

#[test]
fn a_pass_enables_one_and_disables_another() {
    let trial = |set| Trial { set, orders: Some(Orders::All), opening: "", ..PLAIN };
    let pair = |set: &'static str| {
        let (first, second) = set.split_once(',').unwrap();
        let it = trial(set).run(&specimen("sum.c", SUM)).scorecard.pairs[first][second];
        [it.idle, it.enabled, it.active, it.disabled]
    };
    // There is nothing to colour until values are in virtual registers.
    assert_eq!(pair("mem2reg,color"), [1, 1, 0, 0]);
    // And then no temporaries are left in the frame.
    assert_eq!(pair("mem2reg,regstack"), [0, 0, 1, 1]);
}

#[test]
fn a_study_changes_no_count_of_the_sweep() {
    let counts =
        |it: Examination| (it.coverage, it.states, it.simulations, it.effects, it.rule_counts);
    let run = |score_every| Trial { role: Role::Studied, score_every, ..PLAIN }.run(&generated(3));
    let (without, with) = (run(0), run(1));
    assert_eq!((without.scorecard.generated_count, with.scorecard.generated_count), (0, 1));
    assert_eq!(without.scorecard.sizes, with.scorecard.sizes);
    assert_eq!(counts(without), counts(with));
}

#[test]
fn a_wrong_trial_gains_nothing_and_is_a_finding_only_if_the_orders_were_left_to_the_sweep() {
    let specimen = specimen("sum.c", SUM);
    let faulty = Trial { fault: Some("dce-stores"), set: "mem2reg,dce", opening: "", ..PLAIN };
    let fixed = Trial { orders: Some(Orders::Fixed), ..faulty }.run(&specimen);
    assert!(fixed.suspects.is_empty());
    assert_eq!(fixed.scorecard.stray.unwrap().order, ["dce"]);
    assert_eq!(fixed.scorecard.passes["dce"].alone.size.programs, 0);
    assert_eq!(fixed.scorecard.passes["mem2reg"].left_out.size.programs, 0);

    // Of the orders of this set, only the yardstick without `mem2reg` has the faulty pass.
    let free = Trial { set: "mem2reg", opening: "mem2reg,dce", ..faulty }.run(&specimen);
    assert_eq!((free.coverage.orders.broken, free.suspects.len()), (0, 1));
    assert_eq!(free.scorecard.stray_count, 0);
}

#[test]
fn a_tour_has_the_code_after_each_pass_that_changed_it() {
    let specimen = specimen("sum.c", SUM);
    let tour = PLAIN.run(&specimen).scorecard.tours.pop_first().unwrap();
    let after = |steps: usize| {
        let passes = Order(order(OPENING).0[..steps].to_vec());
        toolchain::optimise(&specimen.program.typed, &passes, &faults(&[])).unwrap().to_string()
    };
    let mut listings: Vec<String> = (0..=order(OPENING).0.len()).map(after).collect();
    listings.dedup();
    assert!(listings.len() > 3);
    assert_eq!(tour.stops.iter().map(|stop| tour.listing(stop)).collect::<Vec<_>>(), listings);
    assert!(tour.stops.iter().all(|stop| tour.listing(stop) == after(stop.step)));
}

#[test]
fn a_gain_has_shrunk_only_on_the_same_program() {
    let card =
        |name, text: &str, opening| Trial { opening, ..PLAIN }.run(&specimen(name, text)).scorecard;
    let (good, worse) = (card("a.c", SUM, OPENING), card("moved/a.c", SUM, "mem2reg,dce"));
    assert_eq!(good.losses_since(&good).shrunk, []);
    let shrunk = worse.losses_since(&good).shrunk;
    let whole = shrunk.iter().find(|it| it.gain == Gain::Yardstick).unwrap();
    assert!(whole.now < whole.earlier && whole.worst_program == "moved/a.c");
    assert!(shrunk.iter().all(|it| it.gain != Gain::Alone));
    assert!(good.losses_since(&worse).shrunk.iter().all(|it| it.gain != Gain::Yardstick));

    let edited = card("a.c", &SUM.replace("20", "21"), "mem2reg,dce").losses_since(&good);
    assert_eq!((edited.programs, edited.shrunk), (0, vec![]));
}

/// More generated programs than a scorecard keeps, with files and ties among them.
static CARDS: LazyLock<Vec<Scorecard>> = LazyLock::new(|| {
    let trial = |role| Trial { role, orders: Some(Orders::Random(1)), ..PLAIN };
    let files = ["a.c", "b.c"].map(|name| trial(Role::File).run(&specimen(name, SUM)));
    let others = (0..40).map(|seed| trial(Role::Studied).run(&generated(seed)));
    files.into_iter().chain(others).map(|it| it.scorecard).collect()
});

fn sum<'a>(cards: impl IntoIterator<Item = &'a Scorecard>) -> Scorecard {
    let mut sum = Scorecard::default();
    cards.into_iter().for_each(|card| sum.merge(card));
    sum
}

proptest! {
    #![proptest_config(Config {
        cases: 16, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn any_split_in_any_order_has_the_same_sum(
        shuffled in Just((0..CARDS.len()).collect::<Vec<_>>()).prop_shuffle(),
        shard in 1..20usize,
    ) {
        let shards = shuffled.chunks(shard).map(|part| sum(part.iter().map(|&at| &CARDS[at])));
        let whole = sum(&*CARDS);
        prop_assert!(sum(&shards.collect::<Vec<_>>()) == whole);
        prop_assert_eq!((whole.files.len(), whole.generated_count), (2, 40));
        prop_assert!(whole.generated.len() < 40 && whole.tours.len() < 40);
    }
}

#[test]
fn threads_do_not_change_a_scorecard() {
    let run = |threads| on_threads(threads, || PLAIN.run(&generated(8)).scorecard);
    assert!(run(1) == run(4));
}
