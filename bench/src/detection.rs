//! How soon each planted fault shows, with our programs and with Csmith's.
//!
//! Both go through the same faulty compiler, judges and kinds of order, on one thread. The time is
//! all the CPU from making the first program to the verdict on the one that shows the fault.
//! Csmith is spared the programs of its own that do not end soon: they cost it only their writing.

use std::cell::OnceCell;
use std::fmt;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use phasefuzz_crosscheck::own_cpu_time;
use phasefuzz_harness::back::{Fault, Faults};
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::examine::Examiner;
use phasefuzz_harness::plan::{Plan, Role, SMALL_PROGRAM_LINES};
use phasefuzz_harness::program::{Runtime, Specimen};
use phasefuzz_harness::{front, generator, reference, threads};
use phasefuzz_render::{Align, Table};

use crate::cases::median;
use crate::csmith;

/// A Csmith program that takes the reference more steps than this is left out.
const CSMITH_STEPS: u64 = 5_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// Faults to look for [default: all]
    faults: Vec<String>,

    /// Searches for each fault, each from other programs; the table gives the median
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    trials: u64,

    /// The most of our programs in one search
    #[arg(long, default_value_t = 5000)]
    programs: u64,

    /// The Csmith programs that the searches go through; with 0, Csmith is not run
    #[arg(long, default_value_t = 100)]
    csmith_programs: u64,

    /// A search with Csmith ends after this many times our time; its ratio is then a lower bound
    #[arg(long, default_value_t = 100)]
    cutoff: u32,
}

/// What one search took, to find the fault or to run out of programs.
#[derive(Clone, Copy, Default)]
struct Search {
    is_found: bool,
    programs: u64,
    cpu: Duration,
    /// The part of `cpu` that went into making the programs.
    making: Duration,
}

impl Search {
    /// What goes before its figures: they are lower bounds if it found nothing.
    fn sign(&self) -> &'static str {
        if self.is_found { "" } else { ">" }
    }

    fn cells(&self) -> [String; 2] {
        [self.programs.into(), self.cpu.as_millis()]
            .map(|figure| format!("{}{figure}", self.sign()))
    }
}

impl fmt::Display for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [programs, time] = self.cells();
        write!(f, "{programs} programs in {time} ms")
    }
}

/// What one program cost, and whether it showed the fault.
#[derive(Clone, Copy)]
struct Attempt {
    shows_fault: bool,
    making: Duration,
    checking: Duration,
}

/// A Csmith program, if it is usable, and the time to write and read it.
type PeerProgram = (Option<Arc<Specimen>>, Duration);

pub fn run(args: Args) -> Result<()> {
    let faults: Vec<&Fault> = match &args.faults[..] {
        [] => Fault::all().collect(),
        names => names.iter().map(|name| Fault::named(name)).collect::<Result<_, _>>()?,
    };
    let pool = (1..=args.csmith_programs).map(load_csmith).collect::<Result<Vec<_>>>()?;
    let search_both = |&fault: &&'static Fault| -> Result<(Search, Search)> {
        let compiler = Compiler::new(fault)?;
        let ours = compiler.search_ours(&args)?;
        let peer = compiler.search_peer(&pool, args.trials, ours.cpu * args.cutoff);
        let beside = if pool.is_empty() { String::new() } else { format!(" against {peer}") };
        writeln!(io::stderr(), "{}: {ours}{beside}", fault.name)?;
        Ok((ours, peer))
    };
    let results: Result<Vec<_>> = threads::pool(Some(NonZeroUsize::MIN))?
        .install(|| faults.iter().map(search_both).collect());
    let results = results?;
    report(&faults, &results, !pool.is_empty())?;
    ensure!(results.iter().all(|(ours, _)| ours.is_found), "our programs missed a fault");
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let before = own_cpu_time();
    (work(), own_cpu_time() - before)
}

fn load_csmith(seed: u64) -> Result<PeerProgram> {
    let (text, writing) = csmith::generate(seed, &[])?;
    let options =
        front::Options { include_dirs: vec![csmith::HEADERS.into()], ..Default::default() };
    let (specimen, reading) = timed(|| {
        Specimen::from_text(Path::new("csmith.c"), &text, &options, Arc::default(), Runtime::NONE)
    });
    let specimen = specimen?;
    let limits = reference::Options { steps: CSMITH_STEPS, ..Default::default() };
    let ends =
        matches!(reference::run(&specimen.program.typed, &limits).end, reference::End::Exit(_));
    Ok((ends.then(|| Arc::new(specimen)), writing + reading))
}

/// The compiler with one fault, and without it.
struct Compiler {
    faulty: BuiltIn,
    correct: BuiltIn,
    plan: Plan,
}

impl Compiler {
    fn new(fault: &'static Fault) -> Result<Self> {
        let (mut faulty, mut correct) =
            (BuiltIn::new([fault].into_iter().collect()), BuiltIn::new(Faults::NONE));
        // Both enlist the same passes, so one plan serves both.
        let [request, _] = [&mut faulty, &mut correct].map(BuiltIn::default_request);
        Ok(Self { faulty, correct, plan: Plan::new(request)? })
    }

    /// Checks one program. A failure counts only if it goes away with the fault.
    fn attempt(
        &self,
        specimen: &Arc<Specimen>,
        role: Role,
        seed: u64,
        making: Duration,
    ) -> Attempt {
        let walk = self.plan.walk(role, !seed);
        let fails = |subject: &BuiltIn| {
            let examination =
                Examiner::new(subject).examine(specimen, &walk, &mut |so_far| !so_far.has_failed);
            examination.is_ok_and(|examination| !examination.suspects.is_empty())
        };
        let (has_failed, checking) = timed(|| fails(&self.faulty));
        Attempt { shows_fault: has_failed && !fails(&self.correct), making, checking }
    }

    fn search_ours(&self, args: &Args) -> Result<Search> {
        let attempt = |trial: u64, index: u64| {
            let (seed, role) = (trial << 32 | index, self.plan.role_of_generated(index));
            let mut options = generator::Options::default();
            if role == Role::Small {
                options.size = SMALL_PROGRAM_LINES;
            }
            let (specimen, making) = timed(|| {
                Specimen::generated(generator::from_seed(seed, &options).unit, String::new())
            });
            Ok(self.attempt(
                &Arc::new(specimen.map_err(|error| anyhow!(error))?),
                role,
                seed,
                making,
            ))
        };
        let searches = (0..args.trials).map(|trial| {
            search((0..args.programs).map(|index| attempt(trial, index)), Duration::MAX)
        });
        Ok(median_search(searches.collect::<Result<_>>()?))
    }

    /// Each trial goes round the pool from another start.
    fn search_peer(&self, pool: &[PeerProgram], trials: u64, limit: Duration) -> Search {
        let attempts: Vec<OnceCell<Attempt>> = vec![OnceCell::new(); pool.len()];
        let attempt = |index: usize| match &pool[index] {
            (Some(specimen), making) => {
                self.attempt(specimen, Role::Generated, index as u64, *making)
            }
            (None, making) => {
                Attempt { shows_fault: false, making: *making, checking: Duration::ZERO }
            }
        };
        let from = |start: usize| {
            let indices = (start..pool.len()).chain(0..start);
            search(indices.map(|index| Ok(*attempts[index].get_or_init(|| attempt(index)))), limit)
        };
        let starts = (0..trials as usize).map(|trial| trial * pool.len() / trials as usize);
        median_search(starts.flat_map(from).collect())
    }
}

/// Adds up attempts until one shows the fault, or their time passes `limit`.
fn search(attempts: impl Iterator<Item = Result<Attempt>>, limit: Duration) -> Result<Search> {
    let mut search = Search::default();
    for attempt in attempts {
        let Attempt { shows_fault, making, checking } = attempt?;
        search.programs += 1;
        search.making += making;
        search.cpu += making + checking;
        if shows_fault {
            return Ok(Search { is_found: true, ..search });
        }
        if search.cpu > limit {
            break;
        }
    }
    Ok(search)
}

fn median_search(mut searches: Vec<Search>) -> Search {
    searches.sort_by_key(|search| (!search.is_found, search.cpu));
    searches[searches.len() / 2]
}

fn report(faults: &[&Fault], results: &[(Search, Search)], has_peer: bool) -> Result<()> {
    let numbers = ["programs", "ms", "Csmith programs", "Csmith ms", "ratio"];
    let columns = numbers.map(|heading| (heading, Align::Right));
    let mut table = Table::new([("fault", Align::Left)].into_iter().chain(columns));
    let ratio = |(ours, peer): &(Search, Search)| peer.cpu.div_duration_f64(ours.cpu);
    for (fault, result @ (ours, peer)) in faults.iter().zip(results) {
        let ([programs, time], [peer_programs, peer_time]) = (ours.cells(), peer.cells());
        let ratio = format!("{}{:.0}", peer.sign(), ratio(result));
        let beside =
            [peer_programs, peer_time, ratio].map(|cell| if has_peer { cell } else { "-".into() });
        table.row([fault.name.into(), programs, time].into_iter().chain(beside));
    }
    let mut out = io::stdout();
    let found = |side: fn(&(Search, Search)) -> &Search| {
        results.iter().filter(|result| side(result).is_found).count()
    };
    let over_faults = |figure: &dyn Fn(&(Search, Search)) -> f64| {
        median(results.iter().map(figure)).unwrap_or(f64::NAN)
    };
    writeln!(
        out,
        "{table}\nphasefuzz found {} of {} faults, in a median of {} programs and {:.0} ms.",
        found(|result| &result.0),
        faults.len(),
        over_faults(&|(ours, _)| ours.programs as f64),
        over_faults(&|(ours, _)| ours.cpu.as_secs_f64() * 1e3),
    )?;
    if has_peer {
        writeln!(
            out,
            "Csmith found {}. The median ratio is {:.0}, or {:.0} if Csmith's programs cost nothing to make.",
            found(|result| &result.1),
            over_faults(&ratio),
            over_faults(&|(ours, peer)| (peer.cpu - peer.making).div_duration_f64(ours.cpu)),
        )?;
    }
    Ok(())
}
