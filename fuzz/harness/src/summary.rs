//! What a sweep covered and found, summed over its programs. Its size does not grow with their number.
//!
//! No sum depends on the order of its terms, so threads, shards and resumed sweeps all agree.

use serde::{Deserialize, Serialize};

use crate::blame::SetUp;
use crate::effects::Effects;
use crate::examine::Examination;
use crate::failure::Kind;
use crate::graph::Halt;
use crate::scorecard::Scorecard;
use crate::subject::PassInfo;
use crate::user::Lifting;

/// So many skipped or unfinished programs are named; the rest are only counted.
const MAX_NOTES: usize = 50;

/// The result of `sweep`, `reduce` or `replay`. The field names are the keys of their JSON.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// Programs that were judged.
    pub programs: u64,
    /// Programs that could not be judged.
    pub skipped: u64,
    /// Judged programs that the reference did not run to their end.
    pub unconfirmed: u64,
    /// Judged programs that were cut short.
    pub unfinished: u64,
    /// Orders judged, the empty and the broken ones included; none for a closure.
    pub orders: Option<u128>,
    /// Orders with a wrong prefix; none for a closure.
    pub broken_orders: Option<u128>,
    /// Distinct programs.
    pub states: u64,
    /// Distinct executables, each of which ran once.
    pub simulations: u64,
    /// What came of the functions that were lifted from assembly.
    #[serde(default)]
    pub lifting: Lifting,
    /// Whether every requested order of every program was judged.
    pub complete: bool,
    /// Whether `--fail-fast` ended it at a failure.
    #[serde(default)]
    pub stopped_early: bool,
    /// Wall-clock time.
    pub seconds: f64,
    /// What decided the generated programs and random orders.
    pub seed: Option<u64>,
    /// The least length up to which a file got every order, where the sweep chose that length.
    pub depth: Option<usize>,
    /// One for each cause.
    pub findings: Vec<Finding>,
    /// Each pass that the orders could use.
    pub passes: Vec<PassSummary>,
    /// Why programs were skipped or cut short.
    pub notes: Vec<Note>,
    /// Results that did not hold when they were checked again: faults of phasefuzz itself.
    pub errors: Vec<String>,
    /// What the passes are worth. It is stored, and shown, in forms of its own.
    #[serde(skip)]
    pub scorecard: Scorecard,
}

/// One bug, with its smallest case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// The same in every sweep that meets this cause.
    pub id: String,
    /// The compiler that has it.
    #[serde(default)]
    pub subject: String,
    /// How the case fails.
    pub kind: Kind,
    /// The case's order.
    pub passes: Vec<String>,
    /// The pass on the first wrong edge, or `baseline`, or `finalize`.
    pub culprit: String,
    /// How often it showed: once for each program, and each pass that exposed it there.
    pub count: u64,
    /// The case file.
    pub case: String,
    /// The rule of the rewrite after which the program is first wrong, or the pass itself fails.
    pub rule: Option<String>,
    /// The function that it rewrote.
    pub function: Option<String>,
    /// Its number among the culprit's rewrites, from 1.
    pub rewrite: Option<u64>,
    /// What it changed, as a unified diff.
    pub diff: Option<String>,
    /// The pass and rule after which the program was right only by luck, if it ever was.
    pub latent_since: Option<SetUp>,
    /// The earlier passes that are needed to set the bug up.
    pub set_up: Vec<SetUp>,
    /// What should have happened.
    pub expected: String,
    /// What happened.
    pub actual: String,
    /// Whether the reference found the program well defined.
    pub confirmed: bool,
    /// Whether the case has been reduced.
    pub reduced: bool,
    /// Where the program came from.
    pub origin: String,
    /// The case's C.
    pub source: String,
    /// The options that `replay` needs beside the case.
    #[serde(default)]
    pub replay_options: String,
    /// Whether it fails with the whole order in one process, if the passes can also have one each.
    pub in_one_process: Option<bool>,
    /// A line for a shell that compiles and runs the case without phasefuzz, in the case's folder.
    pub command: Option<String>,
    /// The outside command that failed, and what it wrote to standard error.
    pub stderr: Option<String>,
}

/// What one pass did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PassSummary {
    /// The pass, with its parameters.
    pub name: String,
    /// Whether it is someone else's.
    #[serde(default)]
    pub outside: bool,
    /// Its effects on the distinct programs that it was given.
    #[serde(flatten)]
    pub effects: Effects,
    /// Its counters, over the distinct functions that it was given.
    pub rules: Vec<RuleCount>,
}

/// One counter of a pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleCount {
    /// The rule.
    pub name: String,
    /// Whether it is a rewrite, and not a reason for declining one.
    pub rewrites: bool,
    /// How often it was counted.
    pub count: u64,
}

/// Why one program was not checked in full.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    /// The program's origin.
    pub program: String,
    /// Whether it was skipped, and not just cut short.
    pub skipped: bool,
    /// The reason, which may take several lines.
    pub reason: String,
}

impl Summary {
    /// The summary of no programs, with a row for each of `passes`.
    pub(crate) fn new(passes: &[PassInfo], counts_orders: bool) -> Summary {
        let orders = counts_orders.then_some(0);
        let passes = passes.iter().map(PassSummary::new).collect();
        Summary { orders, broken_orders: orders, complete: true, passes, ..Summary::default() }
    }

    /// The sum of sweeps over different programs or compilers. Passes are matched by name.
    /// Findings are matched by subject and id, and keep the first case.
    pub fn merged<'a>(parts: impl IntoIterator<Item = &'a Summary>) -> Summary {
        let (mut sum, mut seeds) = (Summary::new(&[], true), Vec::new());
        for part in parts {
            sum.merge(part);
            seeds.extend(part.seed);
        }
        sum.seed = seeds.first().copied().filter(|first| seeds.iter().all(|seed| seed == first));
        sum
    }

    fn merge(&mut self, other: &Summary) {
        let add = |ours: Option<u128>, theirs: Option<u128>| Some(ours? + theirs?);
        self.programs += other.programs;
        self.skipped += other.skipped;
        self.unconfirmed += other.unconfirmed;
        self.unfinished += other.unfinished;
        self.orders = add(self.orders, other.orders);
        self.broken_orders = add(self.broken_orders, other.broken_orders);
        self.states += other.states;
        self.simulations += other.simulations;
        self.lifting += other.lifting;
        self.complete &= other.complete;
        self.stopped_early |= other.stopped_early;
        self.seconds += other.seconds;
        self.scorecard.merge(&other.scorecard);
        self.depth = self.depth.into_iter().chain(other.depth).min();
        other.findings.iter().for_each(|finding| self.add_finding(finding.clone()));
        other.notes.iter().for_each(|note| self.add_note(note.clone()));
        other.errors.iter().for_each(|error| self.add_error(error.clone()));
        for pass in &other.passes {
            match self.passes.iter_mut().find(|ours| ours.name == pass.name) {
                Some(ours) => ours.merge(pass),
                None => self.passes.push(pass.clone()),
            }
        }
    }

    /// Whether so little was judged that finding nothing says nothing.
    pub fn means_nothing(&self) -> bool {
        self.programs == 0 || self.skipped > self.programs || self.outside_passes_are_idle()
    }

    /// Whether someone else's passes ran and never changed anything, as when they are set up wrongly.
    pub fn outside_passes_are_idle(&self) -> bool {
        let mut all = Effects::default();
        self.passes.iter().filter(|pass| pass.outside).for_each(|pass| all += pass.effects);
        // A walk ends before it counts a result that is beyond the simulator.
        let was_cut_short = self.unfinished > 0 && self.passes.iter().any(|pass| pass.outside);
        (all != Effects::default() || was_cut_short) && all.changed() + all.broke == 0
    }

    pub(crate) fn add_skipped(&mut self, program: &str, reason: String) {
        self.skipped += 1;
        self.add_note(Note { program: program.into(), skipped: true, reason });
    }

    pub(crate) fn add(&mut self, program: &str, examination: &Examination) {
        let coverage = &examination.coverage;
        self.programs += 1;
        self.unconfirmed += u64::from(!examination.is_confirmed);
        self.orders = self.orders.map(|sum| sum + coverage.orders.all);
        self.broken_orders = self.broken_orders.map(|sum| sum + coverage.orders.broken);
        self.states += examination.states;
        self.simulations += examination.simulations;
        self.lifting += examination.lifting;
        self.scorecard.merge(&examination.scorecard);
        for (pass, &effects) in self.passes.iter_mut().zip(&examination.effects) {
            pass.effects += effects;
        }
        for (pass, counts) in self.passes.iter_mut().zip(&examination.rule_counts) {
            pass.rules.iter_mut().zip(counts).for_each(|(rule, count)| rule.count += count);
        }
        if let Some(Halt::Audit(disagreement)) = &coverage.halt {
            self.add_error(format!("{program}: {disagreement}"));
        }
        if let Some(halt) = &coverage.halt {
            self.unfinished += 1;
            let reason =
                format!("{halt}; every order of up to {} passes was judged", coverage.depth);
            self.add_note(Note { program: program.into(), skipped: false, reason });
        }
    }

    pub(crate) fn add_finding(&mut self, finding: Finding) {
        match self.findings.iter_mut().find(|ours| ours.is_same_bug(&finding)) {
            Some(ours) => ours.count += finding.count,
            None => {
                let at = self.findings.partition_point(|ours| ours.id <= finding.id);
                self.findings.insert(at, finding);
            }
        }
    }

    pub(crate) fn add_error(&mut self, error: String) {
        self.complete = false;
        self.errors.push(error);
        self.errors.sort();
        self.errors.truncate(MAX_NOTES);
    }

    fn add_note(&mut self, note: Note) {
        self.complete = false;
        self.notes.push(note);
        self.notes.sort_by(|a, b| (!a.skipped, &a.program).cmp(&(!b.skipped, &b.program)));
        self.notes.truncate(MAX_NOTES);
    }
}

impl Finding {
    /// Whether both have one cause in one compiler.
    pub fn is_same_bug(&self, other: &Finding) -> bool {
        self.id == other.id && self.subject == other.subject
    }
}

impl PassSummary {
    fn new(pass: &PassInfo) -> PassSummary {
        let rules = pass.rules.iter().map(|rule| RuleCount {
            name: rule.name.clone(),
            rewrites: rule.rewrites,
            count: 0,
        });
        PassSummary {
            name: pass.spelling.clone(),
            outside: pass.is_outside,
            effects: Effects::default(),
            rules: rules.collect(),
        }
    }

    fn merge(&mut self, other: &PassSummary) {
        self.effects += other.effects;
        for rule in &other.rules {
            match self.rules.iter_mut().find(|ours| ours.name == rule.name) {
                Some(ours) => ours.count += rule.count,
                None => self.rules.push(rule.clone()),
            }
        }
    }
}
