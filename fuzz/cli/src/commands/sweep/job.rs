//! Running the sweep of each subject in one results folder, new or resumed.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use phasefuzz_harness::examine::Examiner;
use phasefuzz_harness::graph::Budget;
use phasefuzz_harness::plan::{Plan, Request};
use phasefuzz_harness::report::{Input, Known, Recorded};
use phasefuzz_harness::subject::Subject;
use phasefuzz_harness::sweep::{Checkpoint, Recording, Sweep};
use phasefuzz_harness::triage::Triage;
use phasefuzz_harness::{files, reduce};
use phasefuzz_store::{self as store, Store};

use super::Args;
use super::setup::{Shared, seed_of};
use crate::exit::warn;
use crate::progress::Progress;

/// The sweeps of one command, each with its folder locked and checked.
pub struct Job<'a> {
    args: &'a Args,
    known: &'a Known,
    /// The folder of the only sweep, or the one that has a folder for each.
    pub folder: PathBuf,
    sweeps: Vec<(Sweep<'a>, Store, Checkpoint)>,
}

impl<'a> Job<'a> {
    /// Every sweep is recorded as begun before any runs, so that none is lost sight of in a kill.
    pub fn open(
        args: &'a Args,
        known: &'a Known,
        subjects: &'a [(Box<dyn Subject>, Request)],
    ) -> anyhow::Result<Job<'a>> {
        let mut files = files::find_c_files(&args.paths)?;
        let plans = subjects.iter().map(|(_, request)| Plan::new(request.clone()));
        let plans = plans.collect::<Result<Vec<_>, _>>()?;
        let (folder, recorded_seed) = args.folder()?;
        leave_out_cases(&mut files, &folder);
        let drawn = args.generation().map(|_| RandomState::new().hash_one(()) >> 32);
        let seed = args.seed.or(drawn.and(recorded_seed)).or(drawn).unwrap_or(0);
        let inputs = Input::all(&files, &args.c.to_options());
        let shared = Shared { args, known, build: store::this_build()?, inputs };
        let sweeps: Vec<Sweep<'_>> = (subjects.iter().zip(plans))
            .map(|((subject, _), plan)| args.sweep(&**subject, plan, files.clone(), seed))
            .collect();
        let mut job = Job { args, known, folder, sweeps: Vec::new() };
        for (number, (sweep, (_, request))) in (1..).zip(sweeps.into_iter().zip(subjects)) {
            let setup = shared.setup(&sweep, request);
            let own = match subjects.len() {
                1 => job.folder.clone(),
                _ => store::folder_of_subject(&job.folder, number, &setup.subject)?,
            };
            let (store, checkpoint) = Store::open(own, setup, args.shard(), sweep.beginning())?;
            job.sweeps.push((sweep, store, checkpoint));
        }
        Ok(job)
    }

    /// Runs each sweep to its end, on the current thread pool.
    pub fn run(&self) -> anyhow::Result<Vec<Recorded>> {
        let Job { args, known, .. } = *self;
        let run =
            |(sweep, store, checkpoint): &(Sweep<'_>, Store, Checkpoint)| {
                let reduction = reduce::Options::within(&args.generator.to_options());
                let triage = &Triage {
                    subject: sweep.examiner.subject,
                    folder: store.folder().into(),
                    reduction: (!args.no_reduce).then_some(reduction),
                };
                let recording = Recording { shard: args.shard(), known, triage, journal: store };
                let progress = Progress::new(sweep.planned().map(|all| args.shard().share_of(all)));
                let outcome = sweep.run(checkpoint.clone(), &recording, &progress).map_err(|error| {
                anyhow!("{error}\nThe same command with --resume goes on from the last checkpoint.")
            })?;
                Ok(store.finished(outcome))
            };
        self.sweeps.iter().map(run).collect()
    }
}

impl Args {
    /// The folder for the results, and the seed of the sweep that is in it.
    fn folder(&self) -> anyhow::Result<(PathBuf, Option<u64>)> {
        if self.resume {
            match store::folder_to_resume(&self.out, self.shard())? {
                Some((folder, setup)) => return Ok((folder, setup.as_ref().and_then(seed_of))),
                None => {
                    warn(format!("{} has no sweep to resume, so one starts", self.out.display()))
                }
            }
        }
        Ok((store::new_folder(&self.out)?, None))
    }

    fn sweep<'a>(
        &self,
        subject: &'a dyn Subject,
        plan: Plan,
        files: Vec<PathBuf>,
        seed: u64,
    ) -> Sweep<'a> {
        let examiner = Examiner {
            budget: self.max_states.map(Budget::States).unwrap_or_default(),
            uses_reference: !self.no_reference,
            ..Examiner::new(subject)
        };
        let (c_options, generation) = (self.c.to_options(), self.generation_for(subject));
        Sweep { examiner, plan, files, c_options, generation, seed, fail_fast: self.fail_fast }
    }
}

/// A sweep's own cases are not among its files when it is resumed, wherever `--out` is.
fn leave_out_cases(files: &mut Vec<PathBuf>, folder: &Path) {
    if let Ok(folder) = fs::canonicalize(folder) {
        files.retain(|file| !fs::canonicalize(file).is_ok_and(|file| file.starts_with(&folder)));
    }
}
