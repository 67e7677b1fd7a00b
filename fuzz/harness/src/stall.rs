//! Ends the process when a pass that runs inside it never returns.
//!
//! Fuel stops a pass that rewrites or solves for ever, which is then a finding. Nothing can stop a
//! thread in any other loop, so the next best is to say which pass it is and keep its input.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};
use std::time::Duration;
use std::{process, thread};

use phasefuzz_back::ir::{Function, Module, Program};
use phasefuzz_back::passes::Step;

const TICK: Duration = Duration::from_secs(1);
/// Ticks are counted, and not the clock, so that time in which the process stands still is not.
const PATIENCE: u32 = 600;
/// What `phasefuzz` exits with when a check means nothing.
const STATUS: i32 = 2;

/// The pass that a thread runs, or ran last.
struct Job {
    step: Step,
    input: Program,
    /// How long it has been running, if it still is.
    ticks: Option<u32>,
}

/// Each thread has one of its own, so only the watcher ever contends for it.
type Desk = Mutex<Option<Job>>;

static DESKS: Mutex<Vec<Weak<Desk>>> = Mutex::new(Vec::new());

thread_local! {
    static DESK: Arc<Desk> = new_desk();
}

/// Runs `work`, which applies `step` to some functions of a module and does not panic.
pub(crate) fn watched<T>(step: Step, input: Input, work: impl FnOnce() -> T) -> T {
    DESK.with(|desk| at_desk(desk, step, input, work))
}

pub(crate) type Input<'a> = (&'a Arc<Module>, &'a [Arc<Function>]);

fn at_desk<T>(desk: &Desk, step: Step, (module, functions): Input, work: impl FnOnce() -> T) -> T {
    let mut job = lock(desk);
    // All threads share the module, so they would contend for its count.
    let last = job.take().map(|job| job.input.module).filter(|last| Arc::ptr_eq(last, module));
    let module = last.unwrap_or_else(|| module.clone());
    let input = Program { module, functions: functions.to_vec() };
    *job = Some(Job { step, input, ticks: Some(0) });
    drop(job);
    let result = work();
    lock(desk).iter_mut().for_each(|job| job.ticks = None);
    result
}

fn new_desk() -> Arc<Desk> {
    static WATCHER: Once = Once::new();
    // A system that has no thread to spare can still sweep.
    WATCHER.call_once(|| _ = thread::Builder::new().spawn(watch));
    let desk = Arc::default();
    lock(&DESKS).push(Arc::downgrade(&desk));
    desk
}

fn watch() {
    loop {
        thread::sleep(TICK);
        let mut desks = lock(&DESKS);
        desks.retain(|desk| desk.strong_count() > 0);
        if let Some(stalled) = desks.iter().find_map(|desk| tick(&*desk.upgrade()?)) {
            _ = writeln!(io::stderr(), "error: {}", last_words(stalled));
            process::exit(STATUS);
        }
    }
}

/// The pass and its input, once it has taken too long.
fn tick(desk: &Desk) -> Option<(Step, Program)> {
    let mut desk = lock(desk);
    let Job { step, input, ticks: Some(ticks) } = desk.as_mut()? else { return None };
    *ticks += 1;
    (*ticks > PATIENCE).then(|| (*step, input.clone()))
}

fn last_words((pass, input): (Step, Program)) -> String {
    let keep = || -> io::Result<_> {
        let mut file = tempfile::Builder::new().prefix("phasefuzz-").suffix(".ir").tempfile()?;
        file.write_all(input.to_string().as_bytes())?;
        Ok(file.keep()?.1)
    };
    let whereabouts = match keep() {
        Ok(path) => format!("is in {}", path.display()),
        Err(error) => format!("could not be saved: {error}"),
    };
    let minutes = (TICK * PATIENCE).as_secs() / 60;
    format!(
        "`{pass}` has not returned in {minutes} minutes, and cannot be stopped; its input {whereabouts}"
    )
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use phasefuzz_back::Faults;

    use super::*;
    use crate::load::load_c_texts;

    #[test]
    fn only_a_job_that_outlasts_the_patience_is_reported() {
        let source = b"int g(void) { return 1; } int main(void) { return g(); }";
        let loaded = load_c_texts([(Path::new("two.c"), &source[..])], &Default::default());
        let program = phasefuzz_back::lower(&loaded.unwrap().typed, &Faults::NONE).unwrap();
        let (desk, step) = (Desk::default(), "dce".parse().unwrap());
        let input = (&program.module, &program.functions[1..]);
        let reports_in =
            |ticks| at_desk(&desk, step, input, || (0..ticks).find_map(|_| tick(&desk)));
        assert_eq!((reports_in(PATIENCE), reports_in(PATIENCE), tick(&desk)), (None, None, None));

        let words = last_words(reports_in(PATIENCE + 1).unwrap());
        let (complaint, path) = words.split_once("; its input is in ").unwrap();
        assert!(complaint.starts_with("`dce` has not returned in 10 minutes"));
        let saved = std::fs::read_to_string(path).unwrap();
        std::fs::remove_file(path).unwrap();
        assert_eq!(saved.parse::<Program>().unwrap().functions, input.1);
    }
}
