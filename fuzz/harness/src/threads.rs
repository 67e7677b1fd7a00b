//! Threads whose stacks hold the deepest nesting that the front end accepts.

use std::num::NonZeroUsize;
use std::{panic, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Only address space: a page costs memory once it is touched.
const STACK_BYTES: usize = 256 << 20;

/// The system refused a thread, as it does under a low limit on address space.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot start a thread: {}; each reserves {} MiB of address space, \
     so use fewer --jobs or raise `ulimit -v`",
    .0,
    STACK_BYTES >> 20
)]
pub struct NoThread(String);

/// Runs `work` on a thread with a large stack, and waits for it.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, NoThread> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let result = worker.map_err(|cause| NoThread(cause.to_string()))?.join();
        Ok(result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

/// A pool of `jobs` threads with large stacks; by default, one for each core.
pub fn pool(jobs: Option<NonZeroUsize>) -> Result<ThreadPool, NoThread> {
    let threads = jobs.map_or(0, NonZeroUsize::get);
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.map_err(|cause| NoThread(cause.to_string()))
}
