//! Telling when a command gives two results for one input.
//!
//! Each result is compared with any earlier one for that input. Once two have differed, every call
//! is made several times, so that the finding shows again while it is confirmed and reduced.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::subject::Fingerprint;

/// How often each call is made again once two results have differed.
const REPEATS_WHEN_FLAKY: usize = 8;
/// Earlier results are forgotten when there are this many.
const REMEMBERED: usize = 1 << 16;

#[derive(Debug, Default)]
pub(super) struct Consistency {
    is_flaky: AtomicBool,
    earlier: DashMap<Fingerprint, Fingerprint, FxBuildHasher>,
}

impl Consistency {
    pub fn expect_flakiness(&self) {
        self.is_flaky.store(true, Relaxed);
    }

    /// Whether the call `key`, which has just given `result`, gives that every time. `again` makes
    /// the call, or gives none if that says nothing; `wants_second_try` has it do so at least once.
    pub fn holds(
        &self,
        key: Fingerprint,
        result: Fingerprint,
        wants_second_try: bool,
        mut again: impl FnMut() -> Option<Fingerprint>,
    ) -> bool {
        if self.earlier.len() > REMEMBERED {
            self.earlier.clear();
        }
        let earliest = *self.earlier.entry(key).or_insert(result);
        let repeats =
            if self.is_flaky.load(Relaxed) { REPEATS_WHEN_FLAKY } else { wants_second_try.into() };
        let holds =
            result == earliest && (0..repeats).map_while(|_| again()).all(|it| it == result);
        if !holds {
            self.expect_flakiness();
        }
        holds
    }
}
