//! Not waiting again for a pass that has timed out on a program. It may have thousands of variants.

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::failure::{Failure, Kind};
use crate::subject::{Fingerprint, PassId, Subject, Variant};

/// For each pass, the first variant of one program on which it timed out.
#[derive(Default)]
pub(crate) struct Hangs(DashMap<PassId, Fingerprint, FxBuildHasher>);

impl Hangs {
    /// Runs `apply`, which is `pass` on `from`, unless that pass has timed out on another variant.
    pub fn unless_hung<T>(
        &self,
        subject: &dyn Subject,
        (from, pass): (&Variant, PassId),
        apply: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if self.0.get(&pass).is_some_and(|input| *input != from.fingerprint) {
            let name = &subject.passes()[pass.index()].spelling;
            return Err(Failure::unjudged(format_args!(
                "`{name}` timed out, and was not tried again"
            )));
        }
        apply().inspect_err(|failure| {
            if failure.kind == Kind::Hang {
                self.0.entry(pass).or_insert(from.fingerprint);
            }
        })
    }
}
