//! What the `pass_order` fuzz target does with its bytes: an order, and then a program.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use arbitrary::{Arbitrary, Unstructured};
use phasefuzz_back::passes::{Order, PASSES, Step};
use phasefuzz_back::{Fault, Faults};
use phasefuzz_front::syntax::Unit;
use phasefuzz_generator as generator;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::builtin::BuiltIn;
use crate::examine::Examiner;
use crate::files::FileError;
use crate::graph::Halt;
use crate::program::Specimen;
use crate::results::DEFAULT_FOLDER;
use crate::subject::{Subject, spell};
use crate::suspect::Suspect;
use crate::walk::Walk;

/// Names the planted faults to turn on, with commas between them.
pub const FAULT_VARIABLE: &str = "PHASEFUZZ_FAULT";

/// The order takes this many bytes, so that changing it leaves the program as it was.
const ORDER_BYTES: usize = 16;
/// Small programs run often, and coverage finds the way to rare shapes.
const PROGRAM_LINES: usize = 30;

/// One input of the fuzz target. Its `Debug` text, which `cargo fuzz fmt` prints, is C.
pub struct PassOrderInput {
    /// The passes.
    pub order: Order,
    unit: Unit,
}

impl<'a> Arbitrary<'a> for PassOrderInput {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<PassOrderInput> {
        let choices: [u8; ORDER_BYTES] = bytes.arbitrary()?;
        let options = generator::Options { size: PROGRAM_LINES, ..generator::Options::default() };
        let order = Order(choices.into_iter().filter_map(step_for).collect());
        Ok(PassOrderInput { order, unit: generator::from_bytes(bytes, &options).unit })
    }
}

/// Zero is no pass, so that orders shrink as inputs do. A byte's high part sets the parameters.
fn step_for(choice: u8) -> Option<Step> {
    let choice = usize::from(choice.checked_sub(1)?);
    let steps = BuiltIn::steps_of(PASSES[choice % PASSES.len()]);
    Some(steps[choice / PASSES.len() % steps.len()])
}

impl fmt::Debug for PassOrderInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/* --passes '{}' */\n{}", self.order, self.unit)
    }
}

impl PassOrderInput {
    /// Decodes a file of the corpus, or an artifact.
    pub fn from_bytes(bytes: &[u8]) -> PassOrderInput {
        let input = PassOrderInput::arbitrary_take_rest(Unstructured::new(bytes));
        input.expect("any bytes are an order and a program")
    }

    /// Continues the first `size` bytes of `buffer` with random ones, up to a whole order and program,
    /// and gives the new size. Left alone, libFuzzer would spend hours on inputs too short to hold a program.
    pub fn fill_out(buffer: &mut [u8], size: usize, seed: u32) -> usize {
        let whole = buffer.len().min(ORDER_BYTES + 2 * PROGRAM_LINES);
        for (position, byte) in buffer[..whole].iter_mut().enumerate().skip(size) {
            *byte = xxh3_64_with_seed(&position.to_le_bytes(), seed.into()) as u8;
        }
        size.max(whole)
    }

    /// The program, checked.
    pub fn into_specimen(self, origin: String) -> Result<Specimen, String> {
        Specimen::generated(self.unit, origin)
    }

    /// The body of the fuzz target. If the input fails, it saves a case and panics.
    pub fn check(self) {
        static FAULTS: LazyLock<Faults> = LazyLock::new(faults_from_environment);
        let folder = Path::new(DEFAULT_FOLDER).join("fuzz");
        if let Err(report) = on_this_thread(|| self.check_with(&FAULTS, &folder)) {
            panic!("\n{report}\n");
        }
    }

    /// Checks the order and its prefixes. A failure is saved in `folder`, and described.
    pub fn check_with(self, faults: &Faults, folder: &Path) -> Result<(), String> {
        let mut subject = BuiltIn::new(faults.clone());
        let walk = Walk { listed: vec![subject.enlist(&self.order)], ..Walk::default() };
        let specimen = Arc::new(self.into_specimen("cargo fuzz run pass_order".into())?);
        let examination = Examiner::new(&subject).examine(&specimen, &walk, &mut |_| true);
        let examination =
            examination.map_err(|why| format!("the generator made a bad program: {why}"))?;
        match (examination.suspects.first(), examination.coverage.halt) {
            (Some(suspect), _) => Err(describe(&subject, suspect, folder)),
            (None, Some(halt @ Halt::Audit(_))) => Err(halt.to_string()),
            (None, _) => Ok(()),
        }
    }
}

/// Runs `work` with no other thread, as libFuzzer's counters are not made for more.
pub(crate) fn on_this_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread_local! {
        static POOL: Option<rayon::ThreadPool> =
            rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok();
    }
    // A thread that is in a pool already cannot have another.
    POOL.with(|pool| match pool {
        Some(pool) => pool.install(work),
        None => work(),
    })
}

fn faults_from_environment() -> Faults {
    let names = std::env::var(FAULT_VARIABLE).unwrap_or_default();
    let faults = names.split(',').filter(|name| !name.is_empty()).map(Fault::named);
    faults.collect::<Result<_, _>>().unwrap_or_else(|error| {
        // A panic would be taken for a finding, and leave an artifact.
        eprintln!("error: {FAULT_VARIABLE}: {error}");
        std::process::exit(2)
    })
}

fn describe(subject: &dyn Subject, suspect: &Suspect, folder: &Path) -> String {
    let failure = &suspect.symptom.failure;
    let next_step = match save(subject, suspect, folder) {
        Ok(path) => format!("phasefuzz reduce {}", path.display()),
        Err(error) => format!("phasefuzz reduce, on the artifact ({error})"),
    };
    format!(
        "{} in {}\n  passes:   {}\n  expected: {}\n  actual:   {}\n  reduce:   {next_step}",
        failure.kind,
        suspect.symptom.cause.culprit,
        spell(subject, &suspect.order).join(","),
        failure.expected,
        failure.actual,
    )
}

/// An artifact's bytes mean something else once the generator changes; a case does not.
fn save(subject: &dyn Subject, suspect: &Suspect, folder: &Path) -> Result<PathBuf, FileError> {
    std::fs::create_dir_all(folder).map_err(FileError::during("create", folder))?;
    let contents = format!("{:?}{}", spell(subject, &suspect.order), suspect.specimen.program.unit);
    let hash = xxhash_rust::xxh3::xxh3_64(contents.as_bytes());
    let path = folder.join(format!("{}-{hash:016x}.c", suspect.id()));
    suspect.save(subject, &path)?;
    Ok(path)
}
