//! Shrinks a failing program and its order together.
//!
//! A *transformation* (`propose`) reads the best program so far, with its name `bindings` and the
//! `facts` of its run in the reference, and proposes edits to the syntax tree. A proposal is only a
//! guess. The `search` tries them, many at once while that works, and a `trial` keeps a candidate
//! only if it is cheaper, valid, free of undefined behaviour, and fails in the same way. Cost falls
//! with every step, so the reduction ends.

mod bindings;
mod cost;
mod edit;
mod facts;
mod propose;
mod rename;
mod search;
mod survey;
mod trial;

use std::time::Duration;

use phasefuzz_generator as generator;

use self::propose::{CLEAN_UP, FINISH, LAST_RESORT, SCHEDULE};
use self::search::Search;
use crate::judge::Behaviour;
use crate::program::TestProgram;
use crate::subject::PassId;

/// Tells whether a candidate still shows the bug.
pub trait Oracle: Sync {
    /// How many passes of `order` it takes for `program` to fail in the same way, if it does.
    fn fails(&self, program: &TestProgram, expected: &Behaviour, order: &[PassId])
    -> Option<usize>;
}

/// How to reduce.
#[derive(Clone, Debug)]
pub struct Options {
    /// The language to stay in, beside what the program already uses.
    pub allowed: generator::Features,
    /// Whether to leave the program's names as they are.
    pub keep_names: bool,
    /// When to settle for the best so far. Only a reduction that ends sooner is repeatable.
    pub time: Option<Duration>,
}

impl Options {
    /// The time that one reduction may take, unless the user says otherwise.
    const DEFAULT_TIME: Duration = Duration::from_secs(120);

    /// The defaults, within the language of `options`.
    pub fn within(options: &generator::Options) -> Options {
        Options { allowed: options.allowed(), keep_names: false, time: None }
    }
}

/// The smallest program and order found that fail as these do, using the current thread pool.
/// `on_better` sees each step on the way. A program that the reference does not pass is not changed.
pub fn reduce(
    program: &TestProgram,
    order: &[PassId],
    oracle: &dyn Oracle,
    options: &Options,
    on_better: &(dyn Fn(&TestProgram, &[PassId]) + Sync),
) -> (TestProgram, Vec<PassId>) {
    let Some(mut search) = Search::start(program, order, oracle, options, on_better) else {
        return (program.clone(), order.to_vec());
    };
    search.shorten_order();
    search.exhaust(&CLEAN_UP);
    loop {
        let mut progressed = false;
        for transformation in SCHEDULE {
            if search.run(transformation) {
                search.exhaust(&CLEAN_UP);
                progressed = true;
            }
        }
        if !search.shorten_order() && !progressed {
            if !search.run(&LAST_RESORT) {
                break;
            }
            search.exhaust(&CLEAN_UP);
        }
    }
    search.exhaust(&FINISH);
    if !options.keep_names {
        search.tidy_names();
    }
    search.shorten_order();
    search.into_best()
}
