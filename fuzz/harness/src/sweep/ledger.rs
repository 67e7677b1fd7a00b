//! Dealing programs to threads, and keeping account of which are done.
//!
//! A shard has one program in each round. A result is summed as soon as it is in, so the rounds
//! that are done are all those below some number but a few: at most one for each thread. Only
//! `--fail-fast` sums in order, so that the first failure does not depend on the threads.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Examined, Listener, Search, Sweep};
use crate::graph::{Budget, Progress};
use crate::report::Known;
use crate::shard::Shard;

/// A program that is still being walked gets this long after the time is up.
const GRACE: Duration = Duration::from_secs(1);
/// With this many results waiting for an earlier one, threads help with that and start no more.
const MAX_HELD: usize = 1024;

/// Which programs have been summed.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub(super) struct Position {
    /// Every round below this is done...
    below: u64,
    /// ...but for these.
    except: BTreeSet<u64>,
    /// The part of `--time` that is spent.
    spent: Duration,
}

impl Position {
    fn mark_done(&mut self, round: u64) {
        self.except.extend(self.below..round);
        self.except.remove(&round);
        self.below = self.below.max(round + 1);
    }

    /// The first round from `from` on that is not done.
    fn next_open(&self, from: u64) -> u64 {
        self.except.range(from..).next().copied().unwrap_or(from.max(self.below))
    }
}

/// Hears of each program that is summed, and says whether to go on.
type Witness<'a> = &'a mut (dyn FnMut(&Search, &Position) -> bool + Send);

/// One shard of a sweep.
pub(super) struct Course<'a> {
    pub sweep: &'a Sweep<'a>,
    pub shard: Shard,
    /// Failures at which `--fail-fast` does not stop.
    pub known: &'a Known,
    /// The bytes that all graphs have to share.
    pub memory: u64,
    pub listener: &'a dyn Listener,
}

struct Ledger<'a> {
    search: Search,
    position: Position,
    /// No round below this is left to deal.
    dealt: u64,
    held: BTreeMap<u64, Examined>,
    witness: Witness<'a>,
}

/// The files of a course, or its generated programs.
struct Leg<'a, 'b> {
    course: &'a Course<'a>,
    ledger: &'a Mutex<Ledger<'b>>,
    /// Rounds from this one on are not wanted.
    end: &'a AtomicU64,
    /// The round at which the next leg starts.
    limit: u64,
    clock: Option<Clock>,
    /// How many threads take programs of their own.
    width: usize,
}

/// The time for generated programs, of which an earlier process may have spent some.
#[derive(Clone, Copy)]
struct Clock {
    started: Instant,
    spent_before: Duration,
    allowed: Duration,
}

impl Clock {
    fn spent(self) -> Duration {
        self.spent_before + self.started.elapsed()
    }
}

impl Course<'_> {
    /// Adds to `search` the programs that `position` leaves open.
    pub fn run(&self, search: Search, position: Position, witness: Witness<'_>) -> Search {
        let rounds = self.shard.share_of(self.sweep.planned().unwrap_or(u64::MAX));
        let end =
            &AtomicU64::new(if search.summary.stopped_early { position.below } else { rounds });
        let spent_before = position.spent;
        let ledger =
            Mutex::new(Ledger { search, position, dealt: 0, held: BTreeMap::new(), witness });
        let leg = |limit, clock, width| {
            Leg { course: self, ledger: &ledger, end, limit, clock, width }.run();
        };
        let full_graphs = self.room_for_full_graphs();
        leg(self.shard.share_of(self.sweep.files.len() as u64), None, full_graphs);
        let time = self.sweep.generation.and_then(|generation| generation.time);
        let clock = time.map(|allowed| Clock { started: Instant::now(), spent_before, allowed });
        // By default a generated program gets few orders, so its graph stays far below the budget.
        leg(rounds, clock, if self.sweep.plan.is_default_mix() { usize::MAX } else { full_graphs });
        let mut search = ledger.into_inner().expect("no thread panics with the ledger").search;
        search.summary.complete &= end.load(Relaxed) == rounds;
        search
    }

    /// How many graphs can reach their budget at once, with a quarter of the memory to spare.
    fn room_for_full_graphs(&self) -> usize {
        match self.sweep.examiner.budget {
            Budget::Memory(bytes) => (self.memory / 4 * 3 / bytes.max(1)).max(1) as usize,
            Budget::States(_) => usize::MAX,
        }
    }

    fn stops_at(&self, examined: &Examined) -> bool {
        self.sweep.fail_fast && examined.suspects().iter().any(|it| !self.known.holds(&it.id()))
    }
}

impl<'b> Leg<'_, 'b> {
    fn run(&self) {
        while self.next_round(&self.ledger()).is_some() {
            rayon::broadcast(|thread| {
                while thread.index() < self.width
                    && let Some(round) = self.deal()
                {
                    let examined = self.examine(round);
                    self.enter(round, examined);
                }
            });
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger<'b>> {
        self.ledger.lock().expect("no thread panics with the ledger")
    }

    fn is_late(&self, grace: Duration) -> bool {
        self.clock.is_some_and(|clock| clock.spent() > clock.allowed.saturating_add(grace))
    }

    fn next_round(&self, ledger: &Ledger<'_>) -> Option<u64> {
        let round = ledger.position.next_open(ledger.dealt);
        let is_wanted = round < self.limit.min(self.end.load(Relaxed));
        (is_wanted && !self.is_late(Duration::ZERO)).then_some(round)
    }

    fn deal(&self) -> Option<u64> {
        let mut ledger = self.ledger();
        let round = self.next_round(&ledger).filter(|_| ledger.held.len() < MAX_HELD)?;
        ledger.dealt = round + 1;
        Some(round)
    }

    fn examine(&self, round: u64) -> Examined {
        let Course { sweep, shard, known, listener, .. } = *self.course;
        // Until the walk ends, nothing says whether a failure is a known one.
        let stops_within = sweep.fail_fast && known.is_empty();
        let is_wanted = |progress: &Progress| {
            let is_due = round < self.end.load(Relaxed) && !self.is_late(GRACE);
            is_due && !(stops_within && progress.has_failed)
        };
        sweep.examine(shard.program_in(round), is_wanted, listener)
    }

    fn enter(&self, round: u64, examined: Examined) {
        if self.course.stops_at(&examined) {
            self.end.fetch_min(round + 1, Relaxed);
        }
        let Ledger { search, position, held, witness, .. } = &mut *self.ledger();
        held.insert(round, examined);
        while let due = if self.course.sweep.fail_fast { position.next_open(0) } else { round }
            && due < self.end.load(Relaxed)
            && let Some(examined) = held.remove(&due)
        {
            position.mark_done(due);
            search.summary.stopped_early |= self.course.stops_at(&examined);
            position.spent = self.clock.map_or(position.spent, Clock::spent);
            search.add(examined, self.course.listener);
            if !witness(search, position) {
                self.end.store(0, Relaxed);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;
    use std::thread::sleep;

    use phasefuzz_back::Faults;
    use phasefuzz_generator::Options;

    use super::*;
    use crate::builtin::BuiltIn;
    use crate::examine::Examiner;
    use crate::groups::Groups;
    use crate::plan::{Plan, Request};
    use crate::sweep::Generation;
    use crate::threads;

    const HOUR: Duration = Duration::from_secs(3600);
    const MEMORY: u64 = 8 << 30;

    /// Runs a sweep of no passes, changed by `edit`, on two threads.
    fn run(
        edit: impl FnOnce(&mut Sweep<'_>),
        position: Position,
        listener: &dyn Listener,
        witness: Witness<'_>,
    ) -> Search {
        let subject = BuiltIn::new(Faults::NONE);
        let mut sweep = Sweep {
            examiner: Examiner::new(&subject),
            plan: Plan::new(Request::default()).unwrap(),
            files: Vec::new(),
            c_options: Default::default(),
            generation: None,
            seed: 1,
            fail_fast: false,
        };
        edit(&mut sweep);
        let search = Search { summary: sweep.empty_summary(), groups: Groups::default() };
        let course = Course {
            sweep: &sweep,
            shard: Shard::WHOLE,
            known: &Known::default(),
            memory: MEMORY,
            listener,
        };
        let pool = threads::pool(NonZeroUsize::new(2)).unwrap();
        pool.install(|| course.run(search, position, witness))
    }

    #[test]
    fn time_that_was_spent_before_counts() {
        let options = Options { size: 5, ..Options::default() };
        let generation = Some(Generation { options, count: Some(2), time: Some(2 * HOUR) });
        for (before, programs) in [(HOUR, 2), (3 * HOUR, 0)] {
            let position = Position { spent: before, ..Position::default() };
            let witness = &mut |_: &Search, position: &Position| position.spent > before;
            let search = run(|sweep| sweep.generation = generation, position, &(), witness);
            assert_eq!((search.summary.programs, search.summary.complete), (programs, true));
        }
    }

    /// Holds up the first program until the other thread has had time to get `lead` ahead.
    struct Laggard {
        lead: u64,
        done: AtomicU64,
        done_meanwhile: AtomicU64,
    }

    impl Listener for Laggard {
        fn advanced(&self, programs: u64, _: u64) {
            if self.done.fetch_add(programs, Relaxed) == 0 {
                while self.done.load(Relaxed) < self.lead {
                    sleep(Duration::from_millis(1));
                }
                sleep(Duration::from_millis(100));
                self.done_meanwhile.store(self.done.load(Relaxed), Relaxed);
            }
        }
    }

    #[test]
    fn results_do_not_pile_up_behind_a_slow_program() {
        let count = 3 * MAX_HELD as u64;
        for (fail_fast, lead) in [(false, count), (true, MAX_HELD as u64)] {
            let laggard = Laggard { lead, done: 0.into(), done_meanwhile: 0.into() };
            let edit = |sweep: &mut Sweep<'_>| {
                (sweep.files, sweep.fail_fast) =
                    (vec!["absent.c".into(); count as usize], fail_fast);
            };
            let witness = &mut |_: &Search, position: &Position| position.except.len() <= 2;
            assert_eq!(run(edit, Position::default(), &laggard, witness).summary.skipped, count);
            assert!(laggard.done_meanwhile.into_inner() <= lead + 2);
        }
    }

    /// The threads on which programs ended.
    #[derive(Default)]
    struct Takers(Mutex<BTreeSet<Option<usize>>>);

    impl Listener for Takers {
        fn advanced(&self, _: u64, _: u64) {
            self.0.lock().unwrap().insert(rayon::current_thread_index());
            sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn no_more_graphs_are_begun_than_memory_holds() {
        let takers = Takers::default();
        let edit = |sweep: &mut Sweep<'_>| {
            sweep.files = vec!["absent.c".into(); 50];
            sweep.examiner.budget = Budget::Memory(MEMORY / 2);
        };
        assert_eq!(run(edit, Position::default(), &takers, &mut |_, _| true).summary.skipped, 50);
        assert_eq!(takers.0.into_inner().unwrap().len(), 1);
    }

    #[test]
    fn a_position_knows_the_open_rounds_whatever_the_order_of_the_others() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut rounds = Vec::from_iter(0..20);
            random.shuffle(&mut rounds);
            let mut position = Position::default();
            while let Some(round) = rounds.pop() {
                position.mark_done(round);
                for from in 0..=20 {
                    let open = rounds.iter().copied().filter(|&round| round >= from).min();
                    assert_eq!(position.next_open(from), open.unwrap_or(20));
                }
            }
            assert!(position.except.is_empty());
        }
    }
}
