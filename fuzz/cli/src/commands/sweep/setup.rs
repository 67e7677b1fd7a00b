//! The settings that a resumed sweep, or the shards of one, must share.
//!
//! They are taken from what the options came to, so two spellings of one thing are the same.

use phasefuzz_harness::graph::Budget;
use phasefuzz_harness::plan::{Orders, Request};
use phasefuzz_harness::report::{Input, Known, Setup};
use phasefuzz_harness::subject::{PassId, spell};
use phasefuzz_harness::sweep::Sweep;

use super::Args;

const SEED: &str = "--seed";

/// What is the same for each subject of one command.
pub struct Shared<'a> {
    pub args: &'a Args,
    pub known: &'a Known,
    pub build: String,
    pub inputs: Vec<Input>,
}

impl Shared<'_> {
    pub fn setup(&self, sweep: &Sweep<'_>, request: &Request) -> Setup {
        let Sweep { examiner, c_options, generation, seed, fail_fast, .. } = sweep;
        let identity = examiner.subject.identity();
        let text = |value: &dyn ToString| Some(value.to_string());
        let flag = |is_on: bool| is_on.then(|| "on".into());
        let passes = |order: &[PassId]| Some(spell(examiner.subject, order).join(","));
        let time = generation.and_then(|it| it.time).map(humantime::format_duration);
        let runtime = Input::all(&examiner.subject.runtime().paths(), c_options);
        let runtime = runtime.iter().map(|Input { name, digest }| format!("{name} {digest}"));
        let settings = [
            ("the subject's version", Some(identity.version)),
            ("the subject's settings", Some(identity.settings)),
            (SEED, text(seed)),
            ("--random", generation.and_then(|it| text(&it.count?))),
            ("--time", time.and_then(|time| text(&time))),
            ("--passes", passes(&request.passes)),
            ("the opening order", passes(&request.extras.opening)),
            ("the set of varied passes", passes(&request.extras.variations)),
            ("--prelude with --link", Some(Vec::from_iter(runtime).join(", "))),
            ("--orders", request.orders.map(spell_orders)),
            ("--depth", request.depth.and_then(|depth| text(&depth))),
            ("--require", passes(&request.required)),
            ("--prefix", passes(&request.prefix)),
            ("--score-every", text(&request.score_every)),
            (
                "--max-states",
                (examiner.budget != Budget::default()).then(|| examiner.budget.to_string()),
            ),
            ("--no-reference", flag(!examiner.uses_reference)),
            ("--no-reduce", flag(self.args.no_reduce)),
            ("--fail-fast", flag(*fail_fast)),
            ("--known", fail_fast.then(|| Vec::from_iter(self.known.ids()).join(","))),
            ("-D", Some(c_options.defines.join(" "))),
            ("-std", text(&c_options.std)),
            ("the generator", text(&self.args.generator.to_options())),
        ];
        let given = |(name, value): (&str, Option<String>)| {
            Some((name.to_owned(), value.filter(|value| !value.is_empty())?))
        };
        Setup {
            build: self.build.clone(),
            subject: identity.name,
            faults: identity.faults,
            settings: settings.into_iter().filter_map(given).collect(),
            inputs: self.inputs.clone(),
        }
    }
}

/// The seed that a recorded sweep was given, or drew.
pub fn seed_of(setup: &Setup) -> Option<u64> {
    setup.settings.get(SEED)?.parse().ok()
}

fn spell_orders(orders: Orders) -> String {
    match orders {
        Orders::All => "all".into(),
        Orders::Closure => "closure".into(),
        Orders::Random(count) => format!("random:{count}"),
        Orders::Fixed => "fixed".into(),
    }
}
