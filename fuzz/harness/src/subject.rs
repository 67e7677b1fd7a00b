//! What a sweep needs from a compiler: start from C, apply a pass, build an executable.
//!
//! The graph, the walks, blame and the reducer see only these traits.

use std::path::Path;

use phasefuzz_front::{self as front, Std};
use phasefuzz_generator::Features;
use phasefuzz_machine::Executable;
use smallvec::SmallVec;

use crate::failure::{Failure, NoBaseline};
use crate::judge::Behaviour;
use crate::plan::Extras;
use crate::program::{Runtime, Specimen, TestProgram};
use crate::runnable::Runnable;
use crate::user::Lifting;

/// A pass with its parameters, as an index into [`Subject::passes`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct PassId(pub u32);

impl PassId {
    /// The position in [`Subject::passes`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A 128-bit hash that stands for what it was made from.
pub type Fingerprint = u128;

/// One fingerprint for a sequence of them.
pub(crate) fn combine(parts: impl IntoIterator<Item = Fingerprint>) -> Fingerprint {
    let bytes: SmallVec<[[u8; 16]; 16]> = parts.into_iter().map(u128::to_le_bytes).collect();
    xxhash_rust::xxh3::xxh3_128(bytes.as_flattened())
}

/// The program after some order of passes. Only the [`Compilation`] that made it can use it.
#[derive(Clone, Debug)]
pub struct Variant {
    /// Equal for two variants exactly when they are the same program.
    pub fingerprint: Fingerprint,
    /// Handles to the compilation's own tables.
    pub parts: SmallVec<[u32; 4]>,
}

/// A variant that is ready to run.
pub struct Build {
    /// Equal for two builds exactly when they have the same machine code and data.
    pub fingerprint: Fingerprint,
    /// The number of machine instructions; zero if they cannot be counted.
    pub size: u64,
    /// The code and data.
    pub executable: Runnable,
}

/// A pass that was stopped after some of its rewrites.
pub struct Partial {
    /// The program at that point.
    pub variant: Result<Variant, Failure>,
    /// The number of rewrites made; zero if the pass itself failed.
    pub rewrites: u64,
    /// The rule of the last of them.
    pub last_rule: Option<String>,
}

/// One use of a rule, for people to read.
pub struct Rewrite {
    /// The first function that it changed.
    pub function: Option<String>,
    /// The listing before it.
    pub before: String,
    /// The listing after it, valid or not, with the same names.
    pub after: String,
}

/// A pass as a subject describes it.
#[derive(Clone, Debug)]
pub struct PassInfo {
    /// The name alone, such as `cse`.
    pub name: String,
    /// The name and parameters, as an order spells them, such as `cse:distance=4`.
    pub spelling: String,
    /// What the pass counts.
    pub rules: Vec<RuleInfo>,
    /// Whether it is someone else's, which a mistake in its set-up could keep from doing anything.
    pub is_outside: bool,
}

/// Something that a pass counts.
#[derive(Clone, Debug)]
pub struct RuleInfo {
    /// Its name within the pass.
    pub name: String,
    /// Whether it is a rewrite, and not a reason for declining one.
    pub rewrites: bool,
}

/// What a case file records about a subject.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Identity {
    /// One word that names the subject.
    pub name: String,
    /// The subject's version, and those of the tools that it runs.
    pub version: String,
    /// One line of whatever else decides its code; empty for the defaults.
    pub settings: String,
    /// The options that `replay` needs for it, as a shell would take them. They are never read back.
    pub options: String,
    /// The planted faults that are on.
    pub faults: Vec<String>,
}

/// A compiler under test.
pub trait Subject: Send + Sync {
    /// Which compiler this is.
    fn identity(&self) -> Identity;

    /// The passes that orders may use.
    fn passes(&self) -> &[PassInfo];

    /// Makes `passes` available, and gives their ids; or says why one is no pass of this compiler.
    fn enlist_named(&mut self, passes: &[String]) -> Result<Vec<PassId>, String>;

    /// The passes of the order with this name, such as `O2`.
    fn named_order(&self, name: &str) -> Option<Vec<String>>;

    /// The order to compile with unless the user chooses one: the passes that the user brought.
    fn default_order(&self) -> Vec<String> {
        Vec::new()
    }

    /// The passes that are combined unless the user chooses others.
    fn default_set(&self) -> Vec<String>;

    /// `pass` with each of the other values of its parameters that a search should try.
    fn settings_of(&self, _pass: &str) -> Vec<String> {
        Vec::new()
    }

    /// Makes available what orders may use beside their set, which `is_default` or the user's own.
    fn extras(&mut self, is_default: bool) -> Result<Extras, String>;

    /// The enlisted pass after which the others run in one process, if they otherwise have one each.
    fn in_one_process(&self) -> Option<PassId> {
        None
    }

    /// About how many nanoseconds a pass or a build takes, however small the program.
    fn step_overhead(&self) -> u64 {
        0
    }

    /// The features of C that programs for this compiler must do without.
    fn lacks(&self) -> Features {
        Features::default()
    }

    /// What the user's programs take for granted.
    fn runtime(&self) -> &Runtime {
        Runtime::NONE
    }

    /// What `program` does by another compiler, for when the reference cannot tell.
    fn second_opinion(&self, _program: &TestProgram) -> Option<Behaviour> {
        None
    }

    /// Translates `program` without optimising it, which gives the baseline.
    fn start<'a>(
        &'a self,
        program: &'a TestProgram,
    ) -> Result<(Box<dyn Compilation + 'a>, Variant), NoBaseline>;

    /// Compiles a file as it was written, in the way that a user would.
    fn compile_file(
        &self,
        path: &Path,
        options: &front::Options,
        order: &[PassId],
    ) -> Result<Runnable, Failure> {
        let specimen =
            Specimen::from_file(path, options, self.runtime()).map_err(Failure::unjudged)?;
        self.compile(&specimen.program, order)
    }

    /// Compiles `program` with `order` by the shortest way, and judges nothing on it.
    fn compile(&self, program: &TestProgram, order: &[PassId]) -> Result<Runnable, Failure> {
        match self.start(program) {
            Ok((compilation, _)) => compilation.build_plainly(order),
            Err(NoBaseline::Wrong(failure)) => Err(failure),
            Err(NoBaseline::Unjudgeable(reason)) => Err(Failure::unjudged(reason)),
        }
    }

    /// A line for a shell that compiles the C in `file` with `order` and runs it, without phasefuzz.
    fn standalone_command(&self, _order: &[PassId], _std: Std, _file: &str) -> Option<String> {
        None
    }

    /// This subject with the same passes, and no planted faults but those named.
    fn with_only(&self, faults: &[String]) -> Box<dyn Subject + '_>;
}

/// A subject at work on one program, with whatever it remembers between calls.
pub trait Compilation: Send + Sync {
    /// Runs one pass.
    fn apply(&self, from: &Variant, pass: PassId) -> Result<Variant, Failure>;

    /// Runs all of `order` on the baseline, if the subject does that for the price of one pass.
    fn apply_at_once(&self, _order: &[PassId]) -> Option<Result<Variant, Failure>> {
        None
    }

    /// Makes an executable.
    fn build(&self, variant: &Variant) -> Result<Build, Failure>;

    /// Makes an executable with its functions where a linker puts them, with the padding between.
    fn build_in_place(&self, variant: &Variant) -> Result<Runnable, Failure> {
        Ok(self.build(variant)?.executable)
    }

    /// Runs one pass afresh, whatever is remembered, and stops it after `limit` rewrites.
    /// A user's pass is one rewrite, and with any limit its earlier answer will do.
    fn apply_afresh(&self, from: &Variant, pass: PassId, limit: Option<u64>) -> Partial;

    /// Compiles the program in the way that a user would, with no cache and no short cut.
    fn build_plainly(&self, order: &[PassId]) -> Result<Runnable, Failure>;

    /// Makes an executable by other means than [`build`](Compilation::build), in which whatever
    /// the variant leaves undefined holds `junk`. A subject that has no other means gives none.
    fn build_independently(&self, variant: &Variant, junk: i64) -> Option<Executable>;

    /// Equal for two variants that have the same code, even if later passes would treat them apart.
    fn code_of(&self, variant: &Variant) -> Fingerprint {
        variant.fingerprint
    }

    /// The variant as text.
    fn listing(&self, variant: &Variant) -> String;

    /// The rewrite of `pass` on `from` that has this number, counted from 1.
    fn show_rewrite(&self, from: &Variant, pass: PassId, number: u64) -> Option<Rewrite>;

    /// The variant that a [`listing`](Compilation::listing) describes, or why it cannot be read.
    fn read_listing(&self, text: &str) -> Result<Variant, String>;

    /// For each pass, how often each of its rules was counted, over the distinct inputs so far.
    fn rule_counts(&self) -> Vec<Vec<u64>>;

    /// What came of the assembly that has been lifted so far.
    fn lifting(&self) -> Lifting {
        Lifting::default()
    }

    /// About how many bytes are remembered. It depends only on the calls that were made.
    fn footprint(&self) -> u64;

    /// From now on, memory matters more than time.
    fn become_frugal(&self);

    /// Memory is short, and programs are visited level by level with this `set` of passes. So a
    /// frugal compilation may forget programs, and make them again. An empty set ends that.
    fn allow_forgetting(&self, _set: &[PassId]) {}

    /// A pass that did not make a forgotten program again as it was. What has been computed since
    /// the last time that this gave none is worthless.
    fn unreliable_pass(&self) -> Option<PassId> {
        None
    }
}

/// An order as the user would write it, one pass a word.
pub fn spell(subject: &dyn Subject, order: &[PassId]) -> Vec<String> {
    order.iter().map(|pass| subject.passes()[pass.index()].spelling.clone()).collect()
}
