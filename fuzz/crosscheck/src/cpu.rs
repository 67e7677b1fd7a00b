//! CPU time, which unlike the wall clock hardly depends on what else the machine is doing.

use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// User and system time of all threads of this process so far.
pub fn own_cpu_time() -> Duration {
    cpu_time(UsageWho::RUSAGE_SELF)
}

/// User and system time of all the child processes that have ended, and of theirs in turn.
pub fn children_cpu_time() -> Duration {
    cpu_time(UsageWho::RUSAGE_CHILDREN)
}

/// The CPU time of this process and of the children that it has waited for.
pub fn all_cpu_time() -> Duration {
    own_cpu_time() + children_cpu_time()
}

fn cpu_time(who: UsageWho) -> Duration {
    let usage = getrusage(who).expect("getrusage fails only on bad arguments");
    let total = usage.user_time() + usage.system_time();
    Duration::from_micros(total.num_microseconds().unsigned_abs())
}

/// The most bytes of memory that this process has held.
pub fn peak_memory() -> u64 {
    getrusage(UsageWho::RUSAGE_SELF).expect("a process may ask about itself").max_rss() as u64
        * 1024
}
