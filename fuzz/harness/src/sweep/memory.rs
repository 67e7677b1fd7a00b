//! How much memory a sweep may count on.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The bytes that the machine has, or the fewer that a container or a batch job allows.
pub(super) fn available() -> u64 {
    static BYTES: LazyLock<Option<u64>> = LazyLock::new(ask_the_system);
    BYTES.unwrap_or(u64::MAX)
}

fn ask_the_system() -> Option<u64> {
    let (mut system, us) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let only_us = ProcessesToUpdate::Some(&[us]);
    system.refresh_processes_specifics(only_us, false, ProcessRefreshKind::nothing());
    let allowed = system.process(us)?.cgroup_limits().map(|limits| limits.total_memory);
    Some(allowed.unwrap_or(system.total_memory())).filter(|&bytes| bytes > 0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_system_gives_an_answer_in_bytes() {
        assert!(super::ask_the_system().is_some_and(|bytes| bytes > 100 << 20));
    }
}
