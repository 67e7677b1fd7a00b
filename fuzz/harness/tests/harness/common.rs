//! Small helpers that the tests share.

use std::num::NonZeroUsize;

use phasefuzz_harness::back::{Fault, Faults};
use phasefuzz_harness::threads;

pub fn faults(names: &[&str]) -> Faults {
    names.iter().map(|name| Fault::named(name).unwrap()).collect()
}

pub fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    threads::pool(NonZeroUsize::new(count)).unwrap().install(work)
}
