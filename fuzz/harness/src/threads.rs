//! Threads whose stacks hold the deepest nesting that the front end accepts.

use std::num::NonZeroUsize;
use std::{panic, thread};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Only address space: a page costs memory once it is touched.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a thread with a large stack, and waits for it.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let result = worker.expect("the system refused to start a thread").join();
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// A pool of `jobs` threads with large stacks; by default, one for each core.
pub fn pool(jobs: Option<NonZeroUsize>) -> Result<ThreadPool, ThreadPoolBuildError> {
    let threads = jobs.map_or(0, NonZeroUsize::get);
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()
}
